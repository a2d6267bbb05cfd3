"""From a task and a forecast to the command that is wanted: the route, the walls, MPPI, and the heading."""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Self

from alongside.checks import check_number
from alongside.plan.arrival import Decision
from alongside.plan.global_path.given_path import GivenPath
from alongside.plan.global_path.navigator import Navigator
from alongside.plan.global_path.router import NO_WAY
from alongside.plan.hindrance import hindrance
from alongside.plan.inputs import as_goal, as_points, as_pose
from alongside.plan.motion.actuation import STOP
from alongside.plan.motion.turning import angle_to, has_room, lengthwise, turn_rate
from alongside.plan.mppi.layout import State
from alongside.plan.mppi.optimizer import Optimizer, Situation
from alongside.plan.obstacles.live_points import Obstacles
from alongside.plan.people.forecasting import Modes
from alongside.plan.precautions import SLOWEST, Precautions
from alongside.plan.settings import Settings
from alongside.predict import Forecast
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Point, Pose, Robot
from alongside.world.workspace import NO_EDGES, Workspace

UNDER_WAY = 0.1  # m/s from which a robot faces its travel
NEAR_GOAL = 1.0  # m from which it faces the goal's heading instead


class Task(NamedTuple):
    """What one step is given, apart from the people."""

    pose: Pose
    goal: Point
    heading: float | None
    points: Floats | None
    path: GivenPath | None
    speed_limit: float


