"""The result of one control cycle."""

from typing import Literal, NamedTuple

from alongside.plan import Plan
from alongside.ros.reading import Location
from alongside.simulate.scenario import Goal
from alongside.world.arrays import Floats
from alongside.world.robot import Point

Twist = tuple[float, float, float]  # forwards, leftwards and about the vertical, in the robot's own frame
STILL: Twist = (0.0, 0.0, 0.0)
Status = Literal["waiting", "moving", "blocked", "arrived", "stopped"]


class Decision(NamedTuple):
    status: Status
    reason: str
    time: float
    goal: Goal | None  # of the current trip. When accompanying, the person's position
    location: Location | None = None  # if it is fresh
    people: dict[str, Point] | None = None  # if they are fresh
    plan: Plan | None = None
    twist: Twist = STILL
    planning_s: float = 0.0
    obstacles: Floats | None = None  # the points that the plan avoids
    cause: type[Exception] | None = None  # the type of the error that stopped the robot
