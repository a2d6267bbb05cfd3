"""The shape of one walk: its length, top speed, loops and pauses, all taken from its smoothed path."""

import math

import numpy as np

from alongside.analysis.smoothing import piece_end, smooth
from alongside.jit import inline, kernel
from alongside.world.arrays import Floats, Ints

SPACING = 0.2  # s between the nodes of the smoothed path
SPEED_NODES = 3  # speed is a chord over 0.6 s: with the smoothing, that fits inside a second's sprint
STRIDE = 0.4  # m; less than this from the last footing is jitter or sway, and adds no length
CLOSED = 0.15  # a stretch is a loop if its ends are nearer than this share of its length
SPOT = 1.0  # m; the radius within which someone is staying put


@kernel
def measure_walk(
    time: Floats, x: Floats, y: Floats, spacing: float, longest_step: float, max_loop: float, max_pause: float
) -> tuple[float, float, float, float]:
    """Length, top speed, and a loop and a pause over their limits (0 for none). Gaps add nothing."""
    length = speed = loop = pause = 0.0
    start = 0
    while start < len(time) - 1:
        stop = piece_end(time, start, longest_step)
        if stop - start > 1:
            duration = time[stop - 1] - time[start]
            path = np.empty((max(round(duration / spacing), 1) + 1, 2))
            step = duration / (len(path) - 1)
            smooth(time[start:stop], x[start:stop], y[start:stop], time[start], step, path)
            footings, walked = _strides(path)
            length += walked[-1]
            speed = max(speed, _top_speed(path, step))
            loop = max(loop, _first_loop(path, footings, walked, max_loop))
            pause = max(pause, _first_pause(path, footings, step, max_pause))
        start = stop
    return length, speed, loop, pause


@inline
def _apart(path: Floats, first: int, second: int) -> float:
    return math.sqrt((path[second, 0] - path[first, 0]) ** 2 + (path[second, 1] - path[first, 1]) ** 2)


@inline
def _strides(path: Floats) -> tuple[Ints, Floats]:
    """The nodes that are each a stride from the one before, with both ends; and the length up to each."""
    footings, walked, count = np.zeros(len(path), np.int64), np.zeros(len(path)), 1
    for node in range(1, len(path)):
        moved = _apart(path, footings[count - 1], node)
        if moved >= STRIDE or node == len(path) - 1:
            footings[count], walked[count] = node, walked[count - 1] + moved
            count += 1
    return footings[:count], walked[:count]


@inline
def _top_speed(path: Floats, step: float) -> float:
    lag = min(SPEED_NODES, len(path) - 1)
    if lag < 2:  # too brief to tell speed from jitter
        return 0.0
    margin = 1 if len(path) > lag + 2 else 0  # the two end nodes are not averaged
    farthest = 0.0
    for node in range(margin, len(path) - lag - margin):
        farthest = max(farthest, _apart(path, node, node + lag))
    return farthest / (lag * step)


@kernel
def _first_loop(path: Floats, footings: Ints, walked: Floats, limit: float) -> float:
    """The longest loop from the first footing that starts one over `limit`."""
    stride = STRIDE
    for end in range(1, len(footings)):
        stride = max(stride, walked[end] - walked[end - 1])
    for start in range(len(footings)):
        loop, end = 0.0, start + 1
        while end < len(footings):
            length = walked[end] - walked[start]
            opening = _apart(path, footings[start], footings[end]) - CLOSED * length
            if opening < 0 and length > limit:
                loop = length
            # A metre more of path closes the opening by 1 + CLOSED at most, so most ends need no look.
            ahead = max(opening / (1 + CLOSED), limit - length)
            end += int(min(max(ahead / stride, 1.0), len(footings)))
        if loop:
            return loop
    return 0.0


@kernel
def _first_pause(path: Floats, footings: Ints, step: float, limit: float) -> float:
    """How long the first stay near a footing lasts that lasts over `limit`."""
    if (len(path) - 1) * step > limit:
        for start in footings:
            end = start
            while end + 1 < len(path) and _apart(path, start, end + 1) <= SPOT:
                end += 1
            if (end - start) * step > limit:
                return float((end - start) * step)
    return 0.0
