"""Holding a table's greedy policy against the exact answer."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from qtui.base.arrays import Flags, Floats, Ints, top_values
from qtui.world.dynamics import Dynamics
from qtui.world.policy import Ending, Route, route_of, value_of
from qtui.world.search import UNREACHED
from qtui.world.solver import Solution, solve_exactly

SLIP_TOLERANCE = 0.01  # Under slip, a policy this close to the best value counts as optimal.
FAINT = 1e-9  # Discounted by this much, a goal no longer tells routes apart.


class Flaw(Enum):
    """Why even the best policy is no success."""

    UNREACHABLE = auto()
    NO_FINITE_ANSWER = auto()
    PREFERS_HOLE = auto()
    PREFERS_CIRCLING = auto()


@dataclass(frozen=True, eq=False)
class Verdict:
    route: Route  # If nothing slips.
    value: float  # Exact, from the start, slips and all.
    matches: bool  # It earns what the best policy earns.
    optimal: bool  # And the best policy is one that reaches a goal.

    @property
    def steps_to_goal(self) -> int | None:
        return self.route.steps if self.route.ending is Ending.GOAL else None


class Judge:
    """Reads tables of shape (states, 4), and changes nothing."""

    def __init__(self, solution: Solution) -> None:
        self.solution = solution
        self.dynamics = solution.dynamics

    @cached_property
    def flaw(self) -> Flaw | None:
        solution, level = self.solution, self.solution.level
        if not solution.reachable:
            return Flaw.UNREACHABLE
        if math.isinf(solution.start_value):
            return Flaw.NO_FINITE_ANSWER
        if level.slip:
            # Slips can carry a policy to a goal that it is trying to avoid.
            firm = Judge(solve_exactly(Dynamics(replace(level, slip=0.0)), solution.gamma))
            if firm.flaw or solution.steps_left[self.dynamics.tables.start] < UNREACHED:
                return firm.flaw
        flaws = {Ending.HOLE: Flaw.PREFERS_HOLE, Ending.LOOP: Flaw.PREFERS_CIRCLING}
        return flaws.get(solution.route.ending)

    def verdict(self, q: Floats) -> Verdict:
        route = route_of(q, self.dynamics)
        value = value_of(q, self.dynamics.tables, self.solution.gamma)
        if self.dynamics.level.slip:
            matches = self._near_best(value) and bool(np.ptp(q[self.dynamics.tables.start]))
        else:
            matches = self._is_best_route(q, route)
        return Verdict(route, value, matches, matches and self.flaw is None)

    def is_wrong(self, q: Floats, states: Ints) -> Flags:
        """For each of these states, whether a move that the table rates highest is not optimal."""
        rows = q[states]
        wrong = (rows == top_values(rows)[:, None]) & ~self.solution.is_best[states]
        return np.asarray(wrong.any(axis=1))

    def share_known(self, q: Floats) -> float:
        """Of the cells that the agent can reach, the share where it would make a best move."""
        return 1 - float(self.is_wrong(q, self.dynamics.sample).mean())

    def _near_best(self, value: float) -> bool:
        best = self.solution.start_value
        # The second term keeps the margin from vanishing where rewards and costs cancel.
        spread = float(
            np.ptp(np.nan_to_num(self.solution.state_values[self.dynamics.is_reachable]))
        )
        return math.isfinite(best) and best - value <= SLIP_TOLERANCE * max(abs(best), spread / 10)

    def _is_best_route(self, q: Floats, route: Route) -> bool:
        solution, along = self.solution, route.states[:-1]
        if route.ending is not solution.route.ending or math.isinf(solution.start_value):
            return False
        if route.steps > solution.route.steps and solution.gamma**route.steps < FAINT:
            return False
        return not self.is_wrong(q, along).any()
