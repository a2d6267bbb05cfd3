"""A starting TOML file for the topics that were found, and notes on what would stop the robot."""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from alongside.formats.common.ros_types import ODOMETRY, source_of
from alongside.ros.check.listening import Findings, TopicRecord
from alongside.ros.config import Timeouts
from alongside.ros.connection import TWISTS, TopicInfo

NAV2 = "/navigate_to_pose/_action/status"  # a topic that shows that Nav2 is running
LONGEST_TIMEOUT, OTHER_CLOCK = 2.0, 1.5  # s; a latency of over the latter is rather an offset between clocks
OWN_BODY = 0.2  # m from a scanner, within which a return is probably from the robot
ROBOT = """[robot]
drive = "differential"  # or "holonomic", or "ackermann" with min_turn_radius
radius = 0.3  # measure yours, to its farthest corner
max_speed = 0.3  # begin slowly
max_acceleration = 0.5
"""


class Advice:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        odometry = [one for one in findings.of("pose") if one.info.type == ODOMETRY]
        self._pose = _filtered_first(odometry)[0] if odometry else None
        self._scans = list({one.frame: one for one in _filtered_first(findings.of("scan"))[::-1]}.values())
        # A PoseArray may as well hold a localiser's particles, and motion capture needs the robot's name.
        trackers = (
            one for one in findings.of("people") if source_of(one.info.type) not in ("anything", "capture")
        )
        self._people = min(trackers, key=lambda one: source_of(one.info.type) == "detector", default=None)
        self._base = self._pose.last.child_frame_id.lstrip("/") if self._pose else "base_link"
        chain = findings.frames.chain(self._pose.frame if self._pose else self._base)
        self._map = next((one for one in findings.of("map") if one.frame in chain), None)
        self._world = self._map.frame if self._map else "map" if "map" in chain else chain[-1]
        self._nav2 = next(
            (one.name.removesuffix(NAV2) for one in findings.topics if one.name.endswith(NAV2)), None
        )
        self._command = min(findings.commands, key=self._rank_of_command, default=None)

    def settings(self) -> str:
        findings, command = self._findings, self._command
        inputs = {"pose": self._pose, "people": self._people, "map": self._map}
        topics: dict[str, Any] = {role: one.info.name for role, one in inputs.items() if one}
        topics |= {"scan": [one.info.name for one in self._scans]} if self._scans else {}
        topics |= {} if self._scans or self._people else {"people": []}
        topics |= {role: found[0].info.name for role in ("tf", "tf_static") if (found := findings.of(role))}
        tables: dict[str, dict[str, Any]] = {
            "topics": topics | ({"command": command.name} if command else {}),
            "frames": {"world": self._world},
            "timeouts": self._timeouts(),
            "types": {one.info.name: one.info.type for one in (self._pose, self._people) if one},
        }
        text = f"stamped = {json.dumps(bool(command and command.type == TWISTS[1]))}\n\n{ROBOT}"
        if 0.005 <= (delay := (self._pose and self._pose.latency) or 0) < OTHER_CLOCK:
            text += f"delay = {delay:.2f}  # the pose's latency; add the base's own\n"
        for name, table in tables.items():
            lines = (f"{json.dumps(k) if '/' in k else k} = {json.dumps(v)}\n" for k, v in table.items())
            text += f"\n[{name}]\n{''.join(lines)}" * bool(table)
        return text + "\n[nav2]\n" * (self._nav2 is not None)

    def notes(self) -> Iterator[str]:
        findings = self._findings
        if not findings.records:
            yield "No sensor was found. Check ROS_DOMAIN_ID and ROS_DISCOVERY_SERVER, or ROS_MASTER_URI."
            return
        for one in findings.records.values():
            yield from self._notes_on(one)
        if not (self._pose or self._base in findings.frames.links):
            yield "There is no odometry, and no base_link in tf. Name topics.pose or frames.base yourself."
        if not (self._scans or self._people):
            yield "There is no scan and no tracker, so with these settings the robot avoids nobody."
        if not self._command:
            yield "No node takes Twist or TwistStamped. Start the base's driver."
        if self._nav2 is not None:
            namespace = f" Run the node with -- --ros-args -r __ns:={self._nav2}" * bool(self._nav2)
            yield f"Nav2 is running. Start it again by the launch file of docs/nav2.md.{namespace}"

    def _notes_on(self, one: TopicRecord) -> Iterator[str]:
        name, root = one.info.name, self._findings.frames.root
        if one.problem:
            yield f"{name}: {one.problem}"
        if one.role == "mode" and one.last and one.last.data != "navigation":
            yield f"A Stretch in {one.last.data} mode ignores commands. Call /switch_to_navigation_mode."
        if one is not self._pose and one is not self._people and one not in self._scans:
            return
        if abs(latency := one.latency or 0) > OTHER_CLOCK or latency < -0.05:
            side = "behind" if latency > 0 else "ahead of"
            remedy = "Synchronise the clocks, or in a simulator set use_sim_time."
            yield f"{name} is stamped {abs(latency):.3g} s {side} this clock. {remedy}"
        roots = root(self._base), root(self._world)
        if one is not self._pose and one.frame and root(one.frame) not in roots:
            yield f"No transform relates {one.frame}, the frame of {name}, to {self._base}. Publish one."
        if one in self._scans:
            ranges = np.asarray(one.last.ranges)
            if count := np.count_nonzero((ranges > max(one.last.range_min, 0)) & (ranges < OWN_BODY)):
                yield f"{name} has {count} returns within {OWN_BODY} m. Filter out those of the robot."

    def _timeouts(self) -> dict[str, float]:
        """Longer time-outs, where one lost message would otherwise make an input stale."""
        found: dict[str, float] = {}
        for one in filter(None, [self._pose, self._people, *self._scans]):
            latency = one.latency if one.latency and 0 < one.latency < OTHER_CLOCK else 0
            needed = math.ceil(10 * (latency + 2.5 / (one.rate or math.inf))) / 10
            if needed > found.get(one.role, getattr(Timeouts(), one.role)):
                found[one.role] = min(needed, LONGEST_TIMEOUT)
        return found

    def _rank_of_command(self, topic: TopicInfo) -> tuple[bool, bool, int]:
        """With Nav2, the input of its velocity smoother, so that its collision monitor stays in force."""
        is_for_smoother = self._nav2 is not None and topic.name.endswith("/cmd_vel_nav")
        return not is_for_smoother, not topic.name.endswith("/cmd_vel"), len(topic.name)


def _filtered_first(topics: list[TopicRecord]) -> list[TopicRecord]:
    return sorted(topics, key=lambda one: "filtered" not in one.info.name)
