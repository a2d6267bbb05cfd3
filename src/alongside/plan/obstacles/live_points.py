"""Sensed obstacle points, such as a lidar's: filtering them, and building the kernel's distance grid."""

import math
from typing import NamedTuple

import numpy as np

from alongside.jit import lean_kernel
from alongside.plan.inputs import FARTHEST
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.distance_field import NO_POINTS, distance_field
from alongside.plan.settings import Settings
from alongside.world.arrays import Floats
from alongside.world.robot import Point, Robot
from alongside.world.workspace import NO_EDGES

STRIDE = 0.25  # m beyond a person's radius at which a point may be their foot
FINEST, MOST_CELLS = 0.05, 256  # m, and along a side
FEW_EDGES = 64  # up to which trying each is quicker than the grid
PROBE_SPACING = 0.35  # m along a rectangle's outline


class GridLayout(NamedTuple):
    """Positions are relative to the robot."""

    x_min: float = 0.0
    y_min: float = 0.0
    cell: float = 0.0
    side: float = 0.0
    has_edges: float = 0.0  # 1 if it stands in for the workspace's edges
    left: float = 0.0  # the box round all that is on it
    bottom: float = 0.0
    right: float = 0.0
    top: float = 0.0


class DistanceGrid(NamedTuple):
    nearest: Array = np.empty((3, 0), np.float32)  # (3, cells), as in `DistanceField`
    probes: Array = np.empty((0, 2), np.float32)  # points of the robot, ahead and left of its centre
    layout: GridLayout = GridLayout()


NO_GRID = DistanceGrid()


class Obstacles:
    """The walls and live points within the rollouts' reach."""

    def __init__(self, robot: Robot, person_radius: float, settings: Settings, edges: Floats) -> None:
        walls, self._edges = settings.workspace, edges
        self._is_wanted, self._is_body = walls.weight > 0, walls.footprint
        self.can_hold_edges = walls.footprint and walls.obstacle_ratio == 1
        self._is_detailed, self._is_rectangle = len(edges) > FEW_EDGES, robot.footprint is not None
        self._legs, self._own = person_radius + STRIDE, robot.inner_radius / 2
        reach = settings.top_speed(robot) * settings.dt * settings.horizon + robot.outer_radius + walls.margin
        self._cell = max(FINEST, 2 * reach / MOST_CELLS)
        self._side = math.ceil(2 * reach / self._cell)
        self._sight = robot.inner_radius + walls.margin + 2 * self._cell
        self._probes = _probes(robot)

    def sift(self, points: Floats, position: Point, people: Floats) -> Floats:
        """Drop, in place, the points that are not finite, on people, or near the robot's centre."""
        return points[: _sift(points, *position, self._own, np.ascontiguousarray(people.T), self._legs)]

    def grid(self, position: Point, points: Floats | None, room: float, for_path: bool) -> DistanceGrid:
        """Build the distance grid round the robot. `room` is the gap kept from walls besides the margin.

        `for_path` puts the walls on it too, since a given path is checked against the grid alone.
        """
        has_edges = self.can_hold_edges and (self._is_detailed or for_path)
        edges = self._edges if has_edges or (self._is_body and self._is_rectangle) else NO_EDGES
        points = NO_POINTS if points is None else points
        if not (self._is_wanted and (len(edges) or len(points))):
            return NO_GRID
        half = self._side * self._cell / 2
        corner = position[0] - half, position[1] - half
        nearest, box = distance_field(edges, points, corner, self._cell, self._side, self._sight + room)
        layout = GridLayout(-half, -half, self._cell, self._side, has_edges, *(side - half for side in box))
        return DistanceGrid(nearest.reshape(3, -1), self._probes, layout)


def _probes(robot: Robot) -> Array:
    """The points at which the robot looks up the grid: a disc's centre, or a rectangle's outline."""
    if robot.footprint is None:
        return np.zeros((1, 2), np.float32)
    ahead, left = (
        np.linspace(-size, size, math.ceil(size / PROBE_SPACING) + 1) / 2 for size in robot.footprint
    )
    outline = [(x, y) for x in ahead for y in left if x in ahead[[0, -1]] or y in left[[0, -1]]]
    return np.array(outline, np.float32)


@lean_kernel
def _sift(points: Floats, x: float, y: float, own: float, people: Floats, legs: float) -> int:
    """Move the points that count to the front, and return their number. `people` is (2, people)."""
    count = 0
    for index in range(len(points)):
        at_x, at_y = points[index, 0], points[index, 1]
        dropped = not own * own <= (at_x - x) * (at_x - x) + (at_y - y) * (at_y - y) < FARTHEST * FARTHEST
        for person in range(people.shape[1]):
            dx, dy = people[0, person] - at_x, people[1, person] - at_y
            dropped |= dx * dx + dy * dy < legs * legs
        if not dropped:
            points[count, 0], points[count, 1] = at_x, at_y
            count += 1
    return count
