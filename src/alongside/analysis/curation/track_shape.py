"""The shape of one walk: its length, top speed, loops and pauses, all taken from its smoothed path.

A path has a row (x, y, time) for each node, and no nodes inside a gap.
"""

import math
from typing import NamedTuple

import numpy as np

from alongside.analysis.curation.dropouts import is_feasible
from alongside.analysis.smoothing import smooth
from alongside.jit import inline, kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Packed

SPACING = 0.2  # s between the nodes of the smoothed path
SPEED_NODES = 3  # speed is a chord over 0.6 s: with the smoothing, that fits inside a second's sprint
RUN_NODES = 12  # and one over 2.4 s, in which jitter weighs a quarter as much
JITTER_MARGIN = 2.5  # standard deviations of a chord that are put down to jitter
NOISIEST = 0.1  # m, the most that such a deviation is taken to be
STRIDE = 0.4  # m; less than this from the last waypoint is jitter or sway, and adds no length
CLOSED = 0.15  # a stretch is a loop if its ends are nearer than this fraction of its length
SPOT = 1.0  # m; the radius within which someone is staying put


class Limits(NamedTuple):
    feasible: float  # m/s, at which a gap can be crossed
    speed: float
    loop: float
    pause: float


@kernel
def measure_walk(
    packed: Packed, starts: Ints, stops: Ints, limits: Limits, waited: Floats
) -> tuple[float, float, float, float]:
    """Length, top speed, and a loop and a pause over their limits (0 for none), of one track's pieces.

    `waited` is empty, or has for each point the seconds so far that count towards no pause.
    """
    path, edges = _smoothed(packed, starts, stops)
    waypoints, walked = _strides(path, packed.longest_step, limits.feasible)
    speed = _top_speed(path, edges, SPEED_NODES, 0.0)
    if speed > limits.speed:  # the fastest of many noisy chords is faster than the person
        slack = JITTER_MARGIN * _chord_noise(path)
        speed = max(_top_speed(path, edges, SPEED_NODES, slack), _top_speed(path, edges, RUN_NODES, slack))
    row = starts[0]
    for node in range(len(path) if len(waited) else 0):
        while row + 1 < stops[-1] and packed.time[row + 1] <= path[node, 2]:
            row += 1
        path[node, 2] -= waited[row]
    loop, pause = (
        _first_loop(path, waypoints, walked, limits.loop),
        _first_pause(path, waypoints, limits.pause),
    )
    return walked[-1], speed, loop, pause


@kernel
def _smoothed(packed: Packed, starts: Ints, stops: Ints) -> tuple[Floats, Ints]:
    """The path, in which piece i has the nodes edges[i] to edges[i + 1]."""
    time, x, y, spacing = packed.time, packed.x, packed.y, max(SPACING, packed.usual_step / 2)
    edges = np.zeros(len(starts) + 1, np.int64)
    for i in range(len(starts)):
        duration = time[stops[i] - 1] - time[starts[i]]
        edges[i + 1] = edges[i] + 1 + (max(round(duration / spacing), 1) if duration else 0)
    path = np.empty((edges[-1], 3))
    for i in range(len(starts)):
        start, stop, nodes = starts[i], stops[i], path[edges[i] : edges[i + 1]]
        step = (time[stop - 1] - time[start]) / max(len(nodes) - 1, 1)
        if len(nodes) > 1:
            smooth(time[start:stop], x[start:stop], y[start:stop], time[start], step, nodes)
        else:
            nodes[0, 0], nodes[0, 1] = x[start], y[start]
        for node in range(len(nodes)):
            nodes[node, 2] = time[start] + node * step
    return path, edges


@inline
def _apart(path: Floats, first: int, second: int) -> float:
    return math.sqrt((path[second, 0] - path[first, 0]) ** 2 + (path[second, 1] - path[first, 1]) ** 2)


@inline
def _strides(path: Floats, longest_step: float, speed: float) -> tuple[Ints, Floats]:
    """The nodes that are each a stride from the one before, with both ends; and the length up to each."""
    waypoints, walked, count = np.zeros(len(path), np.int64), np.zeros(len(path)), 1
    for node in range(1, len(path)):
        moved = _apart(path, waypoints[count - 1], node)
        if moved >= STRIDE or node == len(path) - 1:
            took = path[node, 2] - path[node - 1, 2]
            if took > longest_step and not is_feasible(moved, took, speed):
                moved = 0.0
            waypoints[count], walked[count] = node, walked[count - 1] + moved
            count += 1
    return waypoints[:count], walked[:count]


@kernel
def _top_speed(path: Floats, edges: Ints, nodes: int, slack: float) -> float:
    """Of the chords over so many `nodes`, each shortened by `slack`. None spans a gap."""
    speed = 0.0
    for i in range(len(edges) - 1):
        first, last = edges[i], edges[i + 1] - 1
        lag = min(nodes, last - first)
        if lag >= 2:  # anything briefer cannot tell speed from jitter
            margin = 1 if last - first > lag + 1 else 0  # the two end nodes are not averaged
            farthest = 0.0
            for node in range(first + margin, last - lag - margin + 1):
                farthest = max(farthest, _apart(path, node, node + lag))
            speed = max(speed, (farthest - slack) / (path[first + lag, 2] - path[first, 2]))
    return speed


@kernel
def _chord_noise(path: Floats) -> float:
    """The standard deviation that jitter gives a chord's length.

    Second differences of successive lengths are blind to bends and to steady acceleration, and their median
    to a sprint or a gap. Their variance is ten times a chord's.
    """
    bumps = np.empty(max(len(path) - 6, 0))
    for n in range(len(bumps)):
        bumps[n] = abs(_apart(path, n, n + 2) - 2 * _apart(path, n + 2, n + 4) + _apart(path, n + 4, n + 6))
    return min(float(np.median(bumps)) / (0.6745 * math.sqrt(10)), NOISIEST) if len(bumps) else 0.0


@kernel
def _first_loop(path: Floats, waypoints: Ints, walked: Floats, limit: float) -> float:
    """The longest loop from the first waypoint that starts one over `limit`."""
    stride = STRIDE
    for end in range(1, len(waypoints)):
        stride = max(stride, walked[end] - walked[end - 1])
    for start in range(len(waypoints)):
        loop, end = 0.0, start + 1
        while end < len(waypoints):
            length = walked[end] - walked[start]
            opening = _apart(path, waypoints[start], waypoints[end]) - CLOSED * length
            if opening < 0 and length > limit:
                loop = length
            # A metre more of path closes the opening by 1 + CLOSED at most, so most ends need no look.
            ahead = max(opening / (1 + CLOSED), limit - length)
            end += int(min(max(ahead / stride, 1.0), len(waypoints)))
        if loop:
            return loop
    return 0.0


@kernel
def _first_pause(path: Floats, waypoints: Ints, limit: float) -> float:
    """How long the first stay near a waypoint lasts that lasts over `limit`."""
    if path[-1, 2] - path[0, 2] > limit:
        for start in waypoints:
            end = start
            while end + 1 < len(path) and _apart(path, start, end + 1) <= SPOT:
                end += 1
            if path[end, 2] - path[start, 2] > limit:
                return float(path[end, 2] - path[start, 2])
    return 0.0
