"""The interface to ROS that the node uses. `ros1` and `ros2` implement it."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from alongside.ros.nav2.services import Services

NAME = "alongside"  # the node's
BACKLOG = 100  # messages of one topic, where more than the latest matters
POLL_PERIOD = 0.2  # s between checks of a topic's publishers
GONE = "gone"  # in place of a type: the last publisher of a latched topic has left
TWISTS = ("geometry_msgs/Twist", "geometry_msgs/TwistStamped")

# How a topic's messages are delivered:
#   latest   only the newest counts, as from a sensor
#   all      every one counts, as from tf
#   latched  those from before the node started count too, as for a map
#   request  reliably, and none from before the node started, as for a goal
Delivery = Literal["latest", "all", "latched", "request"]


class Received(NamedTuple):
    topic: str  # as it is spelt in the settings
    type: str  # such as nav_msgs/Odometry
    message: Any


class Publisher(NamedTuple):
    publish: Callable[[Any], object]
    listeners: Callable[[], int]


class TopicInfo(NamedTuple):
    name: str  # in full
    type: str
    publishers: list[str]  # the nodes' names
    subscribers: list[str]


class PublisherMonitor:
    """Notices when a latched topic loses its last publisher. Such a topic is silent anyway."""

    def __init__(self) -> None:
        self.counts: dict[str, Callable[[], int]] = {}  # of each latched topic's publishers
        self._present: set[str] = set()
        self._polled_at = monotonic()

    def departures(self) -> list[Received]:
        if monotonic() - self._polled_at < POLL_PERIOD:
            return []
        before, self._polled_at = self._present, monotonic()
        self._present = {topic for topic, count in self.counts.items() if count()}
        return [Received(topic, GONE, None) for topic in before - self._present]


class Connection(Protocol):
    def now(self) -> float:
        """ROS time, which may be simulated, in seconds."""
        ...

    def stamp(self) -> Any:
        """ROS time, as a header's stamp."""
        ...

    def message_class(self, name: str) -> Any: ...

    def subscribe(self, topic: str, delivery: Delivery, expected: str | None) -> None:
        """Subscribe with the publisher's type. If a type is `expected`, do not wait to see a publisher."""
        ...

    def unsubscribed(self) -> list[str]:
        """The topics whose type is neither expected nor seen yet."""
        ...

    def topics(self) -> list[TopicInfo]: ...

    def other_publishers(self, topic: str) -> list[str]: ...

    def services(self) -> "Services": ...

    def advertise(self, topic: str, name: str, *, latched: bool = False) -> Publisher: ...

    def receive(self, timeout: float) -> list[Received]:
        """The messages since the last call. It waits for one for at most `timeout` wall-clock seconds."""
        ...

    def on_shutdown(self, action: Callable[[], None]) -> None:
        """Call `action`, while publishing still works, if ROS itself ends the node."""
        ...

    def close(self) -> None: ...


@cache
def import_message(name: str) -> Any:
    """Both versions of ROS keep nav_msgs/Odometry in nav_msgs.msg. A service's name has /srv/ in it."""
    package, *middle, kind = name.split("/")
    try:
        return getattr(import_module(f"{package}.{middle[0] if middle else 'msg'}"), kind)
    except (ImportError, AttributeError) as error:
        raise AlongsideError(
            f"The message type {name} cannot be loaded ({error}). Install {package}, and source the "
            "setup.bash of its workspace."
        ) from error


def connect(version: int, arguments: list[str], name: str = NAME) -> Connection:
    """Start a node. `arguments` are ROS's own, such as remappings."""
    try:
        module = import_module(f"alongside.ros.ros{version}")
    except ImportError as error:
        raise AlongsideError(
            f"This Python cannot import ROS {version} ({error}). Source ROS's setup.bash, and install "
            "alongside in a venv made by ROS's own Python with --system-site-packages. See docs/ros.md."
        ) from error
    connection: Connection = module.RosConnection(arguments, name)
    return connection
