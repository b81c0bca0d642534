"""How a policy's episodes end: the chance of a goal, of another ending, and of neither in time."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from qtui.base.arrays import Flags, Floats, Ints
from qtui.base.jit import Kernel, jitable
from qtui.base.progress import Report, unheard
from qtui.mdp.finite import Mdp
from qtui.mdp.policy import Ending, chain_of, route_of
from qtui.mdp.rounds import in_rounds
from qtui.mdp.search import UNREACHED
from qtui.mdp.tables import Tables, start_chances

NEGLIGIBLE = 1e-18  # A chance that is not worth following.
PRECISION = 1e-7  # Of the chance of a goal. The last stragglers take most of the time.
DOUBT = 1e-9  # More than rounding can move a chance.
STRETCH = 5040  # Steps. Every short cycle divides it, so a settled walk looks the same after each.
LONG = 200_000_000  # States × steps, which take seconds to follow.
HALVINGS = range(1, 9)
# The Gaver–Stehfest weights for those, of orders 6 and 8.
ROUGH = np.array([1, -49, 366, -858, 810, -270, 0, 0]) / HALVINGS
CLOSE = np.array([-1, 145, -2718, 16394, -43130, 56190, -35840, 8960]) / 3 / HALVINGS
AGREED = 0.005


class Fate(NamedTuple):
    goal: float
    mishap: float  # Any other ending.

    @property
    def unfinished(self) -> float:
        return max(0.0, 1 - self.goal - self.mishap)


class Moves(NamedTuple):
    """What a policy's move comes to in each state."""

    goal: Floats  # The chance of each kind of ending.
    mishap: Floats
    after: Ints  # (states, branches)
    onward: Floats  # The chance of going on there, unless no ending could ever follow.


def fate_of(
    q: Floats,
    mdp: Mdp,
    cap: int,
    bar: float = math.nan,
    *,
    may_leap: bool = False,
    report: Report = unheard,
) -> Fate:
    """Of the policy that is greedy in q, within `cap` steps of the start.

    Given a bar, it goes only far enough to show on which side of it the chance of a goal lies.
    If it may leap, a long wander over wide ground is found only to a few thousandths.
    """
    tables = mdp.tables
    if mdp.has_one_route:
        route = route_of(q, mdp)
        ending = route.ending if route.steps <= cap else None
        return Fate(float(ending is Ending.GOAL), float(ending is Ending.MISHAP))

    moves = _moves_of(q.argmax(axis=1), mdp)
    chances, lists = np.zeros((2, len(q))), np.zeros((2, len(q) + 1), np.uint32)
    chances[0, tables.starts] = start_chances(tables)
    follow = _follow.suited_to(mdp.open_states * min(cap, 600 if mdp.is_random else mdp.horizon))
    ended, has_shortcut = np.zeros(2), True
    for done in range(0, cap, STRETCH):
        report(done / cap)
        before, steps = chances[0].copy(), min(STRETCH, cap - done)
        gained = np.array(follow(moves, steps, bar - ended[0], chances, lists))
        ended += gained
        left, was_left = chances[0].sum(), before.sum()
        if left <= PRECISION * ended[0] or _is_decided(ended[0], left, bar):
            break
        is_settled = np.abs(chances[0] / left - before / was_left).sum() < 1e-4
        if is_settled or done > 100 * (len(q) + STRETCH):
            # From here on it leaks at a steady rate, so the rest is a geometric series.
            kept, stretches = left / was_left, (cap - done - steps) / STRETCH
            ended += gained * (kept * (1 - kept**stretches) / (1 - kept) if kept < 1 else stretches)
            break
        rest, is_wandering = cap - done - steps, chances[0] @ before > 0
        if has_shortcut and is_wandering and np.count_nonzero(chances[0]) * rest > LONG:
            has_shortcut, ahead = False, partial(_discounted, q, tables, chances[0], rest)
            # An arrival in time is discounted by at most a half.
            if bar > 0 and ended[0] + 2 * ahead(tables.is_goal, 1) < bar - DOUBT:
                break
            if may_leap and (leapt := _leap(ahead, tables)) is not None:
                ended += leapt.round(6).clip(0, left)
                break
    return Fate(*np.minimum(ended, 1).tolist())


def _discounted(
    q: Floats, tables: Tables, chances: Floats, steps: int, ends: Flags, halvings: int
) -> float:
    """How much comes to these endings, if it halves so often in so many steps. NaN if unknown."""
    states, actions, kept = chain_of(q, tables)
    if not ends[states].any():
        return 0.0
    paying = kept._replace(reward=ends[states].astype(np.float64))
    values = in_rounds(paying, 0.5 ** (halvings / steps), actions)
    return math.nan if values is None else float(chances[states] @ values)


def _leap(discounted: Callable[[Flags, int], float], tables: Tables) -> Floats | None:
    """How much comes to each kind of ending in the steps that are left, nearly.

    A discounted chance is a Laplace transform, and a few of them give the chance by a set time.
    That holds only if the endings come gradually, so it is None unless two orders of sum agree.
    """
    kinds = tables.is_goal, tables.terminated & ~tables.is_goal
    found = np.array([[discounted(ends, each) for each in HALVINGS] for ends in kinds])
    return found @ CLOSE if np.abs(found @ (CLOSE - ROUGH)).max() < AGREED else None


@jitable
def _is_decided(goal: float, left: float, bar: float) -> bool:
    return goal > bar + DOUBT or goal + left < bar - DOUBT


def _moves_of(actions: Ints, mdp: Mdp) -> Moves:
    tables, states = mdp.tables, np.arange(mdp.states)
    outcomes = mdp.outcomes_of(actions[:, None] == np.arange(mdp.actions))
    can_end = mdp.steps_to(tables.terminated, outcomes) < UNREACHED
    chance = np.broadcast_to(mdp.chances, (mdp.states, mdp.actions, mdp.branches))[states, actions]
    taken = states[:, None], tables.outcome.T[actions]
    after, ends, is_goal = tables.next_state[taken], tables.terminated[taken], tables.is_goal[taken]
    return Moves(
        goal=(chance * is_goal).sum(axis=1),
        mishap=(chance * (ends & ~is_goal)).sum(axis=1),
        after=np.ascontiguousarray(after),
        onward=np.ascontiguousarray(chance * (~ends & can_end[after])),
    )


@Kernel
def _follow(
    moves: Moves, steps: int, bar: float, chances: Floats, lists: Ints
) -> tuple[float, float]:
    """Move the chance of being in each state, chances[0], on by some steps.

    Returns how much of it reached a goal, and how much another ending. Only the states that hold
    any are listed and visited, since on a large world most hold none.
    """
    now, coming, listed, entered = chances[0], chances[1], lists[0], lists[1]
    goal, mishap, count = 0.0, 0.0, 0
    for state in range(len(now)):
        listed[count] = state
        count += int(now[state] > 0)
    for _ in range(steps):
        found = 0
        for index in range(count):
            state = listed[index]
            here, now[state] = now[state], 0.0
            goal += here * moves.goal[state]
            mishap += here * moves.mishap[state]
            for branch in range(moves.after.shape[1]):
                after, share = moves.after[state, branch], here * moves.onward[state, branch]
                entered[found] = after  # It stays on the list only if it is new.
                found += int((coming[after] == 0) & (share > 0))
                coming[after] += share
        left, count = 0.0, 0
        for index in range(found):
            state = listed[count] = entered[index]
            here, coming[state] = coming[state], 0.0
            if here > NEGLIGIBLE:
                now[state] = here
                left += here
                count += 1
        if count == 0 or _is_decided(goal, left, bar):
            break
    return goal, mishap
