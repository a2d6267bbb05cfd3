"""Everything that the rest of Nav2 expects of its controller server, as two calls in the control loop."""

from collections.abc import Sequence
from typing import Any

from alongside.ros.config import Config, Nav2Table
from alongside.ros.connection import Connection, Received
from alongside.ros.controller import Controller
from alongside.ros.decision import Decision
from alongside.ros.nav2.costmap import LocalCostmap
from alongside.ros.nav2.failures import ErrorCode
from alongside.ros.nav2.follow_path import FollowPath
from alongside.ros.nav2.lifecycle import Lifecycle

CLEARING = {
    "entirely": "ClearEntireCostmap",
    "around": "ClearCostmapAroundRobot",
    "except": "ClearCostmapExceptRegion",
}
# Waypoints first, since their follower answers a cancelled navigation with the next one.
NAVIGATORS = ("follow_waypoints", "follow_gps_waypoints", "navigate_through_poses", "navigate_to_pose")


class ControllerServer:
    def __init__(
        self,
        connection: Connection,
        config: Config,
        table: Nav2Table,
        controller: Controller,
        person_radius: float,
    ) -> None:
        self._controller, topics = controller, config.topics
        self._overriding = {topics.cancel, topics.accompany, topics.accompany_at}  # these end Nav2's goal
        self._follow_path = FollowPath(connection, config, table, controller)
        self._costmap = LocalCostmap(connection, config.robot, person_radius, table.costmap_frame)
        self._must_clear, self._was_active, services = False, table.autostart, connection.services()
        for word, name in CLEARING.items():
            kind = connection.message_class(f"nav2_msgs/srv/{name}")
            services.serve(f"local_costmap/clear_{word}_local_costmap", kind, self._clear)
        self._cancellers = [services.canceller(name) for name in NAVIGATORS]
        self._lifecycle = Lifecycle(connection, services, table.autostart)
        self._goals = services.serve_action(
            "follow_path", self._follow_path.action, lambda: self._lifecycle.is_active
        )

    @property
    def warning(self) -> str:
        if self._lifecycle.is_active:
            return self._costmap.problem
        return f"the node is {self._lifecycle.state}, and takes no path until Nav2's manager activates it"

    def receive(self, batch: Sequence[Received], now: float) -> None:
        """Before the controller decides, and after it has received the batch."""
        if self._must_clear:
            self._must_clear = False
            self._controller.restart_planner()
        is_active = self._lifecycle.is_active
        if self._follow_path.is_interrupted or any(one.topic in self._overriding for one in batch):
            for cancel in self._cancellers:  # or the behaviour tree would only send the path again
                cancel()
            self._refuse_all(
                ErrorCode.INVALID_CONTROLLER, "the node has dropped the path; see alongside/status"
            )
        elif not is_active and (self._was_active or self._goals):
            self._refuse_all(ErrorCode.UNKNOWN, "the node was deactivated")
            self._controller.drop_goal()
        self._was_active = is_active
        while self._goals:
            self._follow_path.start(self._goals.popleft(), now)
        self._follow_path.handle_cancel_request()

    def report(self, decision: Decision, wall: float) -> None:
        """After the decision's command has gone out."""
        self._follow_path.report(decision)
        self._lifecycle.send_heartbeat(wall)
        if self._lifecycle.is_active:
            reader = self._controller.inputs.reader
            self._costmap.publish(decision, reader.frames, reader.base, wall)

    def close(self, wall: float) -> None:
        self._lifecycle.state = "finalized"
        self._refuse_all(ErrorCode.UNKNOWN, "the node has ended")
        self._lifecycle.send_heartbeat(wall)

    def _refuse_all(self, code: ErrorCode, reason: str) -> None:
        self._follow_path.end("abort", code, reason)
        while self._goals:
            self._follow_path.finish(self._goals.popleft(), "abort", code, reason)

    def _clear(self, request: Any, response: Any) -> None:
        self._must_clear = True
        if hasattr(response, "success"):  # after Kilted
            response.success = True
