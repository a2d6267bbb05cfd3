"""A path as a few straight segments, which the kernel can follow without a cost-to-go field."""

import math

import numpy as np

from alongside.jit import Record, lean_kernel, routine
from alongside.plan.global_path.following import OFF_PATH
from alongside.plan.global_path.guidance import SEGMENT, Guidance, GuidanceLayout
from alongside.plan.mppi.block import Array, cell_at
from alongside.plan.obstacles.live_points import DistanceGrid
from alongside.world.arrays import Floats
from alongside.world.geometry import clip, greater, lesser
from alongside.world.robot import Point

TOLERANCE, EXACT_TOLERANCE = 0.04, 0.01  # m by which a segment may depart from the path
NO_HEADINGS: Floats = np.empty(0)
X, Y, LEFT, PURSUE_X, PURSUE_Y, COS, SIN = range(7)  # the columns of a point of the path, as in SEGMENT


def reference(
    points: Floats,
    position: Point,
    beyond: float,
    look_ahead: float,
    penalty: float,
    home: float = 0.0,
    headings: Floats = NO_HEADINGS,
) -> Guidance:
    """Guidance along two or more `points`, with `beyond` metres from the last one to the goal.

    `look_ahead`, `penalty` and `home` are as in `GuidanceLayout`. With `headings`, the path must be tracked
    exactly, in heading too.
    """
    segments, exact = np.empty(len(points), SEGMENT), len(headings) > 0
    count, aim_x, aim_y, to_goal = _simplify(
        points, headings, *position, beyond, look_ahead, np.empty((len(points), 7)), segments
    )
    end_x, end_y = points.item(-1, 0) - position[0], points.item(-1, 1) - position[1]
    if to_goal < home:
        aim_x, aim_y, to_goal = end_x, end_y, math.hypot(end_x, end_y)
    layout = GuidanceLayout(
        aim_x,
        aim_y,
        to_goal,
        end_x,
        end_y,
        home,
        1.0,
        segments=count,
        look_ahead=look_ahead,
        penalty=penalty,
        exact=exact,
    )
    return Guidance(layout, segments=segments[:count])


def keep_clear(points: Floats, position: Point, grid: DistanceGrid, radius: float, room: float) -> float:
    """Move the points aside, in place, to a gap of `room` from the robot's surface to what is on the grid.

    Return the least gap that is left, which is negative if something is in the way.
    """
    if not len(grid.probes):
        return math.inf
    x, y, cell, side = (
        position[0] + grid.layout.x_min,
        position[1] + grid.layout.y_min,
        grid.layout.cell,
        grid.layout.side,
    )
    return _keep_clear(points, grid.nearest, x, y, cell, float(side), radius, room)


@lean_kernel
def _keep_clear(
    points: Floats,
    nearest: Array,
    corner_x: float,
    corner_y: float,
    cell: float,
    side: float,
    radius: float,
    room: float,
) -> float:
    narrowest, wanted = np.inf, radius + room
    for index in range(len(points)):
        x, y = points[index, 0] - corner_x, points[index, 1] - corner_y
        if not (0 < x < side * cell and 0 < y < side * cell):
            continue
        away_x, away_y, distance = _from_nearest(nearest, x, y, cell, side)
        if distance < radius / 2 + cell:  # too near to tell on which side to pass
            return -1.0
        if distance < wanted:
            shift = wanted - distance
            moved = _from_nearest(nearest, x + shift * away_x, y + shift * away_y, cell, side)[2]
            shift -= (
                greater(wanted - moved, 0.0) / 2
            )  # to the middle, if there is something on the other side
            points[index, 0], points[index, 1] = (
                points[index, 0] + shift * away_x,
                points[index, 1] + shift * away_y,
            )
            narrowest = lesser(narrowest, distance + shift - radius)
    return narrowest


@routine
def _from_nearest(nearest: Array, x: float, y: float, cell: float, side: float) -> tuple[float, float, float]:
    """The unit direction away from the nearest obstacle on the grid, and the distance to it."""
    index = int(cell_at(x / cell, y / cell, side))
    x, y = x - nearest[0, index], y - nearest[1, index]
    distance = math.sqrt(x * x + y * y) + 1e-9
    return x / distance, y / distance, distance


