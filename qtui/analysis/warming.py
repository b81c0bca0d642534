"""Compiling ahead of need, so that neither a clock nor a person waits for it later."""

import numpy as np

from qtui.algorithms.own.files import names_a_file
from qtui.analysis.judge import Judge
from qtui.base.jit import eagerly
from qtui.training.settings import Settings
from qtui.training.trainer import Trainer
from qtui.worlds.compiling import world_of
from qtui.worlds.finding import as_level
from qtui.worlds.grid.level import Level
from qtui.worlds.overrides import Overrides
from qtui.worlds.world import Solution, World


def warm_up(settings: Settings, level: Level | None = None) -> None:
    """Compile, or load from the cache, all that learning and judging with these settings use."""
    warm_up_learning(settings, level)
    with eagerly():
        for world in _small_worlds_like(level):
            Judge(Solution(world, 0.9)).verdict(np.zeros((world.states, world.actions)))


def warm_up_checks(level: Level) -> None:
    """Only what a run needs to be asked, again and again, whether it is optimal yet."""
    for world in _small_worlds_like(level):
        judge = Judge(Solution(world, 0.9))
        with eagerly():
            judge.matches(judge.solution.preferences)


def warm_up_learning(settings: Settings, level: Level | None = None) -> None:
    # Every grid shares one compiled loop, so the smallest will do. A user's rule might object.
    if not level or (level.is_editable and not names_a_file(settings.algorithm)):
        level = as_level(["S.G"])
    chosen = Settings(algorithm=settings.algorithm, exploration=settings.exploration)
    Trainer(level, chosen).advance(1)


def _small_worlds_like(level: Level | None) -> list[World]:
    """A world with chance is judged by other kernels than one without."""
    world = level and world_of(level)
    has_chance = not world or world.is_random or not world.has_one_start
    slips = (0, 0.1) if has_chance else (0,)
    return [world_of(as_level(["S.G"], Overrides(slip=slip))) for slip in slips]
