"""Keeping up with the script's tables: what changed in them, and on which line."""

from __future__ import annotations

import sys
from contextlib import suppress
from types import FrameType
from typing import Any

from .link import Link
from .places import OwnCode, Tracer
from .search import Candidate, candidates, likeness
from .shapes import Spaces, reader_for

GONE = (TypeError, ValueError, LookupError, AttributeError)
TRACES_NEEDED, TRACES_TRIED = 2, 60  # For each kind of step.


class Follower:
    def __init__(self, link: Link, own: OwnCode, wanted: str | None) -> None:
        self._link, self._own, self._wanted = link, own, wanted
        self._tables: dict[str, Candidate] = {}
        self._spaces = Spaces(None, None, 0)
        self._given_name = ""
        self._tracer: Tracer | None = None
        self._tries: dict[str, int] = {}

    def has_lost_track(self, frames: list[FrameType]) -> bool:
        return any(each.frame not in frames for each in self._tables.values())

    def has_begun_again(self, frames: list[FrameType]) -> bool:
        """Whether the likeliest table has been left behind, as when another run starts."""
        main = max(self._tables.values(), key=lambda each: likeness(each.name), default=None)
        try:
            return bool(main and (main.frame not in frames or _is_another(main.fetch(), main)))
        except GONE:
            return True

    def search(self, frames: list[FrameType], spaces: Spaces) -> None:
        self.catch_up()
        self._adopt(candidates(frames, self._own, spaces, self._wanted), spaces)
        if self._wanted and not self._tables:
            others = candidates(frames, self._own, spaces, None)
            self._link.send("passed over", [each.name for each in others])

    def forget(self) -> None:
        self.stop_tracing()
        self._tables = {}

    def is_following(self, table: Any) -> bool:
        return any(each.table is table for each in self._tables.values())

    def follow(self, table: Any, frames: list[FrameType], spaces: Spaces) -> None:
        """The one that `observe` was given. Any that replaces it keeps the first one's name."""
        if not self._given_name:
            seen = candidates(frames, self._own, spaces, None)
            self._given_name = next((each.name for each in seen if each.fetch() is table), "q")
        self.catch_up()
        reader = reader_for(table, spaces)
        found = [Candidate(self._given_name, lambda: table, reader)] if reader else []
        self._adopt(found, spaces, is_same=False)

    def catch_up(self) -> None:
        """Send the changes that belong to no watched step."""
        changes = self.changes(rebinding_restarts=True)
        if changes:
            self._link.send("changed", changes)

    def changes(self, rebinding_restarts: bool = False) -> dict[str, list[Any]]:
        """By table, since the last call. Rebinding in the middle of an episode is an update."""
        self.stop_tracing()
        changes = {}
        for name, each in list(self._tables.items()):
            try:
                table = each.fetch()
                copy = each.reader.copy(table)
                entries = [] if copy == each.copy else each.reader.changes(each.copy, copy)
            except GONE:
                del self._tables[name]
                self._begin_again(each)
                continue
            is_new = rebinding_restarts and _is_another(table, each)
            if (is_new and len(entries) > 1) or len(copy) < len(each.copy):
                self._part_with(each)
                self._announce(each)
                continue
            each.table, each.copy = table, copy
            if entries:
                changes[name] = entries
        return changes

    def trace(self, frames: list[FrameType], kind: str) -> None:
        """Follow the script line by line until its next step, if a table's line is in doubt."""
        best = max((likeness(name) for name in self._tables), default=0)
        unknown = [
            each
            for each in self._tables.values()
            if each.traced.get(kind, 0) < TRACES_NEEDED and likeness(each.name) == best
        ]
        if not unknown or self._tries.get(kind, 0) >= TRACES_TRIED or sys.gettrace():
            return
        self._tries[kind] = self._tries.get(kind, 0) + 1

        def after_line(file: str, line: int) -> bool:
            for each in [each for each in unknown if _was_written(each)]:
                unknown.remove(each)
                each.traced[kind] = each.traced.get(kind, 0) + 1
                self._link.send("written", each.name, kind, (file, line))
            return bool(unknown)

        self._tracer = Tracer(self._own, frames, after_line)

    def stop_tracing(self) -> None:
        if self._tracer:
            self._tracer.stop()
            self._tracer = None

    def _adopt(self, found: list[Candidate], spaces: Spaces, is_same: bool = True) -> None:
        known, self._tables, self._spaces = self._tables, {}, spaces
        for each in found:
            same = [old for old in known.values() if is_same and old.table is each.fetch()]
            if same or (is_same and each.name in known and known[each.name].frame is each.frame):
                old = same[0] if same else known[each.name]
                old.fetch, old.frame = each.fetch, each.frame
                self._tables[old.name] = old
            else:
                self._announce(each)

    def _part_with(self, each: Candidate) -> None:
        """Send what a table came to, before its name goes to another."""
        with suppress(*GONE):
            entries = each.reader.changes(each.copy, each.reader.copy(each.table))
            if entries:
                self._link.send("changed", {each.name: entries})

    def _begin_again(self, gone: Candidate) -> None:
        """The name may now hold a table of another shape or type."""
        try:
            reader = reader_for(gone.fetch(), self._spaces)
        except GONE:
            return
        if reader:
            gone.reader = reader
            self._announce(gone)

    def _announce(self, each: Candidate) -> None:
        try:
            each.table, each.traced = each.fetch(), {}
            each.copy = each.reader.copy(each.table)
            entries = each.reader.changes(None, each.copy)
        except GONE:
            self._tables.pop(each.name, None)
            return
        self._tables[each.name] = each
        self._tries = {kind: min(tries, TRACES_TRIED - 5) for kind, tries in self._tries.items()}
        self._link.send("table", each.name, each.reader.number_type, entries)


def _is_another(table: Any, each: Candidate) -> bool:
    is_view = getattr(table, "base", None) is not None  # A new object at each look.
    return table is not each.table and not is_view


def _was_written(each: Candidate) -> bool:
    """Merely reading a defaultdict adds entries, so only those that were there count."""
    try:
        copy = each.reader.copy(each.fetch())
        if copy == each.copy or not isinstance(copy, dict):
            return bool(copy != each.copy)
        return any(_differs(row, copy[key]) for key, row in each.copy.items())
    except GONE:
        return False


def _differs(old: Any, new: Any) -> bool:
    return any(old[key] != new[key] for key in old) if isinstance(old, dict) else bool(old != new)