@lean_kernel
def _simplify(
    points: Floats,
    headings: Floats,
    x: float,
    y: float,
    beyond: float,
    look_ahead: float,
    table: Floats,
    segments: Array,
) -> tuple[int, float, float, float]:
    """Merge the points greedily into `segments`. Return their number, and the robot's aim and cost-to-go."""
    _tabulate(points, headings, x, y, beyond, look_ahead, table)
    tolerance, count, first, last = EXACT_TOLERANCE if len(headings) else TOLERANCE, 0, 0, len(table) - 1
    while first < last:
        end = last if _fits(table, first, last, tolerance) else first + 1
        while end < last and _fits(table, first, end + 1, tolerance):
            end += 1
        _describe(table[first], table[end], segments[count])
        count, first = count + 1, end
    start = segments[0]
    along = clip(
        -(start.x * start.dx + start.y * start.dy) / (start.dx * start.dx + start.dy * start.dy + 1e-12),
        0.0,
        1.0,
    )
    off_x, off_y = start.x + along * start.dx, start.y + along * start.dy
    to_goal = (
        start.left
        + along * start.d_left
        + (0.0 if len(headings) else OFF_PATH * math.sqrt(off_x * off_x + off_y * off_y))
    )
    aim_x, aim_y = start.pursue_x + along * start.d_pursue_x, start.pursue_y + along * start.d_pursue_y
    scale = greater(to_goal, 1e-3) / math.sqrt(aim_x * aim_x + aim_y * aim_y + 1e-12)
    return count, aim_x * scale, aim_y * scale, greater(to_goal, 1e-3)


@routine
def _tabulate(
    points: Floats, headings: Floats, x: float, y: float, beyond: float, look_ahead: float, table: Floats
) -> None:
    """Fill a row of `table` for each point, with its pure-pursuit target `look_ahead` metres further on."""
    last, left, dx, dy = len(points) - 1, beyond, 0.0, 0.0
    for index in range(last, -1, -1):
        row, yaw = table[index], headings[index] if len(headings) else 0.0
        row[X], row[Y], row[COS], row[SIN] = (
            points[index, 0] - x,
            points[index, 1] - y,
            math.cos(yaw),
            math.sin(yaw),
        )
        if index < last:
            dx, dy = table[index + 1, X] - row[X], table[index + 1, Y] - row[Y]
        left = row[LEFT] = left + math.sqrt(dx * dx + dy * dy)
    ahead = 1
    for index in range(last + 1):  # past the end, the last direction goes on
        wanted = table[index, LEFT] - look_ahead
        while ahead < last and table[ahead, LEFT] > wanted:
            ahead += 1
        fraction = (table[ahead - 1, LEFT] - wanted) / (table[ahead - 1, LEFT] - table[ahead, LEFT] + 1e-9)
        for axis in range(2):
            start = table[ahead - 1, X + axis]
            table[index, PURSUE_X + axis] = start + fraction * (table[ahead, X + axis] - start)


@routine
def _fits(table: Floats, first: int, last: int, tolerance: float) -> bool:
    """Whether one segment from row `first` to `last` matches all rows between, and their pursuit targets."""
    for index in range(first + 1, last):
        fraction = (table[index, LEFT] - table[first, LEFT]) / (
            table[last, LEFT] - table[first, LEFT] - 1e-12
        )
        for column in range(PURSUE_Y + 1):
            on_line = table[first, column] + fraction * (table[last, column] - table[first, column])
            if abs(table[index, column] - on_line) > tolerance * (2 if column >= PURSUE_X else 1):
                return False
    return True


@routine
def _describe(start: Floats, end: Floats, segment: Record) -> None:
    segment.x, segment.y, segment.left, segment.cos, segment.sin = (
        start[X],
        start[Y],
        start[LEFT],
        start[COS],
        start[SIN],
    )
    segment.pursue_x, segment.pursue_y = start[PURSUE_X], start[PURSUE_Y]
    segment.dx, segment.dy, segment.d_left = end[X] - start[X], end[Y] - start[Y], end[LEFT] - start[LEFT]
    segment.d_pursue_x, segment.d_pursue_y = end[PURSUE_X] - start[PURSUE_X], end[PURSUE_Y] - start[PURSUE_Y]
    segment.d_cos, segment.d_sin = end[COS] - start[COS], end[SIN] - start[SIN]
