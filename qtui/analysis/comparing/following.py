"""One run at a time, followed from Python: for edits, the exact answer, a first look or a few runs.

It takes the same readings as a compiled batch.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator

import numpy as np

from qtui.analysis.comparing.measures import RMS_ERROR, UNTIL_OPTIMAL, Measure
from qtui.analysis.comparing.readings import Sums, add, note_episodes, take_readings
from qtui.analysis.comparing.scripted import ScriptedRun
from qtui.analysis.evaluating import policy_followed
from qtui.analysis.judge import Judge
from qtui.base.arrays import Floats, Ints, top_values
from qtui.base.errors import InputError
from qtui.base.jit import Kernel
from qtui.mdp.evaluation import policy_values
from qtui.mdp.policy import Workspace
from qtui.training.trainer import Trainer
from qtui.worlds.world import Solution, World

JUDGING_SHARE = 32  # A long run is judged each time that it has grown by this fraction.
readings_kernel = Kernel(take_readings)


class Answers:
    """The exact answers that the runs of one arm are held against. Each is worked out once."""

    def __init__(self) -> None:
        self._judges: dict[World, Judge] = {}
        self._followed: tuple[World, Floats, Floats] | None = None

    def judge(self, trainer: Trainer) -> Judge:
        world, settings = trainer.world, trainer.settings
        if world not in self._judges:
            self._judges[world] = Judge(Solution(world, settings.gamma), settings.max_steps)
        return self._judges[world]

    def rms_error(self, trainer: Trainer) -> float:
        """Against what its rule is after: the values of its own policy, or else the best ones."""
        q, states = trainer.agent.q, trainer.world.reachable_states
        if trainer.rule.on_policy:
            policy = policy_followed(trainer)
            held, exact = (q * policy).sum(axis=1), self._values_of(trainer, policy)
        else:
            held, exact = top_values(q), self.judge(trainer).solution.state_values
        held = trainer.memory.v if trainer.sweeper else held
        return math.sqrt(np.mean((held[states] - exact[states]) ** 2))

    def _values_of(self, trainer: Trainer, policy: Floats) -> Floats:
        world, known = trainer.world, self._followed
        if known and known[0] is world and np.array_equal(known[1], policy):
            return known[2]
        try:
            values = policy_values(world, trainer.settings.gamma, policy)
        except InputError:  # They do not settle.
            values = np.full(world.states, np.nan)
        self._followed = world, policy, values
        return values


def follow(
    run: ScriptedRun,
    probes: Ints,
    sums: Sums,
    measures: Collection[Measure],
    answers: Answers,
    *,
    wait: bool = True,
) -> Iterator[None]:
    """Add this run to the sums, and yield often. Unless it may wait, nothing is compiled."""
    trainer = run.trainer
    race = _RaceToOptimal(run, answers) if UNTIL_OPTIMAL in measures else None
    greedy, last_policy = math.nan, None
    for probe, moment in enumerate(probes.tolist()):
        first_episode = trainer.episodes
        while race and math.isnan(race.updates) and run.time < moment:
            yield next(run.slices(moment, race.next_look - trainer.episodes))
            race.look()
        for _ in run.slices(moment, wait=wait):
            if not wait:  # This may be a sketch, which ends before the next probe.
                note_episodes(trainer.history, sums, first_episode, trainer.episodes)
                first_episode = trainer.episodes
            yield
        world, agent = trainer.world, trainer.agent
        estimates = trainer.memory.v.reshape(-1, 1) if trainer.sweeper else agent.q
        work = Workspace.for_states(world.states)
        is_compiled = readings_kernel.ready or (wait and trainer.kernel.is_prepared)
        read = readings_kernel.compiled if is_compiled else readings_kernel.plain
        # Most sweeps change no move, and so leave the policy's value as it was.
        policy = trainer.sweeper and (world, agent.q.argmax(axis=1).tobytes())
        if not policy or policy != last_policy:
            greedy, last_policy = math.nan, policy
        run_so_far = world.tables, agent, estimates, trainer.history
        greedy = read(*run_so_far, sums, probe, first_episode, work, greedy)
        if RMS_ERROR in measures:
            add(sums.rms_error, probe, answers.rms_error(trainer))
    if race:
        add(sums.until_optimal, 0, race.updates)


class _RaceToOptimal:
    """The updates from the last edit until an episode ends with the greedy policy optimal."""

    def __init__(self, run: ScriptedRun, answers: Answers) -> None:
        self._run, self._answers = run, answers
        self.updates, self.next_look = math.nan, 1
        self._has_begun, self._before = not run.has_edits_to_come, 0

    def look(self) -> None:
        run, trainer = self._run, self._run.trainer
        if not self._has_begun:  # Every edit's moment is a probe, so the run stops there.
            self._has_begun = not run.has_edits_to_come
            self._before, self.next_look = trainer.updates, trainer.episodes + 1
        elif trainer.episodes >= self.next_look:
            self.next_look += max(1, trainer.episodes // JUDGING_SHARE)
            judge = self._answers.judge(trainer)
            if judge.flaw is None and judge.matches(trainer.agent.q):
                self.updates = trainer.updates - self._before
