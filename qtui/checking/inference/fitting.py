"""Finding the rule, α and γ that give exactly the numbers that a script wrote.

Given a rule and γ, each update implies an α. Under the true rule those agree to the last digit,
and under any other they scatter.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from qtui.base.arrays import Floats
from qtui.checking.inference.evidence import Update
from qtui.checking.inference.fit import DECISIVE, Fit, commonest, confirmed, in_flagged_pairs
from qtui.checking.inference.rules import (
    FORMS,
    LOOKAHEADS,
    MAX,
    RIGHT,
    SARSA,
    Columns,
    Form,
    Lookahead,
    best_allowed,
)

FEWEST = 4  # Updates that can tell anything.
MOST, SOME = 0.9, 0.2  # Shares to explain: as a rule, and where planning overwrites many.
USUAL_GAMMAS = (0.9, 0.95, 0.99, 1.0)
EXPECTED = Lookahead("expected-sarsa", MAX.value)


def telling(updates: Sequence[Update], number_type: str) -> tuple[list[Update], float]:
    """Those whose change is clear of rounding, and how closely their numbers can be matched."""
    tolerance, faint = (1e-3, 2e-3) if number_type == "float32" else (1e-7, 1e-7)
    clear = [u for u in updates if abs(u.new - u.old) > faint * max(abs(u.new), abs(u.old))]
    return clear, tolerance


@np.errstate(all="ignore")
def best_fit(
    updates: Sequence[Update], number_type: str, stated: Sequence[float], is_crowded: bool
) -> Fit | None:
    """A mistaken rule is chosen only if it explains what no right one does."""
    updates, tolerance = telling(updates, number_type)
    if len(updates) < FEWEST:
        return None
    readings = [Columns(updates)]
    if any(each.step.own_reward is not None for each in updates):
        readings.append(Columns(updates, own_rewards=True))
    needed = SOME if is_crowded else MOST
    passable = None
    for may_vary in (False, True):
        search = _Search(readings, tolerance, [g for g in stated if g > 0][:3], may_vary)
        right = best = search.best_with(0)
        for mistakes in (1, 2):
            if best.count > len(updates) - DECISIVE or (mistakes == 2 and best.share >= MOST):
                break
            rival = search.best_with(mistakes)
            if rival.share >= needed and rival.beats(best) and _is_safe(rival, search):
                best = rival
        if best is right and right.count <= len(updates) - DECISIVE and not is_crowded:
            best = _with_any_next_action(right)
        if best.share >= needed and best.count >= FEWEST:
            if best.mistakes or is_crowded or best.share > 0.98:
                return best
            passable = best
    return _with_alpha_by_visits(readings, stated, tolerance) or passable


def plain_fit(u: Columns, tolerance: float, stated: Sequence[float]) -> Fit:
    """The best of the right rules, with an α that holds from one update to the next."""
    return _Search([u], tolerance, [g for g in stated if g > 0][:3], may_vary=False).best_with(0)


@np.errstate(all="ignore")
def shortsighted_fit(updates: Sequence[Update], number_type: str) -> Fit | None:
    """Q-learning at γ = 0, where every target is the reward alone."""
    updates, tolerance = telling(updates, number_type)
    if len(updates) < FEWEST:
        return None
    u = Columns(updates)
    alphas = (u.new - u.old) / (u.reward - u.old)
    explained = confirmed(alphas, u.new, tolerance, may_vary=True)
    return Fit(u, RIGHT, MAX, 0.0, alphas, explained, tolerance)


def _with_alpha_by_visits(
    readings: list[Columns], stated: Sequence[float], tolerance: float
) -> Fit | None:
    """A right rule under which each entry's own α only ever falls, whatever the schedule."""
    pairs: dict[object, int] = {}
    entry = np.array(
        [pairs.setdefault((e.step.state, e.action), len(pairs)) for e in readings[0].updates]
    )
    order = np.argsort(entry, kind="stable")
    is_again = np.diff(entry[order]) == 0
    if is_again.sum() < 10 * FEWEST:
        return None
    rules = [each for each in LOOKAHEADS if not each.mistake]
    for u, lookahead, gamma in product(readings, rules, [*stated[:3], *USUAL_GAMMAS]):
        ahead = lookahead.value(u)
        alphas = (u.new - u.old) / (u.reward + gamma * ahead - u.old)
        explained = (alphas > 0) & (alphas <= 1 + tolerance)
        rises = alphas[order][1:] > alphas[order][:-1] * (1 + tolerance)
        explained[order[1:]] &= ~(is_again & rises)
        if explained.mean() > 0.995:
            felt = gamma if ahead.any() else None
            return Fit(u, RIGHT, lookahead, felt, alphas, explained, tolerance)
    return None


