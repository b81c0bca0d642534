"""Why an agent is not optimal, in one plain sentence with the remedy."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qtui.base.text import brief, counted, fraction
from qtui.learn.agent import RUNAWAY, step_size
from qtui.learn.judge import Flaw, Judge, Verdict
from qtui.learn.trainer import Trainer
from qtui.world.dynamics import Dynamics
from qtui.world.moves import cell_words
from qtui.world.policy import Ending, Route
from qtui.world.tiles import Kind

FLAWS = {
    Flaw.UNREACHABLE: "No goal can be reached from the start: open a way to one.",
    Flaw.NO_FINITE_ANSWER: (
        "With γ = 1 there is no finite answer, as circling adds up for ever: lower gamma."
    ),
    Flaw.PREFERS_HOLE: (
        "The rewards favour a hole, which is cheaper than the walk: make holes cost more."
    ),
    Flaw.PREFERS_CIRCLING: (
        "The rewards favour circling over the goal: make steps cost more, or the goal pay more."
    ),
}


class Diagnosis(NamedTuple):
    sentence: str
    needs_exploring: bool = False  # Exploring again would help.


def usual_steps(trainer: Trainer) -> int:
    """Roughly how many steps a healthy run takes. A value creeps back one cell at a time."""
    dynamics = trainer.dynamics
    steps = 1.8 * dynamics.open_cells * dynamics.horizon / max(trainer.settings.alpha, 0.01)
    return int(
        max(steps, 15 * dynamics.open_cells * dynamics.horizon) * (30 if dynamics.level.slip else 1)
    )


def diagnose(trainer: Trainer, judge: Judge, verdict: Verdict, *, final: bool) -> Diagnosis | None:
    """`final` asks for a sentence even when all that is wrong is that it is early."""
    if verdict.optimal:
        return None
    now = trainer.agent.now
    stalled = now.steps - now.changed_at > 8 * usual_steps(trainer)
    if hopeless := impossibility(trainer, judge):
        return Diagnosis(hopeless)
    if not stalled and not final:
        return None
    if faint := _gamma_too_small(trainer, 1e-3):
        return Diagnosis(faint)
    if _prefers_safety(trainer, judge, verdict.route):
        return Diagnosis(
            "It rightly prefers a safer route, since it learns the cost of its own exploring: "
            "lower ε, or use Q-learning, for the shortest."
        )
    return _learning_fault(trainer, judge, verdict, stalled)


def impossibility(trainer: Trainer, judge: Judge) -> str | None:
    """What no amount of training would mend."""
    if judge.flaw:
        return FLAWS[judge.flaw]
    cap, path = trainer.settings.max_steps, trainer.dynamics.shortest_path or 0
    if cap < path:
        return (
            f"Episodes are cut off at {cap:,} steps but the goal is {path:,} away: raise max-steps."
        )
    if np.abs(trainer.agent.q[trainer.dynamics.tables.start]).max() > RUNAWAY / 1e6:
        return "The values have blown up, as each update overshoots: lower alpha, and start again."
    if trainer.settings.alpha == 0:
        return "With α = 0 nothing is learned: raise alpha."
    return _gamma_too_small(trainer, 1e-15)


def _gamma_too_small(trainer: Trainer, least_pull: float) -> str | None:
    gamma, path = trainer.settings.gamma, trainer.dynamics.shortest_path or 1
    if gamma ** (path - 1) >= least_pull:
        return None
    return (
        f"γ = {fraction(gamma)} is too small for a goal {path:,} steps away: "
        f"raise gamma to {fraction(1 - 1 / trainer.dynamics.horizon)}."
    )


def _prefers_safety(trainer: Trainer, judge: Judge, route: Route) -> bool:
    explores = trainer.epsilon > 0 and trainer.settings.exploration != "ucb"
    if not (trainer.rule.on_policy and explores and route.ending is Ending.GOAL):
        return False
    dynamics = trainer.dynamics
    return _perils(dynamics, route) < _perils(dynamics, judge.solution.route)


def _perils(dynamics: Dynamics, route: Route) -> int:
    """How many of a route's cells are beside a hole, a cliff or ground with its own cost."""
    level = dynamics.level
    perilous = np.pad(np.isin(level.kinds, (Kind.HOLE, Kind.CLIFF)) | (level.own_rewards() < 0), 1)
    beside = perilous[:-2, 1:-1] | perilous[2:, 1:-1] | perilous[1:-1, :-2] | perilous[1:-1, 2:]
    return int(beside.ravel()[route.states[:-1]].sum())


def _learning_fault(trainer: Trainer, judge: Judge, verdict: Verdict, stalled: bool) -> Diagnosis:
    settings, route, best = trainer.settings, verdict.route, judge.solution
    start, slips = trainer.dynamics.tables.start, trainer.level.slip > 0
    alpha = min(step_size(trainer.agent, start, action) for action in range(4))
    fades_fast = settings.epsilon_schedule != "constant" and settings.epsilon_decay < 0.99
    if settings.exploration != "ucb" and trainer.epsilon <= 0.05 and fades_fast:
        return Diagnosis(
            "Exploration faded too early, before the best route was learned: "
            "raise epsilon-decay or epsilon-min.",
            True,
        )
    if settings.alpha_decay >= 0.01 and alpha < 0.001:
        return Diagnosis(
            "α has decayed to almost nothing, so learning has stopped: lower alpha-decay."
        )
    if min(settings.initial_q, trainer.agent.q[start].max()) > 10 * max(
        1, trainer.dynamics.optimistic_value
    ):
        return Diagnosis("The values are still far above any reward on offer: lower initial-q.")
    if not trainer.agent.now.goals:
        remedy = "train for longer" if trainer.epsilon > 0.05 else "raise epsilon"
        return Diagnosis(
            f"It has never reached the goal: {remedy}, raise initial-q, or try UCB.", True
        )
    if slips and alpha >= (0.05 if stalled else 0.3):
        return Diagnosis(
            f"α = {fraction(alpha)} is too noisy for the slip: lower alpha, or set alpha-decay."
        )

    remedy = "explore more, or raise initial-q." if stalled else "train for longer."
    if slips:
        fault = (
            f"Its policy is worth {brief(verdict.value)} of a possible {brief(best.start_value)}"
        )
    elif route.ending is not Ending.GOAL:
        where = cell_words(trainer.level.cell_of(route.states[-1]))
        what = "is stuck in a loop" if route.ending is Ending.LOOP else route.ending.value
        fault = f"The greedy policy {what} at {where}"
    elif route.steps > best.route.steps:
        steps = f"{counted(route.steps, 'step')} where {best.route.steps:,} would do"
        fault = f"It {'has settled on' if stalled else 'takes'} a longer route, {steps}"
    elif verdict.value < best.start_value - 1e-9 * abs(best.start_value):
        fault = (
            f"Its route earns {brief(verdict.value)} where another earns {brief(best.start_value)}"
        )
    else:
        fault = "It still rates a wrong move as highly as the right one"
    return Diagnosis(f"{fault}: {remedy}", True)
