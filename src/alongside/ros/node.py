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
from alongside.ros.link import Delivery, Link
from alongside.ros.log import RunLog
from alongside.ros.messages import hri_prefix
from alongside.ros.outputs import Outputs
from alongside.ros.pilot import Decision, Pilot, logger
from alongside.ros.wheel import Wheel

LONGEST_PERIOD = 0.05  # s between cycles, when no message brings one about
BURST = 0.02  # s; messages that come together are answered at once, as long as the mean rate is in bounds
SHOW_EVERY, REPEAT_EVERY = 0.2, 1.0  # s between markers, and between statuses that are the same
HAND_OVER = 1.0  # s of zero commands without a goal, after which the topic is left to others, such as teleop
TURN = 0.0002  # s for which a thread keeps the GIL from another, such as rospy's that sends the command
DELIVERIES: dict[str, Delivery] = {
    **dict.fromkeys(("pose", "people", "scan"), "latest"),
    **dict.fromkeys(("tf_static", "map", "path", "speed_limit"), "kept"),
    **dict.fromkeys(("goal", "cancel"), "order"),
    "tf": "all",
}
EXPECTED = {"goal": "geometry_msgs/PoseStamped", "cancel": "std_msgs/Empty"}


class Node:
    def __init__(
        self, link: Link, config: Config, pilot: Pilot, person_radius: float, log: RunLog | None
    ) -> None:
        self._link, self._pilot, self._log = link, pilot, log
        topics = config.topics
        for topic, role in {topic: role for role, topic in reversed(topics.inputs)}.items():
            delivery = "kept" if role == "people" and hri_prefix(topic) else DELIVERIES[role]
            link.subscribe(topic, "order" if topic == topics.goal else delivery, EXPECTED.get(role))
        by_tf = topics.pose is None or config.frames.people or any(map(hri_prefix, topics.people))
        self._prompts = {topic for role, topic in topics.inputs if by_tf or role != "tf"}
        tolerance = pilot.planners.built.planner.settings.goal_tolerance
        self._outputs = Outputs(link, config, person_radius, tolerance)
        self._said, self._shown, self._repeated = ("", "", ""), -math.inf, -math.inf
        self.wheel = Wheel(lambda twist: self._outputs.command(twist, pilot.inputs.reader.base))

    def run(self) -> None:
        """Until the wheel is released, or an error; either way the robot is stopped."""
        try:
            self._link.on_shutdown(self.wheel.release)
            gc.freeze()  # a full collection of all that the imports made would hold up a command
            sys.setswitchinterval(TURN)
            earliest = due = busy = monotonic()
            while not self.wheel.is_released:
                batch = self._link.receive(max(due - monotonic(), 0))
                self._pilot.receive(batch, self._link.now(), wall := monotonic())
                if any(one.topic in self._prompts for one in batch):
                    due = earliest
                if wall < due:
                    continue
                earliest, due = max(earliest, wall - BURST) + SHORTEST_PERIOD, wall + LONGEST_PERIOD
                decision = self._pilot.decide(wall)
                if decision.goal or self._outputs.warning():  # a base that is found late gets zero too
                    busy = wall
                if wall - busy < HAND_OVER:
                    self.wheel.command(decision.twist)
                if self._log:
                    self._log.add(decision, self._pilot.planners.built.workspace)
                if not self.wheel.is_released:
                    self._tell(decision, wall)
        finally:
            self.wheel.release()

    def _tell(self, decision: Decision, wall: float) -> None:
        unheard = self._outputs.warning() if decision.goal else ""
        warning = unheard or (self._log.problem if self._log else "")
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
def ended_by_signals(wheel: Wheel) -> Iterator[None]:
    """Ctrl-C, a service's stop and a closed terminal all release the wheel, however often they come."""

    def release(*_: object) -> None:
        wheel.is_released = True

    hang_up = [signal.SIGHUP] if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN else []  # as under nohup
    before = {number: signal.signal(number, release) for number in (signal.SIGINT, signal.SIGTERM, *hang_up)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
