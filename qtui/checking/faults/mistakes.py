"""Putting a table's faulty updates into words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qtui.base.text import brief, percent
from qtui.checking.faults.entries import FEWEST_WRITES, misplaced
from qtui.checking.faults.mixups import ENDING_REVERSED, Mixup, mixup_in
from qtui.checking.faults.targets import (
    resting_on_rewards,
    reward_alone,
    running_score,
    state_for_reward,
)
from qtui.checking.faults.unexplained import unexplained
from qtui.checking.faults.wording import entry_words, from_to, move_words
from qtui.checking.inference import slips, structure
from qtui.checking.inference.evidence import Evidence, Update
from qtui.checking.inference.fit import Fit
from qtui.checking.inference.naming import Inferred
from qtui.checking.inference.rules import LOOKAHEADS, MAX, RIGHT, SARSA, Columns, Mistake
from qtui.checking.inference.source import ALPHA, GAMMA, USUAL_GAMMA, Source, has
from qtui.checking.results import Correction, Finding

PAST_THE_END = Mistake(
    "past-the-end",
    "It adds the value of a terminal state, which is not 0 in its table.",
    "When the episode has terminated, make the target the reward alone.",
)
CUT_OFF = Mistake(
    "cut-off-as-end",
    "It takes the time limit for an ending, and leaves out the next state's value.",
    "Leave that out only when `terminated` is true, and not for `truncated`.",
)

MASK = r"(?i)mask|valid|legal|allowed|avail|possible"
# These are often made a line or two above the update.
WRITTEN_AS = {
    "argmax-for-max": r"argmax|idxmax|\.index\(|key=",
    "same-state": r"max\(",
    "min-for-max": r"min\(",
}


@np.errstate(all="ignore")
def mistakes_in(evidence: Evidence, inferred: Inferred, source: Source) -> list[Finding]:
    """A fault of the table itself hides whatever else is wrong, so it stands alone."""
    basic = (
        misplaced(evidence, source)
        or _whole_numbers(evidence, inferred, source)
        or _mixup(mixup_in(evidence, source), evidence, source)
        or resting_on_rewards(evidence, source)
        or _wrong_target(evidence, inferred, source)
    )
    if basic:
        return [basic]
    if inferred.fit:
        return [
            *_in_rule(evidence, inferred.fit, source),
            *_at_endings(evidence, inferred.fit, source),
            *_redrawn(evidence, inferred.fit, source),
            *_partial_maximum(evidence, inferred.fit, source),
        ]
    write = evidence.first_write
    return [unexplained(evidence, write, source)] if write and not inferred.rule else []


def _mixup(mixup: Mixup | None, evidence: Evidence, source: Source) -> Finding | None:
    if not mixup:
        return None
    mistake, update, alpha, gamma, ahead = mixup
    finding = _beside_the_right(mistake, update, update.step.reward, alpha, gamma, ahead)
    return source.at(evidence.line(update.step), finding)


def _wrong_target(evidence: Evidence, inferred: Inferred, source: Source) -> Finding | None:
    fit = inferred.fit
    is_settled = fit and fit.gamma and fit.share > 0.98 and not fit.columns.own_rewards
    if is_settled or (inferred.rule and not fit):
        return None
    if finding := _mixup(running_score(evidence, source), evidence, source):
        return source.at(structure.score_in_update(source, evidence.table.name), finding)
    if not fit and (finding := _mixup(state_for_reward(evidence, source), evidence, source)):
        return source.at(slips.misplaced_reward(source), finding)
    if not (found := reward_alone(evidence, source)):
        return None
    update, alpha = found
    if gammas := source.numbers(GAMMA):
        mixup = ENDING_REVERSED, update, alpha, gammas[0], max(update.ahead)
        return _mixup(mixup, evidence, source)
    step, (name, what, mend) = update.step, ENDING_REVERSED
    what += (  # With no γ to go by, the right value is not known.
        f" When {move_words(step)}, it took {entry_words(step.state, step.action)}"
        f" {from_to(update)}, towards the reward alone."
    )
    finding = Finding(name, "fault", what, mend, step.number, wrote=update.new)
    return source.at(evidence.line(step), finding)


def _redrawn(evidence: Evidence, fit: Fit, source: Source) -> Iterator[Finding]:
    u = fit.columns
    if fit.lookahead is not SARSA or fit.mistakes or not fit.gamma:
        return
    right = u.old + fit.alphas * (u.reward + fit.gamma * SARSA.value(u) - u.old)
    others = np.flatnonzero(fit.explained & u.is_followed & ~fit.agree(u.new, right))
    if len(others) >= FEWEST_WRITES:
        step = u.updates[others[0]].step
        what = (
            "Its target uses one next action, and it then takes another. That learns the same"
            " values on average, but SARSA takes the action that it used."
        )
        mend = "Choose once, and set action = next_action."
        finding = Finding("action-redrawn", "note", what, mend, step.number)
        yield source.at(evidence.line(step), finding)


def _partial_maximum(evidence: Evidence, fit: Fit, source: Source) -> Iterator[Finding]:
    if fit.is_masked and not source.first(lambda node: has(MASK, node)):
        what = "Its maximum leaves some actions out. That is right only if they are not allowed."
        yield source.at(evidence.line(), Finding("unexplained", "note", what))


def _whole_numbers(evidence: Evidence, inferred: Inferred, source: Source) -> Finding | None:
    table, still = evidence.table, evidence.first_still
    alphas, gammas = source.numbers(ALPHA), source.numbers(GAMMA)
    is_exact = (inferred.alpha, inferred.gamma or 1) == (1, 1) or (
        not inferred.rule and {*alphas, *gammas} == {1}
    )
    if "int" not in table.number_type or is_exact or evidence.is_counter:
        return None
    if not (evidence.first_write or source.write_to(table.name)):
        return None
    what = f"`{table.name}` holds {table.number_type}, so each update loses its fraction."
    finding = Finding("integer-table", "fault", what, "Make it of floats, as np.zeros(shape) does.")
    if still and alphas:
        is_first = not evidence.first_write or still.step.number < evidence.first_write.step.number
        if is_first and not still.old:  # Then nothing but the reward is in the target.
            right = alphas[0] * still.step.reward
            what += (
                f" After a reward of {brief(still.step.reward)}, "
                f"{entry_words(still.state, still.action)} stayed at 0;"
                f" with α {brief(alphas[0])} it should be {brief(right, 6)}."
            )
            finding = replace(finding, what=what, step=still.step.number, wrote=0.0, right=right)
    return source.at(source.creation_of(table.name) or evidence.line(), finding)


def _in_rule(evidence: Evidence, fit: Fit, source: Source) -> Iterator[Finding]:
    u = fit.columns
    if not fit.mistakes and fit.share < 0.95 and evidence.share("several") < 0.3:
        update = u.updates[int(fit.explained.argmin())]
        what = (
            f"{percent(1 - fit.share)} of its updates do not fit its rule. The first of them took"
            f" {entry_words(update.step.state, update.step.action)} {from_to(update)}."
        )
        finding = Finding("unexplained", "note", what, step=update.step.number)
        yield source.at(evidence.line(update.step), finding)
    gamma = fit.gamma or next(iter(source.numbers(GAMMA)), USUAL_GAMMA)
    ahead = next((each for each in LOOKAHEADS if each.rule == fit.lookahead.rule), MAX).value(u)
    right = u.old + fit.alphas * (u.reward + gamma * ahead - u.old)
    wrong = np.flatnonzero(fit.explained & ~fit.agree(u.new, right))
    for mistake in fit.mistakes if len(wrong) else ():
        first = wrong[0]
        update = u.updates[first]
        finding = _beside_the_right(
            mistake, update, u.reward[first], fit.alphas[first], gamma, ahead[first]
        )
        start = source.zero_maximum() if mistake.id == "max-from-zero" else None
        line = evidence.line(update.step)
        if pattern := WRITTEN_AS.get(mistake.id):
            line = structure.line_feeding(source, line, pattern) or line
        yield source.at(start or line, finding)


def _at_endings(evidence: Evidence, fit: Fit, source: Source) -> Iterator[Finding]:
    if not (evidence.endings and fit.gamma and fit.form is RIGHT and not fit.lookahead.mistake):
        return
    u = Columns(evidence.endings, fit.columns.own_rewards)
    by_episode = {
        update.step.episode: alpha
        for update, alpha, is_sure in zip(
            fit.columns.updates, fit.alphas, fit.explained, strict=True
        )
        if is_sure
    }
    steady = fit.steady_alpha
    alphas = np.array([steady or by_episode.get(each.step.episode, np.nan) for each in u.updates])
    with np.errstate(all="ignore"):
        ahead = ((u.new - u.old) / alphas + u.old - u.reward) / fit.gamma
        slack = 10 * fit.tolerance * (np.abs(u.old) + np.abs(u.new) + np.abs(u.reward))
    rows, meant = np.hstack([u.ahead, u.other]), fit.lookahead.value(u)
    is_left_out = np.abs(ahead) <= slack
    is_added = (
        ~is_left_out & (rows.min(axis=1) - slack <= ahead) & (ahead <= rows.max(axis=1) + slack)
    )
    if fit.lookahead.rule != "expected-sarsa":
        is_added &= (np.abs(rows - ahead[:, None]) <= slack[:, None]).any(axis=1)
    # Under any rule but Q-learning, a 0 in the next row may be what it rightly used.
    matters = np.abs(meant) if fit.lookahead is MAX else np.abs(rows).min(axis=1)
    for mistake, could, did, proper in (
        (PAST_THE_END, u.terminated & (is_added | (matters > slack)), is_added, 0 * meant),
        (CUT_OFF, ~u.terminated & (matters > 10 * slack), is_left_out, meant),
    ):
        could = could & np.isfinite(ahead)
        cases = np.flatnonzero(could & did)
        if len(cases) >= max(1 + (mistake is PAST_THE_END), could.sum() / 2):
            first = cases[0]
            update = u.updates[first]
            finding = _beside_the_right(
                mistake, update, u.reward[first], alphas[first], fit.gamma, proper[first]
            )
            yield source.at(evidence.line(update.step), finding)


def _beside_the_right(
    mistake: Mistake, update: Update, reward: float, alpha: float, gamma: float, ahead: float
) -> Finding:
    step, old = update.step, update.old
    right = float(old + alpha * (reward + gamma * ahead - old))
    o, a, r, g, v = (
        f"({brief(number, 6)})" if number < 0 else brief(number, 6)
        for number in (old, float(f"{alpha:.4g}"), reward, gamma, ahead)
    )
    correction = Correction(
        mistake.what,
        move_words(step),
        entry_words(step.state, step.action),
        brief(update.new, 6),
        f"{o} + {a} × ({r} + {g} × {v} − {o})",
        brief(right, 6),
    )
    is_note = mistake is CUT_OFF
    return Finding(
        mistake.id,
        "note" if is_note else "fault",
        str(correction),
        mistake.mend,
        step.number,
        wrote=update.new,
        right=right,
        correction=correction,
    )
