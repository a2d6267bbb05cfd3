"""From a task and a forecast to the desired command: the route, safety rules, MPPI and the heading."""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Self

from alongside.checks import check_number
from alongside.errors import AlongsideError
from alongside.plan.arrival import Decision, arrival_radius
from alongside.plan.behaviour import Behaviour
from alongside.plan.diagnosis import why_no_progress, why_unsafe
from alongside.plan.global_path.router import NO_ROUTE
from alongside.plan.inputs import Accompany, Task, as_goal, as_points, as_pose
from alongside.plan.manners.accompanying import Accompanying
from alongside.plan.motion.actuation import STOP, Motion
from alongside.plan.motion.turning import angle_to, has_room, lengthwise, turn_rate
from alongside.plan.mppi.layout import State
from alongside.plan.mppi.optimizer import Optimizer, Situation
from alongside.plan.obstacles.live_points import Obstacles
from alongside.plan.people.forecasting import Modes
from alongside.plan.people.track_filter import People
from alongside.plan.safety import SLOWEST, Safety
from alongside.plan.settings import Settings
from alongside.predict import Forecast
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Robot
from alongside.world.workspace import NO_EDGES, Workspace

UNDER_WAY = 0.1  # m/s from which a robot faces its travel
NEAR_GOAL = 1.0  # m from which it faces the goal's heading instead


class Others(NamedTuple):
    """What is known of the people."""

    forecast: Forecast
    modes: Modes
    responses: Floats | None = None
    people: People | None = None  # None if there are no tracks, but only a forecast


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
        self.behaviour = Behaviour(robot, person_radius, settings, workspace)

    def reset(self) -> None:
        self._optimizer.reset()
        self.behaviour.reset()
        self._safety = self._new_safety()

    def fresh(self) -> Self:
        """A copy without any route or safety state. It shares the optimizer with this one."""
        fresh = copy.copy(self)
        fresh.behaviour, fresh._safety = copy.copy(self.behaviour), self._new_safety()
        fresh.behaviour.reset()
        return fresh

    def check(
        self,
        pose: ArrayLike,
        goal: ArrayLike | Accompany,
        obstacles: ArrayLike | None,
        path: ArrayLike | None,
        speed_limit: float | None,
    ) -> Task:
        """Validate the caller's arguments, and return them as a `Task`."""
        here, points = as_pose(pose), None if obstacles is None else as_points("obstacles", obstacles)
        given = None if path is None else self.behaviour.navigator.check_path(path, here[:2])
        if speed_limit is not None:
            check_number("speed_limit, in m/s,", speed_limit, 0)
        limit = math.inf if speed_limit is None else float(speed_limit)
        if not isinstance(goal, Accompany):
            return Task(here, *as_goal(goal), points, given, limit)
        if given:
            raise AlongsideError("A robot that accompanies someone follows no path. Leave path out.")
        Accompanying.check(goal, self._robot, self._person_radius)
        return Task(here, here[:2], None, points, None, limit, goal)

    def situation(self, time: float, task: Task, motion: Motion, others: Others) -> Situation:
        """Assemble the optimizer's input: the start state, people, obstacles, goal and guidance."""
        (x, y, yaw), velocity, last, period, pose_error = motion
        behaviour, points, (goal_x, goal_y) = self.behaviour, task.points, task.goal
        if points is not None:
            points = self._obstacles.sift(points, task.pose[:2], others.modes.origins)
            task = task._replace(points=points)
        room, manners = self._settings.workspace.room(pose_error), behaviour.manners
        grid = self._obstacles.grid((x, y), points, room, task.path is not None)
        state = State(
            x, y, yaw, velocity[0], velocity[1], last[0], last[1], goal_x, goal_y,
            period, max(task.speed_limit, SLOWEST), room, arrival_radius(self._settings, pose_error),
            manners.patience.impatience, float(manners.is_confined),
        )  # fmt: skip
        modes = manners.patience.apply(others.modes)
        situation = Situation(state, others.forecast, modes, others.responses, self._edges, points, grid)
        situation = behaviour.direct(time, task, situation, others.people, self._safety.speed_limit)
        if self._workspace is None and points is None:
            return situation
        goal = situation.state.goal_x, situation.state.goal_y
        narrowest = min(situation.guidance.room, behaviour.navigator.goal_gap((x, y), goal, points, room))
        return self._safety.apply(situation, narrowest, pose_error)

    def decide(
        self, task: Task, situation: Situation, at_goal: Decision | None, period: float
    ) -> tuple[Decision, Floats, dict[str, float]]:
        """Return the decision, the planned path (points, 2), and the plan's costs by term.

        `at_goal` is the result of `Arrival.decide`, which may replace MPPI's command.
        """
        if decision := self._instead_of_driving(task, situation, at_goal):
            self._optimizer.plan[:] = 0
            planned, costs = np.array([task.pose[:2]]), dict[str, float]()
        else:
            solution, wait = self._optimizer.improve(situation), self.behaviour.manners.wait
            planned, costs, route_reason = solution.path, solution.costs, situation.guidance.reason
            wanted = STOP if math.inf in costs.values() else self._opening_control(period, task.speed_limit)
            if not ((reason := why_unsafe(solution)) or wait or situation.formation):
                reason = why_no_progress(self._optimizer, solution, wanted, route_reason, self._settings)
            wanted = self._safety.stoppable(wanted, situation, self._optimizer.problem, period)
            errand = wait.reason if wait else ""
            decision = Decision(wanted, "blocked" if reason else "moving", reason or errand)
        self._safety.remember(planned, decision.reason, costs, period)
        if not self._robot.model.steers and (task.heading is not None or self._settings.face_travel):
            decision = decision._replace(
                command=self._with_turn(task, situation, decision, bool(costs), period)
            )
        return decision, planned, costs

    def _new_safety(self) -> Safety:
        return Safety(self._robot, self._person_radius, self._settings, self._workspace)

    def _instead_of_driving(
        self, task: Task, situation: Situation, at_goal: Decision | None
    ) -> Decision | None:
        """A stop or a turn on the spot that makes MPPI needless at this step, or None."""
        guidance, tolerance = situation.guidance, self._settings.goal_tolerance
        must_stand = task.speed_limit < SLOWEST or (at_goal and at_goal.status == "blocked")
        at_goal = at_goal if must_stand or not self.behaviour.manners.wait else None
        if at_goal and at_goal.status == "arrived":
            if math.dist(task.pose[:2], task.goal) > tolerance:
                return at_goal._replace(status="moving", reason="the commands in flight reach the goal")
            return at_goal
        if task.speed_limit < SLOWEST:
            return Decision(STOP, "blocked", "the speed limit is 0")
        if self.behaviour.stop:
            return self.behaviour.stop
        if guidance.reason == NO_ROUTE or guidance.is_stuck:
            return Decision(STOP, "blocked", guidance.reason)
        if at_goal and at_goal.angle and not self._has_room(situation, at_goal.command, at_goal.angle):
            return Decision(STOP, "blocked", "there is no room to turn on the spot")
        return at_goal

    def _opening_control(self, period: float, speed_limit: float) -> Command:
        """The plan's first control or, if the control period spans several steps, their mean."""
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
