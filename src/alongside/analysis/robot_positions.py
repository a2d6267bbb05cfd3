"""Interpolating the nearest robot's position to each of a person's times."""

import numpy as np
from numpy.typing import NDArray

from alongside.jit import inline, kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Packed, Scene

NOBODY = -1
MOVED = 0.3  # m; six standard deviations of 5 cm jitter
UNEVEN = 3  # a step this many times longer than the one beside it is a break in the log


def people_and_robots(scene: Scene) -> tuple[Ints, Ints]:
    """Their rows in `scene.agents`, without those that have no points."""
    seen = np.diff(scene.packed.bounds) > 0
    people, robots = (scene.is_a(kind) for kind in ("person", "robot"))
    return np.flatnonzero(people & seen), np.flatnonzero(robots & seen)


@kernel
def cursors_for(packed: Packed, person: int, robots: Ints) -> Ints:
    """(robot, first row, row to search from, last row) for each robot that overlaps the person in time."""
    start, end = packed.time[packed.bounds[person]], packed.time[packed.bounds[person + 1] - 1]
    cursors, count = np.empty((len(robots), 4), np.int64), 0
    for robot in robots:
        first, last = packed.bounds[robot], packed.bounds[robot + 1] - 1
        if packed.time[first] <= end and packed.time[last] >= start:
            before = np.searchsorted(packed.time[first : last + 1], start, side="right") - 1
            cursor, count = cursors[count], count + 1
            cursor[0], cursor[1], cursor[2], cursor[3] = robot, first, first + max(before, 0), last
    return cursors[:count]


@inline
def nearest_robot(
    packed: Packed, now: float, point: complex, cursors: Ints, parks: bool
) -> tuple[int, complex]:
    """The robot nearest to `point` and its position, or NOBODY. The cursors only move forward.

    If it `parks`, it stays in view through a long step that ends where it began and is like those beside
    it. One whose frequent rows stop may have been taken away.
    """
    time, x, y = packed.time, packed.x, packed.y
    nearest, place, least = NOBODY, 0j, 0.0
    for i in range(len(cursors)):
        first, at, last = cursors[i, 1], cursors[i, 2], cursors[i, 3]
        while at < last and time[at + 1] <= now:
            at += 1
        cursors[i, 2] = at
        robot_x, robot_y = x[at], y[at]
        if time[at] != now:
            if time[at] > now or at == last:
                continue
            step, dx, dy = time[at + 1] - time[at], x[at + 1] - x[at], y[at + 1] - y[at]
            if step > packed.longest_step:
                before = time[at] - time[at - 1] if at > first else step
                after = time[at + 2] - time[at + 1] if at + 1 < last else step
                if not parks or dx * dx + dy * dy > MOVED * MOVED or step > UNEVEN * min(before, after):
                    continue
            fraction = (now - time[at]) / step
            robot_x, robot_y = robot_x + fraction * dx, robot_y + fraction * dy
        squared = (robot_x - point.real) ** 2 + (robot_y - point.imag) ** 2
        if nearest == NOBODY or squared < least:
            nearest, place, least = cursors[i, 0], complex(robot_x, robot_y), squared
    return nearest, place


@kernel
def places_at(packed: Packed, agent: int, times: Floats, parks: bool) -> NDArray[np.complex128]:
    """An agent's x + iy at each of the ascending `times`; NaN where out of view."""
    first, last = packed.bounds[agent], packed.bounds[agent + 1] - 1
    cursor, places = np.array([[agent, first, first, last]]), np.empty(len(times), np.complex128)
    for i, now in enumerate(times):
        seen, place = nearest_robot(packed, now, 0j, cursor, parks)
        places[i] = np.nan if seen == NOBODY else place
    return places
