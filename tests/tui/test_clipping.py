"""What is shown where there is too little room."""

import pytest

from qtui.tui.widgets.text import fitted, length_of, spread
from tests.helpers import level_of
from tests.tui.driving import running


def text_of(line):
    return "".join(span if isinstance(span, str) else span[0] for span in line)


def test_a_line_is_cut_between_words_and_keeps_its_figure():
    assert text_of(fitted(["cost ", ("12", "bold"), "34 in all"], 8)) == "cost…"
    assert text_of(fitted(["cost 12", "    "], 8)) == "cost 12 "
    assert length_of(fitted(["迷路 迷路 迷路"], 7)) <= 7
    assert text_of(spread(["Went through a portal"], ["3 to 10"], 24)) == "Went through a…  3 to 10"


@pytest.mark.parametrize(
    ("level", "keys", "words"),
    [
        ("orchard", "p", "Portal +3 to 10 "),
        ("two-keys", "e", "▤b blue door"),
        ("heist", "w", r"if: has key, 0 of 2 coins, patrol 1/4 \(w\) "),
    ],
)
async def test_these_fit_on_a_small_screen(level, keys, words):
    async with running(level) as app:
        await app.press(*keys)
        await app.sees(words)


async def test_a_brush_shows_all_of_its_reward():
    async with running(
        level_of("SmG", '[tiles]\n"m" = { kind = "floor", reward = -12345 }')
    ) as app:
        await app.press("e")
        await app.sees("m −12,345")


async def test_a_panel_and_its_border_drop_a_number_that_does_not_fit():
    async with running("heist", (60, 20)) as app:
        await app.press("w")
        await app.sees("if: has key, 0 of 2… ")
        await app.press("p")
        app.app.screen.record.show([["x" * 22 + " 1,234,567"]])
        assert "x" * 22 + "… " in app.text
