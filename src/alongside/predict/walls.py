"""Stopping predicted paths at walls.

Wall edges are culled by bounding box: first of all people, then of one person, then of one path.
"""

import numpy as np

from alongside.jit import kernel, routine
from alongside.world.arrays import Floats
from alongside.world.geometry import crossing

Box = tuple[float, float, float, float]  # left, bottom, right and top
EMPTY = (np.inf, np.inf, -np.inf, -np.inf)


@kernel
def stop_at_walls(paths: Floats, starts: Floats, edges: Floats) -> None:
    """Stop `paths` (modes, people, steps, 2) at walls, in place. `starts` is (modes, people, 2)."""
    _stop_at_walls(paths, starts, edges, np.empty((*paths.shape[:2], 4)), np.empty((3, *edges.shape)))


@routine
def _stop_at_walls(paths: Floats, starts: Floats, edges: Floats, boxes: Floats, scratch: Floats) -> None:
    modes, people, _, _ = paths.shape
    everyone = EMPTY
    for mode in range(modes):
        for person in range(people):
            box = bounding_box(paths[mode, person], starts[mode, person, 0], starts[mode, person, 1])
            for side in range(4):
                boxes[mode, person, side] = box[side]
            everyone = _with_box(everyone, boxes[mode, person])
    edges = scratch[0, : edges_in_box(edges, everyone, scratch[0])]
    for person in range(people if len(edges) else 0):
        box = EMPTY
        for mode in range(modes):
            box = _with_box(box, boxes[mode, person])
        theirs = scratch[1, : edges_in_box(edges, box, scratch[1])]
        for mode in range(modes if len(theirs) else 0):
            few = scratch[2, : edges_in_box(theirs, _with_box(EMPTY, boxes[mode, person]), scratch[2])]
            if len(few):
                stop_at_wall(paths[mode, person], starts[mode, person, 0], starts[mode, person, 1], few)


@routine
def bounding_box(path: Floats, x: float, y: float) -> Box:
    """The box round a path that starts at (x, y). NaN points are ignored."""
    left, bottom, right, top = min(np.inf, x), min(np.inf, y), max(-np.inf, x), max(-np.inf, y)
    for step in range(len(path)):
        x, y = path[step, 0], path[step, 1]
        left, bottom, right, top = min(left, x), min(bottom, y), max(right, x), max(top, y)
    return left, bottom, right, top


@routine
def _with_box(box: Box, other: Floats) -> Box:
    return min(box[0], other[0]), min(box[1], other[1]), max(box[2], other[2]), max(box[3], other[3])


@routine
def edges_in_box(edges: Floats, box: Box, into: Floats) -> int:
    """Copy the edges that may enter a box, and return their number."""
    (left, bottom, right, top), count = box, 0
    for edge in range(len(edges)):
        x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        if (max(x0, x1) >= left) & (min(x0, x1) <= right) & (max(y0, y1) >= bottom) & (min(y0, y1) <= top):
            into[count, 0], into[count, 1], into[count, 2], into[count, 3] = x0, y0, x1, y1
            count += 1
    return count


@routine
def stop_at_wall(path: Floats, x: float, y: float, edges: Floats) -> None:
    """In place: from the first step that crosses an edge, the path repeats its last free point."""
    stopped = False
    for step in range(len(path)):
        to_x, to_y = path[step, 0], path[step, 1]
        if not np.isfinite(x + y + to_x + to_y):
            break
        for edge in range(0 if stopped else len(edges)):
            x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
            stopped |= crossing(to_x - x, to_y - y, x0 - x, y0 - y, x1 - x, y1 - y) > 0
        if not stopped:
            x, y = to_x, to_y
        path[step, 0], path[step, 1] = x, y
