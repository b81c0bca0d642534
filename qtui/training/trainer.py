"""An agent on a level: the object that the app, the commands and Python users all drive."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.algorithms.agent import FLASHES, TRAIL, Agent
from qtui.algorithms.catalogue import ALGORITHMS
from qtui.algorithms.dynamic_programming.sweeper import Sweeper
from qtui.algorithms.randomness import reseed
from qtui.algorithms.records import LastStep, Now, new_record
from qtui.base.arrays import Floats
from qtui.base.errors import InputError, count_within
from qtui.base.jit import Kernel
from qtui.base.pictured import Pictured
from qtui.training.defaults import in_force, with_seed
from qtui.training.history import History
from qtui.training.loop import FOR_EVER, begin_episode, kernel_for
from qtui.training.settings import FIXED_AT_START, MAX_COUNT, Settings, checked_settings
from qtui.training.sweeping import GivenModel, sweep_kernel
from qtui.worlds.compiling import world_of
from qtui.worlds.finding import LevelLike, as_level
from qtui.worlds.grid.level import Level
from qtui.worlds.grid.moves import Cell

Arrays = dict[str, NDArray[Any]]


class Trainer(Pictured):
    """Learns a level. One seed gives one table, however the steps are divided among calls."""

    def __init__(self, level: LevelLike, settings: Settings | None = None) -> None:
        level = as_level(level)
        settings = checked_settings(settings)
        self.given = with_seed(settings, level)
        self.world = world_of(level)
        self.settings = in_force(self.given, self.world)
        self.rule = ALGORITHMS[self.settings.algorithm]
        # Set if it is given the model. A step is then a backup, and an episode a sweep.
        self.sweeper = self.rule if isinstance(self.rule, Sweeper) else None

        self._now, self._last = new_record(Now), new_record(LastStep)
        self.last: LastStep = self._last[0]
        self.make_tables()
        self.memory = self.rule.memory(self.agent)
        self.history = History.empty()
        self.halt = np.zeros(1, np.bool_)  # Set by another thread to end `advance` early.

        self.agent.now.epsilon = 0.0 if self.sweeper else self.settings.epsilon
        self.reseed(self.settings.seed)
        with np.errstate(over="ignore"):
            begin_episode(self.world.tables, self.agent)

    def make_tables(self) -> None:
        """Start Q and the counts of visits afresh, at the size of the world."""
        world = self.world
        q = np.zeros((world.states, world.actions))
        if self.settings.initial_q:
            q[world.is_open] = self.settings.initial_q
        self.agent = Agent(
            q=q,
            visits=np.zeros(q.shape, np.int64),
            now=self._now[0],
            settings=self.settings.numbers(),
            actions=tuple(range(world.actions)),
            most_outcomes=world.branches,
            scores=np.zeros(world.actions),
            trail=np.zeros(TRAIL, np.uint32),
            flashes=np.zeros(FLASHES, np.uint32),
        )
        self.earlier_visits = np.zeros(world.states, np.int64)  # Those before the last edit.

    @property
    def level(self) -> Level:
        return self.world.level

    @property
    def q(self) -> Floats:
        """The live table: (rows, cols, 4) where a state is a cell, or else (states, actions)."""
        return self.agent.q.reshape(self.world.table_shape)

    @property
    def steps(self) -> int:
        return int(self._now["steps"][0])  # Far quicker than asking the record.

    @property
    def episodes(self) -> int:
        """How many have finished."""
        return int(self._now["episodes"][0])

    @property
    def updates(self) -> int:
        """Updates of Q so far: one for each step, and those of planning, replay and traces."""
        return self.steps + int(self.agent.now.planned + self.agent.now.traced)

    @property
    def updates_per_step(self) -> int:
        return 1 + self.settings.planning_steps * ("planning_steps" in self.rule.settings)

    @property
    def epsilon(self) -> float:
        return float(self.agent.now.epsilon)

    @property
    def has_sweeps_to_do(self) -> bool:
        """Whether this is dynamic programming that has yet to settle."""
        return bool(self.sweeper and not self.memory.progress[0].settled_at)

    @property
    def position(self) -> Cell:
        return self.world.layout.cell_of(self.agent.now.state)

    @property
    def kernel(self) -> Kernel[..., None]:
        if self.sweeper:
            return sweep_kernel(self.settings.algorithm, self.world.actions)
        return kernel_for(self.settings.algorithm, self.settings.exploration, self.world.actions)

    def run(self, episodes: int | None = None, steps: int | None = None) -> None:
        """Learn for this many more episodes or steps, whichever comes first."""
        if episodes is None and steps is None:
            raise InputError("say how long to run, with episodes= or steps=.")
        for _ in self.slices(episodes, steps):
            pass

    def slices(
        self,
        episodes: int | None,
        steps: int | None,
        most_episodes: int = FOR_EVER,
        wait: bool = True,  # Whether it may wait for the compiler, where that pays.
    ) -> Iterator[None]:
        """Run in slices of a few hundredths of a second, so that Ctrl+C is heard."""
        until_episode = _until("episodes", self.episodes, episodes)
        until_step = _until("steps", self.steps, steps)
        while self.steps < until_step and self.episodes < until_episode:
            kernel, first = self.kernel, self.steps
            ahead = until_episode - self.episodes, until_step - first
            is_long = kernel.ready or (wait and self.is_worth_compiling(*ahead))
            self.advance(
                min(until_step, first + max(1, kernel.slice // self.updates_per_step)),
                min(until_episode, self.episodes + most_episodes),
                wait=is_long,
            )
            kernel.plain_steps += 0 if is_long else (self.steps - first) * self._effort
            yield

    def is_worth_compiling(self, episodes: int | None, steps: int | None) -> bool:
        """For a run of so many more episodes or steps, whichever comes first."""
        world = self.world
        episode = len(world.reachable_states) if self.sweeper else world.horizon  # Or longer.
        by_episodes = FOR_EVER if episodes is None else episodes * episode
        ahead = min(by_episodes, FOR_EVER if steps is None else steps)
        return self.kernel.is_worth_compiling(ahead * self._effort)

    @property
    def _effort(self) -> int:
        """Of a step as plain Python, where a planned update costs as much as a few real ones."""
        return 3 * self.updates_per_step - 2

    def advance(self, until_step: int, until_episode: int = FOR_EVER, wait: bool = True) -> None:
        """One call of the loop. Unless it may wait, it runs as Python until compiled."""
        loop = self.kernel.compiled if wait or self.kernel.ready else self.kernel.plain
        learner = self.agent, self.memory, self.history, self.last
        tables = self.world.tables
        world = GivenModel(tables, self.world.reachable_states) if self.sweeper else tables
        loop(world, *learner, until_step, until_episode, self.halt)

    def configure(self, given: Settings) -> None:
        """Put these settings in force, fitted to the level, and keep what has been learned."""
        fixed = {name: getattr(self.settings, name) for name in FIXED_AT_START}
        self.given = given
        kept = {"algorithm": self.settings.algorithm}  # A rule's file is not read again in mid-run.
        self.settings = in_force(Settings.of({**fixed, **given.given, **kept}), self.world)
        self.agent = self.agent._replace(settings=self.settings.numbers())

    def replace_table(self, q: Floats) -> None:
        """Go on from another table of (states, actions). The rule's own memory starts afresh."""
        self.agent.q[:] = q
        self.memory = self.rule.memory(self.agent)

    def reseed(self, seed: int) -> None:
        with np.errstate(over="ignore"):
            reseed(self.agent, seed)

    def copy(self) -> Trainer:
        """Another trainer that goes on exactly as this one would."""
        return self._holding(self.arrays()).restored()

    def snapshot(self) -> Snapshot:
        return self._holding({name: array.copy() for name, array in self.arrays().items()})

    def _holding(self, arrays: Arrays) -> Snapshot:
        return Snapshot(self.level, self.given, self.settings, arrays, self.world.layout.numbering)

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(array.nbytes for array in self.arrays().values())

    def arrays(self) -> Arrays:
        """Every array that learning changes, by name. They are live, not copies."""
        own = {"now": self._now, "last": self._last, "earlier_visits": self.earlier_visits}
        parts = {"": self.agent, "memory.": self.memory, "history.": self.history}
        return own | {
            name: array for key, part in parts.items() for name, array in _named(key, part)
        }


class Snapshot(NamedTuple):
    level: Level
    given: Settings
    settings: Settings
    arrays: Arrays
    numbering: object  # Of the world's states.

    @property
    def steps(self) -> int:
        return int(self.arrays["now"]["steps"][0])

    @property
    def episodes(self) -> int:
        return int(self.arrays["now"]["episodes"][0])

    def restored(self) -> Trainer:
        """A trainer that goes on exactly from where these arrays were copied."""
        trainer = Trainer(self.level, self.settings)
        trainer.given = self.given
        for name, array in trainer.arrays().items():
            array[...] = self.arrays[name]
        return trainer


def _until(name: str, done: int, more: int | None) -> int:
    return FOR_EVER if more is None else done + count_within(name, more, 0, MAX_COUNT)


def _named(prefix: str, parts: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    for name, part in zip(parts._fields, parts, strict=True):
        if isinstance(part, np.ndarray):
            yield prefix + name, part
        elif hasattr(part, "_fields"):
            yield from _named(f"{prefix}{name}.", part)
