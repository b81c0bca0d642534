"""`qtui train`"""

from __future__ import annotations

import signal
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import Event
from typing import BinaryIO

import numpy as np

from qtui.base.files import replacing
from qtui.base.text import counted, decimal
from qtui.cli.episode_log import EpisodeLog
from qtui.cli.loading import check_reachable, trainer_from
from qtui.cli.main import INTERRUPTED
from qtui.cli.output import Printer, check_outputs, finite, print_json, progress_bar, settings_json
from qtui.learn.diagnosis import diagnose
from qtui.learn.history import RECENT
from qtui.learn.judge import Judge, Verdict
from qtui.learn.saving import save_run
from qtui.learn.trainer import Trainer
from qtui.learn.training import step_budget, until_optimal
from qtui.learn.warming import warm_up
from qtui.world.solver import solve_exactly


class Stopwatch:
    seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - began


def run(options: Namespace) -> int:
    trainer, out, clock = trainer_from(options), Printer(options), Stopwatch()
    check_reachable(trainer.level)
    check_outputs(options, trainer.level)
    out.heading(trainer.level, trainer.settings.in_use())

    with _noting_interrupt() as interrupted:
        with progress_bar("Compiling"):
            warm_up(trainer.settings)
        with progress_bar("Solving") as show, clock.running():
            judge = Judge(solve_exactly(trainer.dynamics, trainer.settings.gamma, show))
        with replacing(options.csv) if options.csv else nullcontext() as csv:
            try:
                _learn(trainer, judge, options, csv, clock, interrupted)
            finally:  # A CSV that fills its disk must not lose the run.
                if options.save:
                    save_run(trainer, options.save)
        with clock.running():
            verdict = judge.verdict(trainer.agent.q)
        if options.plot:
            from qtui.cli.pictures import plot_run

            plot_run(trainer, judge.solution, options.plot)

    diagnosis = diagnose(trainer, judge, verdict, final=True)
    if options.json:
        print_json(
            {
                "settings": settings_json(trainer.settings, trainer.level),
                "episodes": trainer.episodes,
                "steps": trainer.steps,
                "updates": trainer.updates,
                "seconds": clock.seconds,
                "epsilon": trainer.epsilon,
                "optimal": verdict.optimal,
                "greedy_steps": verdict.steps_to_goal,
                "shortest_path": judge.solution.shortest_path,
                "greedy_value": finite(verdict.value),
                "optimal_value": finite(judge.solution.start_value),
                "diagnosis": diagnosis and diagnosis.sentence,
                "interrupted": interrupted.is_set(),
            }
        )
    else:
        _print_result(out, trainer, judge, verdict, clock.seconds)
        out.say(diagnosis.sentence if diagnosis else "✓ Optimal")
    return INTERRUPTED if interrupted.is_set() else 0


def _learn(
    trainer: Trainer,
    judge: Judge,
    options: Namespace,
    csv: BinaryIO | None,
    clock: Stopwatch,
    interrupted: Event,
) -> None:
    out, episodes, steps = Printer(options), options.episodes, options.steps
    first_episode, first_step = trainer.episodes, trainer.steps
    if episodes is None and steps is None:
        steps = step_budget(trainer, judge)
        out.say(f"Training until optimal, or for {counted(steps, 'step')} at most.")
        slices = until_optimal(trainer, judge, steps)
    else:
        slices = trainer.slices(episodes, steps, RECENT)

    log = EpisodeLog(trainer, out.say, csv, episodes)
    with progress_bar("Learning") as show:
        while not interrupted.is_set():
            with clock.running():
                if next(slices, "done") == "done":
                    break
            log.collect()
            by_episodes = (trainer.episodes - first_episode) / episodes if episodes else 0
            show(max(by_episodes, (trainer.steps - first_step) / steps if steps else 0))
    log.report(trainer.epsilon)


@contextmanager
def _noting_interrupt() -> Iterator[Event]:
    """The first Ctrl+C stops between two steps, so that all can be written. A second aborts."""
    interrupted = Event()

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)


def _print_result(
    out: Printer, trainer: Trainer, judge: Judge, verdict: Verdict, seconds: float
) -> None:
    q, best = trainer.agent.q, judge.solution
    out.say()
    out.policy(trainer.level, q.argmax(axis=1), np.ptp(q, axis=1) > 0)
    out.say()
    out.say(
        f"{counted(trainer.episodes, 'episode')}, {counted(trainer.steps, 'step')}, {seconds:.2f} s"
    )
    if not trainer.level.slip and (steps := verdict.steps_to_goal):
        out.say(f"Greedy route: {counted(steps, 'step')}, shortest {best.shortest_path:,}")
    out.say(f"Greedy value: {decimal(verdict.value, 4)}, best {decimal(best.start_value, 4)}")
