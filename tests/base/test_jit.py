import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.helpers import ROOT

PROGRAM = """
import qtui
from qtui.world.reading import parse_level
trainer = qtui.Trainer(parse_level(b"SG"), qtui.Settings(seed=0))
trainer.run(episodes=1)
print(trainer.q[0, 0, 1], len(trainer.kernel.compiled.stats.cache_hits))
"""


def run_copy():
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {
        "HOME": str(Path("home").resolve()),
        "XDG_CACHE_HOME": str(Path("home").resolve()),
    }
    return subprocess.check_output(
        [sys.executable, "-c", PROGRAM], env=environment, text=True
    ).split()


def test_the_cache_works_from_a_read_only_install_and_never_goes_stale():
    shutil.copytree(ROOT / "qtui", "qtui", ignore=shutil.ignore_patterns("__pycache__"))
    Path("qtui/learn/__pycache__").touch()  # A file in its way stops even root from writing there.
    assert run_copy() == ["1.0", "0"]
    assert run_copy() == ["1.0", "1"]
    assert list(Path("home").rglob("*.nbi"))

    rule = Path("qtui/learn/rules/q_learning.py")
    rule.write_bytes(rule.read_bytes().replace(b"old + alpha *", b"old + 2 * alpha *"))
    assert run_copy() == ["2.0", "0"]
