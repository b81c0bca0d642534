"""Elimination for equations that may be too long to write out in full.

It keeps as many of the faint terms as are cheap to keep. In a maze that is all of them. On open
ground it is not, so each round only comes nearer, and the rounds are blended.
"""

from __future__ import annotations

from collections import deque
from functools import partial

import numpy as np

from qtui.base.arrays import Floats, Ints
from qtui.base.progress import Report, unheard
from qtui.mdp.elimination import evaluate
from qtui.mdp.tables import Tables

STEADY = 1e-12  # Of the largest value.
FAINT = 1e-3  # A term that weighs less may wait for a later round.
CHEAP = 50  # Terms multiplied out for each state.
MOST_ROUNDS, MOST_BLENDED, ROOM_TO_BLEND = 300, 20, 16_000_000  # The room is in values.


def in_rounds(
    tables: Tables, gamma: float, actions: Ints, report: Report = unheard
) -> Floats | None:
    """The values of taking these actions, one for each state, or None if they do not settle."""
    count = len(actions)
    guess, faint = np.zeros(count), FAINT
    latest: deque[tuple[Floats, Floats]] = deque(maxlen=min(MOST_BLENDED, ROOM_TO_BLEND // count))
    for done in range(MOST_ROUNDS):
        pause = partial(report, done / MOST_ROUNDS)
        values, terms, _ = evaluate(tables, gamma, actions, guess, faint, pause)
        change = values - guess
        if np.abs(change).max() <= STEADY * np.abs(values).max():
            return values
        if terms < CHEAP * count:
            guess, faint = values, faint / 10
        else:
            latest.append((values, change))
            guess = _blend(*map(np.array, zip(*latest, strict=True)))
    return None


def is_lost_in_rounding(values: Floats, rewards: Floats) -> bool:
    """At γ = 1, an ending can be so unlikely that a step's reward changes no digit that counts."""
    return bool(np.abs(values).max(initial=0) * STEADY > np.abs(rewards).max())


def _blend(values: Floats, changes: Floats) -> Floats:
    """The weighted mean of some rounds' values in which their changes most nearly cancel.

    This is Anderson acceleration. It turns thousands of rounds into dozens.
    """
    changes = changes / np.abs(changes[-1]).max()  # However small the rewards, squares must fit.
    overlaps = changes @ changes.T
    shares = np.linalg.solve(overlaps + np.diag(overlaps.diagonal() * 1e-14), np.ones(len(values)))
    return np.asarray(values[-1] + shares / shares.sum() @ (values - values[-1]))
