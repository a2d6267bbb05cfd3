"""Whether another node also commands the robot.

Counting publishers would not do, since teleoperation and Nav2's recoveries keep theirs while they are idle.
So the node listens to its own command topic, for a message that it did not send.
"""

import math
from collections import deque
from collections.abc import Sequence

from alongside.ros.connection import TWISTS, Connection, Received
from alongside.ros.decision import Twist

GRACE_PERIOD = 0.5  # s at the start of a trip, in which the previous driver's commands may still arrive
ROUND_TRIP = 1.0  # s within which a command comes back to its sender
HISTORY_LENGTH = 1000  # commands


class CompetingPublishers:
    def __init__(self, connection: Connection, topic: str, kind: str) -> None:
        self._connection, self._topic = connection, topic
        self._sent = deque[tuple[float, Twist]](maxlen=HISTORY_LENGTH)
        self._polled_at = self._idle_at = -math.inf
        connection.subscribe(topic, "all", kind)

    def record(self, twist: Twist, wall: float) -> None:
        """Note a command before sending it, from any thread. `wall` is the wall-clock time in seconds."""
        self._sent.append((wall, twist))

    def detect(self, batch: Sequence[Received], has_goal: bool, wall: float) -> bool:
        """Whether `batch` has a command that this node did not send. It is False without a goal."""
        since, self._polled_at = self._polled_at - ROUND_TRIP, wall
        self._idle_at = self._idle_at if has_goal else wall
        received = {_twist_of(one) for one in batch if one.topic == self._topic and one.type in TWISTS}
        if not received or wall - self._idle_at < GRACE_PERIOD:
            return False
        for time, twist in reversed(self._sent.copy()):
            if time < since or not received:
                break
            received.discard(twist)
        return bool(received)

    def describe(self) -> str:
        names = ", ".join(self._connection.other_publishers(self._topic))
        return (
            f"another node also commands {self._topic}{f' (one of {names})' * bool(names)}, so the goal is "
            "dropped; end that node or, if it is Nav2, see docs/nav2.md"
        )


def _twist_of(received: Received) -> Twist:
    twist = getattr(received.message, "twist", received.message)
    return twist.linear.x, twist.linear.y, twist.angular.z
