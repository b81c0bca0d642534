"""Learning that does not happen, or does not last."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import isclose

from qtui.base.text import brief, counted
from qtui.checking.faults.mixups import ENDING_REVERSED
from qtui.checking.faults.wording import entry_words, move_words
from qtui.checking.inference import slips, structure
from qtui.checking.inference.evidence import Evidence
from qtui.checking.inference.rules import MIN_FOR_MAX, WHOLE_UPDATE
from qtui.checking.inference.source import GAMMA, REWARD, Source
from qtui.checking.results import Finding
from qtui.checking.scripts.mirror import Table
from qtui.checking.scripts.records import Key, Place, Step, Tally

FEW, MANY = 3, 20
LONG = 900  # Steps in an episode.
SKIPS_ENDING = "It learns nothing from the step that ends an episode."


def is_blank(table: Table, but_for: tuple[Key, Key] | None = None) -> bool:
    values = (v for s, row in table.rows.items() for a, v in row.items() if (s, a) != but_for)
    first = next(values, 0.0)
    return all(value == first for value in values)


class Omissions:
    """Counts are by the line that steps, so that a loop which only evaluates is left out."""

    def __init__(self) -> None:
        self._counts: defaultdict[Place | None, Counter[str]] = defaultdict(Counter)
        self._firsts: dict[tuple[Place | None, str], Step] = {}
        self._ending: tuple[Step, list[float]] | None = None
        self._learned_in = -1  # The latest episode in which a table changed.
        self._began_with: Evidence | None = None

    def see(self, step: Step, leaders: Sequence[Evidence]) -> None:
        """Before its changes are applied to the tables."""
        if not leaders or step.overrun:
            return
        self._settle_ending(step, leaders)
        if not step.age:
            self._see_start(step, leaders)
        olds = _values(leaders, step.state, step.action)
        is_last = step.is_last or step.terminated or step.truncated
        self._counts[step.site]["ended"] += step.terminated
        self._counts[step.site]["moved"] += step.next_state != step.state
        if step.reward:
            self._note("rewarded", step)
        if any(each.last_changed == step.number for each in leaders):
            self._learned_in = step.episode
            self._note("learned", step)
            self._note("learned last" if is_last else "learned before", step)
            if step.terminated:
                self._note("learned ending", step)
        elif step.terminated:
            if not any(isclose(old, step.reward, rel_tol=1e-3, abs_tol=1e-3) for old in olds):
                self._ending = step, olds
        elif not is_last:
            ahead = _values(leaders, step.next_state, step.next_action)
            if step.reward or min(ahead) > 2 * max(olds) >= 0:
                self._note("passed over", step)

    def finding(
        self, main: Evidence, tally: Tally, is_finished: bool, source: Source
    ) -> Finding | None:
        """`main` has the table as it was left."""
        sites = [site for site, counts in self._counts.items() if counts["learned"]]
        sites = sites or list(self._counts)
        counts = sum((self._counts[site] for site in sites), Counter[str]())
        firsts = {kind: step for (site, kind), step in self._firsts.items() if site in sites}
        if not (is_finished or counts["learned"]):
            return None  # It may have been gathering steps, to learn from later.
        return (
            _stale_flag(tally, source)
            or _forgetting(counts, firsts, main, tally, source)
            or _skipped_ending(counts, firsts, main, source)
            or _last_step_only(counts, firsts, main, source)
            or _never_learns(counts, firsts, main, tally, source)
        )

    def _note(self, kind: str, step: Step) -> None:
        self._counts[step.site][kind] += 1
        self._firsts.setdefault((step.site, kind), step)

    def _settle_ending(self, step: Step, leaders: Sequence[Evidence]) -> None:
        """Some scripts reset first, and update after that."""
        if self._ending:
            (ending, olds), self._ending = self._ending, None
            if _values(leaders, ending.state, ending.action) == olds:
                self._note("skipped", ending)
                if ending.reward > 0:
                    self._note("skipped gain", ending)
            elif step.number == ending.number + 1:
                self._note("learned ending", ending)

    def _see_start(self, step: Step, leaders: Sequence[Evidence]) -> None:
        is_same = leaders[0] is self._began_with
        # A dict that began empty may be found only once this step's update is in it.
        written = None if is_same else (step.state, step.action)
        if not all(is_blank(each.table, but_for=written) for each in leaders):
            self._note("kept" if is_same else "replaced", step)
        elif self._learned_in == step.episode - 1:
            self._note("forgot", step)
        self._began_with = leaders[0]


def _values(leaders: Sequence[Evidence], state: Key, action: Key) -> list[float]:
    return [each.table.row(state, [action])[0] for each in leaders]


def _stale_flag(tally: Tally, source: Source) -> Finding | None:
    """A world of the script's own has no resets to count."""
    is_idle = tally.resets - tally.episodes >= FEW if tally.resets else tally.episodes == 1
    if not (is_idle and (found := slips.stale_flag(source))):
        return None
    place, name = found
    what = f"`{name}` is still true from the first episode, so this loop never runs again."
    if tally.resets:
        played = counted(tally.episodes, "episode")
        what += f" It reset {tally.resets:,} times, and took steps in only {played}."
    mend = f"Set {name} = False at the start of each episode."
    return source.at(place, Finding("stale-done", "fault", what, mend))