class Controller:
    def __init__(
        self,
        robot: Robot,
        person_radius: float,
        settings: Settings,
        workspace: Workspace | None,
        optimizer: Optimizer,
    ) -> None:
        self._robot, self._person_radius, self._settings = robot, person_radius, settings
        self._workspace, self._optimizer = workspace, optimizer
        self._edges = NO_EDGES if workspace is None else workspace.edges
        self._obstacles = Obstacles(robot, person_radius, settings, self._edges)
        self.navigator = Navigator(robot, person_radius, settings, workspace)

    def reset(self) -> None:
        self._optimizer.reset()
        self.navigator.reset()
        self._precautions = self._new_precautions()

    def fresh(self) -> Self:
        """A copy that knows no route, and whose routes do not change this one's."""
        fresh = copy.copy(self)
        fresh.navigator = copy.copy(self.navigator)
        fresh.navigator.reset()
        fresh._precautions = self._new_precautions()
        return fresh

    def check(
        self,
        pose: ArrayLike,
        goal: ArrayLike,
        obstacles: ArrayLike | None,
        path: ArrayLike | None,
        speed_limit: float | None,
    ) -> Task:
        here, (target, heading) = as_pose(pose), as_goal(goal)
        points = None if obstacles is None else as_points("obstacles", obstacles)
        given = None if path is None else self.navigator.check_path(path, here[:2])
        if speed_limit is not None:
            check_number("speed_limit, in m/s,", speed_limit, 0)
        return Task(
            here, target, heading, points, given, math.inf if speed_limit is None else float(speed_limit)
        )

    def situation(
        self,
        time: float,
        task: Task,
        start: Pose,  # where the robot will be when the command takes effect, and how it will be moving
        moving: Command,
        last_command: Command,
        period: float,
        forecast: Forecast,
        modes: Modes,
        responses: Floats | None,
        pose_error: float,
    ) -> Situation:
        walls, position, goal, points = self._settings.workspace, start[:2], task.goal, task.points
        if points is not None:
            points = self._obstacles.sift(points, task.pose[:2], modes.origins)
        room = walls.room(pose_error)
        grid = self._obstacles.grid(position, points, room, task.path is not None)
        guidance = self.navigator.guide(
            time, start, goal, task.heading, task.path, points, grid, modes, room + walls.margin
        )
        speed_limit = max(task.speed_limit, SLOWEST)
        state = State(*start, *moving[:2], *last_command[:2], *goal, period, speed_limit, room)
        situation = Situation(state, forecast, modes, responses, self._edges, points, grid, guidance)
        if self._workspace is None and points is None and not len(modes.uncertainty):
            return situation
        narrowest = min(guidance.room, self.navigator.goal_gap(position, goal, points, room))
        return self._precautions.apply(situation, narrowest, pose_error)

    def decide(
        self, task: Task, situation: Situation, at_goal: Decision | None, period: float
    ) -> tuple[Decision, Floats, dict[str, float]]:
        """Also returns the planned path and its costs. `at_goal` is what is to be done instead of driving."""
        if decision := self._instead_of_driving(task, situation, at_goal):
            self._optimizer.plan[:] = 0
            planned, costs = np.array([task.pose[:2]]), dict[str, float]()
        else:
            solution = self._optimizer.improve(situation)
            planned, costs = solution.path, solution.costs
            wanted = STOP if math.inf in costs.values() else self._opening_control(period, task.speed_limit)
            reason = hindrance(self._optimizer, solution, wanted, situation.guidance.trouble, self._settings)
            wanted = self._precautions.stoppable(wanted, situation, self._optimizer.problem, period)
            decision = Decision(wanted, "blocked" if reason else "moving", reason)
        self._precautions.remember(planned, decision.reason, costs, period)
        if not self._robot.model.steers and (task.heading is not None or self._settings.face_travel):
            decision = decision._replace(
                command=self._with_turn(task, situation, decision, bool(costs), period)
            )
        return decision, planned, costs

    def _new_precautions(self) -> Precautions:
        return Precautions(self._robot, self._person_radius, self._settings, self._workspace)

    def _instead_of_driving(
        self, task: Task, situation: Situation, at_goal: Decision | None
    ) -> Decision | None:
        guidance, tolerance = situation.guidance, self._settings.goal_tolerance
        if at_goal and at_goal.status == "arrived":
            if math.dist(task.pose[:2], task.goal) > tolerance:
                return at_goal._replace(status="moving", reason="the commands in flight reach the goal")
            return at_goal
        if task.speed_limit < SLOWEST:
            return Decision(STOP, "blocked", "the speed limit is 0")
        if guidance.trouble == NO_WAY or guidance.is_stuck:
            return Decision(STOP, "blocked", guidance.trouble)
        if at_goal and at_goal.angle and not self._has_room(situation, at_goal.command, at_goal.angle):
            return Decision(STOP, "blocked", "there is no room to turn on the spot")
        return at_goal

    def _opening_control(self, period: float, speed_limit: float) -> Command:
        """The plan's first control, or the mean of those that one command has to stand for."""
        plan, steps = self._optimizer.plan, round(period / self._settings.dt)
        a, b = (plan[0] if steps < 2 else plan[:steps].mean(axis=0)).tolist()
        if speed_limit < math.inf:  # which float32 may have rounded up
            return self._robot.model.limit(a, b, speed_limit * (1 - 1e-12), self._robot.limits)
        return a, b

    def _with_turn(
        self, task: Task, situation: Situation, decision: Decision, drives: bool, period: float
    ) -> Command:
        """A holonomic robot turns as it drives: to face its travel, or else the goal's heading."""
        vx, vy, omega = self._robot.twist(decision.command)
        state, is_near = situation.state, math.dist(task.pose[:2], task.goal) < NEAR_GOAL
        # A rectangle that turned sooner might no longer fit through a door.
        is_due = is_near or not (
            self._settings.face_travel or (self._robot.footprint and situation.guidance.layout.steepest)
        )
        heading = task.heading if is_due else None
        if heading is None and self._settings.face_travel and math.hypot(vx, vy) > UNDER_WAY:
            heading = math.atan2(vy, vx)
        elif heading is None and not self._settings.face_travel:
            heading = lengthwise(self._robot, state.yaw, situation.guidance)
        if drives and heading is not None:
            angle = angle_to(heading, (state.x, state.y, state.yaw))
            omega = turn_rate(self._robot, self._settings, angle, period)
            omega = omega if self._has_room(situation, (vx, vy, omega), angle) else 0.0
        return vx, vy, omega

    def _has_room(self, situation: Situation, command: Command, angle: float) -> bool:
        state, people = situation.state, situation.modes.origins
        pose = state.x, state.y, state.yaw
        return has_room(
            self._robot, pose, command, angle, self._edges, situation.points, people, self._person_radius
        )
