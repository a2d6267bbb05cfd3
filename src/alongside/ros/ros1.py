"""The connection to ROS 1. rospy's own threads receive messages and hand them to the control thread."""

import threading
from collections import deque
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

import rospy
from rosgraph import Master
from rosgraph.names import is_legal_name
from rospy.numpy_msg import numpy_msg

from alongside.errors import AlongsideError
from alongside.ros.connection import (
    BACKLOG,
    Delivery,
    Publisher,
    PublisherMonitor,
    Received,
    TopicInfo,
    import_message,
)

LARGE_TYPES = ("nav_msgs/OccupancyGrid", "sensor_msgs/LaserScan")  # read as arrays, not number by number
BUFFER = 1 << 22  # bytes; with less than a few messages' worth, rospy hands over old ones


class RosConnection:
    message_class = staticmethod(import_message)

    def __init__(self, arguments: list[str], name: str) -> None:
        for argument in arguments:
            if ":=" not in argument or (argument.startswith("_") and not argument.startswith("__")):
                raise AlongsideError(
                    f"{argument} is no remapping, such as odom:=base/odom. Settings go in the TOML file."
                )
        rospy.init_node(name, argv=[name, *arguments], disable_signals=True)
        self._inboxes: dict[str, deque[Any]] = {}
        self._arrived = threading.Event()
        self._monitor = PublisherMonitor()

    def now(self) -> float:
        return float(rospy.get_time())

    def stamp(self) -> Any:
        return rospy.Time.now()

    def subscribe(self, topic: str, delivery: Delivery, expected: str | None) -> None:
        inbox = self._inboxes[topic] = deque(maxlen=1 if delivery == "latest" else BACKLOG)

        def keep(message: Any) -> None:
            inbox.append(message)
            self._arrived.set()

        subscriber = rospy.Subscriber(
            _checked(topic), rospy.AnyMsg, keep, queue_size=inbox.maxlen, buff_size=BUFFER, tcp_nodelay=True
        )
        if delivery == "latched":
            self._monitor.counts[topic] = subscriber.get_num_connections

    def unsubscribed(self) -> list[str]:
        return []

    def topics(self) -> list[TopicInfo]:
        master = Master(rospy.get_name())
        publishers, subscribers = map(dict, master.getSystemState()[:2])
        return [
            TopicInfo(name, kind, publishers.get(name, []), subscribers.get(name, []))
            for name, kind in master.getTopicTypes()
        ]

    def other_publishers(self, topic: str) -> list[str]:
        name = rospy.resolve_name(topic)
        return sorted(
            {node for one in self.topics() if one.name == name for node in one.publishers}
            - {rospy.get_name()}
        )

    def services(self) -> NoReturn:
        raise NotImplementedError("Nav2 is for ROS 2.")

    def advertise(self, topic: str, name: str, *, latched: bool = False) -> Publisher:
        # With a queue, a subscriber that has stopped reading cannot hold up the control thread.
        publisher = rospy.Publisher(
            _checked(topic), import_message(name), latch=latched, queue_size=1, tcp_nodelay=True
        )
        return Publisher(publisher.publish, publisher.get_num_connections)

    def receive(self, timeout: float) -> list[Received]:
        self._arrived.wait(timeout)
        self._arrived.clear()
        return [
            _decoded(topic, inbox.popleft())
            for topic, inbox in self._inboxes.items()
            for _ in range(len(inbox))
        ] + self._monitor.departures()

    def on_shutdown(self, action: Callable[[], None]) -> None:
        rospy.on_shutdown(action)

    def close(self) -> None:
        rospy.signal_shutdown("stopped")


def _checked(topic: str) -> str:
    if not is_legal_name(topic):
        raise AlongsideError(f"{topic!r} is no valid name of a topic. Use letters, digits, _ and /.")
    return topic


def _decoded(topic: str, raw: Any) -> Received:
    name = raw._connection_header["type"]
    kind = _class_of(name)
    if raw._connection_header["md5sum"] != kind._md5sum:
        raise AlongsideError(
            f"{topic} has another version of {name} than is installed here. Install the publisher's."
        )
    return Received(topic, name, kind().deserialize(raw._buff))


@cache
def _class_of(name: str) -> Any:
    return numpy_msg(import_message(name)) if name in LARGE_TYPES else import_message(name)
