"""Actuation delay: commands that have been sent, and that take effect `Robot.delay` seconds later."""

import math
from collections import deque
from typing import NamedTuple

from alongside.world.robot import Command, Pose, Robot


class _Timed(NamedTuple):
    start: float  # s, from when the command holds
    command: Command


class InFlight:
    def __init__(self, robot: Robot, velocity: Command = (0.0, 0.0)) -> None:
        """The robot keeps `velocity` until the first command takes effect."""
        self._robot = robot
        self._commands = deque([_Timed(-math.inf, velocity)])

    def send(self, time: float, command: Command) -> None:
        while len(self._commands) > 1 and self._commands[1].start <= time:
            self._commands.popleft()
        self._commands.append(_Timed(time + self._robot.delay, command))

    def move(self, pose: Pose, time: float, seconds: float) -> Pose:
        """Where a robot that is at `pose` at `time` will be `seconds` later."""
        starts = [min(max(start - time, 0.0), seconds) for start, _ in self._commands]
        for (_, command), start, end in zip(self._commands, starts, [*starts[1:], seconds], strict=True):
            if end > start:
                pose = self._robot.move(pose, command, end - start)
        return pose
