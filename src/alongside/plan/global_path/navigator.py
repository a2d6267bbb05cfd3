"""Choosing how the rollouts are guided: straight, along a given path, by a cost-to-go field, or as a car."""

import cmath
import copy
import math

import numpy as np
from numpy.typing import ArrayLike

from alongside.plan.global_path.car import CarRouter
from alongside.plan.global_path.cost_to_go import FARTHEST, HOME
from alongside.plan.global_path.given_path import GivenPath
from alongside.plan.global_path.guidance import STRAIGHT, Guidance
from alongside.plan.global_path.reference import keep_clear, reference
from alongside.plan.global_path.router import PATH_DONE, Request, Router, Standing
from alongside.plan.inputs import Task, as_points
from alongside.plan.mppi.block import Array
from alongside.plan.obstacles.distance_field import NO_POINTS, along_line
from alongside.plan.obstacles.live_points import DistanceGrid
from alongside.plan.settings import Settings
from alongside.world.arrays import Floats
from alongside.world.robot import Point, Pose, Robot
from alongside.world.workspace import Workspace

LOOK_AHEAD, LOOK_AHEAD_TIME = 0.4, 0.7  # m at least, and s, to the point of a path that is steered at
BESIDE_PATH = 0.8  # m from a given path, beyond which it is joined by a route


