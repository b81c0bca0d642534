"""A script that did not finish, or showed nothing to judge."""

from __future__ import annotations

from qtui.base.text import counted
from qtui.checking.faults.crashes import crash
from qtui.checking.faults.episodes import OBSERVE
from qtui.checking.inference.source import Source
from qtui.checking.results import Finding
from qtui.checking.scripts.records import Ended

UNCOUNTABLE = Finding(
    "no-table",
    "fault",
    "Its environment's states or actions cannot be counted, so qtui cannot follow it.",
    OBSERVE,
)


def cut_short(ended: Ended, steps: int, has_learned: bool, source: Source) -> Finding:
    if ended.how == "crashed":
        return crash(ended, steps, has_learned, source)
    what = f"It was still running at the time limit, after {counted(steps, 'step')} or more."
    mend = "Look for a loop that never ends, or allow longer with --timeout."
    return source.at(ended.place, Finding("timed-out", "fault", what, mend, steps or None))


def no_table(steps: int, wanted: str | None, passed_over: list[str]) -> Finding:
    if not steps:
        return Finding("no-table", "fault", "It took no step in gymnasium or gym.", OBSERVE)
    named = f" named `{wanted}`" if wanted else ""
    what = f"It took {counted(steps, 'step')}, but no Q table{named} was found."
    found = " or ".join(f"`{name}`" for name in passed_over)
    mend = f"It has {found}: give that to --table, or leave --table out."
    return Finding("no-table", "fault", what, mend if found else OBSERVE)


def never_changed(table: str, source: Source) -> Finding:
    what = f"`{table}` was never seen to change, so there is no update to judge."
    return source.at(source.write_to(table), Finding("unexplained", "note", what))
