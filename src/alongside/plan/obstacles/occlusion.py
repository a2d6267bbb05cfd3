"""Where someone could step out from behind a wall."""

import math

import numpy as np

from alongside.jit import kernel, routine
from alongside.world.arrays import Floats
from alongside.world.geometry import crossing, lesser, nearest_squared

FARTHEST, SPACING = 5.0, 0.25  # m from the robot, and between the places along its path that are looked at
BESIDE = 0.7  # m to either side of the path, from which someone can step into it
SHOULDER = 0.25  # m


@kernel
def nearest_hidden(edges: Floats, path: Floats, x: float, y: float) -> tuple[float, float]:
    """The nearest place on or beside `path` that walls hide from (x, y), or infinity."""
    near, count, nearest = np.empty((len(edges), 4)), 0, np.inf
    for edge in range(len(edges)):
        x0, y0, x1, y1 = edges[edge, 0] - x, edges[edge, 1] - y, edges[edge, 2] - x, edges[edge, 3] - y
        if nearest_squared(x0, y0, x1 - x0, y1 - y0) < FARTHEST * FARTHEST:
            near[count, 0], near[count, 1], near[count, 2], near[count, 3] = x0, y0, x1, y1
            count += 1
    along, due, place = 0.0, 0.0, (np.inf, np.inf)
    for point in range(len(path) - 1 if count else 0):
        dx, dy = path[point + 1, 0] - path[point, 0], path[point + 1, 1] - path[point, 1]
        length = math.sqrt(dx * dx + dy * dy)
        while due < lesser(along + length, FARTHEST):
            fraction = (due - along) / length
            at_x, at_y = path[point, 0] - x + fraction * dx, path[point, 1] - y + fraction * dy
            for side in range(-1, 2):
                aside_x, aside_y = -side * BESIDE * dy / length, side * BESIDE * dx / length
                to_x, to_y = at_x + aside_x, at_y + aside_y
                distance = math.sqrt(to_x * to_x + to_y * to_y)
                is_hidden = distance < nearest and _hides_someone(near, count, to_x, to_y, distance)
                if is_hidden and not _is_blocked(near, count, at_x, at_y, aside_x, aside_y):
                    nearest, place = distance, (x + to_x, y + to_y)
            due += SPACING
        along += length
    return place


@routine
def _hides_someone(edges: Floats, count: int, x: float, y: float, distance: float) -> bool:
    """From the origin, both shoulders of someone at (x, y). A post does not."""
    left_x, left_y = -SHOULDER * y / (distance + 1e-9), SHOULDER * x / (distance + 1e-9)
    for side in range(-1, 2):
        if not _is_blocked(edges, count, 0.0, 0.0, x + side * left_x, y + side * left_y):
            return False
    return True


@routine
def _is_blocked(edges: Floats, count: int, x: float, y: float, dx: float, dy: float) -> bool:
    for edge in range(count):
        if crossing(dx, dy, edges[edge, 0] - x, edges[edge, 1] - y, edges[edge, 2] - x, edges[edge, 3] - y):
            return True
    return False
