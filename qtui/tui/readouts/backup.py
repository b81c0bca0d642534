"""Dynamic programming's last backup, as the Bellman sum, and how its sweeps are going."""

from __future__ import annotations

from itertools import groupby

import numpy as np

from qtui.algorithms.dynamic_programming.backups import Reading, readings
from qtui.base.text import brief, decimal, fraction
from qtui.training.trainer import Trainer
from qtui.tui.widgets.text import GOOD, MUTED, STRONG, Line, Span, bar, length_of, spread

# The theme's names for the palette's `accent` and `agent`, which mark these cells on the grid.
WRITTEN, READ = "$primary", "$accent"
NO_BACKUP_YET: Line = [("Each backup and its sum will show here.", MUTED)]


def sweep_in_hand(trainer: Trainer) -> int:
    """Or, between sweeps, the one that has just ended."""
    return trainer.episodes + bool(trainer.agent.now.episode_steps)


def sweep_lines(trainer: Trainer, width: int) -> list[Line]:
    progress, done = trainer.memory.progress[0], trainer.agent.now.episode_steps
    sweep: Line = [("Sweep ", MUTED), (f"{sweep_in_hand(trainer):,}", STRONG)]
    steps: Line = [("Step ", MUTED), (f"{trainer.steps:,}", STRONG)]
    change: Line = [("Δ ", MUTED), brief(progress.change)]
    if progress.is_improving:
        change = [f"{progress.switched:,}", (" changed", MUTED)]
    phase: Line = [("Sweeping ", STRONG)]
    if not trainer.has_sweeps_to_do:
        phase = [("Settled ", GOOD)]
    elif trainer.rule.on_policy:
        name = "Improving" if progress.is_improving else "Evaluating"
        # An improving sweep that has just ended has already counted the policy that it made.
        is_counted = progress.is_improving and not done and progress.switched
        phase = [(name, STRONG), f" π{progress.policies - bool(is_counted)} "]
    share = done / len(trainer.world.reachable_states) if done else float(trainer.steps > 0)
    return [
        spread(sweep, change, width),
        spread(steps, [("γ ", MUTED), fraction(trainer.settings.gamma)], width),
        [*phase, *bar(share, width - length_of(phase))],
    ]


def states_read(trainer: Trainer) -> list[int]:
    """By the sum that is shown."""
    return [each.next_state for each in _readings(trainer)]


def backup_line(trainer: Trainer) -> Line:
    where, taken = trainer.world.layout.where(trainer.last.state), _arrows(trainer)
    if trainer.memory.progress[0].is_improving:
        return [(where, WRITTEN), " policy ← ", (taken, GOOD)]
    how = " mean of " if trainer.rule.on_policy else " best is "
    return [(where, WRITTEN), how, (taken, GOOD)]


def sum_line(trainer: Trainer, width: int) -> Line:
    """The mean reward, plus γ times each value read by its chance. If that is long, their mean."""
    last, found = trainer.last, _readings(trainer)
    reward = sum(each.chance * each.reward for each in found)
    ahead = sum(each.chance * each.ahead for each in found)
    name, result = "V", last.new
    if trainer.memory.progress[0].is_improving:
        name, result = "best Q", trainer.agent.q[last.state].max()
    start: Line = [(name, WRITTEN), (" ← ", MUTED), brief(reward, 4), (" + ", MUTED)]
    start = [*start, fraction(last.gamma), (" × ", MUTED)]
    end: Line = [(" = ", MUTED), (decimal(result), STRONG)]
    whole = [*start, *_weighted(found), *end]
    return whole if length_of(whole) <= width else [*start, _factor(ahead), *end]


def move_lines(trainer: Trainer, width: int, height: int) -> list[Line]:
    """What each move is worth: outcome by outcome if there is room, or else side by side."""
    state, controls = trainer.last.state, trainer.world.layout.controls
    q, is_taken = trainer.agent.q[state], trainer.memory.policy[state]
    totals: list[Span] = [
        (f"{control.glyph} {decimal(value):>8}", GOOD if taken else "")
        for control, value, taken in zip(controls, q, is_taken, strict=True)
    ]
    lines: list[Line] = []
    for total, shares in zip(totals, np.eye(len(controls)), strict=True):
        lines.append([total])
        for each in readings(trainer.world.tables, trainer.memory, state, shares):
            paid = f"  {fraction(each.chance)} × ({brief(each.reward, 4)} + γ × "
            lines.append([(paid, MUTED), _factor(each.ahead), (")", MUTED)])
    if len(lines) + 2 > height:
        lines = [
            spread(totals[i : i + 1], totals[i + 1 : i + 2], width)
            for i in range(0, len(totals), 2)
        ]
    was: Line = [("V ", MUTED), decimal(trainer.last.new), (" stays", MUTED)]
    if not trainer.memory.progress[0].is_improving:
        was = [
            ("V was ", MUTED),
            decimal(trainer.last.old),
            (", now ", MUTED),
            (decimal(trainer.last.new), STRONG),
        ]
    return [backup_line(trainer), *lines, was]


def _arrows(trainer: Trainer) -> str:
    controls = trainer.world.layout.controls
    taken = np.flatnonzero(trainer.memory.policy[trainer.last.state])
    return "".join(controls[action].glyph for action in taken)


def _readings(trainer: Trainer) -> list[Reading]:
    """Evaluating takes the mean over the policy's moves. Otherwise the first best move counts."""
    values, state = trainer.memory, trainer.last.state
    shares = values.policy[state] / values.policy[state].sum()
    if not trainer.rule.on_policy or values.progress[0].is_improving:
        shares = np.eye(len(shares))[trainer.agent.q[state].argmax()]
    return readings(trainer.world.tables, values, state, shares)


def _weighted(found: list[Reading]) -> Line:
    """Outcomes that are equally likely share one factor."""
    if len(found) == 1:
        return [_factor(found[0].ahead)]
    groups: list[Line] = []
    for chance, alike in groupby(found, lambda each: round(each.chance, 12)):
        values = [each.ahead for each in alike]
        terms: list[Span] = [(decimal(values[0]), READ)]
        for value in values[1:]:
            terms += [(" − " if value < 0 else " + ", MUTED), (decimal(abs(value)), READ)]
        terms = [("(", MUTED), *terms, (")", MUTED)] if values[1:] else [_factor(values[0])]
        groups.append([brief(chance, 4), (" × ", MUTED), *terms])
    joined = [span for group in groups for span in [(" + ", MUTED), *group]][1:]
    return [("(", MUTED), *joined, (")", MUTED)] if groups[1:] else joined


def _factor(value: float) -> Span:
    return f"({decimal(value)})" if value < 0 else decimal(value), READ
