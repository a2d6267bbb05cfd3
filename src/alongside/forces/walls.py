"""Finding the walls that push a person, and those that block their view."""

import functools

import numpy as np

from alongside.jit import inline
from alongside.world.segment_grid import SegmentGrid, crosses, entries_at, index_segments, offset_to
from alongside.world.workspace import NO_EDGES, Workspace

WALL_RANGE = 3.0  # m within which walls are felt
WALLS_FELT = 2  # both sides of a corridor, a corner or a door
SHADOW = 0.15  # rad by which a wall may bend towards someone and still be the same wall
CELL = 1.0  # m

Walls = SegmentGrid  # of a workspace's edges, which each cell lists as far as WALL_RANGE


@functools.lru_cache(maxsize=16)
def index_walls(workspace: Workspace | None) -> Walls:
    return index_segments(NO_EDGES if workspace is None else workspace.edges, WALL_RANGE, CELL)


@inline
def next_wall(walls: Walls, x: float, y: float, felt_x: float, felt_y: float) -> tuple[float, float]:
    """The offset from a point to the nearest wall that it does not feel yet, or (0, 0) if there is none.

    (felt_x, felt_y) is the offset to the wall that it feels, or (0, 0). Edges behind that wall's tangent are
    skipped, so a wall pushes once, however many edges it is drawn with.
    """
    first, last = entries_at(walls, x, y)
    best_x, best_y, least, felt = 0.0, 0.0, WALL_RANGE**2, np.sqrt(felt_x**2 + felt_y**2)
    for entry in range(first, last):
        to_x, to_y = offset_to(walls, entry, x, y)
        squared = to_x**2 + to_y**2
        if squared < least and to_x * felt_x + to_y * felt_y <= felt * (felt - SHADOW * np.sqrt(squared)):
            best_x, best_y, least = to_x, to_y, squared
    return best_x, best_y


@inline
def is_hidden(walls: Walls, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether a wall in range of a point blocks the view along an offset."""
    first, last = entries_at(walls, x, y)
    hidden = False
    for entry in range(first, last):
        hidden |= crosses(walls, entry, x, y, to_x, to_y)
    return hidden
