"""The slip and the rewards that bear on a world, by the names that can be varied."""

from __future__ import annotations

from qtui.worlds.grid.tiles import Kind
from qtui.worlds.world import World

PAYING = (Kind.GOAL, Kind.HOLE, Kind.CLIFF, Kind.COIN)


def rules_in_use(world: World) -> dict[str, float]:
    """A reward is left out if nothing pays it. A world from Gymnasium has none of these."""
    level = world.level
    if not level.is_editable:
        return {}
    is_paid = {
        kind.word: any(tile.reward is None for tile in level.tiles_of(kind).values())
        for kind in PAYING
    }
    is_paid["hole"] |= bool(level.guards) and level.rewards.caught is None
    is_paid["bump"] = bool(level.tiles_of(Kind.WALL) or level.tiles_of(Kind.DOOR))
    is_paid["caught"], is_paid["edge"] = bool(level.guards), level.rewards.edge is not None
    rewards = world.rewards._asdict().items()
    paid = {f"reward.{name}": value for name, value in rewards if is_paid.get(name, True)}
    return {"slip": level.slip, **paid}
