"""What any policy is worth, exactly or after some sweeps. A policy is each action's chance.

elimination.py is for policies that take one action in each state. One that takes them all has far
longer equations, and on small worlds and on open ground the ways here are quicker.
"""

from __future__ import annotations

import numpy as np

from qtui.base.arrays import Flags, Floats, any_of, top_values
from qtui.base.errors import InputError, count_within
from qtui.base.progress import Report, unheard
from qtui.mdp.finite import Mdp
from qtui.mdp.search import UNREACHED

MOST_EQUATIONS = 2500  # Solved at once. Beyond this many, sweeps take less memory.
MOST_SWEEPS, MOST_BACKUPS = 100_000, 500_000_000
STEADY = 1e-12  # Of the largest value.


def evenly_among(actions: Flags) -> Floats:
    return np.asarray(actions / actions.sum(axis=1, keepdims=True))


def random_policy(mdp: Mdp) -> Floats:
    return np.full((mdp.states, mdp.actions), 1 / mdp.actions)


def after_sweeps(
    mdp: Mdp, gamma: float, sweeps: int, policy: Floats | None, report: Report = unheard
) -> Floats:
    """V after so many synchronous sweeps from zero. With no policy, that is value iteration."""
    values = np.zeros(mdp.states)
    for sweep in range(count_within("sweeps", sweeps, 0, _most_sweeps(mdp))):
        q = mdp.looking_ahead(values, gamma)
        values = top_values(q) if policy is None else _mean(q, policy)
        report(sweep / sweeps)
    return values


def policy_values(mdp: Mdp, gamma: float, policy: Floats, report: Report = unheard) -> Floats:
    """The solution of V = r + γ P V, which is 0 wherever the agent cannot act."""
    rewards = _mean(mdp.looking_ahead(np.zeros(mdp.states), gamma), policy)
    values, unknown = np.zeros(mdp.states), mdp.is_open
    if gamma == 1:
        values, unknown = _never_ending(mdp, policy, rewards)
    if np.count_nonzero(unknown) <= MOST_EQUATIONS:
        values[unknown] = _by_equations(mdp, gamma, policy, rewards, unknown)
    else:
        values[unknown] = _by_sweeps(mdp, gamma, policy, unknown, report)
    return values


def _by_equations(
    mdp: Mdp, gamma: float, policy: Floats, rewards: Floats, unknown: Flags
) -> Floats:
    tables, states = mdp.tables, np.flatnonzero(unknown)
    column, matrix = np.cumsum(unknown) - 1, np.eye(len(states))
    for (branch, action), outcome in np.ndenumerate(tables.outcome):
        chance = (policy[:, action] * mdp.chances[:, action, branch])[states]
        after = tables.next_state[states, outcome]
        rows = np.flatnonzero(~tables.terminated[states, outcome] & unknown[after])
        matrix[rows, column[after[rows]]] -= gamma * chance[rows]
    try:
        values = np.linalg.solve(matrix, rewards[states])
    except np.linalg.LinAlgError:
        values = None
    # At γ = 1, an ending can be so unlikely that it is lost in rounding.
    if values is None or np.abs(values).max(initial=0) * STEADY > np.abs(rewards).max():
        raise InputError(_unsettled(gamma))
    return np.asarray(values, np.float64)


def _by_sweeps(mdp: Mdp, gamma: float, policy: Floats, unknown: Flags, report: Report) -> Floats:
    values = np.zeros(mdp.states)
    for sweep in range(most := _most_sweeps(mdp)):
        before, values = values, _mean(mdp.looking_ahead(values, gamma), policy) * unknown
        if np.abs(values - before).max() <= STEADY * np.abs(values).max():
            return values[unknown]
        report(sweep / most)
    raise InputError(_unsettled(gamma))


def _never_ending(mdp: Mdp, policy: Floats, rewards: Floats) -> tuple[Floats, Flags]:
    """At γ = 1: the values that are 0 or infinite, and which states are left to solve for."""
    tables, taken = mdp.tables, mdp.outcomes_of(policy > 0)

    def may_come_to(states: Flags) -> Flags:
        enters = states[tables.next_state] & ~tables.terminated
        return states | (mdp.steps_to(enters, taken) < UNREACHED)

    is_paid = may_come_to(rewards != 0)
    is_trapped = ~may_come_to(~is_paid | any_of(taken & tables.terminated))
    gains, loses = (may_come_to(is_trapped & (sign * rewards > 0)) for sign in (1, -1))
    if (gains & loses).any():
        raise InputError(_unsettled(1))
    return np.select([gains, loses], [np.inf, -np.inf]), is_paid & ~gains & ~loses


def _mean(q: Floats, policy: Floats) -> Floats:
    return np.asarray(np.einsum("sa,sa->s", q, policy))


def _most_sweeps(mdp: Mdp) -> int:
    return min(MOST_SWEEPS, MOST_BACKUPS // mdp.states)


def _unsettled(gamma: float) -> str:
    return f"this policy's values do not settle at γ = {gamma:g}. Choose a smaller gamma."