@np.errstate(all="ignore")
def with_stills(fit: Fit, stills: Iterable[Update]) -> Fit:
    """Where rewards are rare, a mistake may show only in the updates that change nothing."""
    alpha, gamma = fit.steady_alpha, fit.gamma
    if fit.mistakes or not (alpha and gamma) or fit.lookahead not in (MAX, SARSA):
        return fit
    updates = sorted([*fit.columns.updates, *stills], key=lambda each: each.step.number)
    u = Columns(updates, fit.columns.own_rewards)

    def under(lookahead: Lookahead) -> Fit:
        right = u.old + alpha * (u.reward + gamma * lookahead.value(u) - u.old)
        alphas, explained = np.full(len(updates), alpha), fit.agree(right, u.new)
        return Fit(u, RIGHT, lookahead, gamma, alphas, explained, fit.tolerance)

    fits = list(map(under, LOOKAHEADS))
    best = max(fits, key=lambda each: each.count)
    is_clear = best.share > 0.98 and all(best.beats(each) for each in fits if not each.mistakes)
    return best if is_clear else fit


def _is_safe(mistaken: Fit, search: _Search) -> bool:
    """Whether it also beats the right rules when their α is let vary, or their a′ is unseen."""
    if mistaken.form.mistake and np.isfinite(_values_used(mistaken)).sum() >= mistaken.count:
        return False
    lenient = replace(search, may_vary=True).best_with(0)
    return mistaken.beats(lenient) or (mistaken.share > 0.99 and mistaken.steady_alpha is not None)


def _values_used(fit: Fit) -> Floats:
    """For each update, the largest next value that gives it under the right form, or else −∞."""
    u, alpha = fit.columns, commonest(fit.alphas[fit.explained], fit.tolerance)
    targets = u.reward[:, None] + (fit.gamma or 0) * u.ahead
    alphas = (u.new - u.old)[:, None] / (targets - u.old[:, None])
    return np.asarray(np.where(fit.agree(alphas, alpha), u.ahead, -np.inf).max(axis=1))


def _with_any_next_action(fit: Fit) -> Fit:
    """A mask may bar the best a′. SARSA may draw one for its target, and another to act."""
    u, alpha = fit.columns, commonest(fit.alphas[fit.explained], fit.tolerance)
    used = _values_used(fit)
    explained = np.isfinite(used)
    if explained.mean() < 0.98:
        return fit
    loose = replace(fit, alphas=np.full(len(used), alpha), explained=explained)
    masked = best_allowed(u, used)
    if (masked.value(u) == used)[explained].all() and (used < u.top)[explained].sum() >= DECISIVE:
        return replace(loose, lookahead=masked, is_masked=True)
    # Of two draws, the first is sometimes the worse. A maximum never is.
    is_drawn = (used < SARSA.value(u))[explained & u.is_followed].any()
    return replace(loose, lookahead=SARSA) if is_drawn and fit.share < 0.98 else fit


