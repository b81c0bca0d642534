"""The conversations that lead to another level. A mistake leaves the current work as it is."""

from __future__ import annotations

import glob
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.suggester import Suggester

from qtui.base.errors import InputError
from qtui.base.files import typed_path
from qtui.game.editor import blank_level
from qtui.learn.api import load_level
from qtui.learn.defaults import random_seed
from qtui.learn.fields import as_number
from qtui.tui.screens.dialogs import Prompt
from qtui.world.generate import generate
from qtui.world.level import parse_cell, parse_size

if TYPE_CHECKING:
    from qtui.tui.app import QtuiApp


class PathSuggester(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        matches = glob.glob(glob.escape(value.replace("\0", "")) + "*")  # noqa: PTH207 (keeps it as typed)
        return min(filter(str.isprintable, matches), default=None)


def open_file(app: QtuiApp) -> None:
    def accept(text: str) -> Callable[[], None]:
        # The reader's messages suggest these flags, so they can follow the path here too.
        name, *rest = re.split(r" --(legend|start|goal)[ =]", text)
        flags = {
            flag: value.strip(" \"'") for flag, value in zip(rest[::2], rest[1::2], strict=True)
        }
        path = typed_path(name.strip())
        if path.suffix.lower() == ".npz":
            from qtui.learn.saving import load_run

            trainer = load_run(path)
            return lambda: app.open_run(trainer)
        start, goal = (
            parse_cell(flags[key]) if key in flags else None for key in ("start", "goal")
        )
        level = load_level(path, legend=flags.get("legend", ""), start=start, goal=goal)
        return lambda: app.open_level(level)

    question = "The path of a level, a map or a saved run (→ completes it):"
    app.push_screen(Prompt(question, "", accept, PathSuggester(case_sensitive=True)))


def new_blank_level(app: QtuiApp) -> None:
    def accept(text: str) -> Callable[[], None]:
        level = blank_level(*parse_size(text))
        return lambda: app.open_level(level, edit=True)

    app.push_screen(Prompt("The size of the blank level, as ROWSxCOLS:", "9x15", accept))


def new_random_level(app: QtuiApp) -> None:
    def accept(text: str) -> Callable[[], None]:
        if not (words := re.fullmatch(r"(\w+)\s+(\S+)(?:\s+(\S+))?", text.lower())):
            raise InputError("give a kind and a size, as in rooms 17x23.")
        rows, cols = parse_size(words[2])
        level = generate(rows, cols, words[1], random_seed(), as_number(words[3] or "0"))
        return lambda: app.open_level(level)

    question = "maze, rooms or lake, then the size, then the share of loops:"
    app.push_screen(Prompt(question, "maze 17x23 0.1", accept))
