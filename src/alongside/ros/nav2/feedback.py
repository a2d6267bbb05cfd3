"""FollowPath's feedback, whose fields differ between versions of Nav2."""

import cmath
import math
from typing import Any

import numpy as np

from alongside.world.arrays import Floats
from alongside.world.robot import Pose

WINDOW = 2.0  # m of path that are searched beyond the last nearest point, since a path may cross itself


class PathTracking:
    """Where the robot is along a path."""

    def __init__(self, points: Floats, frame: str) -> None:
        self._points, self._frame = points @ np.array([1, 1j]), frame
        self._along = np.append(0, abs(np.diff(self._points)).cumsum())
        self._index: int | None = None

    def fill(self, feedback: Any, pose: Pose, speed: float, stamp: Any) -> None:
        here, first = complex(*pose[:2]), self._index or 0
        end = np.searchsorted(self._along, self._along[first] + WINDOW, "right") + 1
        distances = abs(self._points[first:end] - here)
        if self._index is None and distances.min() > WINDOW:  # the robot joins the path somewhere else
            distances = abs(self._points - here)
        index = self._index = first + int(distances.argmin())
        remaining = float(self._along[-1] - self._along[index])
        if not (tracking := getattr(feedback, "tracking_feedback", None)):  # up to Kilted
            feedback.distance_to_goal, feedback.speed = remaining, speed
            return
        ends = self._points[max(index - 1, 0) : index + 2]
        direction = cmath.phase(ends[-1] - ends[0])
        tracking.position_tracking_error = float(
            ((here - self._points[index]) / cmath.rect(1, direction)).imag
        )
        tracking.heading_tracking_error = math.remainder(direction - pose[2], math.tau)
        tracking.current_path_index, tracking.remaining_path_length = index, remaining
        tracking.distance_to_goal, tracking.speed = float(abs(self._points[-1] - here)), speed
        tracking.header.frame_id, tracking.header.stamp = self._frame, stamp
        tracking.robot_pose.header = tracking.header
        position, turn = tracking.robot_pose.pose.position, tracking.robot_pose.pose.orientation
        position.x, position.y, turn.z, turn.w = *pose[:2], math.sin(pose[2] / 2), math.cos(pose[2] / 2)
