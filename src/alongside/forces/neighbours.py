"""Neighbour search: bodies are sorted into square cells, in time and memory linear in their number."""

from typing import NamedTuple

import numpy as np

from alongside.forces.bodies import BODY, Records
from alongside.jit import Record, inline, kernel
from alongside.world.arrays import Ints

PEOPLE_RANGE = 4.0  # m beyond which no model's people feel each other
SPANS = 6  # runs of sorted bodies that hold a cell and the eight around it

# One group's sums over all its members, and over those whom the forces move.
GROUP_SUMS = np.dtype(
    [(name, np.float64) for name in ("members", "x", "y", "vx", "vy", "walkers", "force_x", "force_y")]
)


class Grid(NamedTuple):
    bodies: Records  # sorted by cell
    starts: Ints  # the index of each cell's first body
    columns: int
    rows: int
    side: float  # m, of a cell


Cells = tuple[Records, Ints, int, int, float]  # a `Grid`'s fields. A plain tuple passes through Python faster


@kernel
def sort_into_cells(walkers: Records, others: Records, side: float) -> tuple[Cells, Ints, Records]:
    """Return a `Grid` of everyone, the walkers' rows in the grid's order, and each group's `GROUP_SUMS`."""
    bodies: Records = np.empty(len(walkers) + len(others), BODY)
    for row in range(len(walkers)):
        _describe(walkers[row], row, bodies[row])
    for row in range(len(others)):
        bodies[len(walkers) + row] = others[row]

    columns, rows = _shape(bodies, side)
    cells, starts = np.empty(len(bodies), np.int32), np.zeros(columns * rows + 2, np.int32)
    for row, body in enumerate(bodies):
        cells[row] = _fold(body.y, side, rows) * columns + _fold(body.x, side, columns)
        starts[cells[row] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    ordered = np.empty_like(bodies)
    for row in range(len(bodies)):
        ordered[starts[cells[row] + 1]] = bodies[row]
        starts[cells[row] + 1] += 1

    order, count = np.empty(len(walkers), np.int32), 0
    for body in ordered:
        if body.walker >= 0:
            order[count] = body.walker
            count += 1
    return (ordered, starts, columns, rows, side), order, _group_sums(bodies, walkers)


@inline
def find_spans(grid: Grid, x: float, y: float, spans: Ints) -> int:
    """Write to `spans` the (start, stop) ranges of `grid.bodies` in the 3 × 3 cells round a point.

    Return the number of ranges.
    """
    _, starts, columns, rows, side = grid
    column, row, count = _fold(x, side, columns), _fold(y, side, rows), 0
    for near in (row - 1, row, row + 1):
        first = (near & (rows - 1)) * columns
        spans[2 * count] = starts[first + max(column - 1, 0)]
        spans[2 * count + 1] = starts[first + min(column + 2, columns)]
        count += 1
        if column == 0 or column == columns - 1:
            across = first + columns - 1 - column
            spans[2 * count], spans[2 * count + 1] = starts[across], starts[across + 1]
            count += 1
    return count


@inline
def _fold(coordinate: float, side: float, cells: int) -> int:
    """A coordinate's cell index. The grid wraps around, so that empty floor takes no memory."""
    return int(np.floor(coordinate / side)) & (cells - 1)


@inline
def _shape(bodies: Records, side: float) -> tuple[int, int]:
    """The columns and rows: powers of two, doubled until they cover everyone or give two cells per body."""
    left = right = low = high = 0.0
    for body in bodies:
        x, y = body.x - bodies[0].x, body.y - bodies[0].y
        left, right, low, high = min(left, x), max(right, x), min(low, y), max(high, y)
    columns = rows = 4
    while columns * rows < 2 * len(bodies):
        wide, tall = (right - left) / columns, (high - low) / rows
        if max(wide, tall) < side:
            break
        columns, rows = (2 * columns, rows) if wide > tall else (columns, 2 * rows)
    return columns, rows


@inline
def _describe(walker: Record, row: int, body: Record) -> None:
    body.x, body.y, body.vx, body.vy, body.radius = walker.x, walker.y, walker.vx, walker.vy, walker.radius
    body.heading_x, body.heading_y = walker.heading_x, walker.heading_y
    body.push_x, body.push_y, body.priority = walker.push_x, walker.push_y, walker.priority
    body.group, body.walker = walker.group, row


@inline
def _group_sums(bodies: Records, walkers: Records) -> Records:
    count = 0
    for body in bodies:
        count = max(count, body.group + 1)
    groups: Records = np.zeros(count, GROUP_SUMS)
    for body in bodies:
        if body.group >= 0:
            group = groups[body.group]
            group.members += 1
            group.x, group.y = group.x + body.x, group.y + body.y
            group.vx, group.vy = group.vx + body.vx, group.vy + body.vy
    for walker in walkers:
        if walker.group >= 0:
            group = groups[walker.group]
            group.walkers += 1
            group.force_x, group.force_y = group.force_x + walker.group_x, group.force_y + walker.group_y
    return groups
