"""The messages that the node sends."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

from alongside.ros.config import Config
from alongside.ros.connection import NAME, TWISTS, Connection
from alongside.ros.decision import Decision, Twist
from alongside.web.colours import COLOURS

STATUS, MARKERS = f"{NAME}/status", f"{NAME}/markers"
LEVELS = {"stopped": "ERROR", "blocked": "WARN"}
LINE_LIST, SPHERE_LIST = 5, 7  # types of Marker
DRAWN_STEPS = slice(5, None, 6)  # of a prediction: its middle and its end
LINE_WIDTH = 0.04  # m
MOST_DRAWN = 30  # people, the nearest; rclpy builds points slowly


class Outputs:
    def __init__(
        self, connection: Connection, config: Config, person_radius: float, goal_tolerance: float
    ) -> None:
        self._connection, self._config = connection, config
        self._diameters = 2 * person_radius, 2 * goal_tolerance
        self.command_type = TWISTS[config.stamped]
        self._commands = connection.advertise(config.topics.command, self.command_type)
        self._status = connection.advertise(STATUS, "diagnostic_msgs/DiagnosticStatus", latched=True)
        self._markers = connection.advertise(MARKERS, "visualization_msgs/MarkerArray")

    def command(self, twist: Twist, base: str) -> None:
        message = inner = self._new(self.command_type)
        if self._config.stamped:
            message.header.frame_id, message.header.stamp = base, self._connection.stamp()
            inner = message.twist
        inner.linear.x, inner.linear.y, inner.angular.z = map(float, twist)
        self._commands.publish(message)

    def warning(self) -> str:
        """Warn if nobody subscribes to the commands, the commonest reason why a robot does not move."""
        if self._commands.listeners() > 1:  # the node subscribes too, to notice other publishers
            return ""
        return f"nobody takes {self.command_type} from {self._config.topics.command}; check it, and `stamped`"

    def status(self, decision: Decision, warning: str) -> None:
        message = self._new("diagnostic_msgs/DiagnosticStatus", name=NAME, message=decision.status)
        message.level = getattr(message, LEVELS.get(decision.status, "WARN" if warning else "OK"))
        values = {
            "reason": decision.reason,
            "warning": warning,
            "people": str(len(decision.people or ())),
            "planning_ms": f"{1000 * decision.planning_s:.2f}",
        }
        message.values = [self._new("diagnostic_msgs/KeyValue", key=k, value=v) for k, v in values.items()]
        self._status.publish(message)

    def markers(self, decision: Decision) -> None:
        if not self._markers.listeners():
            return
        plan, people, (person, goal) = decision.plan, decision.people or {}, self._diameters
        here = decision.location.pose[:2] if decision.location else (0, 0)
        near = sorted(people, key=lambda name: math.dist(people[name], here))[:MOST_DRAWN]
        predictions = (
            dict(zip(plan.ids, plan.forecast.most_likely().positions[0], strict=True)) if plan else {}
        )
        paths = [
            [people[name], *predictions[name][DRAWN_STEPS].tolist()] for name in near if name in predictions
        ]
        markers = [
            self._marker("person", SPHERE_LIST, person, [people[name] for name in near]),
            self._marker("prediction", LINE_LIST, LINE_WIDTH, _segments(paths)),
            self._marker("plan", LINE_LIST, LINE_WIDTH, _segments([plan.path.tolist()] if plan else [])),
            self._marker("goal", SPHERE_LIST, goal, [decision.goal[:2]] if decision.goal else []),
        ]
        self._markers.publish(self._new("visualization_msgs/MarkerArray", markers=markers))

    def _marker(self, name: str, shape: int, size: float, points: Sequence[Sequence[float]]) -> Any:
        marker = self._new("visualization_msgs/Marker", ns=name, type=shape)
        marker.action = marker.ADD if points else marker.DELETE
        marker.header.frame_id, marker.pose.orientation.w = self._config.frames.world, 1.0
        marker.scale.x = float(size)
        marker.scale.y = marker.scale.z = float(size) if shape == SPHERE_LIST else 0.0
        colour = marker.color
        colour.r, colour.g, colour.b, colour.a = (
            part / 255 for part in bytes.fromhex(COLOURS[name][1:] + "ff")
        )
        point = self._connection.message_class("geometry_msgs/Point")
        marker.points = [point(x=x, y=y, z=0.0) for x, y in points]
        return marker

    def _new(self, kind: str, /, **fields: Any) -> Any:
        return self._connection.message_class(kind)(**fields)


def _segments(lines: Iterable[Sequence[Sequence[float]]]) -> list[Sequence[float]]:
    return [end for line in lines for pair in itertools.pairwise(line) for end in pair]
