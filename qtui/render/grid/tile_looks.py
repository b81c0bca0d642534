"""The glyph, colour and figure of each kind of tile, and of whatever stands on one."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len

from qtui.render.grid.shapes import Shape
from qtui.render.palette import NAMED, Palette, mixed
from qtui.worlds.grid.level import Level
from qtui.worlds.grid.tiles import Kind, Tile
from qtui.worlds.layout import Mark, Role
from qtui.worlds.world import World

SYMBOLS = {
    Kind.FLOOR: " ",
    Kind.WALL: "█",
    Kind.START: " ",
    Kind.GOAL: "★",
    Kind.HOLE: "○",
    Kind.CLIFF: "▼",
    Kind.KEY: "⊸",
    Kind.DOOR: "▤",
    Kind.COIN: "$",
    Kind.PORTAL: "◎",
}
SHAPES = {
    Kind.GOAL: Shape.STAR,
    Kind.HOLE: Shape.HOLE,
    Kind.CLIFF: Shape.DROP,
    Kind.KEY: Shape.KEY,
    Kind.DOOR: Shape.DOOR,
    Kind.COIN: Shape.COIN,
    Kind.PORTAL: Shape.RINGS,
}
GUARD, PASSENGER, FLAG = "☻", "☺", "⚑"
BEAT, EXIT, GLINT, FOOTPRINT = "·", "∘", "╱", "•"
EMBER = 0xFF9A76  # The ink of a hole.
STAND_COLOURS = {name[0].upper(): colour for name, colour in NAMED.items()}


class Look(NamedTuple):
    glyph: str
    side: str  # Beside the glyph.
    colour: int
    shape: Shape = Shape.NONE


def side_glyph(tile: Tile) -> str:
    """The mark of a start, or of a tile with its own reward."""
    if tile.kind is Kind.START:
        return "S"
    if tile.name:
        return tile.name[0] if cell_len(tile.name[0]) == 1 else " "
    if tile.reward is None or tile.kind is Kind.PORTAL:
        return " "
    return _own_glyph(tile)


def _own_glyph(tile: Tile) -> str:
    """Unless it is too wide, or would pass for another kind of tile, as `$` would for a coin."""
    is_taken = tile.glyph != SYMBOLS[tile.kind] and tile.glyph in SYMBOLS.values()
    return tile.glyph if cell_len(tile.glyph) == 1 and not is_taken else "~"


def tile_colour(tile: Tile, palette: Palette) -> int:
    if tile.kind is Kind.FLOOR and tile.reward is not None:
        return palette.rough if tile.reward < 0 else palette.rich
    if tile.kind in (Kind.GOAL, Kind.COIN) and (tile.reward or 0) < 0:
        return palette.wrong
    if tile.name in NAMED:
        return int(mixed(NAMED[tile.name], 0, 0.25 if tile.kind is Kind.DOOR else 0))
    colours = {
        Kind.KEY: palette.key,
        Kind.DOOR: palette.door,
        Kind.COIN: palette.coin,
        Kind.PORTAL: palette.portal,
        Kind.WALL: palette.wall,
        Kind.GOAL: palette.goal,
        Kind.HOLE: palette.hole,
        Kind.CLIFF: palette.cliff,
    }
    return colours.get(tile.kind, palette.floor)


def is_icy(world: World) -> bool:
    """An imported world has no `slip`, but its moves can be as unsure."""
    return bool(world.level.slip if world.level.is_editable else world.is_random)


@lru_cache(maxsize=4)
def tile_looks(level: Level, palette: Palette) -> list[Look]:
    """By the tile's index. Several portals each get a letter and a colour, as do their exits."""
    looks = [
        Look(
            SYMBOLS[tile.kind],
            side_glyph(tile),
            tile_colour(tile, palette),
            SHAPES.get(tile.kind, Shape.NONE),
        )
        for tile in level.tiles
    ]
    if len(coins := level.tiles_of(Kind.COIN)) == 1:  # It need not be told from another.
        (index,) = coins
        looks[index] = looks[index]._replace(side=" ")
    portals, colours = level.tiles_of(Kind.PORTAL), (palette.portal, *palette.other_portals)
    if len(portals) > 1:
        for turn, (index, portal) in enumerate(portals.items()):
            colour = colours[turn % len(colours)]
            looks[index] = looks[index]._replace(side=_own_glyph(portal), colour=colour)
    return looks


def exit_look(portal: Look) -> Look:
    return Look(" ", portal.side.strip() or EXIT, portal.colour)


def beat_look(palette: Palette) -> Look:
    return Look(" ", BEAT, int(mixed(palette.guard, palette.floor, 0.45)))


def mark_look(mark: Mark, palette: Palette) -> Look:
    side, own = mark.label or " ", STAND_COLOURS.get(mark.label, palette.goal)
    return {
        Role.GUARD: Look(GUARD, side, palette.guard, Shape.GUARD),
        Role.PASSENGER: Look(PASSENGER, side, palette.passenger, Shape.PERSON),
        Role.DESTINATION: Look(FLAG, side, own, Shape.FLAG),
    }.get(mark.role, Look(" ", side, own))
