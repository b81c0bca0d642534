"""Compiling ahead of need, so that neither a clock nor a person waits for it later."""

from qtui.base.jit import eagerly
from qtui.learn.api import solve
from qtui.learn.judge import Judge
from qtui.learn.settings import Settings
from qtui.learn.trainer import Trainer
from qtui.world.reading import parse_level


def warm_up(settings: Settings) -> None:
    """Compile, or load from the cache, all that learning and judging with these settings use."""
    with eagerly():
        level = parse_level(b"S.G")
        trainer = Trainer(
            level, Settings(algorithm=settings.algorithm, exploration=settings.exploration)
        )
        trainer.run(steps=1)
        Judge(solve(level)).verdict(trainer.agent.q)
