"""TOML that a person wrote, with errors that name their line."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from qtui.base.errors import InputError, located
from qtui.base.text import printable

MAX_TOML = 100_000  # Characters.
LONGEST_TEXT = 400
TYPESET = "\xa0“”‘’−–"  # What slides and web pages put in place of a space, a quote or a minus.


class TomlText:
    def __init__(self, toml: str, file: str, noun: str, first: int = 0) -> None:
        """`first` is how many of the file's lines come before it."""
        self.toml, self.file, self.noun, self.first = toml, file, noun, first

    def parsed(self) -> dict[str, Any]:
        if len(self.toml) > MAX_TOML:
            message = f"the {self.noun} is past the limit of {MAX_TOML:,} characters."
            raise located(message, self.file)
        text = "\n" * self.first + self.toml  # So that TOML's line numbers are those of the file.
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            last = self.first + self.toml.count("\n")
            line, column = map(int, re.findall(r"\d+", place) or (last, 1))
            culprit = "".join(text.split("\n")[line - 1 : line])[column - 1 : column]
            advice = 'Write key = 0.5 or key = "text".'
            if culprit and culprit in TYPESET:
                advice = f"It has a {unicodedata.name(culprit).lower()} there. Type a plain one."
            message = f"the {self.noun} is not TOML ({cause[:80]}). {advice}"
            raise located(message, self.file, line, column) from None

    @contextmanager
    def at(self, *keys: str) -> Iterator[None]:
        """Give an error the line and column of a key, such as `at("agent", "alpha")`."""
        try:
            yield
        except InputError as error:
            offset = after = 0
            for key in keys:
                pattern = rf"""(?m)(?:^|[\[{{,.])[ \t]*(["']?{re.escape(key)}["']?)[ \t]*[=\].]"""
                if found := re.compile(pattern).search(self.toml, after):
                    offset, after = found.span(1)
            line = self.first + self.toml.count("\n", 0, offset) + 1
            column = offset - self.toml.rfind("\n", 0, offset)
            raise located(str(error), self.file, line, column) from None


def checked_text(key: str, value: object) -> str:
    """A sentence or two, on one line."""
    if not isinstance(value, str) or len(value) > LONGEST_TEXT:
        raise InputError(f"{key} must be text in quotes, of up to {LONGEST_TEXT} characters.")
    return printable(" ".join(value.split()))


def checked_table(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{key} must be a table. Write [{key}] on a line of its own.")
    return value
