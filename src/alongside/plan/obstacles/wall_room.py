"""The room that the robot keeps from walls for the error of its pose, and when it gives that up."""

import math
from collections.abc import Mapping

from alongside.plan.costs.collision import Collision
from alongside.plan.costs.walls import Walls
from alongside.plan.diagnosis import NOTHING_BETTER
from alongside.plan.global_path.router import BARRED, IN_A_WALL

GOES_IN, RETURNS_IN = 0.3, 5.0  # s
SQUEEZED = 0.3  # the cost of both walls and people, from which a plan passes tightly between them
BY_WALLS = (BARRED, IN_A_WALL, NOTHING_BETTER, "the workspace cost bars the way to the goal")


class WallRoom:
    def __init__(self, walls: Walls) -> None:
        self._margin = walls.margin
        self._kept = self._kept_by_people = 1.0  # fractions

    def room(self, wanted: float, narrowest: float, pose_error: float) -> float:
        """`narrowest` is the least gap to a wall that the route and the goal leave.

        To pass someone it gives up only what is more than the measured `pose_error` requires.
        """
        wanted = max(wanted * self._kept_by_people, min(wanted, 2 * pose_error))
        return max(min(wanted, narrowest - self._margin), 0.0) * self._kept

    def update(self, reason: str, costs: Mapping[str, float], period: float) -> None:
        """Where only a squeeze leads on, the room goes quickly. It returns slowly."""
        is_squeezed = bool(costs) and min(costs[Collision.name], costs[Walls.name]) > SQUEEZED
        self._kept = _faded(self._kept, reason in BY_WALLS, period)
        self._kept_by_people = _faded(self._kept_by_people, is_squeezed, period)


def _faded(kept: float, goes: bool, period: float) -> float:
    return kept * math.exp(-period / GOES_IN) if goes else kept + (1 - kept) * period / RETURNS_IN
