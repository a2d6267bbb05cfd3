"""The commands sent so far, and from them the robot's pose and velocity when the next one takes effect."""

import math
from typing import NamedTuple

from numpy.typing import ArrayLike

from alongside.checks import check_number
from alongside.world.delay import InFlight
from alongside.world.robot import Command, Pose, Robot

STOP: Command = (0.0, 0.0)
FASTEST = 1000.0  # m/s or rad/s
MOST_LAG = 0.3  # s, beyond the stated delay, by which a measured velocity may trail the commands


class Motion(NamedTuple):
    """Where the robot will be when the command takes effect, and how it will be moving."""

    pose: Pose
    velocity: Command
    last_command: Command
    period: float  # s since the last step, or 0 at the first
    pose_error: float = 0.0  # m: its standard deviation


class Actuation:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._command = robot, STOP
        self._in_flight: InFlight | None = None  # until the first command

    def check_velocity(self, velocity: ArrayLike | None) -> tuple[Command, Command]:
        """Return the robot's velocity, and the one from which the next command's acceleration is limited.

        The second is the last command, kept within reach of the measurement. A measurement lags, so at a high
        control rate, limiting from it would allow only a small part of the real deceleration.
        """
        if velocity is None:
            return self._command, self._command
        measured = self._robot.as_command("velocity", velocity)
        check_number("The size of velocity", math.hypot(*measured), 0, FASTEST)
        measured += self._command[len(measured) :]  # a holonomic robot's turn rate may be left out
        if self._in_flight is None:
            return measured, measured
        return measured, self._robot.limit(self._command, measured, MOST_LAG + self._robot.delay)

    def after_delay(self, time: float, pose: Pose, velocity: Command) -> tuple[Pose, Command]:
        """The pose and velocity once the commands in flight are carried out."""
        robot = self._robot
        if not robot.delay:
            return pose, velocity
        if self._in_flight is None:
            return robot.move(pose, velocity, robot.delay), velocity
        return self._in_flight.move(pose, time, robot.delay), robot.limit(
            self._command, velocity, robot.delay
        )

    def send(self, time: float, wanted: Command, ramp_from: Command, period: float) -> Command:
        """Limit `wanted` to what the robot can reach within `period`, record it as sent, and return it."""
        self._command = self._robot.limit(wanted, ramp_from, period)
        self._in_flight = self._in_flight or InFlight(self._robot, ramp_from)
        if self._robot.delay:
            self._in_flight.send(time, self._command)
        return self._command
