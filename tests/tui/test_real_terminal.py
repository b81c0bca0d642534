import signal
import sys

import numpy as np
import pytest

import qtui
from tests.terminal import Terminal

QTUI = [sys.executable, "-m", "qtui"]
LEAVES_THE_SCREEN, SHOWS_THE_CURSOR = "\x1b[?1049l", "\x1b[?25h"
CRASHING = (
    "import sys; from qtui.game.session import Session; Session.step = None;"
    "from qtui.cli.main import main; sys.exit(main())"
)


@pytest.mark.parametrize(
    ("command", "way_out", "status"),
    [
        (QTUI, "q", 0),
        (QTUI, "\x03", 0),
        (QTUI, signal.SIGTERM, 143),
        ([sys.executable, "-c", CRASHING], "n", 1),
    ],
)
def test_the_terminal_is_restored_on_every_way_out(command, way_out, status):
    with Terminal([*command, "levels/maze.txt"]) as terminal:
        terminal.wait_for("Episode")
        terminal.send(way_out) if isinstance(way_out, str) else terminal.process.send_signal(
            way_out
        )
        assert terminal.wait_for_exit() == status
        assert LEAVES_THE_SCREEN in terminal.output
        assert SHOWS_THE_CURSOR in terminal.output
        assert terminal.modes == terminal.modes_before


def test_a_students_table_opens_paused_and_is_judged():
    np.save("q.npy", qtui.solve(qtui.load_level("cliff")).q[..., ::-1])
    with Terminal(
        [*QTUI, "cliff", "--q-table", "q.npy", "--action-order", "frozenlake"]
    ) as terminal:
        terminal.wait_for("✓ Optimal")
        assert "Paused" in terminal.output


def test_train_shows_a_progress_bar_on_a_terminal():
    with Terminal([*QTUI, "train", "tiny"]) as terminal:
        assert terminal.wait_for_exit() == 0
        assert "Learning" in terminal.output
        assert "━━━" in terminal.output
