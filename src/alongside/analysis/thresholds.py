"""The limits by which navigation is judged."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import PositiveFloat

from alongside.files.settings import CheckedSettings


@dataclass(frozen=True)
class Thresholds(CheckedSettings):
    usual_limits: ClassVar = {"ge": 0}

    goal_tolerance: float = 0.3  # m
    time_limit: float | None = None  # s from the robot's first point
    personal_space: float = 0.5  # m between surfaces
    stall_speed: float = 0.05  # m/s
    progress: float = 0.1  # m nearer to the goal...
    progress_period: float = 5.0  # ...in every so many seconds
    robot_radius: float = 0.3  # m, for agents whose radius the scene does not give
    person_radius: float = 0.25
    # Length and width, if the scene has none.
    robot_footprint: tuple[PositiveFloat, PositiveFloat] | None = None  # m
