"""The cost-to-go along the part of a route that is on the local map, as a field for the kernel."""

import math
from typing import Literal, NamedTuple

import numpy as np
from typing_extensions import Self

from alongside.plan.global_path.fast_marching import SIDE, FastMarching
from alongside.plan.global_path.guidance import STRAIGHT, UNKNOWN, Guidance, GuidanceLayout
from alongside.plan.global_path.local_map import STEEPEST, LocalMap
from alongside.world.arrays import Floats
from alongside.world.robot import Point

HOME = 0.4  # m from the field's target, within which a rollout heads straight on
FARTHEST = 100.0  # m beyond the target that count, so that float32 still resolves a step
NEAR_GOAL = 1.5  # m from the goal, within which a route that is cut short is taken to end at it
AT_RIM = 1.5  # m

SIDEWAYS = np.arange(-5, 6)  # cells across the route, within which the widest gap is looked for

Ending = Literal["goal", "stop", "onward"]


class CostToGo(NamedTuple):
    """Leads to the last point of a route that the robot can reach, before the route leaves the local map."""

    local_map: LocalMap
    march: FastMarching
    target: Floats
    beyond: float  # m from the target to the goal
    end: Floats | None  # a point straight on that stands for the rest of the route; None for the goal
    barred: bool  # the route goes on where the robot cannot
    stops: bool  # at the target
    steepest: float

    @classmethod
    def of(
        cls, local_map: LocalMap, route: Floats, ending: Ending, left: float = 0, pull: float = 0
    ) -> Self | None:
        """`left` metres follow a route that goes onward. With a `pull`, the robot keeps to the route."""
        held = int(local_map.holds(route).cumprod().sum())
        if not len(reached := np.flatnonzero(local_map.reaches(route[:held]))):
            return None
        last = int(reached[-1])
        target, length = route[last], float(np.linalg.norm(np.diff(route[last:], axis=0), axis=1).sum())
        straight = math.dist(target, route[-1])
        # What is at the rim of the map may turn out to be small.
        is_cut = last < held - 1 and (held == len(route) or math.dist(target, route[held - 1]) > AT_RIM)
        sights_goal = ending == "goal" and length < min(straight + HOME, NEAR_GOAL if is_cut else FARTHEST)
        barred = is_cut and not sights_goal
        stops = barred or (ending == "stop" and held == len(route))
        beyond = 0.0 if stops else straight if sights_goal else min(length + left, FARTHEST)
        onward = route[min(last + 1, len(route) - 1)] - route[max(last - 1, 0)]
        end = None if sights_goal else target + onward * beyond / (math.hypot(*onward) + 1e-9)
        march = local_map.march(target, beyond, route if pull else None, pull)
        # No short cut may gain on driving along a given path.
        return cls(local_map, march, target, beyond, end, barred, stops, 1.0 if pull else STEEPEST)

    def seen_from(self, position: Point, goal: Point, stride: float) -> Guidance:
        local_map, field = self.local_map, self.march.field.reshape(SIDE, SIDE, 4)
        if (cell := local_map.nearest(position)) is None or field[cell][0] == UNKNOWN:
            return STRAIGHT
        distance, x, y, _ = field[cell].tolist()
        corner = local_map.corner - position
        end = np.subtract(goal if self.end is None else self.end, position)
        off_x, off_y = corner + local_map.cell * np.add(cell[::-1], 0.5)
        distance += off_x * x + off_y * y
        home = self.beyond + (max(HOME, stride) if self.beyond > HOME else HOME)
        aim_x, aim_y, distance = (
            (*end, math.hypot(*end)) if distance < home else (x * distance, y * distance, distance)
        )
        (end_x, end_y), (x_min, y_min) = end, corner
        layout = GuidanceLayout(
            aim_x, aim_y, distance, end_x, end_y, home, self.steepest, x_min, y_min, local_map.cell, SIDE
        )
        return Guidance(layout, self.march.field)

    def trace(self, position: Point, metres: float) -> Floats:
        """Points along the route, two cells apart."""
        return np.asarray(
            self.local_map.corner + self.local_map.cell * self._descend(position, metres)[:, :2]
        )

    def narrowest(self, position: Point, metres: float) -> float:
        """The gap to the walls in the middle of the route's narrowest place within so many metres."""
        visited = self._descend(position, metres)
        between = visited + np.pad(visited[:, 2:], ((0, 0), (0, 2)))
        xs, ys, along_x, along_y = np.vstack([visited, between]).T[..., None]
        rows, columns = (
            at.astype(np.intp).clip(0, SIDE - 1) for at in (ys + SIDEWAYS * along_x, xs - SIDEWAYS * along_y)
        )
        return float(self.local_map.gaps[rows, columns].max(axis=1).min(initial=np.inf))

    def _descend(self, position: Point, metres: float) -> Floats:
        """Rows of x and y, in cells, and the direction to go from there."""
        field, start, visited = self.march.field, self.local_map.nearest(position), []
        x, y = (0.0, 0.0) if start is None else (start[1] + 0.5, start[0] + 0.5)
        for _ in range(round(metres / self.local_map.cell / 2)):
            distance, to_x, to_y, _ = field[int(y) * SIDE + int(x)].tolist()
            if not self.beyond + HOME / 2 < distance < UNKNOWN / 2:
                break
            visited.append((x, y, to_x, to_y))
            x, y = min(max(x + 2 * to_x, 0), SIDE - 1), min(max(y + 2 * to_y, 0), SIDE - 1)
        return np.reshape(visited, (-1, 4))