class Navigator:
    def __init__(
        self, robot: Robot, person_radius: float, settings: Settings, workspace: Workspace | None
    ) -> None:
        self._robot, self._settings, self._workspace = robot, settings, workspace
        self._person_radius = person_radius
        speed = settings.top_speed(robot)
        self._reach = speed * settings.dt * settings.horizon
        self._look_ahead = max(LOOK_AHEAD, speed * max(LOOK_AHEAD_TIME, 1.5 * settings.dt))
        self._forget()

    def fresh(self) -> "Navigator":
        """A copy that knows no route."""
        fresh = copy.copy(self)
        fresh._forget()
        return fresh

    def _forget(self) -> None:
        self._router = Router(self._robot, self._settings, self._workspace)
        self.car = None
        if not self._robot.model.turns_on_the_spot:
            self.car = CarRouter(self._robot, self._settings, self._router, self._look_ahead)
        self._path: GivenPath | None = None
        self._is_idle = not (self._router.graph or self.car)  # with no points or path, there is nothing to do
        self._goal_gap: tuple[Point | None, float] = (None, math.inf)

    def check_path(self, path: ArrayLike, position: Point) -> GivenPath | None:
        """Validate a given path. If it is the one being followed, return that, with its progress."""
        if not len(corners := as_points("path", path)):
            return None
        same = self._path and corners.tobytes() == self._path.corners.tobytes()
        return self._path if same else GivenPath(corners, position)

    def guide(
        self, time: float, pose: Pose, task: Task, grid: DistanceGrid, standing: Standing, room: float
    ) -> Guidance:
        """Return this step's guidance. `room` is the gap to walls that is wanted where there is space."""
        goal, points, path = task.goal, task.points, task.path
        router, self._path = self._router, path
        if self._is_idle and not path and points is None and not standing.detours:
            return STRAIGHT
        if path:
            path.aim_at(goal)
            stretch, doubles_back = path.stretch(pose[:2])
            if doubles_back and math.dist(pose[:2], stretch[-1]) < self._settings.goal_tolerance + 0.1:
                path.skip_stretch(stretch)
                router.forget_field()
                stretch, doubles_back = path.stretch(pose[:2])
            if path.left <= PATH_DONE and (self.car or not self._is_free(stretch, pose, standing.centres)):
                path = None
            elif not self.car and self._is_free(stretch, pose, standing.centres):
                left = 0.0 if doubles_back else path.left_after(stretch)
                ending = goal if not (doubles_back or left) else None
                if guidance := self._along(stretch, pose[:2], left, ending, grid, room):
                    router.forget_field()
                    return guidance
                path = path if path.left > PATH_DONE else None
        router.observe(time, pose, points)
        self._is_idle = not (router.graph or self.car or points is not None or standing.detours)
        request = Request(time, pose, goal, path, standing)
        if self.car:
            return self.car.guidance(request, task.heading)
        is_open = not (router.graph or len(router.memory.points) or standing.detours)
        if not path and (is_open or router.is_clear(pose[:2], goal, standing)):
            router.forget_field()
            return STRAIGHT
        return router.guidance(request)

    def route(self, position: Point, goal: Point, metres: float) -> Array:
        """The next `metres` of the route, as complex points. Its unknown part is extended straight on."""
        here, field, ends_at = complex(*position), self._router.field, complex(*goal)
        if field:
            points, left = field.trace(position, metres) @ (1, 1j), field.beyond + metres * field.barred
        elif self._path:
            points = self._path.stretch(position)[0][3:] @ (1, 1j)
            left = self._path.left - 0.1 * len(points)
        else:
            points, left = np.empty(0, complex), abs(ends_at - here)
        points = np.append(here, points)
        onward = points[-1] - points[max(len(points) - 8, 0)] if len(points) > 3 else ends_at - here
        left = max(min(left, metres - abs(np.diff(points)).sum()), 0.1)
        return np.append(points, points[-1] + cmath.rect(left, cmath.phase(onward)))

    def reaches(self, here: complex) -> complex:
        """The farthest point that the robot can reach on a blocked route, or `here` without a field."""
        return complex(*self._router.field.target) if self._router.field else here

    def goal_gap(self, position: Point, goal: Point, points: Floats | None, room: float) -> float:
        """The robot's gap to walls and points if it stood at the goal, once that is within reach."""
        if math.dist(position, goal) > self._reach + HOME:
            return math.inf
        if points is not None or goal != self._goal_gap[0]:
            radius, points = self._robot.inner_radius, NO_POINTS if points is None else points
            self._goal_gap = (
                goal,
                along_line(self._router.edges, points, *goal, *goal, radius + 1 + room)[0] - radius,
            )
        return self._goal_gap[1]

    def is_there(self, position: Point, goal: Point) -> bool:
        """For a robot that is near the goal: whether no wall, and no more of a given path, lies between."""
        if self._path and self._path.left > PATH_DONE + self._settings.goal_tolerance:
            return False
        return (
            not self._router.graph or along_line(self._router.edges, NO_POINTS, *position, *goal, 0.0)[1] < 2
        )

    def _is_free(self, stretch: Floats, pose: Pose, standing: Floats) -> bool:
        """Whether the robot is near this stretch, and no standing person or known obstacle is on it."""
        walls, field = self._settings.workspace, self._router.field
        if (
            not (walls.footprint and walls.obstacle_ratio == 1)
            or math.dist(pose[:2], stretch[0]) > BESIDE_PATH
        ):
            return False
        if field and not field.local_map.reaches(stretch[field.local_map.holds(stretch)]).all():
            return False
        contact = self._robot.outer_radius + self._person_radius
        return not len(standing) or bool(
            abs(stretch @ (1, 1j) - (standing @ (1, 1j))[:, None]).min() > contact
        )

    def _along(
        self,
        stretch: Floats,
        position: Point,
        left: float,
        goal: Point | None,
        grid: DistanceGrid,
        room: float,
    ) -> Guidance | None:
        """Guidance along a stretch of the given path, or None if something on the grid is in the way.

        One point is appended: `goal` if the path ends here, or else a straight extension by the `left`
        metres.
        """
        points = np.empty((len(stretch) + 1, 2))
        points[:-1], points[-1] = stretch, stretch[-1] if goal is None else goal
        if math.dist(points[-1], stretch[-1]) > HOME:  # the goal is off the path, and may be behind a wall
            return None
        if left and len(stretch) > 1:
            points[-1] += (
                (stretch[-1] - stretch[-2]) * min(left, FARTHEST) / (math.dist(*stretch[-2:]) + 1e-9)
            )
        narrowest = keep_clear(points[:-1], position, grid, self._robot.inner_radius, room)
        if narrowest < self._settings.workspace.margin / 4:
            return None
        return reference(points, position, 0.0, self._look_ahead, self._router.penalty, HOME)._replace(
            room=narrowest
        )
