"""The route round walls for a controller that finds none itself, such as Bi³'s, ORCA or a policy."""

import math

import numpy as np

from alongside.routes.routes import Routes
from alongside.world.robot import Point
from alongside.world.workspace import Workspace

OVERSHOOT = 0.3  # m beyond a corner, plus the tolerance, since a controller stops at the point it is given
RINGS = np.linspace(0, 0.9, 7)[:, None, None] * [
    (math.cos(angle), math.sin(angle)) for angle in np.linspace(0, math.tau, 24, endpoint=False)
]


class Guide:
    """For a disc of `radius` that must come within `tolerance` of its goals."""

    def __init__(self, workspace: Workspace | None = None, radius: float = 0, tolerance: float = 0) -> None:
        self._workspace, self._radius, self._tolerance = workspace, radius, tolerance
        self._routes = Routes(workspace, radius) if workspace else None
        self._stopping_points = dict[Point, Point | None]()

    def distance(self, position: Point, goal: Point) -> float:
        """The length of the shortest route, which is infinite if there is none."""
        if self._routes is None:
            return math.dist(position, goal)
        stop = self._stopping_point(goal)
        return float(self._routes.lengths(np.array([position]), np.array([stop]))[0]) if stop else math.inf

    def waypoint(self, position: Point, goal: Point) -> Point:
        """What to head for now: the goal if the line is clear, else a point just past the next corner."""
        if self._routes is None or (stop := self._stopping_point(goal)) is None:
            return goal
        targets, beyond = self._routes.next_targets(np.array([position]), np.array([stop]))
        if not 0 < beyond[0] < math.inf:
            return stop if math.dist(position, stop) > self._tolerance else goal
        ahead = targets[0] - position
        further = min(beyond[0], OVERSHOOT + self._tolerance)
        x, y = targets[0] + ahead * further / max(math.hypot(*ahead), 1e-9)
        return float(x), float(y)

    def check(self, start: Point, goal: Point) -> None:
        """Refuse a goal that the disc cannot get near enough to, with the reason."""
        if self._routes and math.isinf(self.distance(start, goal)):
            self._routes.check(start, self._stopping_point(goal) or goal, must_fit=True)

    def _stopping_point(self, goal: Point) -> Point | None:
        """The point nearest to the goal at which the robot fits and has arrived."""
        if self._workspace and goal not in self._stopping_points:
            spots = goal + self._tolerance * RINGS.reshape(-1, 2)
            free = spots[self._workspace.clearance(spots) > self._radius].tolist()
            self._stopping_points[goal] = tuple(free[0]) if free else None
        return self._stopping_points[goal]
