"""Which walls are near someone."""

import functools
import math

import numpy as np
import shapely

from alongside.jit import inline
from alongside.world.arrays import Floats, Ints
from alongside.world.geometry import clip, crossing
from alongside.world.workspace import NO_EDGES, Workspace

WALL_RANGE = 3.0  # m within which walls are felt
WALLS_FELT = 2  # both sides of a corridor, a corner or a door
SHADOW = 0.15  # rad by which a wall may bend towards someone and still be the same wall
SMALLEST_CELL, MOST_CELLS = 1.0, 65536  # m, count

Walls = tuple[Floats, Ints, Ints, float, float, float, int]  # see `index_walls`


@functools.lru_cache(maxsize=16)
def index_walls(workspace: Workspace | None) -> Walls:
    """The edges, each cell's first entry in a list of those in range, that list, and the cells' layout."""
    edges = NO_EDGES if workspace is None else workspace.edges
    if not len(edges):
        return edges, np.zeros(1, np.int64), np.zeros(0, np.int64), 0.0, 0.0, 1.0, 0
    ends = edges[:, :4].reshape(-1, 2, 2)
    low, high = ends.min(axis=(0, 1)) - WALL_RANGE, ends.max(axis=(0, 1)) + WALL_RANGE
    side = max(SMALLEST_CELL, math.sqrt((high - low).prod() / MOST_CELLS), (high - low).max() / MOST_CELLS)
    columns, rows = np.ceil((high - low) / side).astype(int)
    row, column = np.divmod(np.arange(rows * columns), columns)
    centres = shapely.points(low[0] + (column + 0.5) * side, low[1] + (row + 0.5) * side)
    tree = shapely.STRtree(np.asarray(shapely.linestrings(ends)))
    cell, edge = tree.query(centres, "dwithin", WALL_RANGE + side / math.sqrt(2))
    starts = cell.searchsorted(np.arange(rows * columns + 1))
    return edges, starts, edge[np.lexsort((edge, cell))], float(low[0]), float(low[1]), side, int(columns)


@inline
def near_edges(walls: Walls, x: float, y: float) -> tuple[int, int]:
    """The first and past-the-last entry of the edges that may be in range of a point."""
    _, starts, _, left, bottom, side, columns = walls
    if not columns:
        return 0, 0
    column, row = np.floor((x - left) / side), np.floor((y - bottom) / side)
    if not (0 <= column < columns and 0 <= row * columns < len(starts) - 1):
        return 0, 0
    cell = int(row) * columns + int(column)
    return starts[cell], starts[cell + 1]


@inline
def to_edge(walls: Walls, entry: int, x: float, y: float) -> tuple[float, float]:
    """From a point to the nearest point of an edge."""
    x0, y0, x1, y1 = _ends(walls, entry, x, y)
    dx, dy = x1 - x0, y1 - y0
    along = clip(-(x0 * dx + y0 * dy) / (dx * dx + dy * dy + 1e-18), 0.0, 1.0)
    return x0 + along * dx, y0 + along * dy


@inline
def next_wall(walls: Walls, x: float, y: float, felt_x: float, felt_y: float) -> tuple[float, float]:
    """From a point to the nearest wall that is not behind the tangent of one already felt; 0, 0 if none.

    So a wall pushes once, however many edges it is drawn with.
    """
    first, last = near_edges(walls, x, y)
    best_x, best_y, least, felt = 0.0, 0.0, WALL_RANGE, np.sqrt(felt_x**2 + felt_y**2)
    for entry in range(first, last):
        to_x, to_y = to_edge(walls, entry, x, y)
        distance = np.sqrt(to_x**2 + to_y**2)
        if distance < least and to_x * felt_x + to_y * felt_y <= felt * (felt - SHADOW * distance):
            best_x, best_y, least = to_x, to_y, distance
    return best_x, best_y


@inline
def is_hidden(walls: Walls, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether a wall in range of a point blocks the view along an offset."""
    first, last = near_edges(walls, x, y)
    hidden = False
    for entry in range(first, last):
        x0, y0, x1, y1 = _ends(walls, entry, x, y)
        hidden |= crossing(to_x, to_y, x0, y0, x1, y1) != 0
    return hidden


@inline
def _ends(walls: Walls, entry: int, x: float, y: float) -> tuple[float, float, float, float]:
    edges, edge = walls[0], walls[2][entry]
    return edges[edge, 0] - x, edges[edge, 1] - y, edges[edge, 2] - x, edges[edge, 3] - y
