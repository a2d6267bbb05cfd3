"""Where the nearest robot is at each of a person's times."""

import numpy as np

from alongside.jit import inline, kernel
from alongside.world.arrays import Ints
from alongside.world.scene import Packed, Scene

NOBODY = -1


def people_and_robots(scene: Scene) -> tuple[Ints, Ints]:
    """Their places in `scene.agents`, without those that have no points."""
    seen = np.diff(scene.packed.bounds) > 0
    people, robots = ((scene.agents["kind"] == kind).to_numpy() for kind in ("person", "robot"))
    return np.flatnonzero(people & seen), np.flatnonzero(robots & seen)


@kernel
def cursors_for(packed: Packed, person: int, robots: Ints) -> Ints:
    """(robot, row to search from, last row) for each robot whose track overlaps the person's in time."""
    start, end = packed.time[packed.bounds[person]], packed.time[packed.bounds[person + 1] - 1]
    cursors, count = np.empty((len(robots), 3), np.int64), 0
    for robot in robots:
        first, last = packed.bounds[robot], packed.bounds[robot + 1] - 1
        if packed.time[first] <= end and packed.time[last] >= start:
            before = np.searchsorted(packed.time[first : last + 1], start, side="right") - 1
            cursors[count] = robot, first + max(before, 0), last
            count += 1
    return cursors[:count]


@inline
def nearest_robot(packed: Packed, row: int, cursors: Ints) -> tuple[int, float, float]:
    """The robot and its position at the time of `row`, or NOBODY. The cursors only move forward."""
    time, x, y = packed.time, packed.x, packed.y
    nearest, nearest_x, nearest_y, least = NOBODY, 0.0, 0.0, 0.0
    for i in range(len(cursors)):
        at, last = cursors[i, 1], cursors[i, 2]
        while at < last and time[at + 1] <= time[row]:
            at += 1
        cursors[i, 1] = at
        robot_x, robot_y = x[at], y[at]
        if time[at] != time[row]:
            if time[at] > time[row] or at == last or time[at + 1] - time[at] > packed.longest_step:
                continue
            share = (time[row] - time[at]) / (time[at + 1] - time[at])
            robot_x += share * (x[at + 1] - x[at])
            robot_y += share * (y[at + 1] - y[at])
        squared = (robot_x - x[row]) ** 2 + (robot_y - y[row]) ** 2
        if nearest == NOBODY or squared < least:
            nearest, nearest_x, nearest_y, least = cursors[i, 0], robot_x, robot_y, squared
    return nearest, nearest_x, nearest_y
