"""What the line of keys has room for, at 80 columns."""

import pytest

from tests.tui.driving import running


@pytest.mark.parametrize(
    ("keys", "paused", "moving"),
    [
        ([], "space n/b v e p c s ?", "space +/− v e p c s ?"),
        (["c"], "esc space n/b F y x ?", "esc space x a s v ?"),
    ],
    ids=["watch", "compare"],
)
async def test_it_offers_what_suits_a_pause_and_what_suits_a_run(keys, paused, moving):
    async with running("maze") as app:
        await app.press(*keys)
        for word, offered in ("Go on", paused), ("Pause", moving):
            await app.sees(f"space {word}")
            hints = app.lines[-1].strip().split("  ")
            assert [hint.split()[0] for hint in hints] == offered.split()
            await app.press("space")
