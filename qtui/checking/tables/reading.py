"""A table from a file or an object, with its columns as they came. Nothing is unpickled."""

from __future__ import annotations

import csv
import json
import re
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qtui.base.arrays import Floats
from qtui.base.errors import InputError, located, quoted, unknown
from qtui.base.shell import shell_line
from qtui.checking.scripts.mirror import state_in
from qtui.training.saving import reading_numpy
from qtui.worlds.world import World

KINDS = {
    ".npy": "one array saved by numpy.save",
    ".npz": "arrays saved by numpy.savez",
    ".csv": "a table of numbers",
    ".json": "a table in JSON",
}
PICKLES = (".pkl", ".pickle", ".p")
ROOM, BYTES_EACH = 1 << 20, 200  # A file may be this large, and this much more for each entry.


class ForeignTable(NamedTuple):
    name: str
    world: World
    q: Floats  # (states, actions)
    labels: list[str] | None = None  # Of its columns.


def read_table(path: Path, world: World | None, key: str | None = None) -> ForeignTable:
    """`key` chooses among the arrays of a .npz."""
    suffix = path.suffix.lower()
    if suffix in PICKLES:
        raise located(_how_to_convert(path), str(path))
    if world is None:
        known = suffix in KINDS
        message = "name this table's level, as in --level cliff or --level gym:FrozenLake-v1."
        raise located(
            message if known else f"give a .py, .ipynb, {', '.join(KINDS)} file.", str(path)
        )
    with reading_numpy(path, KINDS.get(suffix, KINDS[".npy"])):
        most = ROOM + BYTES_EACH * world.states * world.actions
        if suffix in (".csv", ".json") and path.stat().st_size > most:
            raise InputError("it is far too large to be a table of this level.")
        if suffix == ".csv":
            table: Any = _from_csv(path.read_text("utf-8-sig"), world)
        elif suffix == ".json":
            table = json.loads(path.read_bytes())
        elif suffix == ".npz":
            table = _from_archive(path, world, key, most)
        else:  # Mapping the file shows its shape without reading it.
            table = np.lib.format.open_memmap(path, mode="r")
        return parsed(table, world, str(path))


def parsed(table: Any, world: World, name: str) -> ForeignTable:
    """An array, nested lists, or a dict by state or by (state, action)."""
    labels = None
    try:
        if isinstance(table, dict):
            table, labels = _from_dict(table, world)
        table = np.asarray(table)
    except InputError:
        raise
    except (TypeError, ValueError, LookupError, OverflowError):
        raise InputError("it is not a table: give a row of numbers for each state.") from None
    if table.shape not in _shapes(world):
        needed = " or ".join(map(str, _shapes(world)))
        raise InputError(f"its shape is {table.shape}, but this level needs {needed}.")
    if table.dtype.kind not in "fiu":
        raise InputError(f"it holds {table.dtype}. Save an array of numbers.")
    q = np.array(table, np.float64).reshape(-1, world.actions)
    q[~world.is_open] = 0  # People often mark walls with NaN.
    return ForeignTable(name, world, q, labels)


def _shapes(world: World) -> list[tuple[int, ...]]:
    return list(dict.fromkeys([world.table_shape, (world.states, world.actions)]))


def _how_to_convert(path: Path) -> str:
    program = (
        "import sys, json, pickle; q = pickle.load(open(sys.argv[1], 'rb')); "
        "q = {str(k): v for k, v in q.items()} if isinstance(q, dict) else q; "
        "json.dump(q, open(sys.argv[2], 'x'), default=lambda x: x.tolist())"
    )
    line = shell_line(
        ["python", "-c", program.replace("'", '"'), str(path), str(path.with_suffix(".json"))]
    )
    return f"opening a pickle can run code, so qtui never does. If you trust it, convert it: {line}"


def _from_archive(path: Path, world: World, key: str | None, most: int) -> Any:
    with zipfile.ZipFile(path) as archive:
        sizes = {each.filename.removesuffix(".npy"): each.file_size for each in archive.infolist()}
    if key and key not in sizes:
        raise unknown("array", key, sizes)
    names = [key] if key else [name for name in sizes if name.lower() == "q"] or list(sizes)
    fitting = {}
    with np.load(path, allow_pickle=False) as arrays:
        for name in names:
            if sizes[name] <= most and (len(names) == 1 or arrays[name].shape in _shapes(world)):
                fitting[name] = arrays[name]
    if not fitting:
        raise InputError(f"none of its arrays has this level's shape, {world.table_shape}.")
    if len(fitting) > 1:
        raise InputError(
            f"it holds several tables: {', '.join(fitting)}. Save one as q, or with `qtui check`"
            f" choose one, as in --table {next(iter(fitting))}."
        )
    return fitting.popitem()[1]


def _from_csv(text: str, world: World) -> Any:
    """Any columns before the last few name the state. A first row of words names the actions."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    # numpy.savetxt parts numbers with spaces, and some spreadsheets with semicolons.
    mark = next((mark for mark in ",;\t" if mark in lines[0]), " ")
    rows = list(csv.reader(lines, delimiter=mark, skipinitialspace=True))
    count = world.actions
    header = [cell.strip() for cell in rows[0]]
    has_header = header[-count:] == [str(a) for a in range(count)] and len(rows) != world.states
    has_header |= any(re.match(r"(?i)(?!nan|inf)[^\d\s.+-]", cell) for cell in header[-count:])
    rows = rows[has_header:]
    if len(header) == 3 < count:  # state, action, value
        return {(state, action): float(value) for state, action, value in rows}
    values = [[float(cell or "nan") for cell in row[-count:]] for row in rows]
    if len(header) < count or len(header) > count + 2:
        raise InputError(f"it has {len(header)} columns, but this level has {count} actions.")
    if len(header) == count and not (has_header and len(rows) == world.states):
        return values
    states = [",".join(row[:-count]) or index for index, row in enumerate(rows)]
    labels = header[-count:] if has_header else range(count)
    return {s: dict(zip(labels, row, strict=True)) for s, row in zip(states, values, strict=True)}


def _from_dict(table: dict[Any, Any], world: World) -> tuple[Any, list[str] | None]:
    if wrapped := [key for key in table if re.fullmatch(r"(?i)q(_?table|_?values)?", str(key))]:
        inner = table[wrapped[0]]
        return _from_dict(inner, world) if isinstance(inner, dict) else (inner, None)
    entries = []
    for key, row in table.items():
        parts = re.findall(r"[^\s,()\[\]'\"]+", re.sub(r"np\.\w+", "", str(key)))
        if np.isscalar(row):
            row = {parts.pop(): row}
        numbers = tuple(int(float(part)) for part in parts)
        state = state_in(world, numbers[0] if len(numbers) == 1 else numbers)
        if state is None:
            raise InputError(f"this level has no state {quoted(key)}.")
        pairs = row.items() if isinstance(row, dict) else enumerate(row)
        entries += [(state, str(action), float(value)) for action, value in pairs]
    labels = list(dict.fromkeys(action for _, action, _ in entries))
    numbered = [str(action) for action in range(world.actions)]
    labels = numbered if labels and set(labels) <= set(numbered) else labels
    if len(labels) != world.actions:
        raise InputError(f"it has {len(labels)} actions, but this level has {world.actions}.")
    q = np.zeros((world.states, world.actions))
    for state, action, value in entries:
        q[state, labels.index(action)] = value
    return q, labels
