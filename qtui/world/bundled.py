"""The levels that come with qtui, and finding a level by name."""

from __future__ import annotations

import difflib
import os
from dataclasses import replace
from pathlib import Path

from qtui.base.errors import InputError
from qtui.world.level import Level
from qtui.world.reading import AS_WRITTEN, Overrides, read_level

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the levels inside the package, and a checkout beside it.
FOLDER = PACKAGE / "_levels" if (PACKAGE / "_levels").is_dir() else PACKAGE.parent / "levels"


def bundled_paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.txt"), key=lambda path: path.stem)}


def is_installed(path: Path) -> bool:
    return path.resolve().is_relative_to(PACKAGE)


def find_level(name: str | os.PathLike[str], overrides: Overrides = AS_WRITTEN) -> Level:
    """The level at a path or, failing that, the bundled one of that name."""
    path, bundled = Path(name), bundled_paths()
    exists = os.path.exists(path)  # noqa: PTH110 (Path.exists raises on too long a name)
    if str(name) in bundled and not path.is_file():
        return bundled_level(str(name), overrides)
    if exists:
        return read_level(path, overrides)
    if path.stem in bundled and path == Path("levels", f"{path.stem}.txt"):
        notice = f"There is no {path} here, so this is the bundled {path.stem}."
        return bundled_level(path.stem, overrides, notice)
    nearest = difflib.get_close_matches(path.stem[:60], bundled, n=1)
    advice = f"Did you mean {nearest[0]}?" if nearest else "`qtui levels` lists the bundled ones."
    raise InputError(f"{name}: no such file or bundled level. {advice}")


def bundled_level(name: str, overrides: Overrides = AS_WRITTEN, *notices: str) -> Level:
    level = read_level(FOLDER / f"{name}.txt", overrides)
    arguments = (name, *overrides.flags())
    return replace(
        level, source=replace(level.source, protected=True, arguments=arguments, notices=notices)
    )
