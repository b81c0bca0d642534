"""How a script chooses its actions, and whether its policy has paid for that."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from qtui.base.text import percent
from qtui.checking.inference.outcome import Outcome
from qtui.checking.inference.source import Source
from qtui.checking.results import Finding
from qtui.checking.scripts.records import Key, Place, Step

Window = Counter[str]
ENOUGH = 30  # Choices, to put a figure on a habit.
FLOOR = 0.05  # The least ε that is advised.


class Habits:
    """Choices are counted by the line that steps, in windows that double in length."""

    def __init__(self) -> None:
        self._windows: defaultdict[tuple[Place | None, int], Window] = defaultdict(Counter)

    def see(self, step: Step, row: list[float], actions: list[Key]) -> None:
        if step.action not in actions or step.overrun == "terminated":
            return
        window, top = self._windows[step.site, step.number.bit_length()], max(row)
        action, ties = actions.index(step.action), row.count(top)
        window["steps"] += 1
        window["changes"] += bool(step.changes)
        window["choices"] += len(row)
        if ties == len(row):
            window["ties"] += 1
            window["firsts"] += action == 0
        else:
            window["strays"] += row[action] < top
            window["worse"] += len(row) - ties

    def findings(self, outcome: Outcome, source: Source) -> Iterator[Finding]:
        windows = self._while_learning()
        whole = sum((window for _, window in windows), Counter[str]())
        if whole["steps"] < 4 * ENOUGH or whole["choices"] == whole["steps"]:
            return
        early, late = _gathered(windows, ENOUGH), _gathered(windows[::-1], 10 * ENOUGH)
        began, ended = _randomness(early), _randomness(late)
        test = source.reversed_test()
        knowing = self.last_randomness()
        if (test and (knowing > 0.5 or ended > began + 0.25)) or (began < 0.2 and knowing > 0.7):
            what = (
                f"It acts at random on about {percent(began)} of its first steps,"
                f" and {percent(ended)} of its last."
            )
            mend = "Act at random when the draw is below ε, and let ε fall as it learns."
            suffers = outcome.falls_short if test else outcome.fails
            finding = Finding("exploration-reversed", "note", what, mend)
            yield source.at(test or source.decay(), outcome.blame(finding, suffers))
            return

        is_lost = late["ties"] > late["steps"] / 2  # It still knows nothing of where it goes.
        suffers = outcome.fails and (is_lost or outcome.is_starved)
        share = whole["firsts"] / max(1, whole["ties"])
        fair = whole["steps"] / whole["choices"]
        is_biased = whole["ties"] >= max(ENOUGH, whole["steps"] / 20) and share > (1 + 2 * fair) / 3
        has_floor = ended > 0.7 * FLOOR
        decay = source.decay()
        faded = next((at for at, w in windows if at > 4 and _randomness(w) < 0.1), None)
        has_faded = ended < 0.08 and (decay or (began > 0.5 and late["firsts"] > late["ties"] / 2))
        is_early = faded and ended < 0.02 and 2**faded < outcome.steps / 50
        if faded and has_faded and (suffers or is_early) and not (has_floor and is_biased):
            what = (
                f"By step {min(2**faded, outcome.steps):,} of {outcome.steps:,} it had all but"
                f" stopped exploring. By the end about {percent(ended)} of its steps were random."
            )
            mend = "Lower ε more slowly" + (
                "." if has_floor else f", and keep it at {FLOOR} or more."
            )
            finding = Finding("exploration-faded", "note", what, mend)
            yield source.at(decay, outcome.blame(finding, suffers))
        if is_biased:  # It has no step, for any one of them may have been a random choice.
            what = (
                f"Where all its values were equal it took the first action {percent(share)} of"
                f" the time, where a fair choice takes it {percent(fair)}."
            )
            place = source.greedy_choice()
            mend = _fair_choice(source.code_at(place) if place else "")
            finding = Finding("first-tie", "note", what, mend)
            yield source.at(place, outcome.blame(finding, suffers and is_lost))

    def last_randomness(self) -> float:
        return _informed_randomness(_gathered(self._while_learning()[::-1], 10 * ENOUGH))

    def is_still_fading(self) -> bool:
        """If so, it may have stopped exploring since it was last watched."""
        windows = self._while_learning()[::-1]
        late = _gathered(windows, 10 * ENOUGH)
        earlier = _gathered(windows, late["steps"] + 10 * ENOUGH) - late
        return _informed_randomness(late) < 0.6 * _informed_randomness(earlier)

    def _while_learning(self) -> list[tuple[int, Window]]:
        """Leave out the lines that only evaluate or demonstrate."""
        sites: Counter[tuple[Place | None, str]] = Counter()
        for (site, _), window in self._windows.items():
            sites.update({(site, name): window[name] for name in ("steps", "changes")})
        busiest = max(
            (site for site, _ in sites),
            key=lambda site: (sites[site, "changes"], sites[site, "steps"]),
            default=None,
        )
        return sorted((at, w) for (site, at), w in self._windows.items() if site == busiest)


def _fair_choice(code: str) -> str:
    """Code is offered only in the script's own names, so that it can be pasted."""
    if found := re.search(r"\b(np|numpy)\.argmax\(([\w.]+(?:\[[^][]*\])*)\)", code):
        call, np, row = found[0], found[1], found[2]
        fair = f"{np}.random.choice({np}.flatnonzero({row} == {np}.max({row})))"
        return f"Break ties at random. In place of {call}, write {fair}."
    return "Break ties at random: list the actions that have the best value, and draw one of them."


def _gathered(windows: list[tuple[int, Window]], steps: int) -> Window:
    total: Window = Counter()
    for _, window in windows:
        if total["steps"] < steps:
            total += window
    return total


def _randomness(window: Window) -> float:
    """The ε that would leave the first best action as often."""
    actions = window["choices"] / window["steps"]
    by_chance = (window["worse"] + window["ties"] * (actions - 1)) / actions
    return min(1.0, (window["strays"] + window["ties"] - window["firsts"]) / max(by_chance, 1e-9))


def _informed_randomness(window: Window) -> float:
    """Where it had a best action. Ties say nothing of ε, for they may be broken at random."""
    return _randomness(Counter({**window, "ties": 0, "firsts": 0})) if window["worse"] > 100 else 0
