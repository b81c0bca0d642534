"""The one-call forms of loading, solving and comparing, as `import qtui` offers them."""

from __future__ import annotations

import os
from collections.abc import Callable

from qtui.base.jit import HEAVY, eagerly
from qtui.learn.comparison import Comparison, Vary
from qtui.learn.defaults import header_settings, in_force
from qtui.learn.settings import Settings
from qtui.world.bundled import find_level
from qtui.world.dynamics import dynamics_of
from qtui.world.level import Level
from qtui.world.moves import Cell
from qtui.world.reading import Overrides
from qtui.world.solver import Solution, solve_exactly


def load_level(
    level: str | os.PathLike[str],
    *,
    slip: float | None = None,
    start: Cell | None = None,
    goal: Cell | None = None,
    legend: str = "",
) -> Level:
    """The level in a file, or the bundled one of that name. Bad input raises `InputError`."""
    loaded = find_level(level, Overrides(slip, start, goal, legend))
    header_settings(loaded)  # A mistake under [agent] shows now, not when training starts.
    return loaded


def solve(
    level: Level,
    settings: Settings | None = None,
    report: Callable[[float], object] = lambda share: None,
) -> Solution:
    """The exact answer, at the γ that a trainer with these settings would use.

    A long solve calls `report` with the share done.
    """
    with eagerly(level.cells.size >= HEAVY):
        dynamics = dynamics_of(level)
        return solve_exactly(dynamics, in_force(settings or Settings(), dynamics).gamma, report)


def compare(
    level: Level,
    vary: Vary,
    settings: Settings | None = None,
    *,
    runs: int = 100,
    episodes: int = 500,
) -> Comparison:
    """Run many seeds for each combination, as in `vary={"alpha": [0.1, 0.5]}`."""
    comparison = Comparison(level, vary, settings, runs, episodes)
    comparison.run()
    return comparison
