"""A robot's body and limits, and how it moves under a command."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from operator import length_hint
from typing import Annotated

from pydantic import Field

from alongside.checks import as_floats, check_choice, check_number
from alongside.errors import AlongsideError
from alongside.files.settings import CheckedSettings, setting
from alongside.world.categories import RESPONSES as RESPONSES
from alongside.world.motion import DRIVES
from alongside.world.motion.model import Limits, MotionModel

Point = tuple[float, float]
Pose = tuple[float, float, float]  # x, y, yaw
# (v, omega), or (vx, vy) in the world frame for a holonomic robot, with omega as a third value if it turns.
Command = tuple[float, ...]
Side = Annotated[float, Field(ge=0.02, le=6)]  # m, of a footprint


@dataclass(frozen=True)
class Robot(CheckedSettings):
    """A disc or a rectangle on wheels. An acceleration limit of None means that the base has none.

    With a `footprint`, that is what must touch nothing, and `radius` is only the size that people react to.
    """

    drive: str  # "differential", "holonomic" or "ackermann"
    radius: float = setting(ge=0, le=10)  # m
    max_speed: float = setting(ge=0.001, le=50)  # m/s
    max_turn_rate: float = setting(2.0, ge=0.001, le=50)  # rad/s
    _: KW_ONLY
    max_reverse_speed: float = 0.0  # m/s; 0 since most robots that steer cannot see behind them
    max_acceleration: float | None = setting(None, gt=0)  # m/s², braking included
    max_turn_acceleration: float | None = setting(None, gt=0)  # rad/s²
    footprint: tuple[Side, Side] | None = None  # m: length and width, centred on the pose
    delay: float = setting(0.0, ge=0, le=2)  # s from sending a command until the base carries it out
    min_turn_radius: float | None = None  # m, for an ackermann robot

    def name_of(self, field: str) -> str:
        return {"delay": "delay, in seconds,", "footprint": "footprint (length, width)"}.get(field, field)

    def check(self) -> None:
        check_choice("drive", self.drive, DRIVES)
        check_number("max_reverse_speed", self.max_reverse_speed, 0, self.max_speed * self.model.steers)
        if not self.model.turns_on_the_spot:
            check_number(f"min_turn_radius, for the {self.drive} drive,", self.min_turn_radius, 0.05, 10)
        elif self.min_turn_radius is not None:
            raise AlongsideError(f"A {self.drive} robot turns on the spot. Leave min_turn_radius out.")

    @cached_property
    def model(self) -> type[MotionModel]:
        return DRIVES[self.drive]

    @cached_property
    def holonomic(self) -> bool:
        """Whether it can move one way and face another."""
        return not self.model.steers

    @cached_property
    def limits(self) -> Limits:
        return Limits(
            self.max_speed,
            self.max_reverse_speed,
            self.max_turn_rate,
            self.min_turn_radius or 0.0,
            1 / (self.max_acceleration or math.inf),
            1 / (self.max_turn_acceleration or math.inf),
        )

    @property
    def inner_radius(self) -> float:
        """The radius of the body's inscribed circle."""
        return min(self.footprint) / 2 if self.footprint else self.radius

    @property
    def outer_radius(self) -> float:
        """The radius of the body's circumscribed circle."""
        return math.hypot(*self.footprint) / 2 if self.footprint else self.radius

    def corners(self, pose: Pose) -> list[Point]:
        """The footprint's corners at `pose`, counter-clockwise. Empty for a disc."""
        if not self.footprint:
            return []
        (x, y, yaw), (length, width) = pose, self.footprint
        cos, sin = math.cos(yaw) / 2, math.sin(yaw) / 2
        signed = ((length, width), (-length, width), (-length, -width), (length, -width))
        return [(x + a * cos - b * sin, y + a * sin + b * cos) for a, b in signed]

    def as_command(self, name: str, values: object) -> Command:
        """Check that `values` have the form of this robot's commands."""
        turns = self.holonomic and length_hint(values) == 3
        return as_floats(name, values, self.model.controls + ("omega",) * turns)

    def twist(self, command: Command, yaw: float = 0.0) -> tuple[float, float, float]:
        """(vx, vy) in the world frame and omega, under `command` at the heading `yaw`."""
        vx, vy, omega = self.model.twist(float(command[0]), float(command[1]), math.cos(yaw), math.sin(yaw))
        return vx, vy, float(command[2] if len(command) > 2 else omega)

    def command_for(self, twist: tuple[float, float, float], yaw: float) -> Command:
        """The inverse of `twist`."""
        command: Command = self.model.command(*twist, math.cos(yaw), math.sin(yaw))
        return (*command, twist[2]) if self.holonomic and twist[2] else command

    def move(self, pose: Pose, command: Command, seconds: float) -> Pose:
        """The pose after holding `command`: along the exact arc if it steers, else along a line."""
        x, y, yaw, seconds = map(float, (*pose, seconds))
        vx, vy, omega = self.twist(command, yaw)
        if half_turn := omega * seconds / 2 * self.model.steers:
            cos, sin = math.cos(half_turn), math.sin(half_turn)
            vx, vy = (vx * cos - vy * sin) * sin / half_turn, (vy * cos + vx * sin) * sin / half_turn
        return x + vx * seconds, y + vy * seconds, math.remainder(yaw + omega * seconds, math.tau)

    def stopping_pose(self, pose: Pose, velocity: Command) -> Pose:
        """Where it would come to rest if it braked now, keeping to its arc."""
        seconds = self.model.ramp_times(velocity[0], velocity[1], self.limits)[0]
        return self.move(pose, velocity, seconds / 2)

    def limit(self, wanted: Command, current: Command, seconds: float) -> Command:
        """The command nearest to `wanted` that the robot can reach from `current` in `seconds`."""
        model, limits, a, b = self.model, self.limits, float(wanted[0]), float(wanted[1])
        if self.max_acceleration or self.max_turn_acceleration:
            time_a, time_b = model.ramp_times(a - current[0], b - current[1], limits)
            a, b = _ramp(current[0], a, time_a, seconds), _ramp(current[1], b, time_b, seconds)
        a, b = model.limit(a, b, self.max_speed, limits)
        if model.steers:
            return a + 0.0, b + 0.0  # not -0.0
        if math.hypot(a, b) > self.max_speed:  # by rounding
            a, b = a * (1 - 1e-12), b * (1 - 1e-12)
        omega, turning = (self.twist(one)[2] if len(one) > 2 else 0.0 for one in (wanted, current))
        omega = _ramp(turning, omega, abs(omega - turning) * limits.inverse_turn_acceleration, seconds)
        if len(wanted) == 2 and not omega:
            return a, b
        return a, b, min(max(omega, -self.max_turn_rate), self.max_turn_rate)


def _ramp(start: float, end: float, needed: float, seconds: float) -> float:
    """How far a change that needs `needed` seconds has come after `seconds`."""
    return end if needed <= seconds else float(start + (end - start) * seconds / needed)
