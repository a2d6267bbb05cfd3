"""Guiding a robot that cannot turn on the spot: along a path that it can drive, one direction at a time."""

import math

import numpy as np

from alongside.plan.global_path.car_path import AT_END, CarPath
from alongside.plan.global_path.car_planner import ON_ROUTE, CarPlanner
from alongside.plan.global_path.guidance import STRAIGHT, Guidance
from alongside.plan.global_path.reference import reference
from alongside.plan.global_path.router import GOAL_MOVED, NO_ROUTE, Request, Router
from alongside.plan.settings import Settings
from alongside.world.robot import Robot

RENEWED_AFTER = 1.5  # m along a path that does not reach the goal
RETRIED_AFTER = 1.0  # s, if there is no path or there may now be a better one
STALLED_AFTER = 2.0  # s without progress along the path
CHECKED_EVERY = 0.25  # s, for obstacles on the path
NUDGE = 0.5  # m and rad, below which a new goal is the last one, moved


class CarRouter:
    """It decides when to plan again. Between plans, the rollouts keep to the path and avoid people."""

    def __init__(self, robot: Robot, settings: Settings, router: Router, look_ahead: float) -> None:
        self._robot, self._settings, self._router, self._look_ahead = robot, settings, router, look_ahead
        self._planner, self._path = CarPlanner(robot, settings, router.penalty), CarPath([])
        self._planned_for: Request | None = None
        self._heading: float | None = None
        self._is_outdated, self._direction = False, 0.0
        self._progress_at = self._checked_at = -math.inf

    @property
    def has_finished(self) -> bool:
        """Whether it has come to the end of a path to the goal."""
        return self._path.reaches_goal and self._path.left < AT_END

    def guidance(self, request: Request, heading: float | None) -> Guidance:
        reach = max(2 * self._planner.radius, self._settings.top_speed(self._robot))
        if self._path.move_on(request.pose[:2], reach):
            self._progress_at = request.time
        shift, turn = self._change_of_goal(request, heading)
        tolerance, turn_tolerance = self._settings.goal_tolerance, self._settings.heading_tolerance
        if max(shift, turn) > NUDGE or self._is_spent(request) or self._is_obstructed(request):
            self._adopt(self._plan(request, heading), request.time)
        elif shift > min(GOAL_MOVED, tolerance / 4) or turn > turn_tolerance / 4:
            self._follow_goal(request, heading)
        if not (path := self._path).stretches:
            return STRAIGHT._replace(reason=path.reason, is_stuck=True)
        points, headings, self._direction = path.ahead()
        position, penalty = request.pose[:2], self._router.penalty
        guidance = reference(points, position, 0.0, self._look_ahead, penalty, headings=headings)
        return guidance._replace(room=path.room, reason=path.reason)

    def _change_of_goal(self, request: Request, heading: float | None) -> tuple[float, float]:
        """In m and rad, since it last planned. Infinite for another kind of task."""
        then = self._planned_for
        if then is None or request.path is not then.path or (heading is None) != (self._heading is None):
            return math.inf, math.inf
        turn = math.remainder((heading or 0) - (self._heading or 0), math.tau)
        return math.dist(request.goal, then.goal), abs(turn)

    def _is_spent(self, request: Request) -> bool:
        """Whether the path is used up or out of date, or the robot is no longer getting along it."""
        path, then = self._path, self._planned_for
        assert then
        has_left = len(request.standing.detours) < len(then.standing.detours)
        may_do_better = not path.stretches or self._is_outdated or has_left
        if may_do_better and request.time - then.time > RETRIED_AFTER:
            return True
        if not path.stretches:
            return False
        is_provisional = not path.reaches_goal and len(path.stretches) == 1
        return (
            (request.time - self._progress_at > STALLED_AFTER and not self._is_outdated)
            or path.has_lost(request.pose)
            or (is_provisional and path.driven > min(RENEWED_AFTER, max(path.left, ON_ROUTE)))
            or self._router.field is None  # a given path has passed a cusp
        )

    def _is_obstructed(self, request: Request) -> bool:
        from scipy.spatial import KDTree

        if not self._path.stretches or request.time - self._checked_at < CHECKED_EVERY:
            return False
        self._checked_at, obstacles = (
            request.time,
            np.vstack([self._router.memory.points, request.standing.outlines]),
        )
        if not len(obstacles):
            return False
        discs, radius = KDTree(self._path.swept(self._planner.body)), self._robot.inner_radius
        return bool(np.min(discs.query(obstacles, distance_upper_bound=radius)[0]) < radius)

    def _follow_goal(self, request: Request, heading: float | None) -> None:
        """If a near goal moves aside, reaching it takes a whole manoeuvre. That waits until it rests."""
        old, new = self._path, self._plan(request, heading)
        extended = old.left + math.dist(old.end, request.goal) if old.reaches_goal else math.inf
        if new.left > extended + self._planner.radius:
            self._is_outdated = True
        else:
            self._adopt(new, request.time)

    def _plan(self, request: Request, heading: float | None) -> CarPath:
        self._planned_for, self._heading, field = request, heading, self._router.field_now(request)
        if field is None:
            return CarPath([], reason=self._router.reason or NO_ROUTE)
        path = self._planner.plan(field, request.pose, self._direction, request.goal, heading)
        path.reason = self._router.reason or path.reason
        return path

    def _adopt(self, path: CarPath, time: float) -> None:
        self._path, self._progress_at, self._is_outdated = path, time, False
