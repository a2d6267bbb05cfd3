"""Questions about walls and points: what is nearest to each cell of a grid, and what is near a line."""

import math
from typing import NamedTuple

import numpy as np

from alongside.jit import inline, lean_kernel, routine
from alongside.plan.mppi.block import Array, Box, union, where
from alongside.world.arrays import Floats
from alongside.world.geometry import crossing, greater, lesser, nearest_squared
from alongside.world.robot import Point

NO_POINTS: Floats = np.empty((0, 2))
NOWHERE = np.float32(1e4)  # m: both coordinates of the nearest point, where none is in sight


class DistanceField(NamedTuple):
    nearest: Array  # (3, side, side): x and y from the corner of what is nearest, and its squared distance
    box: Box  # round all that is on it, from the corner; inside out if nothing


def distance_field(
    edges: Floats, points: Floats, corner: Point, cell: float, side: int, sight: float
) -> DistanceField:
    """Each cell keeps one point, so their number hardly matters. Beyond `sight` a cell may find none."""
    nearest, marks = np.empty((3, side, side), np.float32), np.empty((3, side, side), np.float32)
    nearest.fill(NOWHERE)
    marks[:2].fill(NOWHERE)
    return DistanceField(
        nearest, _fill(edges, points, *corner, cell, math.ceil(sight / cell), marks, nearest)
    )


@lean_kernel
def _fill(
    edges: Floats, points: Floats, x: float, y: float, cell: float, span: int, marks: Array, nearest: Array
) -> Box:
    """The third plane of `marks` is scratch: it holds the cells' centres, and which rows are marked."""
    centres, rows = marks[2, 0], marks[2, 1]
    for index in range(len(rows)):
        centres[index], rows[index] = (index + 0.5) * cell, 0.0
    _mark(edges, points, x, y, cell, marks, rows)
    return _spread(marks, rows, centres, span, nearest)


@routine
def _mark(edges: Floats, points: Floats, x: float, y: float, cell: float, marks: Array, rows: Array) -> None:
    half = len(rows) * cell / 2
    for index in range(len(edges)):
        x0, y0 = edges[index, 0] - x, edges[index, 1] - y
        dx, dy = edges[index, 2] - edges[index, 0], edges[index, 3] - edges[index, 1]
        if nearest_squared(x0 - half, y0 - half, dx, dy) < 2 * half * half:
            length = math.sqrt(dx * dx + dy * dy) + 1e-9
            middle = ((half - x0) * dx + (half - y0) * dy) / length  # of the stretch that may be on the grid
            first, last = greater(middle - 1.5 * half, 0.0), lesser(middle + 1.5 * half, length)
            for mark in range(int(2 * first / cell), int(2 * last / cell) + 1):
                fraction = mark * cell / 2 / length
                _put(x0 + fraction * dx, y0 + fraction * dy, cell, marks, rows, True)
    for index in range(len(edges)):  # corners stick out farthest, so they come last
        _put(edges[index, 0] - x, edges[index, 1] - y, cell, marks, rows, True)
    for index in range(len(points)):
        _put(points[index, 0] - x, points[index, 1] - y, cell, marks, rows, False)


@inline
def _put(x: float, y: float, cell: float, marks: Array, rows: Array, always: bool) -> None:
    """Of two points in a cell, the one nearer to the grid's middle stays."""
    if 0 <= x / cell < len(rows) and 0 <= y / cell < len(rows):
        row, column, half = int(y / cell), int(x / cell), len(rows) * cell / 2
        old_x, old_y = marks[0, row, column] - half, marks[1, row, column] - half
        if always or (x - half) * (x - half) + (y - half) * (y - half) < old_x * old_x + old_y * old_y:
            marks[0, row, column], marks[1, row, column], rows[row] = x, y, 1.0


@routine
def _spread(marks: Array, marked_rows: Array, centres: Array, span: int, nearest: Array) -> Box:
    """A separable distance transform: the nearest mark along each row, then the best of the rows in sight."""
    side, box = len(centres), (NOWHERE, NOWHERE, -NOWHERE, -NOWHERE)
    for row in range(side):
        xs, ys, mark = (
            marks[0, row],
            marks[1, row],
            _next_mark(marks[0, row], 0 if marked_rows[row] else side),
        )
        first = filled = greater(mark - span, 0)  # a run of the columns that are in sight of a mark
        while mark < side:
            x, y, following = xs[mark], ys[mark], _next_mark(xs, mark + 1)
            box, last = union(box, (x, y, x, y)), lesser(mark + span + 1, following)
            halfway = (x + xs[following]) / 2 if following < side else NOWHERE
            while filled <= mark or (filled < last and centres[filled] < halfway):
                xs[filled], ys[filled], filled = x, y, filled + 1
            if following == side or following - span > filled:
                for other in range(greater(row - span, 0), lesser(row + span + 1, side)):
                    _keep_nearer(xs, ys, centres, first, filled, other, nearest)
                first = filled = following - span
            mark = following
    return box


@inline
def _next_mark(xs: Array, column: int) -> int:
    while column < len(xs) and xs[column] == NOWHERE:
        column += 1
    return column


@inline
def _keep_nearer(
    xs: Array, ys: Array, centres: Array, first: int, last: int, row: int, nearest: Array
) -> None:
    best_x, best_y, least, level = nearest[0, row], nearest[1, row], nearest[2, row], centres[row]
    for column in range(np.uint64(first), np.uint64(last)):  # unsigned, or each would be tested for its sign
        x, y = xs[column], ys[column]
        distance2 = (x - centres[column]) * (x - centres[column]) + (y - level) * (y - level)
        nearer = distance2 < least[column]
        best_x[column], best_y[column] = where(nearer, x, best_x[column]), where(nearer, y, best_y[column])
        least[column] = lesser(distance2, least[column])


@lean_kernel
def along_line(
    edges: Floats, points: Floats, x0: float, y0: float, x1: float, y1: float, room: float
) -> tuple[float, int]:
    """The distance from a line to what is nearest, up to `room`, and how many edges it crosses."""
    dx, dy, least, crossed = x1 - x0, y1 - y0, room * room, 0
    left, right, bottom, top = (
        lesser(dx, 0.0) - room,
        greater(dx, 0.0) + room,
        lesser(dy, 0.0) - room,
        greater(dy, 0.0) + room,
    )
    for index in range(len(edges)):
        ax, ay, bx, by = (
            edges[index, 0] - x0,
            edges[index, 1] - y0,
            edges[index, 2] - x0,
            edges[index, 3] - y0,
        )
        if (
            lesser(ax, bx) > right
            or greater(ax, bx) < left
            or lesser(ay, by) > top
            or greater(ay, by) < bottom
        ):
            continue
        crossed += crossing(dx, dy, ax, ay, bx, by) != 0
        ends = lesser(
            nearest_squared(ax, ay, bx - ax, by - ay), nearest_squared(ax - dx, ay - dy, bx - ax, by - ay)
        )
        least = lesser(least, lesser(ends, nearest_squared(-ax, -ay, dx, dy)))
    for index in range(len(points)):
        least = lesser(least, nearest_squared(x0 - points[index, 0], y0 - points[index, 1], dx, dy))
    return 0.0 if crossed else room if least >= room * room else math.sqrt(least), crossed
