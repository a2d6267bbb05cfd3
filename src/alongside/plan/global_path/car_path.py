"""A path that a car can drive, and how far along it the car has come."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alongside.world.arrays import Floats, as_pairs
from alongside.world.robot import Point, Pose

SPACING = 0.05  # m, at most, between its points
AT_END = 0.06  # m from the end of a stretch
LOST, LOST_TURN = 0.5, 0.8  # m and rad off the path


class Stretch(NamedTuple):
    """A part of a path between two changes of direction."""

    points: Floats
    headings: Floats
    direction: float  # 1 forwards, -1 backwards


@dataclass
class CarPath:
    stretches: list[Stretch]  # those that are not yet done; none if there is no path
    reaches_goal: bool = False
    onward: float = 0.0  # m for which it goes straight on past its end, if the car is not to brake for that
    reason: str = ""  # these two are as in `Guidance`
    room: float = math.inf
    passed: int = 0  # points of the first stretch

    @property
    def driven(self) -> float:
        """The metres of the first stretch that are behind the car."""
        return SPACING * self.passed

    @property
    def left(self) -> float:
        return SPACING * sum(len(stretch.points) - 1 for stretch in self.stretches) - self.driven

    @property
    def end(self) -> Point:
        x, y = self.stretches[-1].points[-1]
        return x, y

    def move_on(self, position: Point, reach: float) -> bool:
        """To the nearest point of the next `reach` metres, and on past a cusp. Returns whether it gained."""
        if not self.stretches:
            return False
        points = self.stretches[0].points[self.passed :]
        gained = int(np.hypot(*(points[: round(reach / SPACING)] - position).T).argmin())
        self.passed += gained
        if SPACING * (len(points) - 1 - gained) < AT_END and len(self.stretches) > 1:
            self.stretches, self.passed = self.stretches[1:], 0
        return gained > 0

    def has_lost(self, pose: Pose) -> bool:
        points, headings, _ = self.stretches[0]
        turned = abs(math.remainder(pose[2] - headings[self.passed], math.tau))
        return math.dist(pose[:2], points[self.passed]) > LOST or turned > LOST_TURN

    def ahead(self) -> Stretch:
        """What is to be followed now: two points or more, from just behind the car."""
        points, headings, direction = self.stretches[0]
        first = max(self.passed - 1, 0)
        points, headings, last = points[first:], headings[first:], headings[-1]
        if self.onward and len(self.stretches) == 1:
            end = points[-1] + direction * self.onward * np.array([math.cos(last), math.sin(last)])
            points, headings = np.vstack([points, end]), np.append(headings, last)
        return Stretch(points, headings, direction)

    def swept(self, body: Floats) -> Floats:
        """Along the rest of the path, the places of the robot's points that are `body` metres ahead."""
        points = np.concatenate([stretch.points for stretch in self.stretches])[self.passed :]
        headings = np.concatenate([stretch.headings for stretch in self.stretches])[self.passed :]
        return as_pairs(((points @ (1, 1j))[:, None] + np.outer(np.exp(1j * headings), body)).ravel())


def stretches_of(arcs: Floats, start: Pose) -> list[Stretch]:
    """From rows of curvature and length, negative if backwards."""
    stretches, position, yaw = [], complex(*start[:2]), start[2]
    arcs = arcs[abs(arcs[:, 1]) > 1e-4]
    for same_way in np.split(arcs, np.flatnonzero(np.diff(np.sign(arcs[:, 1]))) + 1) if len(arcs) else ():
        (curvatures, lengths), direction = same_way.T, float(np.sign(same_way[0, 1]))
        ends = np.append(0, abs(lengths).cumsum())
        along = np.linspace(0, ends[-1], math.ceil(ends[-1] / SPACING) + 1)
        headings = yaw + np.interp(along, ends, np.append(0, (curvatures * lengths).cumsum()))
        moves = direction * along[1] * np.exp(1j * (headings[1:] + headings[:-1]) / 2)
        points = position + np.append(0, moves.cumsum())
        stretches.append(Stretch(np.ascontiguousarray(as_pairs(points)), headings, direction))
        position, yaw = points[-1], headings[-1]
    return stretches
