"""What Nav2's lifecycle manager asks of a server: its state, changes of state, and a heartbeat.

rclpy's own LifecycleNode cannot take another name than its node's, which Nav2's idle server still has.
"""

import math
import uuid
from typing import Any

from alongside.ros.connection import Connection
from alongside.ros.nav2.services import Services

SERVER = "controller_server"
STATES = {"unconfigured": 1, "inactive": 2, "active": 3, "finalized": 4}  # lifecycle_msgs/State
TRANSITIONS = (  # lifecycle_msgs/Transition's id and label, and the states before and after
    (1, "configure", "unconfigured", "inactive"),
    (2, "cleanup", "inactive", "unconfigured"),
    (3, "activate", "inactive", "active"),
    (4, "deactivate", "active", "inactive"),
    (5, "shutdown", "unconfigured", "finalized"),
    (6, "shutdown", "inactive", "finalized"),
    (7, "shutdown", "active", "finalized"),
)
HEARTBEAT_PERIOD, HEARTBEAT_TIMEOUT = 0.1, 4.0  # s, as in Nav2's servers


class Lifecycle:
    def __init__(self, connection: Connection, services: Services, autostart: bool) -> None:
        self.state = "active" if autostart else "unconfigured"
        self._bond = connection.advertise("bond", "bond/Status")
        self._status = connection.message_class("bond/Status")(
            id=SERVER,
            instance_id=str(uuid.uuid4()),
            active=False,
            heartbeat_period=HEARTBEAT_PERIOD,
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
        )
        self._sent_at = -math.inf
        services.serve(
            f"{SERVER}/get_state", connection.message_class("lifecycle_msgs/srv/GetState"), self._get_state
        )
        change = connection.message_class("lifecycle_msgs/srv/ChangeState")
        services.serve(f"{SERVER}/change_state", change, self._change_state)

    @property
    def is_active(self) -> bool:
        return self.state == "active"

    def send_heartbeat(self, wall: float) -> None:
        """From the control loop, so that the manager also stops Nav2 if that hangs."""
        is_active = self.is_active
        if is_active != self._status.active or (is_active and wall - self._sent_at >= HEARTBEAT_PERIOD):
            self._status.active, self._sent_at = is_active, wall
            self._bond.publish(self._status)

    def _get_state(self, request: Any, response: Any) -> None:
        response.current_state.id, response.current_state.label = STATES[self.state], self.state

    def _change_state(self, request: Any, response: Any) -> None:
        asked, response.success = request.transition.label or request.transition.id, False
        for number, label, before, after in TRANSITIONS:
            if before == self.state and asked in (number, label):
                self.state, response.success = after, True
                return
