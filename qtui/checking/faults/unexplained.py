"""Updates that fit no rule: which of them the student should work out by hand."""

from __future__ import annotations

from math import isclose

from qtui.base.text import brief, counted
from qtui.checking.faults.wording import entry_words, from_to, move_words
from qtui.checking.inference.evidence import Evidence, Update, Write
from qtui.checking.inference.fitting import FEWEST
from qtui.checking.inference.source import ALPHA, GAMMA, Source
from qtui.checking.results import Finding


def unexplained(evidence: Evidence, shown: Write, source: Source) -> Finding:
    """`shown` is the first write, which serves if no update stands out."""
    what = "Its updates fit no rule that qtui knows, so qtui cannot say that they are right."
    if evidence.steps["all"] < 2 * FEWEST:
        what = f"With only {counted(evidence.steps['all'], 'update')} seen, no rule can be told."
    alphas, gammas, ahead = source.numbers(ALPHA), source.numbers(GAMMA), ""
    if odd := next((each for each in evidence.updates if _is_odd(each, alphas, gammas)), None):
        shown = Write(odd.step, odd.step.state, odd.step.action, odd.old, odd.new)
        ahead = f" The best next value was {brief(max(odd.ahead), 6)}."
    step = shown.step
    what += (
        f" When {move_words(step)} for a reward of {brief(step.reward)}, it took"
        f" {entry_words(shown.state, shown.action)} {from_to(shown)}.{ahead}"
    )
    mend = "Work that update out by hand, and compare."
    return source.at(evidence.line(), Finding("unexplained", "note", what, mend, step.number))


def _is_odd(update: Update, alphas: list[float], gammas: list[float]) -> bool:
    """The first updates, on a blank table, come out right under most wrong rules.

    So this asks for one that the script's own α and γ do not give or, where it states none, for
    one that has more in it than a reward.
    """
    old, reward = update.old, update.step.reward
    aheads = [0.0] if update.step.terminated else update.ahead
    if not (alphas and (gammas or not any(aheads))):
        return bool(old or max(aheads) or not reward)
    return not any(
        isclose(update.new, old + alpha * (reward + gamma * ahead - old), rel_tol=1e-5)
        for alpha in alphas
        for gamma in gammas or [1.0]
        for ahead in aheads
    )