def _forgetting(
    counts: Counter[str], firsts: dict[str, Step], main: Evidence, tally: Tally, source: Source
) -> Finding | None:
    # Runs that are meant to be apart each last for more than an episode, or are long and few.
    if counts["kept"] or tally.episodes < MANY or not counts["rewarded"]:
        return None
    if not (counts["ended"] or (counts["moved"] and tally.steps < LONG * tally.episodes)):
        return None  # A run on a bandit, or on a task with no end, is one episode.
    name = main.table.name
    place = structure.made_for_one_episode(source, name, is_blank=not counts["replaced"])
    if not (place or (counts["forgot"] >= FEW and not counts["replaced"])):
        return None
    what = (
        f"Each episode begins with `{name}` made afresh, so all that the last one learned is lost."
    )
    mend = "Make the table once, before the loop over episodes."
    step = firsts["forgot"].number if counts["forgot"] else None
    finding = Finding("table-reset", "fault", what, mend, step)
    return source.at(place or source.creation_of(name), finding)


def _skipped_ending(
    counts: Counter[str], firsts: dict[str, Step], main: Evidence, source: Source
) -> Finding | None:
    if counts["learned ending"] or not counts["skipped"]:
        return None
    is_stepwise = counts["learned before"] >= MANY and main.share("own") > 0.9
    if not (is_stepwise or is_blank(main.table)):
        return None
    place = structure.exit_before_update(source, main.table.name)
    # A script may well count the last step as free, but not throw away its prize.
    if not (place or (is_stepwise and counts["skipped gain"] >= FEW)):
        return None
    step = firsts.get("skipped gain", firsts["skipped"])
    what = (
        f"{SKIPS_ENDING} When {move_words(step)} for a"
        f" reward of {brief(step.reward)}, {entry_words(step.state, step.action)} did not change."
    )
    mend = "Update on that step too, with the reward as the target, and only then leave the loop."
    finding = Finding("skipped-ending", "fault", what, mend, step.number)
    return source.at(place or main.line(), finding)


def _last_step_only(
    counts: Counter[str], firsts: dict[str, Step], main: Evidence, source: Source
) -> Finding | None:
    if counts["learned before"] or counts["learned last"] < FEW or counts["passed over"] < MANY:
        return None
    if main.steps["several"] or main.steps["near"] < main.steps["all"] or not main.steps["all"]:
        return None  # Monte Carlo waits too, but then goes back over the episode.
    gammas = source.numbers(GAMMA)
    if 0 in gammas or structure.picks_least(source):
        return None
    step, place = firsts["passed over"], main.line()
    seen = (
        f"When {move_words(step)}, {entry_words(step.state, step.action)} should have changed,"
        " and did not."
    )
    name, what = "last-step-only", "Its table changes only on the last step of an episode."
    mend = "Update inside the loop of steps, after each one, and add γ × the next state's value."
    if not firsts["passed over"].reward:  # Then a target with nothing ahead looks the same.
        if reversal := structure.reversed_ending(source):
            (name, what, mend), place = ENDING_REVERSED, reversal
        elif structure.updates_by_min(source, main.table.name):
            name, what, mend = MIN_FOR_MAX
    return source.at(place, Finding(name, "fault", f"{what} {seen}", mend, step.number))


def _never_learns(
    counts: Counter[str], firsts: dict[str, Step], main: Evidence, tally: Tally, source: Source
) -> Finding | None:
    name = main.table.name
    if counts["learned"]:
        return None
    if not source.write_to(name) and (place := slips.idle_update(source, name)):
        what = f"`{name}` never changes: this line works out a result, and throws it away."
        mend = "Assign the new value to the entry, with a single =."
        return source.at(place, Finding("never-learns", "fault", what, mend))
    if counts["rewarded"] < FEW or tally.episodes < FEW:
        return None
    if "int" in main.table.number_type or not is_blank(main.table):
        return None
    if not (place := source.write_to(name)) or not source.numbers(GAMMA):
        return None
    step = firsts["rewarded"]
    what = (
        f"After {counted(tally.steps, 'step')}, `{name}` is as it began. When {move_words(step)}"
        f" for a reward of {brief(step.reward)},"
        f" {entry_words(step.state, step.action)} did not change."
    )
    mend = (
        "See that the update is reached, that α is above 0, and that the reward is in the target."
    )
    if not structure.feeds_update(source, name, REWARD):
        mend = f"See that the reward is in the target. {WHOLE_UPDATE}"
    return source.at(place, Finding("never-learns", "fault", what, mend, step.number))
