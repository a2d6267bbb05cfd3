"""Guiding a robot that cannot turn on the spot: along a path that it can drive, one direction at a time."""

import math
from typing import NamedTuple

import numpy as np

from alongside.plan.global_path.cost_to_go import CostToGo
from alongside.plan.global_path.guidance import STRAIGHT, Guidance
from alongside.plan.global_path.hybrid_astar import Search, search
from alongside.plan.global_path.reference import reference
from alongside.plan.global_path.router import GOAL_MOVED, NO_WAY, Request, Router
from alongside.plan.settings import Settings
from alongside.world.arrays import Floats, as_pairs
from alongside.world.robot import Pose, Robot

SLACK = 1.25  # its planned turns are so much wider than it can drive, which leaves room to correct
SPACING = 0.05  # m between the points of a path
WANTED_GAPS = (0.12, 0.03)  # m from walls: each is tried in turn
AT_END, ASTRAY, ASTRAY_TURN = (
    0.06,
    0.5,
    0.8,
)  # m from a stretch's end; m and rad off it, after which it plans anew
RENEWED_AFTER, RETRIED_AFTER = 1.5, 1.0  # m along a path that does not reach the goal; s after finding none
NO_ROOM = "there is no room to steer to the goal"


class Stretch(NamedTuple):
    """A part of a path between two changes of direction."""

    points: Floats
    headings: Floats
    direction: float  # 1 forwards, -1 backwards


