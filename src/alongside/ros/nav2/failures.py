"""When to give up on a path, and with which of FollowPath's error codes."""

import math
from enum import IntEnum

from alongside.ros.config import Nav2Table
from alongside.ros.decision import Decision
from alongside.ros.frozen_pose import FrozenPoseError
from alongside.ros.messages import StopError
from alongside.world.robot import Point

PROGRESS = 0.5  # m, as in Nav2's SimpleProgressChecker


class ErrorCode(IntEnum):
    """FollowPath's error codes. Nav2's default behaviour tree tries its recoveries after 100, 105 and 106.

    ROS 2 Humble has no codes, and always tries them.
    """

    NONE = 0
    UNKNOWN = 100
    INVALID_CONTROLLER = 101
    TF_ERROR = 102
    INVALID_PATH = 103
    FAILED_TO_MAKE_PROGRESS = 105
    NO_VALID_CONTROL = 106
    CONTROLLER_TIMED_OUT = 107


class PathError(Exception):
    def __init__(self, code: ErrorCode, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class TripTimeouts:
    """The time-outs of one trip. They keep running when Nav2 replaces the path, as it does every second."""

    def __init__(self, table: Nav2Table, now: float) -> None:
        self._table, self._controlled_at, self._progressed_at = table, now, now
        self._position: Point = math.inf, math.inf

    def check(self, decision: Decision) -> None:
        """Raises PathError if the robot has been stopped, or has made no progress, for too long."""
        if decision.status != "stopped":
            self._controlled_at = decision.time
        elif decision.time - self._controlled_at > self._table.patience:
            raise PathError(_code_of_stop(decision), decision.reason)
        if decision.location and math.dist(decision.location.pose[:2], self._position) > PROGRESS:
            self._position, self._progressed_at = decision.location.pose[:2], decision.time
        if decision.time - self._progressed_at > (limit := self._table.progress_timeout):
            code = (
                ErrorCode.NO_VALID_CONTROL
                if decision.status == "blocked"
                else ErrorCode.FAILED_TO_MAKE_PROGRESS
            )
            reason = f"the robot has not moved by {PROGRESS} m in {limit:g} s: {decision.reason}"
            raise PathError(code, reason.rstrip(": "))


def _code_of_stop(decision: Decision) -> ErrorCode:
    if decision.cause is FrozenPoseError:
        return ErrorCode.FAILED_TO_MAKE_PROGRESS
    if decision.cause is StopError:
        return ErrorCode.CONTROLLER_TIMED_OUT if decision.location else ErrorCode.TF_ERROR
    return ErrorCode.UNKNOWN
