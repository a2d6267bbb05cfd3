"""Narrow passages along the robot's route, and where people walk in them. Positions are complex numbers."""

from typing import NamedTuple

import numpy as np

from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.clearance import Clearance

SPACING = 0.25  # m between the points of a profile
LONGEST = 30.0  # m to either side of the robot. Its track may hold a jump of the pose of any length
BEYOND_MOUTH = np.arange(0, 2.6, SPACING)  # m for which someone is taken to walk straight on out of a passage


class RouteProfile(NamedTuple):
    """The robot's past track and the route ahead as one polyline, with its narrow parts marked."""

    points: Array
    along: Array  # m from the robot, and negative behind it
    directions: Array
    middles: Array  # between what is nearest on the left and on the right
    axes: Array  # the direction of the passage there
    is_narrow: Array

    def nearest(self, point: complex) -> int:
        """The index of the nearest point that is not behind the robot."""
        return int(np.where(self.along >= 0, abs(self.points - point), np.inf).argmin())

    def passage(self, index: int) -> tuple[int, int] | None:
        """The first and last index of the nearest passage that is not yet behind, if it begins by `index`."""
        if not len(narrow := np.flatnonzero(self.is_narrow[: index + 1] & (self.along[: index + 1] >= 0))):
            return None
        wide = np.concatenate([[-1], np.flatnonzero(~self.is_narrow), [len(self.along)]])
        after = wide.searchsorted(narrow[0])
        return int(wide[after - 1] + 1), int(wide[after] - 1)

    def lane(self, first: int) -> Array:
        """Points where people walk: all passages' centre lines, extended out of the entrance `first`."""
        return np.append(self.middles[self.is_narrow], self.middles[first] - BEYOND_MOUTH * self.axes[first])


def profile_of(behind: Array, ahead: Array, walls: Clearance, width: float) -> RouteProfile:
    """Build the profile from two polylines that begin at the robot. Each is cut at its first wall.

    A passage is where the free width is under `width` metres.
    """
    back, forth = _evenly(behind), _evenly(ahead)
    points = np.append(back[:0:-1], forth)
    along = SPACING * (np.arange(len(points)) - (len(back) - 1))
    directions = np.gradient(points)
    directions = np.exp(1j * np.angle(directions))
    left, right = walls.beside(points, directions)
    in_wall = (np.minimum(abs(left), abs(right)) < SPACING / 2 + 0.01) & (along != 0)
    first = along[in_wall & (along < 0)].max(initial=-np.inf)
    last = along[in_wall & (along > 0)].min(initial=np.inf)
    is_narrow = (abs(left) + abs(right) < width) & ((left * right.conj()).real < 0)
    axes = np.exp(1j * np.angle((left - right) / 1j))
    parts = points, along, directions, points + (left + right) / 2, axes, is_narrow
    return RouteProfile(*(part[(first < along) & (along < last)] for part in parts))


def _evenly(line: Array) -> Array:
    along = np.append(0, abs(np.diff(line)).cumsum())
    return np.interp(np.arange(0, min(along[-1], LONGEST) + 1.5 * SPACING, SPACING), along, line)


class Trail:
    """The last metres of someone's track, without its loops."""

    KEPT = 60

    def __init__(self) -> None:
        self.points = list[complex]()

    def add(self, point: complex) -> None:
        points = self.points
        if points and abs(point - points[-1]) < SPACING:
            return
        again = (index for index, old in enumerate(points) if abs(point - old) < SPACING)
        self.points = [*points[: next(again, len(points))], point][-self.KEPT :]
