"""What the line under the grid says that each thing pays."""

import pytest

from tests.tui.driving import running


@pytest.mark.parametrize(
    ("level", "words"),
    [
        ("maze", r"max Q.*★ \+10  step −0\.1  bump −1"),
        ("casino", r"goal \+10.*~  floor \+9.*step −11.*slippery"),
        ("heist", r"coin \+3.*guard −10.*key.*door.*portal.*portal exit.*guard's route"),
        ("orchard", r"◎a portal \+3.*◎b portal \+10.*step 0"),
        ("taxi", r"deliver \+20.*step −1.*wrong stop −10"),
        ("gym:FrozenLake-v1", r"★ +(goal )?\+1.*○ +(hole )?0"),
    ],
)
async def test_the_legend_says_what_each_tile_pays(level, words):
    async with running(level) as app:
        await app.sees(f"(?s){words}")


async def test_a_grid_without_a_legend_tells_nothing():
    async with running("mud") as app:
        await app.sees("bump −1")
        app.app.screen.grid.has_legend = False
        await app.press("v")
        assert not any(word in app.text for word in ("bump", "+10", "−0.1"))


async def test_one_value_is_a_swatch_and_only_a_range_is_a_ramp():
    async with running("cliff") as app:

        def colours():
            strip = next(each for each in app.strips if "max Q" in each.text)
            start = strip.text.index("max Q")
            return {part.style.bgcolor.triplet for part in strip.crop(start, start + 14)}

        await app.sees(r"max Q    0 ")
        assert len(colours()) == 2  # With the background.
        await app.press("N")
        await app.sees(r"max Q +−")
        assert len(colours()) > 2
