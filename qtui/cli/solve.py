"""`qtui solve`"""

from __future__ import annotations

import math
from argparse import Namespace

from qtui.base.text import counted, decimal
from qtui.cli.loading import level_from
from qtui.cli.options import settings_from
from qtui.cli.output import Printer, finite, finite_list, print_json, progress_bar
from qtui.learn.api import solve
from qtui.learn.diagnosis import FLAWS
from qtui.learn.judge import Judge
from qtui.world.solver import Solution

WIDEST_VALUES = 24  # Columns.


def run(options: Namespace) -> int:
    level, out = level_from(options), Printer(options)
    with progress_bar("Solving") as show:
        solution = solve(level, settings_from(options), show)
    out.heading(level, {"gamma": solution.gamma})
    flaw = Judge(solution).flaw
    if options.json:
        print_json(
            {
                "rows": level.rows,
                "cols": level.cols,
                "start": level.start,
                "goals": level.goals,
                "gamma": solution.gamma,
                "slip": level.slip,
                "reachable": solution.reachable,
                "shortest_path": solution.shortest_path,
                "start_value": finite(solution.start_value),
                "diagnosis": flaw and FLAWS[flaw],
                "values": finite_list(solution.values),
            }
        )
    else:
        _print_answer(out, solution)
    if flaw:
        out.say(FLAWS[flaw])
    return 0


def _print_answer(out: Printer, solution: Solution) -> None:
    level = solution.level
    if level.cols <= WIDEST_VALUES:
        rows = solution.values.tolist()
        texts = [["#" if math.isnan(value) else decimal(value) for value in row] for row in rows]
        width = max(len(text) for row in texts for text in row)
        for row in texts:
            out.say(" ".join(text.rjust(width) for text in row))
        out.say()
    out.policy(level, solution.policy.ravel(), solution.dynamics.is_open)
    out.say()
    if solution.shortest_path is not None:
        out.say(f"Shortest path: {counted(solution.shortest_path, 'step')}")
    out.say(f"Value of the start: {decimal(solution.start_value, 6)}")
