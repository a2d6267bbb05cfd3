"""From a task and a forecast to the command that is wanted: the route, the walls, MPPI, and the heading."""

import copy
import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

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
from alongside.plan.obstacles.distance_field import NO_POINTS
from alongside.plan.obstacles.occlusion import nearest_hidden, speed_for_sight
from alongside.plan.global_path.region_graph import needs_region_graph
from alongside.plan.people.forecasting import Modes
from alongside.plan.people.safe_speed import safe_speed
from alongside.plan.settings import Settings
from alongside.predict import Forecast
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Point, Pose, Robot
from alongside.world.workspace import NO_EDGES, Workspace

ROOM_GOES, ROOM_RETURNS = 0.5, 5.0  # s
SHORTEST_HOLD = 0.1  # s for which a command is taken to last
SLOWEST = 0.001  # m/s; a lower speed limit is a stop
UNDER_WAY, NEAR_GOAL = (
    0.1,
    1.0,
)  # m/s from which a robot faces its travel, and m from which the goal's heading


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
        self._robot, self._person_radius, self._settings, self._optimizer = (
            robot,
            person_radius,
            settings,
            optimizer,
        )
        self._edges = NO_EDGES if workspace is None else workspace.edges
        self._has_corners = workspace is not None and needs_region_graph(workspace)
        self._obstacles = Obstacles(robot, person_radius, settings, self._edges)
        self.navigator = Navigator(robot, person_radius, settings, workspace)

    def reset(self) -> None:
        self._optimizer.reset()
        self.navigator.reset()
        self._planned = NO_POINTS  # the last step's path
        self._room_kept = 1.0  # the fraction of the room for the pose's error that it insists on

    def fresh(self) -> Self:
        """A copy that knows no route, and whose routes do not change this one's."""
        fresh = copy.copy(self)
        fresh.navigator = copy.copy(self.navigator)
        fresh.navigator.reset()
        fresh._planned, fresh._room_kept = NO_POINTS, 1.0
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
        if room:  # a narrow door, or a goal by a wall, leaves less
            narrowest = min(guidance.room, self.navigator.goal_gap(position, goal, points, room))
            room = max(min(room, narrowest - walls.margin), 0.0) * self._room_kept
        speed_limit = max(min(task.speed_limit, self._speed_at_corner(position)), SLOWEST)
        state = State(
            *start, moving[0], moving[1], last_command[0], last_command[1], *goal, period, speed_limit, room
        )
        return Situation(state, forecast, modes, responses, self._edges, points, grid, guidance)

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
            decision = Decision(
                self._stoppable(wanted, situation, period), "blocked" if reason else "moving", reason
            )
            self._keep_room(reason, period)
        self._planned = planned.copy()
        if not self._robot.model.steers and (task.heading is not None or self._settings.face_travel):
            decision = decision._replace(
                command=self._with_turn(task, situation, decision, bool(costs), period)
            )
        return decision, planned, costs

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

    def _stoppable(self, command: Command, situation: Situation, period: float) -> Command:
        """Slowed down, if it could not otherwise stop before someone."""
        state, modes = situation.state, situation.modes
        if not (len(modes.origins) and self._settings.stopping.weight):
            return command
        vx, vy, _ = self._robot.twist(command, state.yaw)
        people, hold = (modes.origins, modes.uncertainty), max(period, SHORTEST_HOLD)
        fastest = safe_speed(self._optimizer.problem, *people, state.x, state.y, vx, vy, hold)
        if math.hypot(vx, vy) <= fastest:
            return command
        return self._robot.model.limit(command[0], command[1], fastest + 1e-12, self._robot.limits)

    def _speed_at_corner(self, position: Point) -> float:
        """Slow enough to stand before it meets someone who is hidden near its last planned path."""
        term, robot = self._settings.stopping, self._robot
        if not (term.hidden_speed and term.weight and self._has_corners):
            return math.inf
        gap = nearest_hidden(self._edges, self._planned, *position) - robot.outer_radius - self._person_radius
        reaction_time, braking = term.reaction_time + robot.delay, robot.limits.inverse_acceleration
        return max(speed_for_sight(min(gap, 100.0), term.hidden_speed, reaction_time, braking), term.creep)

    def _keep_room(self, hindered: str, period: float) -> None:
        """Where only a squeeze leads on, it gives up that room quickly, and takes it back slowly."""
        if hindered and not any(term in hindered for term in ("colli", "personal_space", "stopping")):
            self._room_kept *= math.exp(-period / ROOM_GOES)
        else:
            self._room_kept += (1 - self._room_kept) * period / ROOM_RETURNS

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
