"""What the planner answers."""

from collections.abc import Hashable
from typing import Literal, NamedTuple

from alongside.predict import Forecast
from alongside.world.arrays import Floats
from alongside.world.robot import Command

Status = Literal["moving", "arrived", "blocked"]


class Plan(NamedTuple):
    """The command for now, with the path, costs and forecast behind it."""

    command: Command  # (v, omega), or (vx, vy) in the world frame for a holonomic robot; see `Command`
    status: Status
    reason: str  # why the robot is not simply under way; empty if it is
    path: Floats  # (points, 2): from the robot's position on, one point per step
    costs: dict[str, float]  # of that path, by term
    forecast: Forecast
    ids: tuple[Hashable, ...]  # the people in the forecast, in its order

    @property
    def shares(self) -> dict[str, float]:
        """Each term's part of the path's cost."""
        total = sum(map(abs, self.costs.values()))
        return {name: abs(cost) / total if total else 0.0 for name, cost in self.costs.items()}
