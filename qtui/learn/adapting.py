"""Changing the level or the settings under an agent, which keeps what it knows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qtui.learn.agent import UNDECIDED, Step
from qtui.learn.loop import record
from qtui.learn.settings import Settings
from qtui.learn.trainer import Trainer
from qtui.world.dynamics import Dynamics, dynamics_of
from qtui.world.level import Level
from qtui.world.moves import Cell
from qtui.world.policy import first_best, route_of

# These shape the agent from its first step, so another value means starting again.
FOUNDING = ("algorithm", "initial_q", "seed")


def change_settings(trainer: Trainer, given: Settings) -> None:
    before = trainer.settings
    trainer.configure(given)
    after, now = trainer.settings, trainer.agent.now
    if after.values() == before.values():
        return
    if (after.epsilon, after.epsilon_schedule) != (before.epsilon, before.epsilon_schedule):
        now.epsilon = after.epsilon
    now.changed_at, now.goals = now.steps, 0


def change_level(trainer: Trainer, level: Level) -> None:
    before, after = trainer.dynamics, dynamics_of(level)
    position, now = trainer.position, trainer.agent.now
    may_be_outdone = _may_be_outdone(trainer, before, after)
    trainer.dynamics = after
    if level.shape != before.level.shape:
        _resize(trainer, before.level)
    trainer.configure(trainer.given)

    standing = _nearest_open(after, position)
    if standing != position:
        now.action = UNDECIDED
    now.state = level.state_of(standing)
    now.changed_at, now.goals = now.steps, 0
    if trainer.settings.explore_after_edit:
        explore_again(trainer, hopefully=may_be_outdone)


def explore_again(trainer: Trainer, hopefully: bool = True) -> None:
    """Raise ε to where it began and, if `hopefully`, raise the values before the next step.

    Random moves alone seldom get far enough down a route that the agent has written off.
    """
    now, visits = trainer.agent.now, trainer.agent.visits
    now.epsilon = max(now.epsilon, trainer.settings.epsilon)
    now.changed_at = now.steps
    now.restless = now.restless or (hopefully and now.steps > 0)
    # A decayed α and UCB's bonus recover too.
    trainer.earlier_visits += visits[:, 0] + visits[:, 1] + visits[:, 2] + visits[:, 3]
    visits[:] = 0


def teach(trainer: Trainer, state: int, action: int, direction: int) -> None:
    """Learn from someone else's move, off-policy: as if the greedy action came next."""
    agent, tables = trainer.agent, trainer.dynamics.tables
    next_state, reward = tables.next_state[state, direction], tables.reward[state, direction]
    greedy = first_best(agent.q, next_state)
    chances = float(greedy == 0), float(greedy == 1), float(greedy == 2), float(greedy == 3)
    step = Step(
        state, action, direction, reward, next_state, tables.ends[next_state], greedy, chances
    )
    planned = agent.now.planned
    with np.errstate(all="ignore"):
        change = trainer.rule.update(agent, trainer.memory, step)
    agent.visits[state, action] += 1
    record(trainer.last, agent, step, change, False, False, agent.now.planned - planned)


def _may_be_outdone(trainer: Trainer, before: Dynamics, after: Dynamics) -> bool:
    """False only when the edit adds obstacles away from the agent's own route."""
    old, new = before.tables, after.tables
    if before.level.shape != after.level.shape or old.slip or new.slip or old.start != new.start:
        return True
    opens = (after.is_open & ~before.is_open).any() or (after.is_goal != before.is_goal).any()
    pays_more = ((new.reward > old.reward) & after.from_open).any()
    route = route_of(trainer.agent.q, before).states[:-1]
    moves = route, trainer.agent.q[route].argmax(axis=1)
    rerouted = (new.next_state[moves] != old.next_state[moves]) | (
        new.reward[moves] != old.reward[moves]
    )
    return bool(opens or pays_more or rerouted.any())


def _resize(trainer: Trainer, old: Level) -> None:
    """Carry each table over, cell for cell. The top left corner stays put."""
    new, agent = trainer.level, trainer.agent
    shared = np.s_[: min(old.rows, new.rows), : min(old.cols, new.cols)]

    def carried(table: NDArray[Any]) -> NDArray[Any]:
        resized = np.zeros((*new.shape, *table.shape[1:]), table.dtype)
        resized[shared] = table.reshape(*old.shape, *table.shape[1:])[shared]
        return resized.reshape(-1, *table.shape[1:])

    trainer.agent = agent._replace(q=carried(agent.q), visits=carried(agent.visits))
    trainer.earlier_visits = carried(trainer.earlier_visits)
    trainer.replace_table(trainer.agent.q)
    # These hold state numbers, which now mean other cells.
    agent.trail[:] = agent.flashes[:] = trainer.dynamics.tables.start
    trainer.arrays()["last"].fill(0)


def _nearest_open(dynamics: Dynamics, cell: Cell) -> Cell:
    """The cell itself if the agent can stand there, or else the nearest that the start reaches."""
    level = dynamics.level
    if level.contains(cell) and dynamics.is_open[level.state_of(cell)]:
        return cell
    rows, cols = np.divmod(np.flatnonzero(dynamics.is_reachable), level.cols)
    nearest = np.argmin(np.abs(rows - cell[0]) + np.abs(cols - cell[1]))
    return int(rows[nearest]), int(cols[nearest])
