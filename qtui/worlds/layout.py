"""Where each state is drawn. A state is a cell and a situation: what is held, and who is where."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple, TypeVar

import numpy as np

from qtui.base.arrays import Ints
from qtui.worlds.grid.level import Level
from qtui.worlds.grid.moves import ACTION_NAMES, ARROWS, Action, Cell, cell_words

States = TypeVar("States", int, Ints)
GONE = -1  # No such state.


class Control(NamedTuple):
    """An action, as a person sees it."""

    name: str
    glyph: str
    direction: Action | None = None


MOVES = tuple(Control(ACTION_NAMES[way], ARROWS[way], way) for way in Action)


class Role(Enum):
    GUARD = auto()
    KEY = auto()
    PASSENGER = auto()
    DESTINATION = auto()
    STAND = auto()


class Mark(NamedTuple):
    """Something that stands on a cell in one situation."""

    cell: Cell
    role: Role
    label: str = ""


class Layout:
    """The plainest: each state is a cell. Worlds with more to them override what they need."""

    situations = 1
    is_table = False  # There is no map, so the states are listed.
    thin_walls: tuple[Cell, ...] = ()  # The cells with a wall along their right side.

    def __init__(self, level: Level, controls: tuple[Control, ...] = MOVES) -> None:
        self.level, self.controls, self.cells = level, controls, level.cells.size

    @property
    def numbering(self) -> object:
        """The same for layouts in which each state has the same number."""
        return self.level.shape

    def place_of(self, states: States) -> States:
        """The index of the cell that each state is in."""
        return states % self.cells

    def situation_of(self, states: States) -> States:
        return states // self.cells

    def state_at(self, places: States, situation: int) -> States:
        return situation * self.cells + places

    def cell_of(self, state: int) -> Cell:
        return self.level.cell_at(self.place_of(int(state)))

    def where(self, state: int) -> str:
        return f"state {state}" if self.is_table else cell_words(self.cell_of(state))

    def action_for(self, direction: int) -> int | None:
        ways = [control.direction for control in self.controls]
        return ways.index(Action(direction)) if direction in ways else None

    def tiles_at(self, places: Ints, situation: int) -> Ints:
        """The index of the tile that each cell shows. A key that is held has left its cell."""
        return self.level.cells.ravel()[places]

    def marks(self, situation: int) -> list[Mark]:
        return []

    def carried(self, situation: int) -> Role | None:
        return None

    def heading(self, outcome: int) -> int | None:
        """The direction really taken, where the outcome tells."""
        return None

    def describe(self, situation: int) -> str:
        return ""

    def holdings_of(self, situations: States) -> States:
        """The same for situations that differ only in where the guards are."""
        return situations

    def stages_along(self, route: Ints) -> list[int]:
        """The situation in which a route begins, and each in which it first holds something new."""
        along = self.situation_of(route[:-1])
        firsts = np.sort(np.unique(self.holdings_of(along), return_index=True)[1])
        return list(map(int, along[firsts]))

    def kin_of(self, situation: int) -> Ints:
        """The situations that are worth showing beside this one."""
        return np.arange(self.situations)
