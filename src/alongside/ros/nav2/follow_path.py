"""The FollowPath action: it gives each path to the controller, and sends feedback and the result."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from alongside.formats.common.ros_fields import pose_of
from alongside.plan.global_path.given_path import LONGEST
from alongside.ros.config import Config, Nav2Table
from alongside.ros.connection import Connection
from alongside.ros.controller import Controller
from alongside.ros.decision import Decision
from alongside.ros.messages import Body, StopError, header_of
from alongside.ros.nav2.failures import ErrorCode, PathError, TripTimeouts
from alongside.ros.nav2.feedback import PathTracking
from alongside.ros.nav2.services import Ending, GoalHandle
from alongside.simulate.scenario import Goal
from alongside.world.arrays import Floats

FEEDBACK_PERIOD = 0.045  # s: 20 Hz, with room for jitter


@dataclass
class _Trip:
    handle: GoalHandle
    goal: Goal
    tracking: PathTracking
    timeouts: TripTimeouts


class FollowPath:
    def __init__(
        self, connection: Connection, config: Config, table: Nav2Table, controller: Controller
    ) -> None:
        self._connection, self._controller = connection, controller
        self._world, self._table = config.frames.world, table
        self.action = connection.message_class("nav2_msgs/action/FollowPath")
        self._trip: _Trip | None = None
        self._feedback_at = -math.inf

    @property
    def is_interrupted(self) -> bool:
        """Whether something other than Nav2 has dropped or replaced the path's goal."""
        return self._trip is not None and self._controller.inputs.goal is not self._trip.goal

    def start(self, handle: GoalHandle, now: float) -> None:
        """A new path replaces the old without a stop. As in Nav2, the old goal is aborted with no error."""
        timeouts = self._trip.timeouts if self._trip else None
        try:
            goal, points = self._read(handle.request, now)
        except PathError as error:
            self._fail(error)
            self.finish(handle, "abort", error.code, str(error))
            return
        finally:
            handle.request.path.poses = []  # rclpy keeps each request until its result expires
        self.end("abort")
        self._controller.follow(goal, points, is_new_trip=timeouts is None)
        self._trip = _Trip(
            handle, goal, PathTracking(points, self._world), timeouts or TripTimeouts(self._table, now)
        )

    def handle_cancel_request(self) -> None:
        if self._trip and self._trip.handle.is_cancel_requested:
            self._controller.drop_goal()
            self.end("canceled")

    def report(self, decision: Decision) -> None:
        if not (trip := self._trip):
            return
        if decision.status == "arrived" and self._controller.inputs.goal is None:
            self.end("succeed")
            return
        try:
            trip.timeouts.check(decision)
        except PathError as error:
            self._fail(error)
            return
        if decision.location and abs(decision.time - self._feedback_at) >= FEEDBACK_PERIOD:
            self._feedback_at, feedback = decision.time, self.action.Feedback()
            speed = math.hypot(*decision.twist[:2])
            trip.tracking.fill(feedback, decision.location.pose, speed, self._connection.stamp())
            trip.handle.send_feedback(feedback)

    def end(self, ending: Ending, code: ErrorCode = ErrorCode.NONE, reason: str = "") -> None:
        trip, self._trip = self._trip, None
        if trip:
            self.finish(trip.handle, ending, code, reason)

    def finish(self, handle: GoalHandle, ending: Ending, code: ErrorCode, reason: str) -> None:
        result = self.action.Result()
        for field, value in (("error_code", int(code)), ("error_msg", reason)):
            if hasattr(result, field):  # Humble has neither
                setattr(result, field, value)
        handle.finish(ending, result)

    def _fail(self, error: PathError) -> None:
        self._controller.drop_goal(("waiting", f"for a path, as the last one has failed: {error}"))
        self.end("abort", error.code, str(error))

    def _read(self, request: Any, now: float) -> tuple[Goal, Floats]:
        if (name := request.controller_id) and name not in self._table.controllers:
            raise PathError(
                ErrorCode.INVALID_CONTROLLER, f"the controller {name!r} is not in nav2.controllers"
            )
        if not (poses := request.path.poses):
            raise PathError(ErrorCode.INVALID_PATH, "the path is empty")
        points = np.array([(at.x, at.y, at.z) for at in (one.pose.position for one in poses)])
        if not (
            np.isfinite(points).all() and np.linalg.norm(np.diff(points, axis=0), axis=1).sum() < LONGEST
        ):
            raise PathError(ErrorCode.INVALID_PATH, f"the path is not finite, or over {LONGEST:,.0f} m long")
        reader, frame = self._controller.inputs.reader, header_of(request.path)[0] or header_of(poses[0])[0]
        try:
            path = reader.in_world(points, frame, now)
            heading = reader.heading(Body("", frame, 0, pose_of(poses[-1])), now)
            return (*path[-1].tolist(), *heading), path
        except StopError as error:
            raise PathError(ErrorCode.TF_ERROR, str(error)) from None