class CarRouter:
    def __init__(self, robot: Robot, settings: Settings, router: Router, look_ahead: float) -> None:
        self._robot, self._router, self._look_ahead = robot, router, look_ahead
        self._radius = SLACK * max(
            robot.min_turn_radius or 0, settings.top_speed(robot) / settings.top_turn_rate(robot)
        )
        length, width = robot.footprint or (0.0, 0.0)
        discs = math.ceil(2 * length / width) | 1 if width else 1
        self._body = (np.arange(discs) - discs // 2) * length / discs
        self._overhang = math.hypot(width, length / discs) / 2 - robot.inner_radius if width else 0.0
        self._stretches, self._done, self._beyond, self._gap = list[Stretch](), 0, 0.0, 0.0
        self._planned_for: tuple[Request, float | None] | None = None
        self._reaches_goal, self._trouble, self._direction = False, "", 0.0

    @property
    def has_finished(self) -> bool:
        """Whether it has come to the end of a path to the goal."""
        return self._reaches_goal and len(self._stretches) == 1 and self._left() < 2 * AT_END

    def guidance(self, request: Request, heading: float | None, obstacles_changed: bool) -> Guidance:
        self._move_on(request.pose)
        if self._needs_path(request, heading, obstacles_changed):
            self._plan(request, heading)
        if not self._stretches:
            return STRAIGHT._replace(trouble=self._trouble, is_stuck=True)
        (points, headings, self._direction), first = self._stretches[0], max(self._done - 1, 0)
        first, beyond = min(first, len(points) - 2), self._beyond if len(self._stretches) == 1 else 0.0
        guidance = reference(
            points[first:],
            request.pose[:2],
            beyond,
            self._look_ahead,
            self._router.toll,
            headings=headings[first:],
        )
        return guidance._replace(room=self._gap, trouble=self._trouble)

    def _left(self) -> float:
        return SPACING * (len(self._stretches[0].points) - 1 - self._done)

    def _move_on(self, pose: Pose) -> None:
        if self._stretches:
            ahead = self._stretches[0].points[self._done :][: round(2 * self._radius / SPACING)]
            self._done += int(np.hypot(*(ahead - pose[:2]).T).argmin())
            if self._left() < AT_END and len(self._stretches) > 1:
                self._stretches, self._done = self._stretches[1:], 0

    def _needs_path(self, request: Request, heading: float | None, obstacles_changed: bool) -> bool:
        if self._planned_for is None:
            return True
        (then, old_heading), pose = self._planned_for, request.pose
        if math.dist(request.goal, then.goal) > GOAL_MOVED or (heading is None) != (old_heading is None):
            return True
        if (
            request.path is not then.path
            or abs(math.remainder((heading or 0) - (old_heading or 0), math.tau)) > 0.05
        ):
            return True
        if not self._stretches or self._left() < AT_END / 2:
            return request.time - then.time > RETRIED_AFTER
        points, headings, _ = self._stretches[0]
        turned = abs(math.remainder(pose[2] - headings[self._done], math.tau))
        if math.dist(pose[:2], points[self._done]) > ASTRAY or turned > ASTRAY_TURN:
            return True
        if not self._reaches_goal and len(self._stretches) == 1 and SPACING * self._done > RENEWED_AFTER:
            return True
        return (obstacles_changed or len(request.standing) > 0) and self._is_obstructed(request)

    def _is_obstructed(self, request: Request) -> bool:
        from scipy.spatial import KDTree

        path = np.vstack(
            [self._stretches[0].points[self._done :], *(one.points for one in self._stretches[1:])]
        )
        obstacles = np.vstack([self._router.memory.points, request.standing])
        is_due = (
            self._planned_for is not None and request.time - self._planned_for[0].time > RETRIED_AFTER / 4
        )
        return is_due and bool((KDTree(path).query(obstacles)[0] < self._robot.inner_radius).any())

    def _plan(self, request: Request, heading: float | None) -> None:
        self._planned_for, self._stretches, self._done = (request, heading), [], 0
        field = self._router.field_now(request)
        self._trouble = self._router.trouble or ("" if field else NO_WAY)
        if field is None:
            return
        goal = np.array([request.goal])
        sees_goal = field.end is None and bool(field.local_map.holds(goal)[0])
        self._reaches_goal = sees_goal and bool(field.local_map.reaches(goal)[0])
        stops = sees_goal or field.stops
        end = request.goal if self._reaches_goal else field.target if stops else (math.nan, math.nan)
        self._beyond, yaw = (
            0.0 if stops else field.beyond,
            heading if sees_goal and heading is not None else math.nan,
        )
        self._stretches = self._search(field, request.pose, (end[0], end[1], yaw))
        if not self._stretches and stops and math.dist(request.pose[:2], end) > 3 * self._radius:
            # There may be room for the last manoeuvre once more of the floor round the goal is on the map.
            self._reaches_goal, self._stretches = False, self._search(field, request.pose, (math.nan,) * 3)
        self._trouble = self._trouble if self._stretches else self._trouble or NO_ROOM

    def _search(self, field: CostToGo, pose: Pose, end: Pose) -> list[Stretch]:
        local_map, march, robot = field.local_map, field.march, self._robot
        (x, y), (end_x, end_y) = (pose[:2] - local_map.corner).tolist(), (end[:2] - local_map.corner).tolist()
        ends = np.array([(x, y, pose[2]), (end_x, end_y, np.nan_to_num(end[2]))])[: 1 + (end_x == end_x)]
        discs = (ends[:, :2] @ (1, 1j))[:, None] + np.exp(1j * ends[:, 2:]) * self._body
        cells = (as_pairs(discs) / local_map.cell).astype(np.intp).clip(0, len(local_map.gaps) - 1)
        at_ends = float(local_map.gaps[cells[..., 1], cells[..., 0]].min()) - 0.02  # it has to fit there
        for self._gap in WANTED_GAPS:  # noqa: B020
            least_gap = min(self._gap + self._overhang, at_ends)
            maps = march.field, march.slowness, local_map.gaps.ravel(), self._body, float(local_map.cell)
            task = Search(
                *maps,
                least_gap,
                self._radius,
                robot.max_reverse_speed > 0,
                float(field.beyond),
                end_x,
                end_y,
                end[2],
            )
            if len(arcs := search(task, x, y, pose[2], self._direction)):
                return _stretches_of(arcs, pose)
        return []


def _stretches_of(arcs: Floats, start: Pose) -> list[Stretch]:
    stretches, position, yaw = [], complex(*start[:2]), start[2]
    arcs = arcs[abs(arcs[:, 1]) > 1e-4]
    for same_way in np.split(arcs, np.flatnonzero(np.diff(np.sign(arcs[:, 1]))) + 1) if len(arcs) else ():
        (curvatures, lengths), direction = same_way.T, float(np.sign(same_way[0, 1]))
        ends = np.append(0, abs(lengths).cumsum())
        along = np.linspace(0, ends[-1], math.ceil(ends[-1] / SPACING) + 1)
        headings = yaw + np.interp(along, ends, np.append(0, (curvatures * lengths).cumsum()))
        moves = direction * along[1] * np.exp(1j * (headings[1:] + headings[:-1]) / 2)
        points = position + np.append(0, moves.cumsum())
        stretches.append(Stretch(np.ascontiguousarray(as_pairs(points)), headings, direction))
        position, yaw = points[-1], headings[-1]
    return stretches
