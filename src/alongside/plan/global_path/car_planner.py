"""Planning a car's path over a cost-to-go field: where it is to end, and how much room it is to keep."""

import math

import numpy as np

from alongside.plan.global_path.arc_cost import Search, body_gap
from alongside.plan.global_path.car_path import CarPath, Stretch, stretches_of
from alongside.plan.global_path.cost_to_go import CostToGo
from alongside.plan.global_path.hybrid_astar import search
from alongside.plan.settings import Settings
from alongside.world.robot import Point, Pose, Robot

WIDE, NARROW = 1.25, 1.05  # a planned turn's radius over the least, which leaves room to correct errors
LEAST_GAP = 0.05  # m from the body to walls
ON_ROUTE = 0.4  # m from a target that is not yet the goal, at which a path may end
NOWHERE = math.nan, math.nan, math.nan

NO_ROOM = "there is no room to steer to the goal"
OCCUPIED = "something is on the goal, or too near it"


class CarPlanner:
    def __init__(self, robot: Robot, settings: Settings, full_penalty: float) -> None:
        self._settings, self._reverses, self._full_penalty = (
            settings,
            robot.max_reverse_speed > 0,
            full_penalty,
        )
        least, speed = robot.min_turn_radius or 0.0, settings.top_speed(robot)
        self._reach = speed * settings.dt * settings.horizon
        # It prefers turns that it can take at full speed, if they are not much wider.
        self.radius = WIDE * min(max(least, speed / settings.top_turn_rate(robot)), 2 * least)
        self._tightest = NARROW * least
        # A rectangle is covered by a row of discs, with one in the middle. See `Search`.
        length, width = robot.footprint or (0.0, 0.0)
        discs = math.ceil(4 * length / width) | 1 if width else 1
        self.body = (np.arange(discs) - discs // 2) * length / discs
        self._overhang = math.hypot(width, length / discs) / 2 - robot.inner_radius if width else 0.0

    def plan(
        self, field: CostToGo, start: Pose, direction: float, goal: Point, heading: float | None
    ) -> CarPath:
        """To the goal if that is on the local map, else towards it. `direction` is as in `search`."""

        def short_of_target(metres: float) -> list[Stretch]:
            return self._search(field, start, direction, NOWHERE, field.beyond + metres)

        sees_goal = field.end is None and bool(field.local_map.holds(np.array([goal]))[0])
        if field.barred or (sees_goal and field.beyond > self._settings.goal_tolerance / 2):
            # It waits where it still has room to turn away.
            path = CarPath(short_of_target(self.radius + 2 * ON_ROUTE), reason=OCCUPIED)
        elif not (sees_goal or field.stops):
            path = CarPath(short_of_target(ON_ROUTE), onward=min(field.beyond, self._reach))
        else:
            (x, y), yaw = field.target.tolist(), heading if sees_goal and heading is not None else math.nan
            if stretches := self._search(field, start, direction, (x, y, yaw), 0.0):
                drives_on = sees_goal and not self._settings.stop_at_goal
                path = CarPath(stretches, reaches_goal=sees_goal, onward=self._reach * drives_on)
            else:  # there may be room for the manoeuvre once more of the floor round the goal is on the map
                path = CarPath(short_of_target(2 * self.radius))
        path.room = field.narrowest(start[:2], field.local_map.half)
        path.reason = path.reason or ("" if path.stretches else NO_ROOM)
        return path

    def _search(
        self, field: CostToGo, start: Pose, direction: float, goal: Pose, enough: float
    ) -> list[Stretch]:
        """Empty if there is no path, or if the cost-to-go is already low `enough`."""
        local_map, (x, y) = field.local_map, field.local_map.corner.tolist()
        task = Search(
            field=field.march.field,
            slowness=field.march.slowness,
            gaps=local_map.gaps.ravel(),
            cell=local_map.cell,
            full_penalty=self._full_penalty,
            body=self.body,
            overhang=self._overhang,
            least_gap=LEAST_GAP,
            start=(start[0] - x, start[1] - y, start[2]),
            goal=(goal[0] - x, goal[1] - y, goal[2]),
            enough=float(enough),
            reverses=self._reverses,
        )
        at_goal = task._replace(body=np.zeros(1)) if math.isnan(goal[2]) else task
        slack = local_map.cell / 2  # the next cell along a wall may be so much nearer to it
        start_gap, goal_gap = float(body_gap(task, task.start)), float(body_gap(at_goal, task.goal))
        task = task._replace(start_gap=start_gap - slack, goal_gap=goal_gap - slack)
        for radius in self.radius, self._tightest:
            if len(arcs := search(task._replace(radius=radius), direction)):
                return stretches_of(arcs, start)
        return []
