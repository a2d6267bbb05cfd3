"""How far the pose can be trusted, judged by how it departs from where the robot's own motion leads."""

import cmath
import math
from typing import Any, NamedTuple

from alongside.world.robot import Command, Pose, Robot

JUMP, JUMP_TURN = 0.06, 0.05  # m and rad within one step, from which a departure is a jump
FARTHEST_JUMP = 100.0  # m
DRIFTS_FOR, AVERAGED_OVER = 2.0, 10.0  # s
LARGEST_ERROR = 0.15  # m; a larger departure is a relocalisation, and says nothing of the usual error


class PoseJump(NamedTuple):
    """A rigid motion of the map's frame. Points are complex numbers."""

    time: float
    before: complex
    after: complex
    turn: complex  # of length 1

    def apply(self, points: Any) -> Any:
        return self.after + (points - self.before) * self.turn


class PoseMonitor:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._last: tuple[float, Pose] | None = None
        self._drift = self._variance = self._watched = 0.0

    @property
    def error(self) -> float:
        """The pose's standard deviation on each axis, in m. About half of its variance shows as drift."""
        return math.sqrt(2 * self._variance)

    def update(self, time: float, pose: Pose, velocity: Command) -> PoseJump | None:
        """`velocity` is that with which the robot has come here."""
        last, self._last = self._last, (time, pose)
        if last is None or not 0 < (seconds := time - last[0]) < DRIFTS_FOR:
            return None
        x, y, yaw = self._robot.move(last[1], velocity, seconds)
        dx, dy, turn = pose[0] - x, pose[1] - y, math.remainder(pose[2] - yaw, math.tau)
        # Only to the side, since a base that lags departs along its path.
        heading = math.atan2(velocity[1], velocity[0]) if self._robot.holonomic else yaw
        aside = dy * math.cos(heading) - dx * math.sin(heading)
        self._drift += (aside if abs(aside) < 3 * LARGEST_ERROR else 0) - self._drift * seconds / DRIFTS_FOR
        self._watched = min(self._watched + seconds, AVERAGED_OVER)
        self._variance += (
            (min(self._drift**2, LARGEST_ERROR**2 / 2) - self._variance) * seconds / self._watched
        )
        if dx * dx + dy * dy < JUMP**2 and abs(turn) < JUMP_TURN + seconds / 2:
            return None
        if dx * dx + dy * dy > FARTHEST_JUMP**2:  # it has been put somewhere else, among other people
            return None
        return PoseJump(time, complex(x, y), complex(*pose[:2]), cmath.rect(1, turn))
