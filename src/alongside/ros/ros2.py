"""The connection to ROS 2. The control thread runs the executor itself."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

import rclpy
from rclpy.exceptions import InvalidTopicNameException
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import PublisherEventCallbacks, SubscriptionEventCallbacks  # in Humble too
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_topic_name import validate_topic_name

from alongside.errors import AlongsideError
from alongside.ros.connection import (
    BACKLOG,
    POLL_PERIOD,
    Delivery,
    Publisher,
    PublisherMonitor,
    Received,
    TopicInfo,
    import_message,
)
from alongside.ros.nav2.rclpy_services import RclpyServices

ROS_OWN = {"use_sim_time", "start_type_description_service"}  # parameters that every node has


class RosConnection:
    message_class = staticmethod(import_message)

    def __init__(self, arguments: list[str], name: str) -> None:
        if arguments[:1] not in ([], ["--ros-args"]):
            raise AlongsideError(f"ROS 2's arguments start with --ros-args, not {arguments[0]}.")
        # A Fast DDS discovery server tells an ordinary client only of the topics that it already uses.
        os.environ.setdefault("ROS_SUPER_CLIENT", "TRUE")
        try:
            # rclpy's signal handlers would close the publishers before the last command, and its log file
            # would keep the node from starting on a full disk.
            words = [name, *arguments, "--ros-args", "--disable-external-lib-logs"]
            rclpy.init(args=words, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise AlongsideError(f"ROS 2 did not start: {error}") from error
        self._node = rclpy.create_node(
            name,
            start_parameter_services=False,
            enable_rosout=False,
            automatically_declare_parameters_from_overrides=True,
        )
        for key in sorted(self._node.get_parameters_by_prefix("").keys() - ROS_OWN):
            raise AlongsideError(f"The node has no parameter {key}. Settings go in the TOML file.")
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._inbox: list[Received] = []
        self._watched: dict[str, Delivery] = {}
        self._subscriptions: dict[str, tuple[str, Any, Any]] = {}  # the type, the QoS and rclpy's handle
        self._services: RclpyServices | None = None
        self._polled_at = -math.inf
        self._monitor = PublisherMonitor()

    def now(self) -> float:
        return float(self._node.get_clock().now().nanoseconds / 1e9)

    def stamp(self) -> Any:
        return self._node.get_clock().now().to_msg()

    def subscribe(self, topic: str, delivery: Delivery, expected: str | None) -> None:
        _check(topic)
        self._watched[topic] = delivery
        if expected:  # at once: a goal's publisher may not stay, and a discovery server may hide any
            with suppress(AlongsideError):  # not installed; the publisher's type may be
                self._listen(topic, expected, _qos(delivery, []), warn=delivery == "request")
        if delivery == "latched":
            name = self._node.resolve_topic_name(topic)
            self._monitor.counts[topic] = lambda: self._node.count_publishers(name)

    def unsubscribed(self) -> list[str]:
        return [topic for topic in self._watched if topic not in self._subscriptions]

    def topics(self) -> list[TopicInfo]:
        node, found = self._node, []
        for name, kinds in node.get_topic_names_and_types():
            ends = node.get_publishers_info_by_topic(name), node.get_subscriptions_info_by_topic(name)
            for kind in kinds:
                nodes = ([_node_of(end) for end in side if end.topic_type == kind] for side in ends)
                found.append(TopicInfo(name, kind.replace("/msg/", "/"), *nodes))
        return found

    def other_publishers(self, topic: str) -> list[str]:
        return sorted(set(map(_node_of, self._offers(topic))) - {self._node.get_fully_qualified_name()})

    def services(self) -> RclpyServices:
        self._services = RclpyServices()
        return self._services

    def advertise(self, topic: str, name: str, *, latched: bool = False) -> Publisher:
        _check(topic)
        durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        qos = QoSProfile(depth=1, durability=durability)
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        publisher = self._node.create_publisher(import_message(name), topic, qos, event_callbacks=quiet)
        return Publisher(publisher.publish, publisher.get_subscription_count)

    def receive(self, timeout: float) -> list[Received]:
        if self._watched and monotonic() - self._polled_at > POLL_PERIOD:
            self._find_publishers()
        try:
            for count in range(BACKLOG):
                task, *_ = self._executor.wait_for_ready_callbacks(timeout_sec=0 if count else timeout)
                task()
                task.result()
        except TimeoutException:
            pass
        received, self._inbox = self._inbox, []
        return received + self._monitor.departures()

    def on_shutdown(self, action: Callable[[], None]) -> None:
        """Only a signal ends a ROS 2 node."""

    def close(self) -> None:
        if self._services:
            self._services.close()
        self._executor.shutdown()
        self._node.destroy_node()
        rclpy.shutdown()

    def _offers(self, topic: str) -> list[Any]:
        return list(self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic)))

    def _find_publishers(self) -> None:
        """Subscribe with the type and the QoS that the publishers offer, unless those were expected."""
        self._polled_at = monotonic()
        for topic, delivery in list(self._watched.items()):
            if offers := self._offers(topic):
                if delivery != "latched":  # a later publisher that does not latch needs another QoS
                    del self._watched[topic]
                qos = _qos(delivery, [offer.qos_profile for offer in offers])
                names = [offer.topic_type.replace("/msg/", "/") for offer in offers]
                name, before, subscription = self._subscriptions.get(topic, ("", None, None))
                if name not in names or qos != before:
                    if subscription:
                        self._node.destroy_subscription(subscription)
                    # rclpy's warnings of a mismatch slow every wait, and best effort cannot mismatch.
                    warn = qos.reliability == ReliabilityPolicy.RELIABLE
                    self._listen(topic, name if name in names else names[0], qos, warn)

    def _listen(self, topic: str, name: str, qos: Any, warn: bool) -> None:
        def keep(message: Any) -> None:
            self._inbox.append(Received(topic, name, message))

        events = SubscriptionEventCallbacks(use_default_callbacks=warn)
        try:
            made = self._node.create_subscription(
                import_message(name), topic, keep, qos, event_callbacks=events
            )
        except RuntimeError as error:  # as when the node already uses the topic with another type
            raise AlongsideError(f"{topic} cannot be subscribed to as {name}: {error}") from error
        self._subscriptions[topic] = name, qos, made


def _node_of(endpoint: Any) -> str:
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"


def _qos(delivery: Delivery, offers: list[Any]) -> Any:
    """Best effort suits every publisher. A subscriber that asks for more than is offered hears nothing."""
    reliable = delivery in ("latched", "request") and all(
        offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers
    )
    latched = delivery == "latched" and all(
        offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers
    )
    return QoSProfile(
        depth=1 if delivery == "latest" else BACKLOG,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def _check(topic: str) -> None:
    try:
        validate_topic_name(topic)
    except InvalidTopicNameException as error:
        raise AlongsideError(
            f"{topic!r} is no valid name of a topic. Use letters, digits, _ and /."
        ) from error
