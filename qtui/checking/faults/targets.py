"""Targets with the wrong thing in them, found without being told α."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from math import isclose

import numpy as np

from qtui.base.text import brief
from qtui.checking.faults.mixups import ENDING_REVERSED, Mixup
from qtui.checking.faults.wording import entry_words, move_words
from qtui.checking.inference import slips, structure
from qtui.checking.inference.evidence import Evidence, Update
from qtui.checking.inference.fit import DECISIVE
from qtui.checking.inference.fitting import FEWEST, plain_fit, shortsighted_fit, telling
from qtui.checking.inference.rules import Columns, Mistake
from qtui.checking.inference.source import ALPHA, GAMMA, Source
from qtui.checking.results import Finding

MOST_TRIED = 400  # Updates.
SURE = 0.95
SCORES: dict[str, Callable[[Update], float]] = {
    "the episode's running score": lambda u: u.scores.episode,
    "the episode's score before the step": lambda u: u.scores.episode - u.step.reward,
    "the running score of all its episodes": lambda u: u.scores.run,
}


def running_score(evidence: Evidence, source: Source) -> Mixup | None:
    """A right rule gives the numbers written, once a sum of rewards stands for the reward."""
    clear, tolerance = telling(evidence.updates, evidence.table.number_type)
    # At an episode's end, its score may rightly be used as a return.
    clear = [each for each in clear if not (each.step.is_last or each.step.terminated)]
    for words, score_of in SCORES.items():
        updates = [each for each in clear if np.isfinite(score_of(each))][:MOST_TRIED]
        differs = np.array([not np.isclose(score_of(e), e.step.reward) for e in updates])
        if differs.sum() < 2 * FEWEST:
            continue
        u = Columns([e._replace(step=e.step._replace(reward=score_of(e))) for e in updates])
        fit = plain_fit(u, tolerance, source.numbers(GAMMA))
        if not fit.gamma or min(fit.share, fit.explained[differs].mean()) < SURE:
            continue
        if _is_a_count(updates) and not structure.score_in_update(source, evidence.table.name):
            continue
        ahead = fit.lookahead.value(u)
        written = u.old + fit.alphas * (u.reward + fit.gamma * ahead - u.old)
        for first in np.flatnonzero(differs & fit.explained & fit.agree(written, u.new)):
            what = f"It uses {words} in place of the step's reward."
            mend = "Put the reward that this step returned in the target, and not a sum of rewards."
            mistake = Mistake("score-for-reward", what, mend)
            return mistake, updates[first], fit.alphas[first], fit.gamma, ahead[first]
    return None


def state_for_reward(evidence: Evidence, source: Source) -> Mixup | None:
    """In its first update the table is still blank, so the reward that it used is plain."""
    if not (evidence.updates and slips.misplaced_reward(source)):
        return None
    first = evidence.updates[0]
    step, old = first.step, first.old
    given = {"the next state": step.next_state, "the state": step.state, "the action": step.action}
    for (words, number), alpha, gamma, ahead in product(
        given.items(), source.numbers(ALPHA), source.numbers(GAMMA), (0, old)
    ):
        if not isinstance(number, int) or number == step.reward:
            continue
        if isclose(first.new, old + alpha * (number + gamma * ahead - old), rel_tol=1e-6):
            what = f"It uses the number of {words} as if that were the reward."
            mend = "Pass the arguments in the order in which the function takes them."
            return Mistake("swapped-arguments", what, mend), first, alpha, gamma, max(first.ahead)
    return None


def _is_a_count(updates: list[Update]) -> bool:
    """If all steps cost the same, a penalty that is meant to grow with time looks like a score."""
    known = [each for each in updates if np.isfinite(each.scores.episode)]
    means = [each.scores.episode / (each.step.age + 1) for each in known]
    return bool(np.allclose(means, means[:1]))


def reward_alone(evidence: Evidence, source: Source) -> tuple[Update, float] | None:
    """An update and its α, if the text looks ahead only at endings and the numbers bear it out."""
    fit = shortsighted_fit(evidence.updates, evidence.table.number_type)
    if not fit or 0 in source.numbers(GAMMA):
        return None
    u, alphas, explained = fit.columns, fit.alphas, fit.explained
    matters = u.top != 0
    cases = np.flatnonzero(explained & matters)
    if len(cases) < max(DECISIVE, SURE * matters.sum()) or explained.mean() < SURE:
        return None
    return (u.updates[cases[0]], alphas[cases[0]]) if structure.reversed_ending(source) else None


def resting_on_rewards(evidence: Evidence, source: Source) -> Finding | None:
    """The same mistake where α begins at 1. A first update then writes the reward, which stays."""
    updates = [*evidence.updates, *evidence.stills.values()]
    cases = [each for each in evidence.stills.values() if max(each.ahead)]
    if len(cases) < 2 * FEWEST or any(each.new != each.step.reward for each in updates):
        return None
    if 0 in source.numbers(GAMMA) or not (place := structure.reversed_ending(source)):
        return None
    step, (name, what, mend) = cases[0].step, ENDING_REVERSED
    what += (
        f" When {move_words(step)}, {entry_words(step.state, step.action)} stayed at the reward"
        f" alone, {brief(step.reward)}, though the best next value was"
        f" {brief(max(cases[0].ahead))}."
    )
    return source.at(place, Finding(name, "fault", what, mend, step.number))
