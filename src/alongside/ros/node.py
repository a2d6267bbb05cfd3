"""The control loop, the same for both versions of ROS."""

import gc
import math
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from alongside.plan.planner import SHORTEST_PERIOD
from alongside.ros.config import Config
from alongside.ros.decision import STILL, Decision, Twist
from alongside.ros.link import Link, Received
from alongside.ros.log import RunLog
from alongside.ros.messages import hri_prefix
from alongside.ros.nav2.server import ControllerServer
from alongside.ros.outputs import Outputs
from alongside.ros.pilot import Pilot, logger
from alongside.ros.rivals import Rivals
from alongside.ros.subscriptions import subscribe_to_inputs
from alongside.ros.watchdog import Watchdog

LONGEST_PERIOD = 0.05  # s between cycles, when no message brings one about
BURST = 0.02  # s; messages that come together are answered at once, as long as the mean rate is in bounds
SHOW_EVERY, REPEAT_EVERY = 0.2, 1.0  # s between markers, and between statuses that are the same
HAND_OVER = 1.0  # s of zero commands without a goal, after which the topic is left to others, such as teleop
HAND_OVER_TO_NAV2 = 0.1  # s; its recoveries and docking start at once
SWITCH_INTERVAL = 0.0002  # s for which a thread keeps the GIL from another, such as rospy's sender
UNSEEN = (
    "no publisher of it is visible: check its name or, as a Fast DDS discovery server hides publishers, "
    "state its type in [types]"
)


class Node:
    def __init__(
        self, link: Link, config: Config, pilot: Pilot, person_radius: float, log: RunLog | None
    ) -> None:
        self._link, self._pilot, self._log = link, pilot, log
        topics = config.topics
        subscribe_to_inputs(link, config)
        by_tf = topics.pose is None or config.frames.people or any(map(hri_prefix, topics.people))
        self._prompts = {topic for role, topic in topics.inputs if by_tf or role != "tf"}
        tolerance = pilot.planners.built.planner.settings.goal_tolerance
        self._outputs = Outputs(link, config, person_radius, tolerance)
        self._said, self._shown, self._repeated = ("", "", ""), -math.inf, -math.inf
        self._rivals = Rivals(link, topics.command, self._outputs.command_type)
        self._nav2 = config.nav2 and ControllerServer(link, config, config.nav2, pilot, person_radius)
        self._hand_over = HAND_OVER_TO_NAV2 if self._nav2 else HAND_OVER
        self.watchdog = Watchdog(self._send)

    def run(self) -> None:
        """Until the watchdog is released, or an error; either way the robot is stopped."""
        try:
            self._link.on_shutdown(self.watchdog.release)
            gc.freeze()  # a full collection of all that the imports made would hold up a command
            sys.setswitchinterval(SWITCH_INTERVAL)
            earliest = due = busy = monotonic()
            while not self.watchdog.is_released:
                batch = self._link.receive(max(due - monotonic(), 0))
                self._receive(batch, wall := monotonic())
                if any(one.topic in self._prompts for one in batch):
                    due = earliest
                if wall < due:
                    continue
                earliest, due = max(earliest, wall - BURST) + SHORTEST_PERIOD, wall + LONGEST_PERIOD
                decision = self._pilot.decide(wall)
                is_unheard = self._outputs.warning()  # a base that is found late gets zero too
                if decision.goal or self._pilot.inputs.goal or is_unheard:
                    busy = wall
                if wall - busy < self._hand_over:
                    self.watchdog.command(decision.twist)
                if self._nav2:
                    self._nav2.report(decision, wall)
                if self._log:
                    self._log.add(decision, self._pilot.planners.built.workspace)
                if not self.watchdog.is_released:
                    self._tell(decision, wall)
        finally:
            self.watchdog.release()
            if self._nav2:
                self._nav2.close(monotonic())

    def _send(self, twist: Twist) -> None:
        self._rivals.note(twist, monotonic())
        self._outputs.command(twist, self._pilot.inputs.reader.base)

    def _receive(self, batch: list[Received], wall: float) -> None:
        if self._rivals.are_in(batch, self._pilot.inputs.goal is not None, wall):
            self.watchdog.command(STILL)
            self._pilot.drop_goal(("stopped", self._rivals.describe()))
        self._pilot.receive(batch, now := self._link.now(), wall)
        if self._nav2:
            self._nav2.receive(batch, now)

    def _tell(self, decision: Decision, wall: float) -> None:
        unheard = self._outputs.warning() if decision.goal else ""
        unseen = any(decision.reason.startswith(f"{topic}: ") for topic in self._link.unsubscribed())
        warning = (
            unheard
            or UNSEEN * unseen
            or (self._nav2 and self._nav2.warning)
            or (self._log and self._log.problem)
            or ""
        )
        # The planner's reasons may change with every cycle, and so may the numbers in any other.
        reason = decision.reason if decision.status in ("stopped", "waiting") else ""
        news = str(decision.status), re.sub(r"[\d.]+", "", reason), warning
        if {decision.status, self._said[0]} == {"moving", "blocked"} and wall - self._repeated < SHOW_EVERY:
            news = self._said  # in a crowd, these two may alternate with every cycle
        if news != self._said:
            logger.info(
                "; ".join(filter(None, [f"{decision.status}: {decision.reason}".rstrip(": "), warning]))
            )
        if news != self._said or wall - self._repeated >= REPEAT_EVERY:
            self._said, self._repeated = news, wall
            self._outputs.status(decision, warning)
        if wall - self._shown >= SHOW_EVERY:
            self._shown = wall
            self._outputs.markers(decision)


@contextmanager
def ended_by_signals(watchdog: Watchdog) -> Iterator[None]:
    """Ctrl-C, a service's stop and a closed terminal all release the watchdog, however often they come."""

    def release(*_: object) -> None:
        watchdog.is_released = True

    hang_up = [signal.SIGHUP] if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else []  # as under nohup
    before = {number: signal.signal(number, release) for number in (signal.SIGINT, signal.SIGTERM, *hang_up)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
