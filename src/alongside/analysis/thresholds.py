"""The limits by which navigation is judged."""

from dataclasses import dataclass, fields

from alongside.checks import as_floats, check_number, check_positive


@dataclass(frozen=True)
class Thresholds:
    goal_tolerance: float = 0.3  # m
    time_limit: float | None = None  # s from the robot's first point
    personal_space: float = 0.5  # m between surfaces
    stall_speed: float = 0.05  # m/s
    progress: float = 0.1  # m nearer to the goal...
    progress_period: float = 5.0  # ...in every so many seconds
    robot_radius: float = 0.3  # m, for agents whose radius the scene does not give
    person_radius: float = 0.25
    robot_footprint: tuple[float, float] | None = None  # m: length and width, where the scene gives none

    def __post_init__(self) -> None:
        if self.robot_footprint is not None:
            for side in as_floats("robot_footprint", self.robot_footprint, ("length", "width")):
                check_positive("Each side of robot_footprint", side)
        for field in fields(self)[:-1]:
            if field.name != "time_limit" or self.time_limit is not None:
                check_number(field.name, getattr(self, field.name), 0)
