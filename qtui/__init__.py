"""qtui: watch Q-learning work."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qtui.base.errors import InputError
    from qtui.learn.api import compare, load_level, solve
    from qtui.learn.saving import load_run, save_run
    from qtui.learn.settings import Settings
    from qtui.learn.trainer import Trainer
    from qtui.world.level import Level
    from qtui.world.moves import Action

__version__ = "0.1.0"
__all__ = [
    "Action",
    "InputError",
    "Level",
    "Settings",
    "Trainer",
    "compare",
    "load_level",
    "load_run",
    "save_run",
    "solve",
]

_HOMES = {
    "Action": "world.moves",
    "InputError": "base.errors",
    "Level": "world.level",
    "Settings": "learn.settings",
    "Trainer": "learn.trainer",
    **dict.fromkeys(("compare", "load_level", "solve"), "learn.api"),
    **dict.fromkeys(("load_run", "save_run"), "learn.saving"),
}


def __getattr__(name: str) -> object:
    """Import on first use, so that a command loads only what it needs."""
    if name not in _HOMES:
        raise AttributeError(f"module 'qtui' has no attribute {name!r}")
    return getattr(import_module(f"qtui.{_HOMES[name]}"), name)
