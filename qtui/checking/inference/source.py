"""What the script's text can add to what it was seen to do: lines to show, and corroboration."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import decode_source
from pathlib import Path

from qtui.checking.results import Finding
from qtui.checking.scripts.records import Place
from qtui.checking.scripts.script import Script, tree_of

USUAL_GAMMA = 0.99
GAMMA = r"(?i)gamma|discount|^(y|g|dis|df)$"
DISCOUNT = r"(?i)gamma|discount"  # Names that can be nothing else.
ALPHA = r"(?i)alpha|learn.*rate|^lr$|step_?size"
REWARD = r"(?i)\b(r|\w*rew\w*|rwd?|r_?\d|r_\w+)\b"
EPSILON = r"(?i)eps(?!od)|explor.*(rate|prob)|^e$"
DRAW = r"\b(random|rand|uniform|random_sample)\("
ANY_ACTION = r"\b(sample|randint|randrange|integers|choice)\("
BEST_ACTION = r"argmax|idxmax|\bmax\(|greedy|best"


class Source:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._texts: dict[str, str] = dict(script.cells or {})
        self._nodes: dict[str, list[ast.AST]] = {}
        self._parameters: dict[str, list[str]] = {}  # By function, of the files walked so far.
        self._fractions: list[tuple[str, float]] | None = None  # Asked for at each reading.
        if script.cells is None:
            self.include(script.file)

    def include(self, file: str) -> None:
        """One of the user's modules that has been seen to run."""
        if file not in self._texts:
            self._fractions = None
            try:
                self._texts[file] = decode_source(Path(file).read_bytes())
            except (OSError, ValueError, SyntaxError):
                self._texts[file] = ""

    def at(self, place: Place | None, finding: Finding) -> Finding:
        if not (place and place.line):
            return finding
        where = None if place.file == self._script.file else Path(place.file).name
        return replace(finding, line=place.line, where=where, code=self.code_at(place) or None)

    def code_at(self, place: Place) -> str:
        self.include(place.file)
        lines = self._texts[place.file].split("\n")
        return "".join(lines[place.line - 1 : place.line]).strip()[:200] if place.line else ""

    def numbers(self, pattern: str) -> list[float]:
        """Those from 0 to 1 that are given to a name like this."""
        if self._fractions is None:
            self._fractions = [
                (name, float(value.value))
                for _, node in self.walk()
                for name, value in (*_bindings(node), *self._passed(node))
                if isinstance(value, ast.Constant)
                and isinstance(value.value, int | float)
                and 0 <= value.value <= 1
            ]
        return [number for name, number in self._fractions if re.search(pattern, name)]

    @property
    def likely_gamma(self) -> float:
        return next(filter(None, self.numbers(GAMMA)), USUAL_GAMMA)

    def parameters_of(self, call: ast.Call) -> list[str]:
        return self._parameters.get(last_part(ast.unparse(call.func)), [])

    def _passed(self, call: ast.AST) -> Iterator[tuple[str, ast.expr]]:
        """What a call gives by position to a function or class of the script's own."""
        if not isinstance(call, ast.Call) or any(isinstance(a, ast.Starred) for a in call.args):
            return
        if not any(isinstance(each, ast.Constant) for each in call.args):
            return
        names = self.parameters_of(call)
        # A `y` that is passed a number is more often a coordinate than a discount.
        yield from (pair for pair in zip(names, call.args, strict=False) if len(pair[0]) > 1)

    def creation_of(self, table: str) -> Place | None:
        return self.first(lambda node: any(name == last_part(table) for name, _ in assigned(node)))

    def write_to(self, table: str) -> Place | None:
        return self.first(lambda node: indices_written(node, table) is not None)

    def idle_reset(self) -> Place | None:
        """One in a loop, whose result is thrown away."""
        idle = {
            line
            for _, loop in self.walk()
            if isinstance(loop, ast.For | ast.While)
            for line in loop.body
            if isinstance(line, ast.Expr) and has(r"\.reset\(", line)
        }
        return self.first(idle.__contains__)

    def greedy_choice(self) -> Place | None:
        return self.first(
            lambda node: (
                isinstance(node, ast.Assign | ast.Return)
                and has(r"argmax|idxmax|\.index\(|max\(.*key=", node)
            )
        )

    def decay(self) -> Place | None:
        """Where ε is worked out afresh."""

        def lowers(node: ast.AST) -> bool:
            if isinstance(node, ast.AugAssign):
                return bool(re.search(EPSILON, last_part(ast.unparse(node.target))))
            return any(
                re.search(EPSILON, name)
                and not re.search("(?i)decay|min|max|start|end|final", name)
                and any(isinstance(part, ast.BinOp) for part in ast.walk(value))
                for name, value in assigned(node)
            )

        return self.first(lowers)

    def zero_maximum(self) -> Place | None:
        """Where a running maximum starts at 0, or 0 is thrown into a call of max."""
        raised = {
            name
            for _, node in self.walk()
            if isinstance(node, ast.For | ast.While)
            for inner in ast.walk(node)
            for name, value in assigned(inner)
            if has(rf"max(imum)?\(.*\b{name}\b", value)
            or (isinstance(value, ast.Subscript | ast.Name | ast.Call | ast.IfExp)
                and has(rf"[<>]=? {name}\b|\b{name} [<>]", node))
        }  # fmt: skip

        def starts(node: ast.AST) -> bool:
            if isinstance(node, ast.Call) and re.search("max", ast.unparse(node.func)):
                given = [*node.args, *(word.value for word in node.keywords if word.arg != "axis")]
                if any(has(r"^\w+ [-+] ", each) for each in given):  # It clamps a coordinate.
                    return False
                return any(has(r"^0(\.0)?$|\[0(\.0)?[],]", each) for each in given)
            return any(
                name in raised and has(r"^0(\.0)?$", value) for name, value in assigned(node)
            )

        return self.first(starts)

    def reversed_test(self) -> Place | None:
        """An `if` that acts at random when a draw is above ε."""
        draws = {n for _, node in self.walk() for n, value in assigned(node) if has(DRAW, value)}

        def is_reversed(node: ast.AST) -> bool:
            if not isinstance(node, ast.If | ast.IfExp):
                return False
            match node.test:
                case ast.Compare(left, [ast.Lt() | ast.LtE()], [right]):
                    low, high = left, right
                case ast.Compare(left, [ast.Gt() | ast.GtE()], [right]):
                    low, high = right, left
                case _:
                    return False
            body = node.body[-1] if isinstance(node.body, list) else node.body
            for draw, rate, is_wrong in (
                (high, low, has(ANY_ACTION, body) and not has(BEST_ACTION, body)),
                (low, high, has(BEST_ACTION, body)),
            ):
                is_draw = has(DRAW, draw) or ast.unparse(draw) in draws
                is_rate = isinstance(rate, ast.Name | ast.Attribute)
                if (
                    is_wrong
                    and is_draw
                    and is_rate
                    and re.search(EPSILON, last_part(ast.unparse(rate)))
                ):
                    return True
            return False

        return self.first(is_reversed)

    def frozen_index(self, table: str) -> tuple[Place, str] | None:
        """A write to the table, in a loop of steps that never assigns the name of its row."""
        for file, loop in self.walk():
            if not (isinstance(loop, ast.For | ast.While) and has(r"\.step\(", loop)):
                continue
            stored = names_stored(loop)
            for node in ast.walk(loop):
                match indices_written(node, table):
                    case [ast.Name(id=name) as row, _] if name not in stored:
                        return Place(file, row.lineno), name
        return None

    def walk(self) -> Iterator[tuple[str, ast.AST]]:
        for file, text in self._texts.items():
            if file not in self._nodes:
                nodes = ast.walk(tree) if (tree := tree_of(text)) else ()
                self._nodes[file] = sorted(nodes, key=lambda node: getattr(node, "lineno", 0))
                self._parameters.update(pair for n in self._nodes[file] for pair in _signatures(n))
            yield from ((file, node) for node in self._nodes[file])

    def first(self, is_it: Callable[[ast.AST], bool]) -> Place | None:
        found = (
            Place(file, getattr(node, "lineno", 0)) for file, node in self.walk() if is_it(node)
        )
        return next(found, None)


