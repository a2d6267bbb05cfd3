"""The control loop, the same for both versions of ROS."""

import gc
import math
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import NamedTuple

from alongside.plan.planner import SHORTEST_PERIOD
from alongside.ros.competing_publishers import CompetingPublishers
from alongside.ros.config import Config
from alongside.ros.connection import Connection, Received
from alongside.ros.controller import Controller, logger
from alongside.ros.decision import STILL, Decision, Twist
from alongside.ros.log import RunLog
from alongside.ros.messages import hri_prefix
from alongside.ros.nav2.server import ControllerServer
from alongside.ros.outputs import Outputs
from alongside.ros.subscriptions import subscribe_to_inputs
from alongside.ros.watchdog import Watchdog

LONGEST_PERIOD = 0.05  # s between cycles, when no message triggers one
BURST = 0.02  # s by which cycles may run ahead of the highest rate, for messages that come together
MARKER_PERIOD, STATUS_PERIOD = 0.2, 1.0  # s between markers, and between statuses that are the same
HAND_OVER = 1.0  # s of zero commands without a goal, after which the node stops publishing, for teleoperation
HAND_OVER_TO_NAV2 = 0.1  # s; its recoveries and docking start at once
SWITCH_INTERVAL = 0.0002  # s for which a thread keeps the GIL from another, such as rospy's sender
HIDDEN_PUBLISHER = (
    "no publisher of it is visible: check its name or, as a Fast DDS discovery server hides publishers, "
    "state its type in [types]"
)


class _Summary(NamedTuple):
    """The status is published, and logged, whenever this changes."""

    status: str = ""
    reason: str = ""
    warning: str = ""


class Node:
    def __init__(
        self,
        connection: Connection,
        config: Config,
        controller: Controller,
        person_radius: float,
        log: RunLog | None,
    ) -> None:
        self._connection, self._controller, self._log = connection, controller, log
        topics = config.topics
        subscribe_to_inputs(connection, config)
        needs_tf = topics.pose is None or config.frames.people or any(map(hri_prefix, topics.people))
        self._triggers = {topic for role, topic in topics.inputs if needs_tf or role != "tf"}
        tolerance = controller.builder.current.planner.settings.goal_tolerance
        self._outputs = Outputs(connection, config, person_radius, tolerance)
        self._last_status, self._markers_sent_at, self._status_sent_at = _Summary(), -math.inf, -math.inf
        self._competitors = CompetingPublishers(connection, topics.command, self._outputs.command_type)
        self._nav2 = config.nav2 and ControllerServer(
            connection, config, config.nav2, controller, person_radius
        )
        self._hand_over = HAND_OVER_TO_NAV2 if self._nav2 else HAND_OVER
        self.watchdog = Watchdog(self._send)

    def run(self) -> None:
        """Run until the watchdog is stopped, or an error is raised. Either way the robot is stopped."""
        try:
            self._connection.on_shutdown(self.watchdog.stop)
            gc.freeze()  # a full collection of all that the imports made would hold up a command
            sys.setswitchinterval(SWITCH_INTERVAL)
            earliest = due = active_at = monotonic()
            while not self.watchdog.is_stopped:
                batch = self._connection.receive(max(due - monotonic(), 0))
                self._receive(batch, wall := monotonic())
                if any(one.topic in self._triggers for one in batch):
                    due = earliest
                if wall < due:
                    continue
                earliest, due = max(earliest, wall - BURST) + SHORTEST_PERIOD, wall + LONGEST_PERIOD
                decision = self._controller.decide(wall)
                has_no_subscriber = self._outputs.warning()  # a base that subscribes late gets zero too
                if decision.goal or self._controller.inputs.goal or has_no_subscriber:
                    active_at = wall
                if wall - active_at < self._hand_over:
                    self.watchdog.command(decision.twist)
                if self._nav2:
                    self._nav2.report(decision, wall)
                if self._log:
                    self._log.add(decision, self._controller.builder.current.workspace)
                if not self.watchdog.is_stopped:
                    self._publish_status(decision, wall)
        finally:
            self.watchdog.stop()
            if self._nav2:
                self._nav2.close(monotonic())

    def _send(self, twist: Twist) -> None:
        self._competitors.record(twist, monotonic())
        self._outputs.command(twist, self._controller.inputs.reader.base)

    def _receive(self, batch: list[Received], wall: float) -> None:
        if self._competitors.detect(batch, self._controller.inputs.goal is not None, wall):
            self.watchdog.command(STILL)
            self._controller.drop_goal(("stopped", self._competitors.describe()))
        self._controller.receive(batch, now := self._connection.now(), wall)
        if self._nav2:
            self._nav2.receive(batch, now)

    def _publish_status(self, decision: Decision, wall: float) -> None:
        no_subscriber = self._outputs.warning() if decision.goal else ""
        is_hidden = any(decision.reason.startswith(f"{topic}: ") for topic in self._connection.unsubscribed())
        warning = (
            no_subscriber
            or HIDDEN_PUBLISHER * is_hidden
            or (self._nav2 and self._nav2.warning)
            or (self._log and self._log.problem)
            or ""
        )
        # The planner's reasons may change with every cycle, and so may the numbers in any other.
        reason = decision.reason if decision.status in ("stopped", "waiting") else ""
        status = _Summary(decision.status, re.sub(r"[\d.]+", "", reason), warning)
        is_flicker = {decision.status, self._last_status.status} == {"moving", "blocked"}
        if is_flicker and wall - self._status_sent_at < MARKER_PERIOD:
            status = self._last_status  # in a crowd, these two may alternate with every cycle
        if status != self._last_status:
            logger.info(
                "; ".join(filter(None, [f"{decision.status}: {decision.reason}".rstrip(": "), warning]))
            )
        if status != self._last_status or wall - self._status_sent_at >= STATUS_PERIOD:
            self._last_status, self._status_sent_at = status, wall
            self._outputs.status(decision, warning)
        if wall - self._markers_sent_at >= MARKER_PERIOD:
            self._markers_sent_at = wall
            self._outputs.markers(decision)


@contextmanager
def ended_by_signals(watchdog: Watchdog) -> Iterator[None]:
    """Ctrl-C, a service's stop and a closed terminal all stop the watchdog, however often they come."""

    def stop(*_: object) -> None:
        watchdog.is_stopped = True

    hang_up = [signal.SIGHUP] if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else []  # as under nohup
    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM, *hang_up)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
