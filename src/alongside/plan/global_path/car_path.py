"""Planning a car's path over a cost-to-go field: where it is to end, and how much room it is to keep."""

import math
from typing import NamedTuple

import numpy as np

from alongside.plan.global_path.arc_cost import Search, body_gap
from alongside.plan.global_path.cost_to_go import CostToGo
from alongside.plan.global_path.hybrid_astar import search
from alongside.plan.settings import Settings
from alongside.world.arrays import Floats, as_pairs
from alongside.world.robot import Point, Pose, Robot

SPACING = 0.05  # m, at most, between the points of a path
WIDE, NARROW = 1.25, 1.05  # a planned turn's radius over the least, which leaves room to correct errors
LEAST_GAP = 0.05  # m from the body to walls
ON_THE_WAY = 0.4  # m from a target that is only on the way, at which a path may end


class Stretch(NamedTuple):
    """A part of a path between two changes of direction."""

    points: Floats
    headings: Floats
    direction: float  # 1 forwards, -1 backwards


class CarPlanner:
    def __init__(self, robot: Robot, settings: Settings, full_toll: float) -> None:
        least = robot.min_turn_radius or 0.0
        at_speed = settings.top_speed(robot) / settings.top_turn_rate(robot)
        self._radii = WIDE * min(max(least, at_speed), 2 * least), NARROW * least
        self._reverses, self._full_toll, self.radius = robot.max_reverse_speed > 0, full_toll, self._radii[0]
        # A rectangle is covered by a row of discs, with one in the middle.
        length, width = robot.footprint or (0.0, 0.0)
        discs = math.ceil(4 * length / width) | 1 if width else 1
        self._body = (np.arange(discs) - discs // 2) * length / discs
        self._overhang = math.hypot(width, length / discs) / 2 - robot.inner_radius if width else 0.0

    def to_pose(
        self, field: CostToGo, start: Pose, direction: float, goal: Point, heading: float | None
    ) -> list[Stretch]:
        """Empty if no path was found. `direction` is that in which the car has been driving."""
        task = self._task(field, start, (*goal, math.nan if heading is None else heading), 0.0)
        return self._search(task, start, direction)

    def towards(self, field: CostToGo, start: Pose, direction: float, short_by: float) -> list[Stretch]:
        """To so many metres before the field's target, at any heading. Empty too if it is that near already."""
        task = self._task(field, start, (math.nan, math.nan, math.nan), field.beyond + short_by)
        return self._search(task, start, direction)

    def discs(self, stretches: list[Stretch]) -> Floats:
        """The centres of the discs that cover the robot, all along a path."""
        points = np.concatenate([stretch.points for stretch in stretches]) @ (1, 1j)
        ahead = np.exp(1j * np.concatenate([stretch.headings for stretch in stretches]))
        return as_pairs((points[:, None] + ahead[:, None] * self._body).ravel())

    def _task(self, field: CostToGo, start: Pose, goal: Pose, enough: float) -> Search:
        local_map, (x, y) = field.local_map, field.local_map.corner.tolist()
        start, goal = (start[0] - x, start[1] - y, start[2]), (goal[0] - x, goal[1] - y, goal[2])
        maps = field.march.field, field.march.slowness, local_map.gaps.ravel(), local_map.cell
        task = Search(
            *(*maps, self._full_toll, self._body, self._overhang, LEAST_GAP),
            *(start, 0.0, goal, 0.0, float(enough), self.radius, self._reverses),
        )
        at_goal = task._replace(body=np.zeros(1)) if math.isnan(goal[2]) else task
        slack = local_map.cell / 2  # the next cell along a wall may be so much nearer to it
        return task._replace(
            start_gap=float(body_gap(task, start)) - slack, goal_gap=float(body_gap(at_goal, goal)) - slack
        )

    def _search(self, task: Search, start: Pose, direction: float) -> list[Stretch]:
        for radius in self._radii:
            if len(arcs := search(task._replace(radius=radius), direction)):
                return _stretches_of(arcs, start)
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