def last_part(name: str) -> str:
    return name.rpartition(".")[2]


def has(pattern: str, node: ast.AST) -> bool:
    return bool(re.search(pattern, ast.unparse(node)))


def names_stored(scope: ast.AST) -> set[str]:
    names = (node for node in ast.walk(scope) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def assigned(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    if not (isinstance(node, ast.Assign | ast.AnnAssign) and node.value):
        return
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        pairs = [(target, node.value)]
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            pairs = list(zip(target.elts, node.value.elts, strict=False))
        for name, value in pairs:
            if isinstance(name, ast.Name | ast.Attribute):
                yield name.id if isinstance(name, ast.Name) else name.attr, value


def _signatures(node: ast.AST) -> Iterator[tuple[str, list[str]]]:
    if isinstance(node, ast.FunctionDef):
        names = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
        yield node.name, [name for name in names if name not in ("self", "cls")]
    elif isinstance(node, ast.ClassDef):
        methods = (pair for each in node.body for pair in _signatures(each))
        yield from ((node.name, names) for method, names in methods if method == "__init__")


def _bindings(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    yield from assigned(node)
    if isinstance(node, ast.keyword) and node.arg:
        yield node.arg, node.value
    elif isinstance(node, ast.arguments):
        names = (argument.arg for argument in reversed(node.args))
        yield from zip(names, reversed(node.defaults), strict=False)


def indices_written(node: ast.AST, table: str) -> list[ast.expr] | None:
    """Those of `table[i, j] = ...` or `table[i][j] += ...`."""
    if not isinstance(node, ast.Assign | ast.AugAssign):
        return None
    target: ast.expr = node.targets[0] if isinstance(node, ast.Assign) else node.target
    indices: list[ast.expr] = []
    while isinstance(target, ast.Subscript):
        indices[:0] = target.slice.elts if isinstance(target.slice, ast.Tuple) else [target.slice]
        target = target.value
    return indices if indices and last_part(ast.unparse(target)) == last_part(table) else None
