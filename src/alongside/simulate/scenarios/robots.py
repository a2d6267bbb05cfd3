"""From a scenario's robot table to the robot, start and goals of each case."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from alongside.errors import AlongsideError
from alongside.plan import Accompany
from alongside.routes import Guide, Routes
from alongside.routes.routes import spell
from alongside.simulate.scenarios.floor import jittered
from alongside.simulate.scenarios.tables import STEERING, RobotTable, Tour
from alongside.simulate.sensing import Sensing
from alongside.world.arrays import Floats
from alongside.world.robot import Point, Pose, Robot
from alongside.world.workspace import Workspace


class RobotSetup:
    def __init__(
        self, table: RobotTable, workspace: Workspace | None, tick: float, ticks: int, sensing: Sensing
    ) -> None:
        robot = Robot(**{key: getattr(table, key) for key in (*STEERING, "radius", "max_speed")})
        robot = sensing.base_of(robot, stated=table.model_fields_set)
        self.robot = (
            robot if "radius" in table.model_fields_set else replace(robot, radius=robot.outer_radius)
        )
        self._table, self._tick, self._ticks = table, tick, ticks
        self._accompany = table.accompany and Accompany(**table.accompany.model_dump())
        self._routes = Routes(workspace, robot.inner_radius)
        self._guide = Guide(workspace, robot.inner_radius, table.goal_tolerance)
        self._routes.check_room("start", table.origin, must_fit=True)
        if table.steered:
            self._check_goals()
            self._start([np.array(table.origin)], self._goals(0)[0])
        elif table.path:
            self._check_path()

    def fields(self, seed: int) -> dict[str, Any]:
        """The fields of a `Case` if the robot is steered, or else of an `Unsteered`."""
        table = self._table
        places = jittered(self._routes, table.origin, table.jitter, np.random.default_rng([seed, 0]))
        body = {"robot": self.robot, "robot_type": table.type}
        if not table.steered:
            x, y = next(places).tolist()
            return body | {"poses": self._along_path() if table.path else [(x, y, table.yaw or 0.0)]}
        goal, *later = self._goals(seed)
        task: dict[str, Any] = {"goal": goal, "later_goals": later, "goal_tolerance": table.goal_tolerance}
        task |= {"headings": table.headings, "heading_tolerance": table.heading_tolerance}
        task |= {"stay_until": table.stay_until, "accompany": self._accompany}
        return body | task | {"start": self._start(places, goal), "guide": self._guide}

    def _goals(self, seed: int) -> list[Point]:
        return draw_tour(self._table.tour, seed) if self._table.tour else self._table.stops

    def _start(self, places: Iterable[Floats], goal: Point) -> Pose:
        """The pose at the first of the places where the body fits."""
        table, workspace = self._table, self._routes.workspace
        for x, y in (place.tolist() for place in places):
            ahead = self._guide.waypoint((x, y), goal)
            yaw = math.atan2(ahead[1] - y, ahead[0] - x) if table.yaw is None else table.yaw
            if workspace is None or workspace.fits(self.robot, (x, y, yaw)):
                return x, y, yaw
        raise AlongsideError(
            f"At the start {spell(table.origin)} the footprint touches a wall. Move it, or set yaw."
        )

    def _check_goals(self) -> None:
        table, start = self._table, self._table.origin
        legs = list(pairwise([start, *table.stops]))
        if table.tour:
            legs = [(start, goal) for goal in table.tour.next]
            legs += [(place, goal) for place, goals in table.tour.next.items() for goal in goals]
        for before, goal in legs:
            self._guide.check(start, goal)
            if math.dist(before, goal) <= table.goal_tolerance and not (table.tour and before is start):
                raise AlongsideError(
                    f"The goal {spell(goal)} is within goal_tolerance of {spell(before)}, where the robot "
                    "is before. Move it, or leave it out."
                )
        if self._routes.workspace and table.max_speed * self._tick >= 2 * self.robot.inner_radius:
            raise AlongsideError("At max_speed it could jump a wall in one tick. Shorten the tick.")

    def _corners(self) -> list[Point]:
        return [self._table.origin, *self._table.path, *[self._table.origin] * self._table.loop]

    def _check_path(self) -> None:
        if len(set(self._corners())) < 2:
            raise AlongsideError("The path never leaves the start. For a standing robot, leave it out.")
        if workspace := self._routes.workspace:
            reach = self.robot.radius - 1e-9  # a path may graze a wall
            for a, b in pairwise(self._corners()):
                if len(workspace.edge_index.query(shapely.LineString([a, b]), "dwithin", reach)):
                    raise AlongsideError(
                        f"The path from {spell(a)} to {spell(b)} touches a wall. Lead it round."
                    )

    def _along_path(self) -> list[Pose]:
        line = shapely.LineString(self._corners())
        travelled = self.robot.max_speed * self._tick * np.arange(self._ticks + 2)
        if self._table.loop:
            travelled %= line.length
        else:
            travelled = np.append(travelled[travelled < line.length - 1e-9], line.length)
        x, y = shapely.get_coordinates(shapely.line_interpolate_point(line, travelled)).T
        yaw = np.arctan2(np.diff(y), np.diff(x))
        return list(zip(x.tolist(), y.tolist(), [*yaw.tolist(), float(yaw[-1])], strict=True))


def draw_tour(tour: Tour, seed: int) -> list[Point]:
    """With a mirror, each odd seed has the mirror image of the even seed before it."""
    pair, is_odd = divmod(seed, 2) if tour.mirror else (seed, 0)
    random, choices, goals = np.random.default_rng([pair, 1]), list(tour.next), []
    for _ in range(tour.legs):
        goals.append(choices[random.integers(len(choices))])
        choices = tour.next[goals[-1]]
    images = {a: b for places in tour.mirror for a, b in (places, places[::-1])}
    return [images.get(goal, goal) for goal in goals] if is_odd else goals
