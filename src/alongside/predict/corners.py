"""Turning predicted paths that run into a wall, as someone does at a corner, a pillar or beside a door.

Shortly before the wall, the rest of the path is rotated by the smallest angle that leaves a free way ahead.
Without one, as in a small room or a dead end, the path stops at the wall.
"""

import math

import numpy as np

from alongside.jit import kernel, routine
from alongside.predict.hold import box_round, edges_in, stop
from alongside.world.arrays import Floats
from alongside.world.geometry import crossing

FREE_WAY = 3.5  # m
BEFORE_WALL = 0.5  # m from the wall at which a turn is made, at the latest if there is a choice
ANGLES = np.radians(np.arange(15.0, 106.0, 15.0))
COS, SIN = np.cos(ANGLES), np.sin(ANGLES)
MOST_TURNS = 3


@kernel
def round_corners(positions: Floats, covariances: Floats, origins: Floats, edges: Floats) -> None:
    """In place. The first three are as in `Forecast`, and `edges` as in `Workspace`."""
    _round_corners(positions, covariances, origins, edges, np.empty((2, *edges.shape)))


@routine
def _round_corners(paths: Floats, covariances: Floats, origins: Floats, edges: Floats, spare: Floats) -> None:
    for person in range(len(origins)):
        x, y, longest = origins[person, 0], origins[person, 1], 0.0
        for mode in range(len(paths)):
            longest = max(longest, _length(paths[mode, person], x, y))
        reach = longest + FREE_WAY
        theirs = spare[0, : edges_in(edges, (x - reach, y - reach, x + reach, y + reach), spare[0])]
        for mode in range(len(paths) if len(theirs) else 0):
            path = paths[mode, person]
            for turns in range(MOST_TURNS + 1):
                few = spare[1, : edges_in(theirs, box_round(path, x, y), spare[1])]
                step, share = _first_wall(path, x, y, few)
                if step < 0:
                    break
                side = 1 if mode % 2 else -1  # which is tried first, so that the modes split at a junction
                if turns == MOST_TURNS or not _turn(
                    path, covariances[mode, person], x, y, step, share, side, theirs
                ):
                    stop(path, x, y, few)
                    break


@routine
def _point(path: Floats, x: float, y: float, step: int) -> tuple[float, float]:
    """Where the step begins."""
    return (path[step - 1, 0], path[step - 1, 1]) if step else (x, y)


@routine
def _length(path: Floats, x: float, y: float) -> float:
    """An upper bound."""
    length = 0.0
    for step in range(len(path)):
        length += abs(path[step, 0] - x) + abs(path[step, 1] - y)
        x, y = path[step, 0], path[step, 1]
    return length


@routine
def _first_wall(path: Floats, x: float, y: float, edges: Floats) -> tuple[int, float]:
    """The first step that enters a wall, or -1, and the share of that step which is free."""
    for step in range(len(path) if len(edges) else 0):
        share = _free_share(x, y, path[step, 0] - x, path[step, 1] - y, edges)
        if share < np.inf:
            return step, share
        x, y = path[step, 0], path[step, 1]
    return -1, 0.0


@routine
def _free_share(x: float, y: float, dx: float, dy: float, edges: Floats) -> float:
    """Of the move from (x, y) by (dx, dy), before it enters a wall. Infinite if it enters none."""
    share = np.inf
    for edge in range(len(edges)):
        x0, y0, x1, y1 = edges[edge, 0] - x, edges[edge, 1] - y, edges[edge, 2] - x, edges[edge, 3] - y
        if crossing(dx, dy, x0, y0, x1, y1) > 0:
            share = min(share, (x0 * y1 - y0 * x1) / (dx * (y1 - y0) - dy * (x1 - x0)))
    return share


@routine
def _turn(
    path: Floats, covariances: Floats, x: float, y: float, step: int, share: float, side: int, edges: Floats
) -> bool:
    """Rotate the path about one of its points before the wall. Return whether there is a free way."""
    from_x, from_y = _point(path, x, y, step)
    dx, dy = path[step, 0] - from_x, path[step, 1] - from_y
    stride = math.sqrt(dx * dx + dy * dy)
    earliest = max(step - max(math.ceil(BEFORE_WALL / stride - share), 0), 0)
    dx, dy = dx * FREE_WAY / stride, dy * FREE_WAY / stride
    for first in range(earliest, step + 1, max(step - earliest, 1)):
        pivot_x, pivot_y = _point(path, x, y, first)
        for trial in range(2 * len(ANGLES)):
            cos, sin = COS[trial // 2], SIN[trial // 2] * (-side if trial % 2 else side)
            if _free_share(pivot_x, pivot_y, cos * dx - sin * dy, sin * dx + cos * dy, edges) == np.inf:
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
