"""What `import qtui` accepts, and how it refuses the rest."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import qtui
from qtui.algorithms.td import q_learning
from qtui.gym import GridEnv

TAKERS = {
    "load_level": qtui.load_level,
    "solve": lambda level: qtui.solve(level).level,
    "Trainer": lambda level: qtui.Trainer(level).level,
    "compare": lambda level: qtui.compare(level, {}, runs=1, episodes=1).level,
    "GridEnv": lambda level: GridEnv(level).level,
}


@pytest.mark.parametrize("name", TAKERS)
def test_a_level_is_a_name_a_path_or_rows(name):
    rows = ["S...", "....", "....", "...G"]
    Path("mine.txt").write_text("\n".join(rows))
    for level in "tiny", "mine.txt", Path("mine.txt"), rows, qtui.load_level("tiny"):
        assert TAKERS[name](level).goals == [(3, 3)]


@pytest.mark.parametrize("wrong", [None, 3, b"SG", [], [1, 2], {"S": "G"}, "nowhere", "a\0b"])
@pytest.mark.parametrize("name", TAKERS)
def test_anything_else_is_an_input_error(name, wrong):
    with pytest.raises(qtui.InputError):
        TAKERS[name](wrong)


@pytest.mark.parametrize(
    "call",
    [
        lambda: qtui.Trainer("tiny", {"alpha": 0.5}),
        lambda: qtui.solve("tiny", 0.9),
        lambda: qtui.compare("tiny", ["alpha"]),
        lambda: qtui.compare("tiny", {"alpha": 0.5}),
        lambda: qtui.compare("tiny", {"algorithm": "sarsa"}),
        lambda: qtui.load_level("tiny", start="0,0"),
        lambda: qtui.load_level("tiny", goal=(0.5, 1)),
        lambda: qtui.load_level("tiny", legend={"r": "start"}),
        lambda: qtui.load_level("tiny", rewards={"stpe": 1}),
    ],
)
def test_other_wrong_arguments_are_input_errors(call):
    with pytest.raises(qtui.InputError):
        call()


@pytest.mark.parametrize("name", ["mine.txt", "mine.svg"])
def test_nothing_is_written_over_its_own_level(name):
    Path(name).write_text("S.G")
    trainer, comparison = qtui.Trainer(name), qtui.compare(name, runs=1, episodes=1)
    save = partial(qtui.save_run, trainer)
    for write in save, trainer.plot, qtui.solve(name).plot, comparison.plot:
        with pytest.raises(qtui.InputError, match="would overwrite the level"):
            write(Path(name).absolute())
    assert Path(name).read_text() == "S.G"


def test_a_run_is_not_saved_over_its_own_rule():
    source = Path(q_learning.__file__).read_bytes()
    Path("rule.py").write_bytes(source)
    with pytest.raises(qtui.InputError, match="would overwrite the rule"):
        qtui.save_run(qtui.Trainer("tiny", qtui.Settings(algorithm="rule.py")), "rule.py")
    assert Path("rule.py").read_bytes() == source


def test_a_label_has_no_error_of_arithmetic():
    arms = qtui.compare("tiny", {"alpha": np.linspace(0.1, 0.5, 3)}, runs=1, episodes=1).arms
    assert [arm.label for arm in arms] == ["alpha=0.1", "alpha=0.3", "alpha=0.5"]
