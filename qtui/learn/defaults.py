"""The settings in force: those given, then the level's header, then defaults fitted to it."""

from __future__ import annotations

import secrets
from typing import Any

from qtui.learn.exploration.base import SCHEDULE
from qtui.learn.rules import RULES
from qtui.learn.settings import Settings, field_named
from qtui.world.dynamics import Dynamics
from qtui.world.header import Header
from qtui.world.level import Level

SMALL = 64  # Open cells. Up to here, every algorithm has the same textbook defaults.


def header_settings(level: Level) -> dict[str, Any]:
    """The level's [agent] table, checked."""
    header = Header(level.source.above.split("\n"), level.source.label)
    settings = {}
    for key, value in level.agent.items():
        with header.at("agent", key):
            field = field_named(key)
            settings[field.name] = field.checked(value)
    return settings


def random_seed() -> int:
    """One that is short enough to read off the screen and type."""
    return secrets.randbelow(100_000)


def with_seed(settings: Settings, level: Level) -> Settings:
    """The settings, with a random seed unless they or the level name one."""
    if "seed" in settings.given or "seed" in level.agent:
        return settings
    return settings.but(seed=random_seed())


def in_force(given: Settings, dynamics: Dynamics) -> Settings:
    chosen = Settings.of({**header_settings(dynamics.level), **given.given})
    return Settings.of({**_fitted(chosen, dynamics), **chosen.given})


def _fitted(chosen: Settings, dynamics: Dynamics) -> dict[str, Any]:
    rule, cells = RULES[chosen.algorithm], dynamics.open_cells
    fitted: dict[str, Any] = {
        # With a fixed γ, the goal's pull is lost in rounding on a long level.
        "gamma": 1 - 1 / dynamics.horizon,
        "max_steps": max(1000, 10 * cells),
        "initial_q": _optimism(chosen, dynamics) * dynamics.optimistic_value,
    }
    if cells > SMALL:
        # The bonus grows with the time between visits, and must stay below the cost of a step.
        fitted["curiosity"] = float(f"{Settings().curiosity * (SMALL / cells) ** 1.5:.1g}")
        fitted |= rule.defaults
    if dynamics.level.slip:
        # Noise averages out only as α shrinks, and only for moves that are still being tried.
        fitted["alpha_decay"] = 0.0 if "alpha" in chosen.given else 0.001
        if not rule.on_policy:
            fitted["epsilon_min"] = 0.3
        fitted["curiosity"] = min(1e-6, fitted.get("curiosity", 1))  # Moves differ by little.
    if chosen.given.keys() & SCHEDULE:  # Whoever sets ε gets the plain schedule to build on.
        fitted = {name: value for name, value in fitted.items() if name not in SCHEDULE}
    return fitted


def _optimism(chosen: Settings, dynamics: Dynamics) -> float:
    rule, is_large = RULES[chosen.algorithm], dynamics.open_cells > SMALL
    if "planning_steps" in rule.settings and not chosen.planning_steps:
        rule = RULES["q-learning"]  # Which is what it then is.
    # These cannot go on exploring at random under slip, so they must be drawn to explore.
    if dynamics.level.slip and (rule.on_policy or chosen.exploration == "ucb"):
        return max(1, rule.optimism)
    return max(rule.optimism, chosen.exploration == "softmax") * is_large
