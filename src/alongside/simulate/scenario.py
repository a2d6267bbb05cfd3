"""What a scenario is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from alongside.world.arrays import Floats
from alongside.world.robot import Point, Pose, Robot
from alongside.world.workspace import Workspace


class People(Protocol):
    """Everyone but the robot, during one episode."""

    ids: list[str]
    positions: Floats  # (people, 2), NaN for those out of view

    def advance(self, robot_from: Point, robot_to: Point) -> bool:
        """Move on by one tick, during which the robot moves as given. Return whether it hit anyone."""
        ...


@dataclass(frozen=True)
class Case:
    """One task, which every controller gets."""

    name: str
    seed: int  # for the controller
    robot: Robot
    start: Pose
    goal: Point
    goal_tolerance: float  # m
    person_radius: float  # m
    tick: float  # s
    ticks: int  # before time runs out
    people: Callable[[], People]  # fresh for each episode
    workspace: Workspace | None = None
    start_ns: int = 0


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str  # a sentence for the report
    protocol: dict[str, Any]  # stored with the run
    cases: Sequence[Case]
