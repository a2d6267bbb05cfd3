"""Turning predicted paths that run into a wall, as someone does at a corner, a pillar or beside a door.

Shortly before the wall, the rest of the path is rotated by the smallest angle that leaves free space ahead.
If no angle does, as in a small room or a dead end, the path stops at the wall.
"""

import math

import numpy as np

from alongside.jit import kernel, routine
from alongside.predict.walls import bounding_box, edges_in_box, stop_at_wall
from alongside.world.arrays import Floats
from alongside.world.geometry import crossing

FREE_AHEAD = 3.5  # m that must be free of walls after a turn
BEFORE_WALL = 0.5  # m before the wall at which a turn is tried first
ANGLES = np.radians(np.arange(15.0, 106.0, 15.0))
COS, SIN = np.cos(ANGLES), np.sin(ANGLES)
MOST_TURNS = 3


@kernel
def round_corners(positions: Floats, covariances: Floats, origins: Floats, edges: Floats) -> None:
    """Change a `Forecast`'s positions and covariances in place. `edges` are a `Workspace`'s."""
    _round_corners(positions, covariances, origins, edges, np.empty((2, *edges.shape)))


@routine
def _round_corners(
    paths: Floats, covariances: Floats, origins: Floats, edges: Floats, scratch: Floats
) -> None:
    for person in range(len(origins)):
        x, y, longest = origins[person, 0], origins[person, 1], 0.0
        for mode in range(len(paths)):
            longest = max(longest, _length(paths[mode, person], x, y))
        reach = longest + FREE_AHEAD
        theirs = scratch[0, : edges_in_box(edges, (x - reach, y - reach, x + reach, y + reach), scratch[0])]
        for mode in range(len(paths) if len(theirs) else 0):
            path = paths[mode, person]
            for turns in range(MOST_TURNS + 1):
                few = scratch[1, : edges_in_box(theirs, bounding_box(path, x, y), scratch[1])]
                step, fraction = _first_wall(path, x, y, few)
                if step < 0:
                    break
                side = 1 if mode % 2 else -1  # which is tried first, so that the modes split at a junction
                if turns == MOST_TURNS or not _turn(
                    path, covariances[mode, person], x, y, step, fraction, side, theirs
                ):
                    stop_at_wall(path, x, y, few)
                    break


@routine
def _point(path: Floats, x: float, y: float, step: int) -> tuple[float, float]:
    """Where the step begins."""
    return (path[step - 1, 0], path[step - 1, 1]) if step else (x, y)


@routine
def _length(path: Floats, x: float, y: float) -> float:
    """An upper bound on the length of a path that starts at (x, y)."""
    length = 0.0
    for step in range(len(path)):
        length += abs(path[step, 0] - x) + abs(path[step, 1] - y)
        x, y = path[step, 0], path[step, 1]
    return length


@routine
def _first_wall(path: Floats, x: float, y: float, edges: Floats) -> tuple[int, float]:
    """The first step that enters a wall, or -1, and the fraction of that step which is free."""
    for step in range(len(path) if len(edges) else 0):
        fraction = _free_fraction(x, y, path[step, 0] - x, path[step, 1] - y, edges)
        if fraction < np.inf:
            return step, fraction
        x, y = path[step, 0], path[step, 1]
    return -1, 0.0


@routine
def _free_fraction(x: float, y: float, dx: float, dy: float, edges: Floats) -> float:
    """The fraction of the move (dx, dy) from (x, y) that lies before a wall. Infinite if it meets none."""
    fraction = np.inf
    for edge in range(len(edges)):
        x0, y0, x1, y1 = edges[edge, 0] - x, edges[edge, 1] - y, edges[edge, 2] - x, edges[edge, 3] - y
        if crossing(dx, dy, x0, y0, x1, y1) > 0:
            fraction = min(fraction, (x0 * y1 - y0 * x1) / (dx * (y1 - y0) - dy * (x1 - x0)))
    return fraction


@routine
def _turn(
    path: Floats,
    covariances: Floats,
    x: float,
    y: float,
    step: int,
    fraction: float,
    side: int,
    edges: Floats,
) -> bool:
    """Rotate the path about one of its points before the wall. Return whether any angle was free."""
    from_x, from_y = _point(path, x, y, step)
    dx, dy = path[step, 0] - from_x, path[step, 1] - from_y
    step_length = math.sqrt(dx * dx + dy * dy)
    earliest = max(step - max(math.ceil(BEFORE_WALL / step_length - fraction), 0), 0)
    dx, dy = dx * FREE_AHEAD / step_length, dy * FREE_AHEAD / step_length
    for first in range(earliest, step + 1, max(step - earliest, 1)):
        pivot_x, pivot_y = _point(path, x, y, first)
        for trial in range(2 * len(ANGLES)):
            cos, sin = COS[trial // 2], SIN[trial // 2] * (-side if trial % 2 else side)
            if _free_fraction(pivot_x, pivot_y, cos * dx - sin * dy, sin * dx + cos * dy, edges) == np.inf:
                _rotate(path[first:], covariances[first:], pivot_x, pivot_y, cos, sin)
                return True
    return False


@routine
def _rotate(path: Floats, covariances: Floats, x: float, y: float, cos: float, sin: float) -> None:
    for step in range(len(path)):
        dx, dy, own = path[step, 0] - x, path[step, 1] - y, covariances[step]
        path[step, 0], path[step, 1] = x + cos * dx - sin * dy, y + sin * dx + cos * dy
        xx, xy, yy = own[0, 0], own[0, 1], own[1, 1]
        own[0, 0] = cos * cos * xx - 2 * cos * sin * xy + sin * sin * yy
        own[0, 1] = own[1, 0] = cos * sin * (xx - yy) + (cos * cos - sin * sin) * xy
        own[1, 1] = xx + yy - own[0, 0]
