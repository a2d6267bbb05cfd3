"""The floor round the robot, cell by cell: where it can get to, and how far that is from a target."""

import math

import numpy as np

from alongside.plan.global_path.fast_marching import SIDE, FastMarching
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.distance_field import distance_field
from alongside.world.arrays import Floats, Mask
from alongside.world.robot import Point, Pose, Robot
from alongside.world.workspace import NO_EDGES

RIM = 20  # cells; a route is trusted only inside the rim, as its links may bulge
ROOM, CRAMPED = 0.35, 1.5  # m from a wall within which a metre counts for more, and how much more at most
LANE, OFF_PATH = 0.5, 0.6  # likewise, m from a given path beyond which it counts for most
STEEPEST = 1 + CRAMPED + OFF_PATH  # the most by which the field falls per metre


def cell_size(robot: Robot) -> float:
    """The map has to hold a car's turns."""
    return max(0.05, robot.inner_radius / 6, (robot.min_turn_radius or 0) / 28)


def least_room(robot: Robot) -> float:
    """The distance from a wall at which a cell is free. No wall passes between two such cells."""
    return max(robot.inner_radius + 0.005, cell_size(robot))


class LocalMap:
    """Its cells lie on the lattice through `origin`, so that the region graph agrees on what is free."""

    def __init__(self, robot: Robot, pose: Pose, edges: Floats, points: Floats, origin: Floats) -> None:
        from scipy.ndimage import label

        self.cell, self._robot = cell_size(robot), robot
        self.corner = origin + self.cell * (np.floor((pose[:2] - origin) / self.cell) - SIDE // 2)
        self.half = self.cell * (SIDE / 2 - RIM)
        self.middle = self.corner + self.cell * SIDE / 2
        self._room = ROOM + (0 if robot.holonomic else robot.outer_radius - robot.inner_radius)
        distances = self._distances(edges, points, least_room(robot) + self._room)
        self.gaps = _along_body(distances, robot, pose[2], self.cell) - np.float32(least_room(robot))
        free = self.gaps >= 0
        free[[0, -1]] = free[:, [0, -1]] = False
        self.reachable: Mask = free
        start = self.nearest(pose[:2])
        self.reachable = (parts := label(free)[0]) == (-1 if start is None else parts[start])
        self._start = 0 if start is None else start[0] * SIDE + start[1]

    def holds(self, points: Floats) -> Mask:
        return np.asarray(abs(points - self.middle).max(axis=1) < self.half)

    def reaches(self, points: Floats) -> Mask:
        """For points that it holds."""
        column, row = ((points - self.corner) / self.cell).astype(np.intp).T
        return np.asarray(self.reachable[row, column])

    def nearest(self, point: Point) -> tuple[int, int] | None:
        """The row and column of the reachable cell that is nearest to a point, if one is beside it."""
        span = math.ceil(self._robot.outer_radius / self.cell) + 3
        return nearest_cell(self.reachable, (point - self.corner) / self.cell, span)

    def march(self, target: Floats, beyond: float, lane: Floats | None, pull: float) -> FastMarching:
        """For the cost-to-go through `target`.

        The penalty is for being off `lane`: it grows to `pull` metres. The distance is unknown well behind
        the robot, where no good rollout goes.
        """
        slowness = 1 + CRAMPED * np.square(np.maximum(1 - self.gaps / np.float32(self._room), 0))
        penalties = np.zeros_like(slowness)
        if lane is not None:
            off_path = np.minimum(self._distances(NO_EDGES, lane, LANE) / np.float32(LANE), 1)
            slowness += OFF_PATH * off_path
            np.multiply(off_path, pull, out=penalties)
        slowness *= self.reachable
        column, row = ((target - self.corner) / self.cell).astype(int).tolist()
        start = self._start if self._robot.model.turns_on_the_spot else 0  # a car may have to go far round
        return FastMarching(
            slowness.ravel(), penalties.ravel(), row * SIDE + column, start, beyond, self.cell
        )

    def _distances(self, edges: Floats, points: Floats, sight: float) -> Array:
        return np.sqrt(distance_field(edges, points, tuple(self.corner), self.cell, SIDE, sight).nearest[2])


def nearest_cell(cells: Array, at: Floats, span: int) -> tuple[int, int] | None:
    """The row and column of the true cell within `span` that is nearest to (x, y), all in cells."""
    if cells[int(at[1]), int(at[0])]:
        return int(at[1]), int(at[0])
    left, bottom = (max(int(value) - span, 0) for value in at)
    rows, columns = np.nonzero(cells[bottom : int(at[1]) + span + 1, left : int(at[0]) + span + 1])
    if not len(rows):
        return None
    best = np.hypot(columns + (left + 0.5 - at[0]), rows + (bottom + 0.5 - at[1])).argmin()
    return int(rows[best]) + bottom, int(columns[best]) + left


def _along_body(distances: Array, robot: Robot, yaw: float, cell: float) -> Array:
    """A rectangle that cannot turn needs room all along its longer axis."""
    if not (robot.holonomic and robot.footprint):
        return distances
    length, width = robot.footprint
    angle, half = yaw + (math.pi / 2 if width > length else 0), min(abs(length - width) / 2 / cell, SIDE / 4)
    pad, least = math.ceil(half), distances.copy()
    padded = np.pad(distances, pad, mode="edge")
    for offset in np.linspace(-half, half, math.ceil(half / 2) + 2):
        row, column = pad + round(offset * math.sin(angle)), pad + round(offset * math.cos(angle))
        np.minimum(least, padded[row : row + SIDE, column : column + SIDE], out=least)
    return least
