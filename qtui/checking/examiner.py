"""Hearing a script's records, and saying at any moment what they show."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from qtui.base.errors import InputError
from qtui.base.text import counted
from qtui.checking.faults.choosing import Choices
from qtui.checking.faults.crashes import crash
from qtui.checking.faults.endings import Endings
from qtui.checking.faults.episodes import OBSERVE, Episodes
from qtui.checking.faults.exploring import Habits
from qtui.checking.faults.mistakes import CUT_OFF, mistakes_in
from qtui.checking.faults.omissions import Omissions, is_blank
from qtui.checking.faults.shortfall import likely_cause
from qtui.checking.inference.evidence import Evidence
from qtui.checking.inference.naming import Inferred, inferred_from
from qtui.checking.inference.outcome import Outcome, actions_by_moves, outcome_of
from qtui.checking.inference.source import Source
from qtui.checking.results import Finding, Result
from qtui.checking.scripts import records
from qtui.checking.scripts.mirror import Environment, Table
from qtui.checking.scripts.records import Key, Record, Step
from qtui.checking.scripts.script import Script
from qtui.checking.tables.orders import order_words
from qtui.worlds.compiling import world_of
from qtui.worlds.grid.level import Level
from qtui.worlds.world import World

MOST_RUNS = 6  # Tables that are kept after their names have gone to others.
LATELY = 2000  # Steps.


class Examiner:
    def __init__(self, script: Script, level: Level | None = None) -> None:
        self._script, self._level, self.source = script, level, Source(script)
        self.environment: Environment | None = None
        self.ended: records.Ended | None = None
        self._is_observed = False
        self._passed_over: list[str] = []
        self._begin()

    def _begin(self) -> None:
        self.tables: dict[str, Evidence] = {}
        self.runs: list[Evidence] = []  # All that have been seen to change, oldest first.
        self._episodes, self._habits = Episodes(), Habits()
        self._omissions, self._choices, self._endings = Omissions(), Choices(), Endings()
        self._tally = records.Tally(0, 0, [])
        self._actions: list[Key] = []
        self._leaders: list[Evidence] = []

    def hear(self, record: Record) -> None:
        match record:
            case Step():
                self._endings.see(record)
                self._see(self._episodes.see(record, self._is_observed))
            case records.Skimmed():
                self._endings.skim(record)
            case records.Changed(changes):
                for name, entries in changes.items():
                    self._endings.see_changes(self.tables[name].table, entries)
                self._apply(changes)
            case records.TableFound(name, number_type, entries):
                self.tables[name] = Evidence(Table(name, number_type), self._is_observed)
                self._apply({name: entries})
                self._leaders = self.candidates()
            case records.PassedOver(names):
                self._passed_over = names
            case records.Written(name, kind, place):
                self.tables[name].table.lines[kind] = place
                self.source.include(place.file)
            case records.WorldMet(actions, description):
                self.environment = Environment(actions, description)
                self._actions = list(range(actions or 0))
            case records.Observing():
                self._is_observed = True
                self._begin()
            case records.Waiting(steps):
                self._tally = self._tally._replace(steps=steps)
            case records.Tally():
                self._tally = record
            case records.Ended():
                self.ended = record

    def candidates(self) -> list[Evidence]:
        """The likeliest to be the Q table, and any that are as likely and as lately changed."""
        tables = [each for each in self.tables.values() if not each.is_counter]
        if not tables:
            return []
        best = max(
            tables,
            key=lambda e: (e.likeness == 2, bool(e.last_changed), e.likeness, e.last_changed),
        )
        return [best] + [
            each
            for each in tables
            if each is not best
            and each.likeness == best.likeness
            and each.last_changed > max(0, best.last_changed - LATELY)
        ]

    def result(self) -> Result:
        if late := self._episodes.late_observe(self.source):  # Even its episodes are miscounted.
            return Result(str(self._script.path), (late,), steps=self._tally.steps)
        main, inferred, findings = self._judged()
        result = Result(
            str(self._script.path), steps=self._tally.steps, episodes=self._tally.episodes
        )
        if main:
            outcome, order, remarks = self._outcome(main, inferred)
            findings = [
                outcome.blame(each, each.id == CUT_OFF.id and outcome.is_bent_by_cuts)
                for each in findings
            ]
            findings = self._with_whole_run(main, inferred, findings) + remarks
            is_sound = all(each.severity != "fault" for each in findings)
            is_sound &= not (inferred.fit and inferred.fit.mistakes)
            ids = {each.id for each in findings}
            if "shared-rows" in ids or (ids & {"wrong-entry", "stale-state"} and not inferred.fit):
                inferred = Inferred()
            is_plain = (inferred.rule or len(main.updates) < 10) and not inferred.is_masked
            if is_sound and is_plain and len(self._learners()) < 3:
                findings += self._habits.findings(outcome, self.source)
            is_sound &= all(each.severity != "fault" for each in findings)
            epsilon = self._habits.last_randomness()
            result = replace(
                result,
                rule=inferred.rule,
                alpha=inferred.alpha,
                last_alpha=inferred.last_alpha,
                gamma=inferred.gamma,
                action_order=order,
                optimal=outcome.optimal,
                value_error=outcome.value_error,
                likely_cause=likely_cause(outcome, inferred, epsilon) if is_sound else None,
                table=main.table.name,
            )
        findings += self._how_it_ended(main, findings)
        return replace(result, findings=tuple(sorted(findings, key=lambda f: f.severity)))

    def _with_whole_run(
        self, main: Evidence, inferred: Inferred, findings: list[Finding]
    ) -> list[Finding]:
        """Add what only the whole run can show, unless a fault in the updates accounts for it."""
        latest = self.tables.get(main.table.name, main)
        is_finished = bool(self.ended and self.ended.how == "finished")
        omission = self._omissions.finding(latest, self._tally, is_finished, self.source)
        if omission and omission.id == "last-step-only":  # After the loop, `state` has moved on.
            findings = [each for each in findings if each.id != "wrong-entry"]
        has_fault = any(each.severity == "fault" for each in findings)
        if omission and (omission.id in ("table-reset", "stale-done") or not has_fault):
            return [omission, *(each for each in findings if each.id != "unexplained")]
        choice = self._choices.finding(self._actions, inferred, self._tally, self.source)
        ending = None
        if self._is_observed and is_finished:
            found = self.world_for(main)
            ending = self._endings.finding(latest, found and found[0], self._tally, self.source)
        return findings if has_fault else [*findings, *filter(None, [choice, ending])]

    def _apply(self, changes: records.Changes) -> None:
        for name, entries in changes.items():
            self.tables[name].table.apply(entries)

    def _see(self, step: Step) -> None:
        if self.environment:
            self.environment.see(step)
        if self._is_observed and len(self._actions) < 256:
            known = {step.action}.union(*(e.table.rows.get(step.state, ()) for e in self._leaders))
            self._actions += sorted(
                known.difference(self._actions), key=lambda a: (len(str(a)), str(a))
            )
        actions, leaders = self._actions, self._leaders
        if not actions:
            return
        if step.site:
            self.source.include(step.site.file)
        if leaders:
            rows = [each.table.row(step.state, actions) for each in leaders[:2]]
            row = [sum(values) for values in zip(*rows, strict=True)]
            self._habits.see(step, row, actions)
            self._choices.see(step, row, actions)
        for each in self.tables.values():
            if each.table.name in step.changes or each in leaders or not each.first_still:
                others = [e for e in leaders or self.tables.values() if e is not each]
                others += [e for e in self.tables.values() if e is not each and e.likeness == 2]
                other = others[0].table if others else None
                each.see(self._episodes.current, self._episodes.scores, list(actions), other)
            if each.last_changed == step.number or not each.last_changed:
                each.environment = self.environment
            if each.last_changed == step.number and each not in self.runs:
                self.runs.append(each)
                del self.runs[MOST_RUNS:-MOST_RUNS]
        self._omissions.see(step, leaders)
        self._apply(step.changes)
        if len(self.tables) > 1 and step.changes:
            self._leaders = self.candidates()

    def _learners(self) -> list[Evidence]:
        runs = [each for each in self.runs if not each.is_counter]
        best = max((each.likeness for each in [*runs, *self.candidates()]), default=0)
        return [each for each in runs if each.likeness == best]

    def _judged(self) -> tuple[Evidence | None, Inferred, list[Finding]]:
        learners = self._learners() or self.candidates()[:1]
        if late := self._episodes.late_observe(self.source):
            return next(iter(learners), None), Inferred(), [late]
        fits = [(each, inferred_from(each, self.source)) for each in learners]
        if fits and learners[0].likeness < 2:  # With no name to go by, trust the best fit alone.
            fits = [max(fits, key=lambda fit: (bool(fit[1].gamma), bool(fit[1].rule)))]
        fits.sort(key=lambda fit: (bool(fit[1].rule), fit[0].last_changed))
        found = list(self._episodes.findings(self.source))
        for evidence, inferred in reversed(fits):
            found += [
                each
                for each in mistakes_in(evidence, inferred, self.source)
                if each.id != "unexplained" or evidence is fits[-1][0]
            ]
        found.sort(key=lambda each: (each.severity, each.step or 0))
        findings = list({each.id: each for each in reversed(found)}.values())[::-1]
        return (*fits[-1], findings) if fits else (None, Inferred(), findings)

    def world_for(self, evidence: Evidence) -> tuple[World, list[Key]] | None:
        """The world in which it learns, and the script's name for each of that world's actions."""
        level = (evidence.environment and evidence.environment.level) or self._level
        if not level:
            return None
        world = world_of(level)
        actions: list[Key] | None = list(range(world.actions))
        if self._is_observed:
            actions = actions_by_moves(world, self._actions, self._episodes.moves)
        return (world, actions) if actions else None

    def _outcome(
        self, main: Evidence, inferred: Inferred
    ) -> tuple[Outcome, str | None, list[Finding]]:
        latest = self.tables.get(main.table.name, main)
        is_flat = not main.last_changed and is_blank(latest.table)
        unjudged = Outcome(self._tally.steps, fails=is_flat, words="Its table never changed.")
        if inferred.is_masked:  # Its policy is the best that it allows, and qtui has no mask.
            return Outcome(self._tally.steps), None, []
        found = self.world_for(main)
        q = found and latest.table.array(*found)
        if found is None or q is None:
            what = "Its moves are not those of the level given, so its policy is not judged."
            return unjudged, None, [Finding("unexplained", "note", what)] if self._level else []
        world, actions = found
        for twin in self.candidates() if inferred.rule == "double-q" else ():
            if twin is not latest and (other := twin.table.array(world, actions)) is not None:
                q = (q + other) / 2
        numbers = [each for each in actions if isinstance(each, int)]
        order = order_words(world, numbers) if numbers == actions else None
        gamma = inferred.gamma or self.source.likely_gamma
        with suppress(InputError):  # There is no exact answer at this γ.
            outcome = outcome_of(q, world, actions, gamma, self._tally)
            has_own_aim = inferred.gamma == 0 or (inferred.fit and inferred.fit.columns.own_rewards)
            if has_own_aim:
                outcome = replace(outcome, value_error=None, is_starved=False)
            if not self._tally.tried or (self.ended and self.ended.how != "finished"):
                outcome = Outcome(outcome.steps, outcome.optimal, outcome.value_error)
            return outcome, order, []
        return unjudged, order, []

    def _how_it_ended(self, main: Evidence | None, others: list[Finding]) -> Iterator[Finding]:
        ended, steps = self.ended, self._tally.steps
        if ended and ended.how == "crashed":
            yield crash(ended, steps, bool(main and main.last_changed), self.source)
        elif ended and ended.how == "stopped":
            what = (
                f"It was still running at the time limit, after {counted(steps, 'step')} or more."
            )
            mend = "Look for a loop that never ends, or allow longer with --timeout."
            yield self.source.at(
                ended.place, Finding("timed-out", "fault", what, mend, steps or None)
            )
        elif self.environment and not self.environment.actions and not self._is_observed:
            what = (
                "Its environment's states or actions cannot be counted, so qtui cannot follow it."
            )
            yield Finding("no-table", "fault", what, OBSERVE)
        elif not steps:
            yield Finding("no-table", "fault", "It took no step in gymnasium or gym.", OBSERVE)
        elif not main:
            named = f" named `{self._script.table}`" if self._script.table else ""
            what = f"It took {counted(steps, 'step')}, but no Q table{named} was found."
            found = " or ".join(f"`{name}`" for name in self._passed_over)
            mend = f"It has {found}: give that to --table, or leave --table out."
            yield Finding("no-table", "fault", what, mend if found else OBSERVE)
        elif not main.last_changed and not others:
            what = f"`{main.table.name}` was never seen to change, so there is no update to judge."
            yield self.source.at(
                self.source.write_to(main.table.name), Finding("unexplained", "note", what)
            )
