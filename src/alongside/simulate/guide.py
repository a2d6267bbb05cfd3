"""The way round walls for a controller that finds none itself, such as Bi³'s, ORCA or a policy."""

import math

import numpy as np

from alongside.routes import Routes
from alongside.world.robot import Point
from alongside.world.workspace import Workspace

OVERSHOOT = 0.3  # m and the tolerance beyond a corner, since a controller stops at the point it is given
RINGS = np.linspace(0, 0.9, 7)[:, None, None] * [
    (math.cos(angle), math.sin(angle)) for angle in np.linspace(0, math.tau, 24, endpoint=False)
]


class Guide:
    """For a disc of `radius` that must come within `tolerance` of its goals."""

    def __init__(self, workspace: Workspace | None = None, radius: float = 0, tolerance: float = 0) -> None:
        self._workspace, self._radius, self._tolerance = workspace, radius, tolerance
        self._routes = Routes(workspace, radius) if workspace else None
        self._berths = dict[Point, Point | None]()

    def distance(self, position: Point, goal: Point) -> float:
        """The length of the shortest way, which is infinite if there is none."""
        if self._routes is None:
            return math.dist(position, goal)
        berth = self._berth(goal)
        return float(self._routes.lengths(np.array([position]), np.array([berth]))[0]) if berth else math.inf

    def waypoint(self, position: Point, goal: Point) -> Point:
        """What to head for now: the goal if the way is clear, else a point just past the next corner."""
        if self._routes is None or (berth := self._berth(goal)) is None:
            return goal
        targets, beyond = self._routes.next_targets(np.array([position]), np.array([berth]))
        if not 0 < beyond[0] < math.inf:
            return berth if math.dist(position, berth) > self._tolerance else goal
        ahead = targets[0] - position
        further = min(beyond[0], OVERSHOOT + self._tolerance)
        x, y = targets[0] + ahead * further / max(math.hypot(*ahead), 1e-9)
        return float(x), float(y)

    def _berth(self, goal: Point) -> Point | None:
        """The point nearest to the goal at which the robot fits and has arrived."""
        if self._workspace and goal not in self._berths:
            spots = goal + self._tolerance * RINGS.reshape(-1, 2)
            free = spots[self._workspace.clearance(spots) > self._radius].tolist()
            self._berths[goal] = tuple(free[0]) if free else None
        return self._berths[goal]
