"""What all baselines share: the planner's track filter, the route round walls, and the robot's limits."""

import cmath
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from alongside.errors import AlongsideError
from alongside.plan.people.observations import check_observations
from alongside.plan.people.track_filter import TrackFilter
from alongside.routes import Guide
from alongside.simulate.baselines.base import Baseline, BaselineInput, Points
from alongside.simulate.baselines.velocity_tracking import turn_rate
from alongside.simulate.scenario import Case
from alongside.world.delay import InFlight
from alongside.world.robot import Command, Point, Pose
from alongside.world.workspace import edge_ends

WALL_SECONDS = 4.0  # walls are considered if they can be reached in this time at top speed
ARRIVED = 0.6  # within this fraction of the goal's tolerance, it stops and turns to the goal's heading
TURN_TIME = 0.3  # s, for that turn


class BaselineController:
    """Runs a `Baseline` as a controller: it prepares the baseline's input and limits its command."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline

    def prepare(self, case: Case) -> None:
        robot = case.robot
        if not robot.model.turns_on_the_spot:
            raise AlongsideError(
                f"It steers a differential or holonomic robot, and this one is {robot.drive}."
            )
        self._case, self._policy = case, self._baseline.policy(case)
        self._guide = Guide(case.workspace, robot.inner_radius, case.goal_tolerance)
        self._tracks, self._in_flight = TrackFilter(), InFlight(robot)
        self._command: Command = (0.0, 0.0)
        self._walls = edge_ends(case.workspace) @ (1, 1j)

    def step(
        self,
        time: float,
        pose: Pose,
        goal: Point,
        people: Mapping[str, Any],
        seen_at: float | None = None,
        goal_yaw: float | None = None,
    ) -> Command:
        case, robot = self._case, self._case.robot
        tracked = self._tracks.update(time, check_observations(time, people, seen_at, None, None))
        if time < 0:  # before the episode, the robot stands and only observes
            return self._command
        x, y, yaw = self._in_flight.move(pose, time, robot.delay)
        if math.dist((x, y), goal) < ARRIVED * case.goal_tolerance:
            error = 0.0 if goal_yaw is None else math.remainder(goal_yaw - yaw, math.tau)
            wanted = robot.command_for((0.0, 0.0, turn_rate(robot, error, TURN_TIME)), yaw)
        else:
            velocities: Points = tracked.velocities @ (1, 1j)
            positions = tracked.histories[:, -1] @ (1, 1j) + velocities * robot.delay
            wanted = self._policy(self._input((x, y, yaw), goal, positions, velocities))
        self._command = robot.limit(wanted, self._command, case.tick)
        self._in_flight.send(time, self._command)
        return self._command

    def _input(self, pose: Pose, goal: Point, people: Points, velocities: Points) -> BaselineInput:
        robot, (x, y, yaw) = self._case.robot, pose
        here, left = complex(x, y), math.dist((x, y), goal)
        waypoint = complex(*self._guide.waypoint((x, y), goal)) - here
        can_stop = math.sqrt(2 * (robot.max_acceleration or math.inf) * left)
        preferred = cmath.rect(min(robot.max_speed, can_stop, left / self._case.tick), cmath.phase(waypoint))
        walls = self._walls[:0]
        if workspace := self._case.workspace:
            reach = robot.outer_radius + WALL_SECONDS * robot.max_speed
            walls = self._walls[workspace.edge_index.query(shapely.Point(x, y), "dwithin", reach)] - here
        starts, sides = walls[:, 0], walls[:, 1] - walls[:, 0]
        points = starts + sides * np.clip(-(starts * sides.conj()).real / (abs(sides) ** 2 + 1e-18), 0, 1)
        velocity = complex(*robot.twist(self._command, yaw)[:2])
        return BaselineInput(
            yaw, self._command, velocity, waypoint, preferred, people - here, velocities, walls, points
        )
