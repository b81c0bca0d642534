"""A widget paints only its new rows. That must look as if Textual had painted them all."""

import random

import pytest

from qtui.tui.widgets.drawn import Drawn
from tests.tui.driving import running


def looks(app):
    """Each character, with as much of its style as can be seen."""
    return [
        (glyph, style.bgcolor.triplet, glyph != " " and (style.color.triplet, bool(style.bold)))
        for strip in app.strips
        for text, style, _ in strip
        for glyph in text
    ]


@pytest.mark.parametrize(
    ("size", "ascii", "no_colour"),
    [((80, 24), False, ""), ((120, 40), True, ""), ((80, 24), False, "1")],
)
async def test_it_ends_as_painting_everything_would(size, ascii, no_colour, monkeypatch):
    if no_colour:
        monkeypatch.setenv("NO_COLOR", no_colour)
    keys = ["n", "N", "N", "b", "v", "z", "right", "escape", "s", "escape", "ctrl+t", "n"]
    async with running("cliff", size, steps=500, ascii=ascii) as app:
        for key in random.Random(0).sample(keys, len(keys)):
            await app.press(key)
            quick = looks(app)
            for widget in app.app.screen.query(Drawn):
                widget.refresh()
            assert quick == looks(app), key
