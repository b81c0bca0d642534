"""The conversations that lead to another level. A mistake leaves the current work as it is."""

from __future__ import annotations

import re
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING

from qtui.base.errors import InputError
from qtui.base.files import typed_path
from qtui.game.editor import blank_level
from qtui.learn.api import load_level
from qtui.learn.fields import as_number
from qtui.tui.screens.dialogs import Prompt
from qtui.world.generate import generate
from qtui.world.level import parse_size

if TYPE_CHECKING:
    from qtui.tui.app import QtuiApp


def open_file(app: QtuiApp) -> None:
    def accept(text: str) -> Callable[[], None]:
        name, _, legend = text.partition(" --legend ")
        path = typed_path(name.strip())
        if path.suffix.lower() == ".npz":
            from qtui.learn.saving import load_run

            trainer = load_run(path)
            return lambda: app.open_run(trainer)
        level = load_level(path, legend=legend.strip(" \"'"))
        return lambda: app.open_level(level)

    app.push_screen(Prompt("The path of a level, a map or a saved run (.npz):", "", accept))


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
        level = generate(
            rows, cols, words[1], secrets.randbelow(100_000), as_number(words[3] or "0")
        )
        return lambda: app.open_level(level)

    question = "maze, rooms or lake, then the size, then the share of loops:"
    app.push_screen(Prompt(question, "maze 17x23 0.1", accept))
