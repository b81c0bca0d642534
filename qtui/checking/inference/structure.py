"""Shapes in a script's text that account for something it was seen to do. None blames alone."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from qtui.checking.inference.source import (
    ALPHA,
    GAMMA,
    REWARD,
    Source,
    assigned,
    has,
    indices_written,
    last_part,
    names_stored,
)
from qtui.checking.scripts.records import Place

ENDED = r"(?i)^(is_)?(done|term|finish|end|over|stop|trunc)\w*$|^(d|te|tr)$"
BLANK = r"\b(zeros|ones|full|defaultdict)\(|^[\[{]"
RANDOM = r"\b(rand|randn|random|uniform|normal)\("
LEAST = r"argmin|idxmin|index\(min\(|\bmin\(.*key=|== [\w.\[\], ]*min\("
COUNTS = r"(?i:count|visit|tried|seen)|^N(_?sa)?$"
STEP, RESET, OBSERVE = r"\.step\(", r"\.reset\(", r"observe\("
NEAR = 10  # Lines.
Loop = ast.For | ast.While


def shared_row(source: Source) -> Place | None:
    """`[row] * n`, or `dict.fromkeys(states, row)`."""

    def repeats(node: ast.AST) -> bool:
        match node:
            case ast.BinOp(ast.List([row]), ast.Mult()):
                return has(r"^\[|zeros|^(?!None)[A-Za-z_]\w*$", row)
            case ast.Call(ast.Attribute(attr="fromkeys"), [_, row]):
                return not isinstance(row, ast.Constant)
        return False

    return source.first(repeats)


def made_for_one_episode(source: Source, table: str, is_blank: bool) -> Place | None:
    """A blank table, or else a random one, in the loop or function that plays a single episode."""
    fresh = BLANK if is_blank else RANDOM
    for file, scope in source.walk():
        if not isinstance(scope, Loop | ast.FunctionDef):
            continue
        loops = [node for node in scope.body if isinstance(node, Loop) and has(STEP, node)]
        if not loops or not has(RESET, scope) or any(has(RESET, loop) for loop in loops):
            continue
        for line in scope.body:
            for name, value in assigned(line):
                if name == last_part(table) and has(fresh, value) and name not in _names(value):
                    return Place(file, line.lineno)
    return None


def exit_before_update(source: Source, table: str, is_observed: bool = False) -> Place | None:
    """An `if` that keeps an episode's last step from the update."""
    for file, loop in _step_loops(source, OBSERVE if is_observed else STEP):
        has_stepped = is_observed  # A world of its own may step in any way.
        for index, line in enumerate(loop.body):
            if _writes(line, table) and not isinstance(line, ast.If):
                break
            if (
                has_stepped
                and isinstance(line, ast.If)
                and (ended := _ended(line.test)) is not None
            ):
                last, others = (line.body, line.orelse) if ended else (line.orelse, line.body)
                if any(isinstance(each, ast.Break | ast.Return | ast.Continue) for each in last):
                    others = [*others, *loop.body[index + 1 :]]
                if any(_writes(each, table) for each in last):
                    break
                if any(_writes(each, table) for each in others):
                    return Place(file, line.lineno)
            has_stepped |= has(STEP, line)
    return None


def reversed_ending(source: Source) -> Place | None:
    """γ counts when the episode has ended, and not otherwise."""

    def is_reversed(node: ast.AST) -> bool:
        if isinstance(node, ast.If | ast.IfExp) and (ended := _ended(node.test)) is not None:
            if not node.orelse and any(map(_is_entry, ast.walk(node))):
                return False  # The whole update waits for the ending.
            body, other = (any(map(_looks_ahead, _listed(p))) for p in (node.body, node.orelse))
            return (body, other) == (ended, not ended)
        factors = _factors(node)
        return any(map(_ended, factors)) and any(map(_looks_ahead, factors))

    return source.first(is_reversed)


def score_in_update(source: Source, table: str) -> Place | None:
    """A sum of rewards that goes into a target, or to a function that learns."""
    scores = set()
    for _, node in source.walk():
        if isinstance(node, ast.AugAssign) and _mentions(REWARD, node.value):
            scores.add(last_part(ast.unparse(node.target)))
        scores |= {n for n, v in assigned(node) if n in _names(v) and _mentions(REWARD, v)}
    scores.discard(last_part(table))

    def uses(node: ast.AST) -> bool:
        match node:
            case ast.Assign(value=value) | ast.AugAssign(value=value):
                is_target = _looks_ahead(value) or indices_written(node, table)
                return bool(is_target and scores & _names(value))
            case ast.Call(function, given) if len(given) > 3 and has("update|learn", function):
                return any(scores & _names(each) for each in given)
        return False

    return source.first(uses)


def frozen_action(source: Source) -> tuple[Place, str] | None:
    """A loop of steps that never assigns the action which it takes."""
    for file, loop in _step_loops(source):
        stored = names_stored(loop)
        for node in ast.walk(loop):
            match node:
                case ast.Call(ast.Attribute(attr="step"), [ast.Name(name)]) if name not in stored:
                    return Place(file, node.lineno), name
    return None


