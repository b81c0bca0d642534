"""Slips of the pen in a script's text. As with its structure, none blames alone."""

from __future__ import annotations

import ast
import re

from qtui.checking.inference.source import REWARD, Source, has, last_part, names_stored
from qtui.checking.inference.structure import ENDED, OBSERVE, STEP, Loop
from qtui.checking.scripts.records import Place


def stale_flag(source: Source) -> tuple[Place, str] | None:
    """A loop of steps that waits on a flag like `done`, which the loop round it never clears."""
    for file, outer in source.walk():
        lines = outer.body if isinstance(outer, Loop) else []
        for loop in lines:
            if not (isinstance(loop, ast.While) and has(f"{STEP}|{OBSERVE}", loop)):
                continue
            cleared = set().union(*(names_stored(each) for each in lines if each is not loop))
            for name in sorted(names_stored(loop) - cleared):
                if re.search(ENDED, name) and has(rf"\b{name}\b", loop.test):
                    return Place(file, loop.lineno), name
    return None


def idle_update(source: Source, table: str) -> Place | None:
    """A line that begins with an entry of the table, and throws its result away."""
    entry = rf"^(\w+\.)*{re.escape(last_part(table))}\[.*\] (==|\+) .* \* "
    return source.first(lambda node: isinstance(node, ast.Expr) and has(entry, node))


def misplaced_reward(source: Source) -> Place | None:
    """A call that gives the reward in another place than its function takes it."""

    def rewards(names: list[str]) -> set[int]:
        return {index for index, name in enumerate(names) if re.fullmatch(REWARD, name)}

    def is_misplaced(call: ast.AST) -> bool:
        if not isinstance(call, ast.Call):
            return False
        given = rewards([ast.unparse(each) for each in call.args])
        taken = rewards(source.parameters_of(call))
        return bool(given and taken and not given & taken)

    return source.first(is_misplaced)
