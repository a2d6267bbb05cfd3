"""What a policy sees and does, in the Gymnasium environment and in a run alike. It needs no Gymnasium."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.checks import as_floats
from alongside.simulate.scenario import Case
from alongside.simulate.sensing.scanner import LaserScan, beam_angles
from alongside.simulate.sensing.velocities import Velocities
from alongside.world.robot import Command, Point, Pose
from alongside.world.workspace import NO_EDGES

Observation = NDArray[np.float32]

RANGE, SPEED = 10.0, 3.0  # the metres, and the m/s or rad/s, that are observed as 1
PEOPLE, RAYS = 8, 16
SIZE = 7 + 5 * PEOPLE + RAYS  # and two more where goals have headings, and then a scanner's ranges
BEARINGS = np.exp(1j * math.tau * np.arange(RAYS) / RAYS)[:, None]


class Observer:
    """Builds observations from what any controller is told. Points are complex: x ahead, y to the left."""

    def __init__(self, case: Case) -> None:
        self._case, self._velocities, self._time = case, Velocities(), 0.0
        self._pose: Pose | None = None
        edges = case.workspace.edges if case.workspace else NO_EDGES
        self._corners = edges[:, 0] + 1j * edges[:, 1]
        self._sides = edges[:, 2] + 1j * edges[:, 3] - self._corners

    def observe(
        self,
        pose: Pose,
        goal: Point,
        people: Mapping[str, Any],
        seen_at: float | None = None,
        velocity: Command | None = None,
        goal_yaw: float | None = None,
        scan: LaserScan | None = None,
    ) -> Observation:
        """Call it once for each tick, as velocities that are not given are taken from the call before."""
        tick, here, turn = self._case.tick, complex(*pose[:2]), np.exp(-1j * pose[2])
        aims = np.array([complex(*goal), complex(*self._case.guide.waypoint(pose[:2], goal))]) - here
        before = self._case.robot.move(pose, velocity, -tick) if velocity else self._pose or pose
        own_velocity = (here - complex(*before[:2])) / tick
        turn_rate = math.remainder(pose[2] - before[2], math.tau) / tick
        self._pose, self._time = pose, self._time + tick if seen_at is None else seen_at
        velocities = self._velocities.update(self._time, people)

        seen = {person: complex(*position) for person, position in people.items()}
        in_range = (person for person in seen if abs(seen[person] - here) < RANGE)
        rows = np.zeros((PEOPLE, 5))
        for row, person in zip(rows, sorted(in_range, key=lambda one: abs(seen[one] - here)), strict=False):
            state = turn * np.array([(seen[person] - here) / RANGE, velocities[person] / SPEED])
            row[:] = *state.view(float), 1

        own = turn * np.append(aims / np.maximum(abs(aims), RANGE), own_velocity / SPEED)
        parts = own.view(float), [turn_rate / SPEED], rows.ravel(), self._walls(here, turn) / RANGE
        facing = 0j if goal_yaw is None else turn * np.exp(1j * goal_yaw)
        heading = [facing.real, facing.imag] if self._case.headings else []
        return (
            np.concatenate([*parts, heading, scan.ranges / RANGE if scan else []])
            .clip(-1, 1)
            .astype(np.float32)
        )

    def _walls(self, here: complex, turn: complex) -> NDArray[np.float64]:
        """How far each ray gets. In the ray's own frame, a wall that it meets crosses the real axis."""
        corners, sides = (self._corners - here) * turn / BEARINGS, self._sides * turn / BEARINGS
        with np.errstate(divide="ignore", invalid="ignore"):
            along = -corners.imag / sides.imag
            reach = corners.real + along * sides.real
        meets = (abs(along - 0.5) <= 0.5 + 1e-9) & (reach >= 0)
        return np.asarray(reach.min(axis=1, where=meets, initial=RANGE))


def sizes_of(case: Case) -> tuple[int, int]:
    """The lengths of an observation and of an action. A holonomic robot turns only for a goal's heading."""
    observed = SIZE + 2 * bool(case.headings) + len(beam_angles(case.sensing))
    return observed, 3 if case.headings and case.robot.holonomic else 2


def as_command(action: object, case: Case, yaw: float) -> Command:
    """An action is fractions of the robot's limits: (forward, turn), or (forward, left[, turn])."""
    robot, names = case.robot, ("a", "b", "c")[: sizes_of(case)[1]]
    a, b, *turn = np.clip(as_floats("An action", action, names), -1, 1).tolist()
    if robot.holonomic:
        velocity = complex(a, b) * complex(math.cos(yaw), math.sin(yaw)) * robot.max_speed
        return robot.command_for((velocity.real, velocity.imag, sum(turn) * robot.max_turn_rate), yaw)
    speed = a * (robot.max_speed if a > 0 else robot.max_reverse_speed)
    sharpest = robot.command_for((speed, 0.0, robot.max_turn_rate), 0.0)
    rate = robot.twist(robot.model.limit(sharpest[0], sharpest[1], robot.max_speed, robot.limits))[2]
    return robot.command_for((speed, 0.0, b * rate), 0.0)  # a car's rate depends on its speed


class PolicyController:
    """Lets `policy`, a function from the environment's observation to its action, steer in a run."""

    def __init__(self, policy: Callable[[Observation], object]) -> None:
        self._policy = policy

    def prepare(self, case: Case) -> None:
        self._case, self._observer = case, Observer(case)

    def step(
        self,
        time: float,
        pose: Pose,
        goal: Point,
        people: Mapping[str, Any],
        goal_yaw: float | None = None,
        seen_at: float | None = None,
        velocity: Command | None = None,
        scan: LaserScan | None = None,
    ) -> Command:
        observation = self._observer.observe(pose, goal, people, seen_at, velocity, goal_yaw, scan)
        return (0.0, 0.0) if time < 0 else as_command(self._policy(observation), self._case, pose[2])
