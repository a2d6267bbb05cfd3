"""Listening to every topic that the node could use."""

import math
from dataclasses import dataclass, field
from statistics import median
from time import monotonic
from typing import Any

from alongside.errors import AlongsideError
from alongside.formats.common.ros_types import ARRAYS, MARKERS, SINGLES, TRANSFORMS
from alongside.ros.config import Config
from alongside.ros.connection import GONE, TWISTS, Connection, Received, TopicInfo
from alongside.ros.inputs import Inputs
from alongside.ros.messages import HRI_LIST, StopError, bodies_of, header_of
from alongside.ros.subscriptions import DELIVERIES, USUAL_TYPES, subscribe_to_inputs
from alongside.ros.tf_buffer import TransformHistory
from alongside.world.transforms.tree import FrameTree

POLL_PERIOD = 0.5  # s between checks for new topics
STRETCH_MODE = "/mode"


@dataclass(eq=False)
class TopicRecord:
    """The messages received on one topic."""

    info: TopicInfo
    role: str
    problem: str = ""
    last: Any = None
    arrivals: list[float] = field(default_factory=list)  # s
    ages: list[float] = field(default_factory=list)  # s from the stamp to the arrival

    @property
    def frame(self) -> str:
        return header_of(self.last)[0]

    @property
    def rate(self) -> float | None:
        """In Hz. Latched messages all come at once, and have none."""
        span = self.arrivals[-1] - self.arrivals[0] if self.arrivals else 0
        return (len(self.arrivals) - 1) / span if span > 0.2 else None

    @property
    def latency(self) -> float | None:
        return median(self.ages) if self.ages and self.rate else None


@dataclass
class Findings:
    """All that the check has learned about the robot."""

    topics: list[TopicInfo] = field(default_factory=list)
    records: dict[str, TopicRecord] = field(default_factory=dict)  # by topic
    frames: FrameTree[TransformHistory] = field(default_factory=FrameTree)
    stop_reason: str | None = None  # with settings: why the node would stop, or "" if it would drive

    def of(self, role: str) -> list[TopicRecord]:
        """The topics that could play a role and are alive, with the shortest names first."""
        found = (one for one in self.records.values() if one.role == role and one.last is not None)
        return sorted(found, key=lambda one: (len(one.info.name), one.info.name))

    @property
    def commands(self) -> list[TopicInfo]:
        return [topic for topic in self.topics if topic.type in TWISTS and topic.subscribers]


def listen(connection: Connection, seconds: float, config: Config | None) -> Findings:
    """Record all usable topics for `seconds`. With a `config`, also test whether the node would drive."""
    findings, inputs = Findings(), config and Inputs(config)
    if config:
        subscribe_to_inputs(connection, config)
    taken = {topic for _, topic in config.topics.inputs} if config else set()
    end, polled_at = monotonic() + seconds, -math.inf
    while (left := end - monotonic()) > 0:
        if monotonic() - polled_at > POLL_PERIOD:
            findings.topics, polled_at = connection.topics(), monotonic()
            _subscribe_to_new(connection, findings, taken)
        batch, now = connection.receive(min(left, POLL_PERIOD / 5)), connection.now()
        for received in batch:
            _record(findings, received, now)
        if inputs:
            inputs.receive(batch, now)
    findings.stop_reason = _stop_reason(inputs, config, connection.now()) if inputs and config else None
    return findings


def _role_of(topic: TopicInfo) -> str | None:
    last_word = topic.name.rpartition("/")[2]
    if last_word in ("tf", "tf_static") and topic.type in (*TRANSFORMS, *SINGLES):
        return last_word
    if topic.type in SINGLES:
        return "pose"
    if topic.type == HRI_LIST or (topic.type in ARRAYS and topic.type != MARKERS):
        return "people"
    if (topic.name, topic.type) == (STRETCH_MODE, "std_msgs/String"):
        return "mode"
    if topic.type == USUAL_TYPES["map"] and "costmap" not in topic.name:
        return "map"
    return "scan" if topic.type == USUAL_TYPES["scan"] else None


def _subscribe_to_new(connection: Connection, findings: Findings, taken: set[str]) -> None:
    for topic in findings.topics:
        if topic.name in findings.records or not (topic.publishers and (role := _role_of(topic))):
            continue
        record = findings.records[topic.name] = TopicRecord(topic, role)
        try:
            connection.message_class(topic.type)
        except AlongsideError as error:
            record.problem = str(error)
            continue
        if topic.name not in taken:
            is_latched = DELIVERIES.get(role) == "latched" or topic.type == HRI_LIST
            connection.subscribe(topic.name, "latched" if is_latched else "all", topic.type)


def _record(findings: Findings, received: Received, now: float) -> None:
    if received.type in (*TRANSFORMS, "geometry_msgs/TransformStamped"):
        findings.frames.links |= {body.name: TransformHistory(body) for body in bodies_of(received)}
    if (record := findings.records.get(received.topic)) and received.type != GONE:
        record.last = received.message
        record.arrivals.append(now)
        if stamp := header_of(received.message)[1]:
            record.ages.append(now - stamp)


def _stop_reason(inputs: Inputs, config: Config, now: float) -> str:
    try:
        inputs.location(now)
        inputs.people(now)
        inputs.obstacles(now)
        inputs.check()
    except StopError as error:
        return str(error)
    return f"{config.topics.map}: no map yet" if config.topics.map and inputs.map is None else ""