def short_draw(source: Source, action: int, actions: int) -> Place | None:
    """A random whole number whose range stops one short, and so leaves out this action."""
    known = {
        name: value.value
        for _, node in source.walk()
        for name, value in assigned(node)
        if isinstance(value, ast.Constant) and isinstance(value.value, int)
    }

    def number(node: ast.expr) -> int | None:
        match node:
            case ast.Constant(int(value)):
                return value
            case ast.BinOp(left, ast.Sub(), ast.Constant(1)):
                return (number(left) or 0) - 1
            case ast.Name() | ast.Attribute() | ast.Call() | ast.Subscript():
                return known.get(last_part(ast.unparse(node)), actions)
        return None

    def is_short(node: ast.AST) -> bool:
        if not (isinstance(node, ast.Call) and node.args):
            return False
        name, bounds = ast.unparse(node.func), node.args[:2]
        if not re.search("(randint|randrange|integers|choice)$", name):
            return False
        match bounds[0]:
            case ast.Call(ast.Name("range") | ast.Attribute(attr="arange"), inner):
                bounds = inner
            case ast.List(items) | ast.Tuple(items):
                return set(map(number, items)) == set(range(actions)) - {action}
        low, high = [0, *map(number, bounds)][-2:]
        if low is None or high is None:
            return False
        is_closed = name in ("random.randint", "randint")
        return set(range(low, min(high + is_closed, actions + 1))) == set(range(actions)) - {action}

    return source.first(is_short)


def picks_least(source: Source) -> Place | None:
    """The least of some values. To take the least tried action is a way to explore."""
    return source.first(
        lambda node: (
            isinstance(node, ast.Assign | ast.Return)
            and has(LEAST, node)
            and not _mentions(COUNTS, node)
        )
    )


def feeds_update(source: Source, table: str, pattern: str) -> bool:
    """Whether text like this is in the update, or is assigned to a name that it reads."""
    todo: list[ast.AST] = [n for _, n in source.walk() if indices_written(n, table)]
    seen = {last_part(table)}
    while todo:
        node = todo.pop()
        if has(pattern, node):
            return True
        indices = [each.slice for each in ast.walk(node) if isinstance(each, ast.Subscript)]
        new = _names(node).difference(seen, *map(_names, indices))
        new = {name for name in new if not re.search(ALPHA, name)}
        seen |= new
        todo += [value for _, n in source.walk() for name, value in assigned(n) if name in new]
    return False


def line_feeding(source: Source, update: Place | None, pattern: str) -> Place | None:
    """The update, or else the nearest line above it that it reads from, with text like this."""
    if not update:
        return None
    wanted: set[str] = set()
    for file, node in reversed(list(source.walk())):
        if file != update.file or not isinstance(node, ast.Assign | ast.AugAssign):
            continue
        is_read = any(name in wanted for name, _ in assigned(node))
        if node.lineno <= update.line <= (node.end_lineno or 0) or (
            is_read and node.lineno > update.line - NEAR
        ):
            if has(pattern, node.value):
                return Place(file, node.lineno)
            wanted |= _names(node.value)
    return None


def updates_by_min(source: Source, table: str) -> bool:
    """Of a row, and not of two numbers, as a clamp or a cautious Double Q has it."""
    return feeds_update(source, table, r"\ba?min\(([^,()\[]|\[[^]]*\]|\([^)]*\))*\)")


def multiplies_by(source: Source, pattern: str) -> bool:
    return any(_mentions(pattern, each) for _, node in source.walk() for each in _factors(node))


def weighs_target_by_rest(source: Source) -> bool:
    """(1 − α) × the target."""
    targets = {n for _, node in source.walk() for n, v in assigned(node) if _mentions(GAMMA, v)}
    for _, node in source.walk():
        match node:
            case ast.BinOp(ast.BinOp(ast.Constant(1), ast.Sub(), rate), ast.Mult(), weighed):
                is_target = _mentions(GAMMA, weighed) or ast.unparse(weighed) in targets
                if is_target and _mentions(ALPHA, rate):
                    return True
    return False


def passes_unnamed(source: Source, number: float) -> bool:
    """Whether this number is also given in a call or a list, where it could stand for anything."""
    for _, node in source.walk():
        match node:
            case ast.Call(args=items) | ast.List(items) | ast.For(iter=ast.Tuple(items)):
                parts = (part for item in items for part in ast.walk(item))
                if any(isinstance(part, ast.Constant) and part.value == number for part in parts):
                    return True
    return False


def _step_loops(source: Source, step: str = STEP) -> Iterator[tuple[str, Loop]]:
    """The innermost ones."""
    for file, loop in source.walk():
        if isinstance(loop, Loop) and has(step, loop):
            inner = (each for each in ast.walk(loop) if each is not loop and isinstance(each, Loop))
            if not any(has(step, each) for each in inner):
                yield file, loop


def _writes(node: ast.AST, table: str) -> bool:
    is_call = has(r"(?i)(update|learn)\w*\(", node)
    return is_call or any(indices_written(each, table) for each in ast.walk(node))


def _looks_ahead(node: ast.AST) -> bool:
    return _mentions(GAMMA, node) or has(r"max\(", node)


def _is_entry(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)


def _ended(test: ast.AST) -> bool | None:
    """True for a test like `done`, False for one like `not done`, and None for any other."""
    match test:
        case ast.Name(name) | ast.Attribute(attr=name) if re.search(ENDED, name):
            return True
        case ast.UnaryOp(ast.Not(), inner) if (ended := _ended(inner)) is not None:
            return not ended
        case ast.BoolOp(values=[first, *_]) | ast.Call(ast.Name("int" | "float"), [first]):
            return _ended(first)
    return None


def _factors(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.BinOp(left, ast.Mult(), right):
            return [*(_factors(left) or [left]), *(_factors(right) or [right])]
    return []


def _listed(part: list[ast.stmt] | ast.expr) -> list[ast.AST]:
    return [*part] if isinstance(part, list) else [part]


def _names(node: ast.AST) -> set[str]:
    named = (each for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute))
    return {each.id if isinstance(each, ast.Name) else each.attr for each in named}


def _mentions(pattern: str, node: ast.AST) -> bool:
    return any(re.search(pattern, name) for name in _names(node))
