"""A table of values, as maps where the world has one and as plain charts where it has none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from qtui.base.text import printable
from qtui.mdp.policy import Ending
from qtui.render.figures.knowledge import Knowledge
from qtui.render.figures.maps import INK, UNKNOWN, Map, colour_scale, draw_colours, states_in
from qtui.worlds.world import World

MOST_STAGES = 4
MOST_PANELS = 8
MOST_MARKED = 200  # States.
SMALLEST_NUMBERED = 0.42  # Inches to a cell.
SMALLEST_PRICED = 0.25
VERY_BAD = 10  # Per cent. A few moves, such as off a cliff, would take up the whole colour scale.


def stages_of(known: Knowledge) -> list[int]:
    if known.situation is not None:
        return [known.situation]
    states = known.route.states if known.route else np.full(2, known.world.start)
    return known.world.layout.stages_along(states)[:MOST_STAGES]


def maps_height(known: Knowledge, width: float) -> float:
    """In inches, of what `draw_policy` draws."""
    if known.world.layout.is_table:
        return 3.5
    (down, across), level = _arranged(len(stages_of(known))), known.world.level
    one = (width - 1) / across * level.rows / level.cols
    return float(np.clip(down * (one + 0.4) + 0.6, 2.5, 7))


def draw_policy(figure: Any, known: Knowledge, heading: str, width: float = 0) -> None:
    """A map for each stage of the route. If `width` in inches leaves room, it has numbers."""
    world = known.world
    figure.suptitle(heading)
    if world.layout.is_table:
        axes = figure.subplots()
        axes.plot(known.values, "o" if world.states <= MOST_MARKED else ",", color=INK)
        axes.set(xlabel="State", ylabel="Value", xlim=(-0.5, world.states - 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.25)
        return
    stages = stages_of(known)
    down, across = _arranged(len(stages))
    cell = min(width / across / world.level.cols, 6 / down / world.level.rows)
    maps = [(printable(world.layout.describe(each)), known, each) for each in stages]
    draw_maps(figure, maps, (down, across), cell)


def draw_maps(
    figure: Any,
    maps: Sequence[tuple[str, Knowledge, int]],  # Each has a title, and a situation.
    shape: tuple[int, int],
    cell: float,  # In inches.
    *,
    shares_scale: bool = True,
) -> None:
    values = [known.values[states_in(known.world, situation)] for _, known, situation in maps]
    shared, panels = colour_scale(np.array(values)), []
    for index, (title, known, situation) in enumerate(maps):
        panels.append(axes := figure.add_subplot(*shape, index + 1))
        axes.set_title(title, fontsize=10)
        picture = Map(axes, known.world, situation)
        scale = shared if shares_scale else colour_scale(values[index])
        picture.paint(
            known.values, None if known.is_bare else scale, is_priced=cell >= SMALLEST_PRICED
        )
        picture.mark()
        picture.point(known, numbered=cell >= SMALLEST_NUMBERED and not known.is_bare)
        if known.route and known.route.ending is Ending.GOAL:
            picture.trace(known.route, cell)
        if not shares_scale:
            figure.colorbar(scale, ax=axes, shrink=0.7)
    if shares_scale and not known.is_bare:
        figure.colorbar(shared, ax=panels, shrink=0.7)


def draw_actions(figure: Any, known: Knowledge, size: tuple[float, float]) -> None:
    """The value of every move. If `size` in inches leaves room, it has numbers and arrows."""
    world = known.world
    if world.layout.is_table:
        figure.suptitle("Q, with a dot on each best action")
        panels, scale = figure.subplots(), colour_scale(known.q, VERY_BAD)
        draw_colours(panels, scale.to_rgba(known.q.T, bytes=True), "auto")
        if world.states <= MOST_MARKED:
            panels.scatter(*np.nonzero(known.is_best), s=14, color=INK)
        panels.set(xlabel="State", ylabel="Action")
        for axis in panels.xaxis, panels.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    else:
        controls, situation = world.layout.controls[:MOST_PANELS], stages_of(known)[0]
        figure.suptitle("Q for each move" + _in_brackets(world, situation))
        scale = colour_scale(known.q[states_in(world, situation)], VERY_BAD)
        across, (width, height) = (len(controls) + 1) // 2, size
        panels = figure.subplots(2, across, squeeze=False)
        cell = min((width - 1) / across / world.level.cols, (height - 1) / 2 / world.level.rows)
        for action, (axes, control) in enumerate(zip(panels.flat, controls, strict=False)):
            arrow = "" if control.direction is None else f" {control.glyph}"
            axes.set_title(control.name + arrow, fontsize=10)
            picture, values = Map(axes, world, situation), known.q[:, action]
            picture.paint(values, scale)
            if cell >= SMALLEST_NUMBERED:
                is_best = known.is_best & (np.arange(world.actions) == action)
                picture.point(known._replace(values=values, is_best=is_best), numbered=True)
    figure.colorbar(scale, ax=panels, shrink=0.7, extend="min")


def explain_hatching(figure: Any, shown: Sequence[Knowledge], *, moves: bool) -> None:
    if any(
        np.isnan((each.q if moves else each.values)[each.world.is_open]).any() for each in shown
    ):
        figure.legend([Patch(**UNKNOWN)], [shown[0].unknown], loc="outside lower center")


def _in_brackets(world: World, situation: int) -> str:
    words = printable(world.layout.describe(situation))
    return words and f" ({words})"


def _arranged(maps: int) -> tuple[int, int]:
    """How many down, and how many across."""
    return (maps + 1) // 2, min(maps, 2)
