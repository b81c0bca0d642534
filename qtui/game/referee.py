"""Keeping the exact answer, and the verdict on an agent, up to date without making anyone wait."""

from __future__ import annotations

import threading
import time
from concurrent.futures import CancelledError, Future

from qtui.base.errors import InputError
from qtui.game.background import in_background
from qtui.learn.diagnosis import Diagnosis, diagnose
from qtui.learn.judge import Judge, Verdict
from qtui.learn.trainer import Trainer
from qtui.world.dynamics import Dynamics
from qtui.world.solver import Solution, solve_exactly


class Solving:
    """One level being solved in the background."""

    def __init__(self, dynamics: Dynamics, gamma: float, after: Solving | None) -> None:
        self.dynamics, self.gamma = dynamics, gamma
        self.progress, self.began = 0.0, time.monotonic()
        self.cancelled = threading.Event()
        earlier = after.future if after else None
        self.future: Future[Judge] = in_background(lambda: self._solve(earlier))

    def _solve(self, earlier: Future[Judge] | None) -> Judge:
        if earlier:
            earlier.exception()  # One at a time, or a quick brush would start dozens.
        self._report(0.0)
        solution = solve_exactly(self.dynamics, self.gamma, self._report)
        judge = Judge(solution)
        # These are worked out on first use, which should not be while drawing.
        for owner, name in (judge, "flaw"), (solution, "route"), (solution, "typical_episode"):
            self._report(1.0)
            getattr(owner, name)
        return judge

    def _report(self, share: float) -> None:
        self.progress = max(self.progress, share)
        if self.cancelled.is_set():
            raise CancelledError


class Referee:
    """Each finding is None until it is known for the level as it now is."""

    def __init__(self) -> None:
        self.solving: Solving | None = None
        self.judge: Judge | None = None
        self.verdict: Verdict | None = None
        self.diagnosis: Diagnosis | None = None
        self.failure = ""  # Why there is no exact answer.
        self._judged: object = None
        self._judging: Future[Verdict] | None = None
        self._rest_until = self._asked_at = 0.0

    @property
    def solution(self) -> Solution | None:
        return self.judge.solution if self.judge else None

    @property
    def is_optimal(self) -> bool:
        return self.verdict is not None and self.verdict.optimal

    def is_current(self, trainer: Trainer) -> bool:
        return bool(self.failure) or (self._judged == trainer.steps and not self._judging)

    def forget_verdict(self) -> None:
        """For when the table changes other than by a step forward."""
        self.verdict = self.diagnosis = self._judged = self._judging = None
        self._rest_until = 0.0

    def cancel(self) -> None:
        if self.solving:
            self.solving.cancelled.set()

    def solve_again(self, trainer: Trainer) -> None:
        self.cancel()
        self.solving = Solving(trainer.dynamics, trainer.settings.gamma, self.solving)
        self.judge, self.failure = None, ""
        self.forget_verdict()

    def review(self, trainer: Trainer) -> None:
        solving = self.solving
        if not solving or (solving.dynamics.level, solving.gamma) != (
            trainer.level,
            trainer.settings.gamma,
        ):
            self.solve_again(trainer)
        elif not self.judge and solving.future.done():
            try:
                self.judge = solving.future.result()
            except (CancelledError, InputError) as error:
                self.failure = str(error) or "Solving was cancelled."
        if self.judge:
            self._review_table(trainer, self.judge)

    def _review_table(self, trainer: Trainer, judge: Judge) -> None:
        now = time.monotonic()
        if self._judging and self._judging.done():
            self._announce(trainer, judge, self._judging.result())
            self._judging, self._rest_until = None, now + 2 * (now - self._asked_at)
        if self._judging or self._judged == trainer.steps or now < self._rest_until:
            return
        self._judged, self._asked_at = trainer.steps, now
        if trainer.level.slip:  # Evaluating a policy then takes many sweeps.
            q = trainer.agent.q.copy()
            self._judging = in_background(lambda: judge.verdict(q))
        else:
            self._announce(trainer, judge, judge.verdict(trainer.agent.q))

    def _announce(self, trainer: Trainer, judge: Judge, verdict: Verdict) -> None:
        self.verdict, self.diagnosis = verdict, diagnose(trainer, judge, verdict, final=False)
