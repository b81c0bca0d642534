"""Which form the loop takes. Each job has a process of its own, where numba is not yet loaded."""

import subprocess
import sys

import pytest

import qtui
from tests.helpers import assert_identical, trainer_on
from tests.own_rules import write_rule

PROGRAM = """
import sys, qtui
from qtui.base.jit import Kernel
Kernel.patience, Kernel.is_stored = 10_000, {is_stored}
trainer = qtui.Trainer("tiny", qtui.Settings(seed=1, algorithm={algorithm!r}))
{job}
qtui.save_run(trainer, "run.npz")
print("numba" in sys.modules, trainer.kernel.plain_steps)
"""


def outcome(job, algorithm="q-learning", is_stored=False):
    """Whether it loaded the compiler, and how many steps it took before that."""
    program = PROGRAM.format(job=job, algorithm=algorithm, is_stored=is_stored)
    has_loaded, steps = subprocess.check_output([sys.executable, "-c", program]).split()
    return has_loaded == b"True", int(steps)


def assert_as_if_compiled():
    saved, compiled = qtui.load_run("run.npz"), trainer_on("tiny", seed=1)
    compiled.advance(saved.steps)
    assert_identical(saved, compiled)


def test_a_small_job_never_loads_the_compiler():
    job = "trainer.run(episodes=500); qtui.solve('maze'); qtui.solve('frozen-lake')"
    assert outcome(job) == (False, 5792)
    assert_as_if_compiled()


def test_nor_does_one_with_a_rule_of_your_own():
    assert outcome("trainer.run(steps=300)", write_rule()) == (False, 300)


@pytest.mark.parametrize("count", ["steps=10_001", "episodes=2000"])
def test_a_job_known_to_be_long_is_compiled_from_its_first_step(count):
    assert outcome(f"trainer.run({count})") == (True, 0)


def test_a_job_that_proves_long_moves_to_compiled_code_with_the_same_result():
    assert outcome("for _ in range(20): trainer.run(steps=1000)") == (True, 10_000)
    assert_as_if_compiled()


@pytest.mark.parametrize(("steps", "expected"), [(5000, (False, 5000)), (5001, (True, 0))])
def test_a_stored_kernel_is_loaded_for_a_job_half_as_long(steps, expected):
    assert outcome(f"trainer.run(steps={steps})", is_stored=True) == expected
