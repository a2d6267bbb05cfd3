"""The link to ROS 2. The control thread runs the executor itself."""

import math
from collections.abc import Callable
from time import monotonic
from typing import Any

import rclpy
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.exceptions import InvalidTopicNameException
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_topic_name import validate_topic_name

from alongside.errors import AlongsideError
from alongside.ros.link import (
    BACKLOG,
    LOOK_EVERY,
    NAME,
    Delivery,
    Departures,
    Publisher,
    Received,
    import_message,
)

ROS_OWN = {"use_sim_time", "start_type_description_service"}  # parameters that every node has


class Shell:
    message_class = staticmethod(import_message)

    def __init__(self, arguments: list[str]) -> None:
        if arguments[:1] not in ([], ["--ros-args"]):
            raise AlongsideError(f"ROS 2's arguments start with --ros-args, not {arguments[0]}.")
        try:
            # rclpy's signal handlers would close the publishers before the last command, and its log file
            # would keep the node from starting on a full disk.
            words = [NAME, *arguments, "--ros-args", "--disable-external-lib-logs"]
            rclpy.init(args=words, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise AlongsideError(f"ROS 2 did not start: {error}") from error
        self._node = rclpy.create_node(
            NAME,
            start_parameter_services=False,
            enable_rosout=False,
            automatically_declare_parameters_from_overrides=True,
        )
        for name in sorted(self._node.get_parameters_by_prefix("").keys() - ROS_OWN):
            raise AlongsideError(f"The node has no parameter {name}. Settings go in the TOML file.")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._inbox: list[Received] = []
        self._sought: dict[str, Delivery] = {}
        self._looked = -math.inf
        self._departures = Departures()

    def now(self) -> float:
        return float(self._node.get_clock().now().nanoseconds / 1e9)

    def stamp(self) -> Any:
        return self._node.get_clock().now().to_msg()

    def subscribe(self, topic: str, delivery: Delivery, expected: str | None) -> None:
        _check(topic)
        if expected:  # at once, since a goal's publisher may not stay until it is found
            self._listen(topic, expected, QoSProfile(depth=BACKLOG))
        else:
            self._sought[topic] = delivery
        if delivery == "kept":
            name = self._node.resolve_topic_name(topic)
            self._departures.counts[topic] = lambda: self._node.count_publishers(name)

    def advertise(self, topic: str, name: str, *, latched: bool = False) -> Publisher:
        _check(topic)
        durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        qos = QoSProfile(depth=1, durability=durability)
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        publisher = self._node.create_publisher(import_message(name), topic, qos, event_callbacks=quiet)
        return Publisher(publisher.publish, publisher.get_subscription_count)

    def receive(self, timeout: float) -> list[Received]:
        if self._sought and monotonic() - self._looked > LOOK_EVERY:
            self._find_publishers()
        try:
            for count in range(BACKLOG):
                task, *_ = self._executor.wait_for_ready_callbacks(timeout_sec=0 if count else timeout)
                task()
                task.result()
        except TimeoutException:
            pass
        received, self._inbox = self._inbox, []
        return received + self._departures.news()

    def on_shutdown(self, action: Callable[[], None]) -> None:
        """Only a signal ends a ROS 2 node."""

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()
        rclpy.shutdown()

    def _find_publishers(self) -> None:
        self._looked = monotonic()
        for topic, delivery in list(self._sought.items()):
            if offers := self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic)):
                del self._sought[topic]
                qos = _qos(delivery, [offer.qos_profile for offer in offers])
                self._listen(topic, offers[0].topic_type.replace("/msg/", "/"), qos)

    def _listen(self, topic: str, name: str, qos: Any) -> None:
        def keep(message: Any) -> None:
            self._inbox.append(Received(topic, name, message))

        # rclpy's warnings of a mismatch slow every wait, and best effort cannot mismatch.
        warn = qos.reliability == ReliabilityPolicy.RELIABLE
        events = SubscriptionEventCallbacks(use_default_callbacks=warn)
        self._node.create_subscription(import_message(name), topic, keep, qos, event_callbacks=events)


def _qos(delivery: Delivery, offers: list[Any]) -> Any:
    """Best effort suits every publisher. A subscriber that asks for more than is offered hears nothing."""
    reliable = delivery in ("kept", "order") and all(
        offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers
    )
    kept = delivery == "kept" and all(
        offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
    )
    return QoSProfile(
        depth=1 if delivery == "latest" else BACKLOG,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if kept else DurabilityPolicy.VOLATILE,
    )


def _check(topic: str) -> None:
    try:
        validate_topic_name(topic)
    except InvalidTopicNameException as error:
        raise AlongsideError(
            f"{topic!r} is no valid name of a topic. Use letters, digits, _ and /."
        ) from error