@dataclass(frozen=True)
class _Search:
    readings: list[Columns]
    tolerance: float
    stated: list[float]
    may_vary: bool

    def best_with(self, mistakes: int) -> Fit:
        """Of equals, the first and plainest."""
        fits = self._fits(mistakes)
        best = next(fits)
        for fit in fits:
            if fit.count > best.count + (DECISIVE - 1) * (fit.lookahead is EXPECTED):
                best = fit
            if best.share == 1:
                break
        return best

    def _fits(self, mistakes: int) -> Iterator[Fit]:
        for u, form in product(self.readings, FORMS):
            tried: list[Floats] = []
            for lookahead in LOOKAHEADS:
                if bool(form.mistake) + bool(lookahead.mistake) == mistakes:
                    ahead = lookahead.value(u)
                    if not any(np.array_equal(ahead, each) for each in tried):
                        tried.append(ahead)
                        yield from self._at_each_gamma(u, form, lookahead, ahead)
            if bool(form.mistake) == mistakes and not self.may_vary:
                yield from self._at_each_gamma(u, form, EXPECTED, self._expected(u, form))

    def _at_each_gamma(
        self, u: Columns, form: Form, lookahead: Lookahead, ahead: Floats
    ) -> Iterator[Fit]:
        change, known = _terms(u, form)
        ahead = form.ahead * (ahead - u.old if form.discounts_old else ahead)
        gammas = self._gammas(change, known, ahead) + self.stated
        if self.may_vary:
            order = np.argsort(u.visits, kind="stable")
            gammas += [*self._gammas(change[order], known[order], ahead[order]), *USUAL_GAMMAS]
        for gamma in dict.fromkeys(gammas or [1.0]):
            alphas = change / (known + gamma * ahead)
            explained = confirmed(alphas, u.new, self.tolerance, self.may_vary)
            if form is RIGHT:  # Some write the reward itself at an ending.
                explained |= u.terminated & (u.new == u.reward)
            is_felt = bool(ahead[explained].any())
            yield Fit(
                u, form, lookahead, gamma if is_felt else None, alphas, explained, self.tolerance
            )

    def _gammas(self, change: Floats, known: Floats, ahead: Floats) -> list[float]:
        """Two updates with one α settle γ."""
        solved = (known[:-1] * change[1:] - known[1:] * change[:-1]) / (
            change[:-1] * ahead[1:] - change[1:] * ahead[:-1]
        )
        solved = solved[(solved > 0.01) & (solved < 1.0005)]
        gammas = []
        for digits in (3, 4) if self.tolerance > 1e-6 else (9, 3):
            values, counts = np.unique(solved.round(digits), return_counts=True)
            gammas += values[np.argsort(-counts)[:1]].tolist()
        return gammas

    def _expected(self, u: Columns, form: Form) -> Floats:
        """An ε-greedy mean of the next row, wherever the ε that it implies is a neighbour's too."""
        change, known = _terms(u, form)
        spread = u.ahead.mean(axis=1) - u.top
        terms = np.column_stack([known, form.ahead * u.top, form.ahead * spread])
        rows = np.flatnonzero(np.isfinite(spread) & (spread != 0))
        triples = np.column_stack([rows[:-2], rows[1:-1], rows[2:]])
        triples = triples[np.abs(np.linalg.det(terms[triples])) > 1e-30]
        solved = np.linalg.solve(terms[triples], change[triples][..., None])[..., 0]
        alpha, both = (commonest(solved[:, column], self.tolerance * 10) for column in (0, 1))
        alpha, gamma = round(alpha, 6), round(both / alpha, 6) if alpha else np.nan
        implied = (change / alpha - known) / (form.ahead * gamma)
        epsilons = ((implied - u.top) / spread)[rows]
        same = np.abs(epsilons[1:] / epsilons[:-1] - 1) < 0.02
        ahead: Floats = u.top.copy()
        if len(rows):
            sure = in_flagged_pairs(same) & (epsilons > 0) & (epsilons < 1.34)
            ahead[rows[sure]] = implied[rows[sure]]
        return ahead


def _terms(u: Columns, form: Form) -> tuple[Floats, Floats]:
    """The two sides of: change = α (known + γ × ahead)."""
    return u.new - form.kept * u.old, form.reward * u.reward + form.old * u.old
