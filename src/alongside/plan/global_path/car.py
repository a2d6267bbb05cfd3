"""Guiding a robot that cannot turn on the spot: along a path that it can drive, one direction at a time."""

import math

import numpy as np

from alongside.plan.global_path.car_path import ON_THE_WAY, SPACING, CarPlanner, Stretch
from alongside.plan.global_path.cost_to_go import CostToGo
from alongside.plan.global_path.guidance import STRAIGHT, Guidance
from alongside.plan.global_path.reference import reference
from alongside.plan.global_path.router import GOAL_MOVED, NO_WAY, Request, Router
from alongside.plan.settings import Settings
from alongside.world.robot import Robot

AT_END = 0.06  # m from the end of a stretch
ASTRAY, ASTRAY_TURN = 0.5, 0.8  # m and rad off its path, at which it plans again
RENEWED_AFTER = 1.5  # m along a path that does not reach the goal
RETRIED_AFTER, STALLED_AFTER, CHECKED_EVERY = 1.0, 2.0, 0.25  # s without a path; without progress; for obstacles
NO_ROOM, OCCUPIED = "there is no room to steer to the goal", "something is on the goal, or too near it"


class CarRouter:
    def __init__(self, robot: Robot, settings: Settings, router: Router, look_ahead: float) -> None:
        self._robot, self._settings, self._router, self._look_ahead = robot, settings, router, look_ahead
        self._planner = CarPlanner(robot, settings, router.toll)
        self._stretches, self._passed = list[Stretch](), 0  # what is left, and the points passed of the first
        self._planned_for: Request | None = None
        self._heading: float | None = None
        self._reaches_goal, self._beyond, self._direction, self._trouble = False, 0.0, 0.0, ""
        self._moved_at = self._checked_at = -math.inf
        self._room = math.inf  # as `Guidance.room`

    @property
    def has_finished(self) -> bool:
        """Whether it has come to the end of a path to the goal."""
        return self._reaches_goal and len(self._stretches) == 1 and self._left() < AT_END

    def guidance(self, request: Request, heading: float | None) -> Guidance:
        self._move_on(request)
        if self._is_new(request, heading) or self._is_spent(request) or self._is_obstructed(request):
            self._plan(request, heading)
        if not self._stretches:
            return STRAIGHT._replace(trouble=self._trouble, is_stuck=True)
        (points, headings, self._direction), is_last = self._stretches[0], len(self._stretches) == 1
        first = min(max(self._passed - 1, 0), len(points) - 2)
        points, headings, beyond = points[first:], headings[first:], self._beyond if is_last else 0.0
        if beyond:  # the path goes straight on, so that rollouts do not brake for its end
            onward = self._direction * beyond * np.array([math.cos(headings[-1]), math.sin(headings[-1])])
            points, headings = np.vstack([points, points[-1] + onward]), np.append(headings, headings[-1])
        position, toll = request.pose[:2], self._router.toll
        guidance = reference(points, position, 0.0, self._look_ahead, toll, headings=headings)
        return guidance._replace(room=self._room, trouble=self._trouble)

    def _left(self) -> float:
        return SPACING * (len(self._stretches[0].points) - 1 - self._passed)

    def _move_on(self, request: Request) -> None:
        if not self._stretches:
            return
        reach = max(2 * self._planner.radius, self._settings.top_speed(self._robot))
        ahead = self._stretches[0].points[self._passed :][: round(reach / SPACING)]
        if gained := int(np.hypot(*(ahead - request.pose[:2]).T).argmin()):
            self._passed, self._moved_at = self._passed + gained, request.time
        if self._left() < AT_END and len(self._stretches) > 1:
            self._stretches, self._passed, self._moved_at = self._stretches[1:], 0, request.time

    def _is_new(self, request: Request, heading: float | None) -> bool:
        """Whether the task is not the one that the path was planned for."""
        then, settings = self._planned_for, self._settings
        if then is None or request.path is not then.path or (heading is None) != (self._heading is None):
            return True
        turned = abs(math.remainder((heading or 0) - (self._heading or 0), math.tau))
        return (
            math.dist(request.goal, then.goal) > min(GOAL_MOVED, settings.goal_tolerance / 4)
            or turned > settings.heading_tolerance / 4
            or (self._router.field is None and bool(self._stretches))  # a given path has passed a cusp
            or (len(request.standing) < len(then.standing) and request.time - then.time > RETRIED_AFTER)
        )

    def _is_spent(self, request: Request) -> bool:
        """Whether the path is used up, or the robot is no longer getting along it."""
        if not self._stretches:
            return request.time - self._moved_at > RETRIED_AFTER
        (points, headings, _), (x, y, yaw) = self._stretches[0], request.pose
        is_provisional = not self._reaches_goal and len(self._stretches) == 1
        return (
            request.time - self._moved_at > STALLED_AFTER
            or math.dist((x, y), points[self._passed]) > ASTRAY
            or abs(math.remainder(yaw - headings[self._passed], math.tau)) > ASTRAY_TURN
            or (is_provisional and SPACING * self._passed > min(RENEWED_AFTER, max(self._left(), ON_THE_WAY)))
        )

    def _is_obstructed(self, request: Request) -> bool:
        from scipy.spatial import KDTree

        if not self._stretches or request.time - self._checked_at < CHECKED_EVERY:
            return False
        self._checked_at, obstacles = request.time, np.vstack([self._router.memory.points, request.standing])
        if not len(obstacles):
            return False
        (points, headings, direction), radius = self._stretches[0], self._robot.inner_radius
        rest = Stretch(points[self._passed :], headings[self._passed :], direction)
        discs = KDTree(self._planner.discs([rest, *self._stretches[1:]]))
        return bool(discs.query(obstacles, distance_upper_bound=radius)[0].min() < radius)

    def _plan(self, request: Request, heading: float | None) -> None:
        self._planned_for, self._heading, self._moved_at = request, heading, request.time
        self._stretches, self._passed, self._reaches_goal, self._beyond = [], 0, False, 0.0
        field = self._router.field_now(request)
        self._trouble = self._router.trouble
        if field:
            self._stretches = self._search(field, request)
            self._room = field.narrowest(request.pose[:2], field.local_map.half)
        if not self._stretches:
            self._trouble = self._trouble or (NO_ROOM if field else NO_WAY)

    def _search(self, field: CostToGo, request: Request) -> list[Stretch]:
        planner, settings, given = self._planner, self._settings, (field, request.pose, self._direction)
        reach = settings.top_speed(self._robot) * settings.dt * settings.horizon
        sees_goal = field.end is None and bool(field.local_map.holds(np.array([request.goal]))[0])
        if field.barred or (sees_goal and field.beyond > settings.goal_tolerance / 2):
            self._trouble = self._trouble or OCCUPIED
            return planner.towards(*given, planner.radius + 2 * ON_THE_WAY)  # with room left to turn away
        if sees_goal or field.stops:
            if stretches := planner.to_pose(*given, tuple(field.target), self._heading if sees_goal else None):
                self._reaches_goal = sees_goal
                self._beyond = reach if sees_goal and not settings.stop_at_goal else 0.0
                return stretches
            # There may be room for the last manoeuvre once more of the floor round the goal is on the map.
            return planner.towards(*given, 2 * planner.radius)
        self._beyond = min(field.beyond, reach)
        return planner.towards(*given, ON_THE_WAY)
