"""The extra margin from walls that allows for pose error. It shrinks while it keeps the robot from moving."""

import math
from collections.abc import Mapping

from alongside.plan.costs.collision import Collision
from alongside.plan.costs.walls import Walls
from alongside.plan.diagnosis import NOTHING_BETTER
from alongside.plan.global_path.router import BARRED, IN_A_WALL

GOES_IN, RETURNS_IN = 0.3, 5.0  # s, the time constants with which the margin shrinks and recovers
LEAST_SIGMAS = 1.5  # standard deviations of the pose that it keeps however narrow the route is somewhere
SQUEEZED = 0.3  # the cost of both walls and people, from which a plan passes tightly between them
BY_WALLS = (BARRED, IN_A_WALL, NOTHING_BETTER, "the workspace cost bars the way to the goal")


class WallRoom:
    def __init__(self, walls: Walls) -> None:
        self._margin = walls.margin
        self._kept = self._kept_by_people = 1.0  # of the margin: while blocked, and while passing people

    def room(self, wanted: float, narrowest: float, pose_error: float) -> float:
        """The part of the `wanted` extra margin that applies now, in metres.

        `narrowest` is the least gap to a wall along the route and at the goal. To squeeze past a person, the
        margin shrinks no further than twice the measured `pose_error`.
        """
        wanted = max(wanted * self._kept_by_people, min(wanted, 2 * pose_error))
        return min(wanted, max(narrowest - self._margin, LEAST_SIGMAS * pose_error)) * self._kept

    def update(self, reason: str, costs: Mapping[str, float], period: float) -> None:
        """Shrink the margin quickly while the robot is blocked or squeezed, and else restore it slowly."""
        is_squeezed = bool(costs) and min(costs[Collision.name], costs[Walls.name]) > SQUEEZED
        self._kept = _faded(self._kept, reason in BY_WALLS, period)
        self._kept_by_people = _faded(self._kept_by_people, is_squeezed, period)


def _faded(kept: float, goes: bool, period: float) -> float:
    return kept * math.exp(-period / GOES_IN) if goes else kept + (1 - kept) * period / RETURNS_IN
