"""All that the node asks of ROS."""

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
LOOK_EVERY = 0.2  # s between looks for a topic's publishers
GONE = "gone"  # in place of a type: the last publisher of a kept topic has left
TWISTS = ("geometry_msgs/Twist", "geometry_msgs/TwistStamped")

# latest: a sensor, of which only the newest message counts. all: tf. kept: what was published before the
# node started counts too. order: a goal, which must arrive, and must not be one from before the start.
Delivery = Literal["latest", "all", "kept", "order"]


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


class Departures:
    """A topic that is sent only on change is silent anyway, so its publisher's end must be looked for."""

    def __init__(self) -> None:
        self.counts: dict[str, Callable[[], int]] = {}  # of each kept topic's publishers
        self._present: set[str] = set()
        self._looked = monotonic()

    def news(self) -> list[Received]:
        if monotonic() - self._looked < LOOK_EVERY:
            return []
        before, self._looked = self._present, monotonic()
        self._present = {topic for topic, count in self.counts.items() if count()}
        return [Received(topic, GONE, None) for topic in before - self._present]


class Link(Protocol):
    def now(self) -> float:
        """ROS time, which may be simulated, in seconds."""
        ...

    def stamp(self) -> Any:
        """The same, for a header."""
        ...

    def message_class(self, name: str) -> Any: ...

    def subscribe(self, topic: str, delivery: Delivery, expected: str | None) -> None:
        """To messages of whichever type is published there. With `expected`, before that can be seen."""
        ...

    def unsubscribed(self) -> list[str]:
        """The topics whose type is neither expected nor seen yet."""
        ...

    def topics(self) -> list[TopicInfo]: ...

    def other_publishers(self, topic: str) -> list[str]: ...

    def services(self) -> "Services": ...

    def advertise(self, topic: str, name: str, *, latched: bool = False) -> Publisher: ...

    def receive(self, timeout: float) -> list[Received]:
        """What has come since the last call, after waiting at most `timeout` wall-clock seconds for it."""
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


def connect(version: int, arguments: list[str], name: str = NAME) -> Link:
    """Start a node. `arguments` are ROS's own, such as remappings."""
    try:
        shell = import_module(f"alongside.ros.ros{version}")
    except ImportError as error:
        raise AlongsideError(
            f"This Python cannot import ROS {version} ({error}). Source ROS's setup.bash, and install "
            "alongside in a venv made by ROS's own Python with --system-site-packages. See docs/ros.md."
        ) from error
    link: Link = shell.Shell(arguments, name)
    return link
