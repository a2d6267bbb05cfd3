"""Whether the robot's pose follows its commands. If not, the robot may be driving blind.

Motion capture that has lost the robot can repeat its pose with fresh stamps, as can failed odometry.
But a slow localisation repeats its pose too, and a base takes a moment to start. So the pose counts as
frozen only after both a time and a commanded motion that are well above those between its recent changes.
"""

import cmath
from collections import deque
from typing import NamedTuple

from alongside.ros.messages import StopError
from alongside.world.robot import Command, Pose, Robot

TURN_RADIUS = 0.5  # m; a turn counts as the arc at this distance from the robot's centre
NOISE = 0.01  # m; a smaller change of pose is none
HISTORY_LENGTH = 5  # changes of pose


class Tolerance(NamedTuple):
    """How long and how far the robot may be commanded without a change of its pose."""

    seconds: float
    metres: float


MIN_TOLERANCE, MAX_TOLERANCE = Tolerance(0.5, 0.1), Tolerance(3.0, 0.6)
STARTING_TOLERANCE = Tolerance(1.2, 0.3)  # for a robot that was at rest


class FrozenPoseError(StopError):
    """The robot is commanded to move, and its pose does not change."""


class FrozenPoseCheck:
    def __init__(self, robot: Robot, timeout: float) -> None:
        self._robot = robot
        self._position, self._heading = (_Coordinate(timeout, robot.delay) for _ in range(2))

    def check(self, pose: Pose, command: Command, seconds: float) -> None:
        """`command` has held for the last `seconds`. Raises StopError until a frozen pose changes again."""
        vx, vy, turn_rate = self._robot.twist(command)
        has_moved = self._position.update(complex(*pose[:2]), complex(vx, vy), seconds)
        # A robot that is under way may be steered against a drift, and so keep its heading.
        self._heading.update(
            TURN_RADIUS * cmath.exp(1j * pose[2]), TURN_RADIUS * turn_rate, seconds, has_moved
        )
        if self._position.is_frozen or self._heading.is_frozen:
            raise FrozenPoseError(
                "commands have no effect, as the robot's pose is frozen: its base is stopped or ignores "
                "them, as a Stretch does outside navigation mode, or its localisation is lost; to try again, "
                "cancel the goal and send it anew"
            )

    def restart(self) -> None:
        """Clear the fault. A base that was switched off has to be commanded to show that it works again."""
        self._position.restart()
        self._heading.restart()


class _Coordinate:
    """The position or the heading, as a point in the complex plane."""

    def __init__(self, timeout: float, delay: float) -> None:
        self._timeout, self._delay = timeout, delay
        self._tolerances = deque([STARTING_TOLERANCE], HISTORY_LENGTH)  # one for each recent change
        self._last = complex(cmath.inf)
        self.restart()

    def restart(self) -> None:
        self._seconds, self._commanded, self.is_frozen = 0.0, 0j, False

    def update(self, value: complex, velocity: complex, seconds: float, is_alive: bool = False) -> bool:
        """Add `seconds` of commanded `velocity`. Return whether the value changed, or `is_alive` is set."""
        if velocity:
            self._seconds += seconds
            self._commanded += velocity * seconds
        if is_alive or abs(value - self._last) > NOISE:
            self._tolerances.append(
                Tolerance(*map(min, MAX_TOLERANCE, (2 * self._seconds, 2 * abs(self._commanded))))
            )
            self._last = value
            self.restart()
            return True
        if not velocity:
            self._tolerances[-1] = Tolerance(*map(max, self._tolerances[-1], STARTING_TOLERANCE))
        time, distance = map(max, MIN_TOLERANCE, *self._tolerances)
        is_late = self._seconds > max(time, self._timeout) + self._delay
        self.is_frozen |= is_late and abs(self._commanded) > distance
        return False
