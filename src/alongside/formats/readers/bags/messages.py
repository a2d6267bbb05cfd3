"""The poses that a bag's messages hold, as arrays."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.formats.common.poses import Poses, normalised
from alongside.formats.common.ros_fields import IDS, PLACES, ROBOT_TYPE, id_of, pose_of
from alongside.world.arrays import Ints

TF, ODOMETRY = "tf2_msgs/msg/TFMessage", "nav_msgs/msg/Odometry"
TRANSFORMS = (TF, "tf/msg/tfMessage")
STAMPED = ("PoseStamped", "PoseWithCovarianceStamped", "TransformStamped", "PointStamped")
SINGLES = (ODOMETRY, *(f"geometry_msgs/msg/{name}" for name in STAMPED))


class Topic(NamedTuple):
    type: str
    messages: int
    members: str | None  # the field that lists tracked bodies, in an array of them
    is_defined: bool


class Label(NamedTuple):
    topic: str
    frame: str  # in which the poses are given
    child: str = ""  # the frame that they place, if named
    member: str = ""  # the id within an array
    is_robot: bool = False


class Stream(NamedTuple):
    label: Label
    stamps: Ints  # ns, as in the headers, ascending
    poses: Poses


class Bag:
    """Names of topics and frames lose their leading slash, which ROS 1 treats as optional."""

    def __init__(self, path: Path, reader: Any) -> None:
        self.path, self._reader = path, reader
        self.topics: dict[str, Topic] = {}
        known = reader.typestore.fielddefs
        for name, about in reader.topics.items():
            if about.msgcount and (kind := about.connections[0].msgtype):
                self.topics[name.lstrip("/")] = Topic(
                    kind, about.msgcount, _members(kind, known), kind in known
                )

    @property
    def logged(self) -> tuple[int, float]:
        """When the first message was logged, in ns since 1970, and the seconds until the last."""
        return self._reader.start_time, self._reader.duration / 1e9

    def streams(self, topics: Collection[str]) -> list[Stream]:
        """Only these topics are deserialised."""
        wanted = [one for one in self._reader.connections if one.topic.lstrip("/") in topics]
        found: dict[Label, tuple[array[int], array[float]]] = defaultdict(lambda: (array("q"), array("d")))
        with _errors_of(self.path):
            for connection, _, raw in self._reader.messages(wanted) if wanted else ():
                name = connection.topic.lstrip("/")
                message = self._reader.deserialize(raw, connection.msgtype)
                for label, stamp, body in _bodies(name, self.topics[name], message):
                    stamps, values = found[label]
                    stamps.append(stamp.sec * 10**9 + stamp.nanosec)
                    values.extend(pose_of(body))
        return [
            _stream(label, np.array(stamps), np.array(values)) for label, (stamps, values) in found.items()
        ]


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    with needing("bags", f"{path} is a ROS bag. Reading it"):
        from rosbags.highlevel import AnyReader
        from rosbags.typesys import Stores, get_typestore
    with _errors_of(path):
        # Before Iron, ROS 2 stored no definitions in a .db3 file.
        reader = AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE))
        reader.open()
    try:
        yield Bag(path, reader)
    finally:
        reader.close()


@contextmanager
def _errors_of(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except Exception as error:  # each storage and compression library has its own
        cause = "it asks for more memory than there is" if isinstance(error, MemoryError) else str(error)
        raise AlongsideError(
            f"{path} is cut off or damaged ({cause.rstrip('.')}). Copy it again, or mend it with "
            "rosbag reindex, ros2 bag reindex or mcap recover."
        ) from error


def _fields(kind: str, definitions: Any) -> dict[str, Any]:
    return dict(definitions[kind][1]) if kind in definitions else {}


def _members(kind: str, definitions: Any) -> str | None:
    fields = _fields(kind, definitions)
    for name, (node, detail) in fields.items():
        if "header" in fields and node.name == "SEQUENCE" and detail[0][0].name == "NAME":
            inner = _fields(detail[0][1], definitions)
            if inner.keys() & IDS and any(inner[key][0].name != "BASE" for key in inner.keys() & PLACES):
                return name
    return None


def _bodies(name: str, topic: Topic, message: Any) -> Iterator[tuple[Label, Any, Any]]:
    if topic.members is None:
        for one in message.transforms if topic.type in TRANSFORMS else [message]:
            child = getattr(one, "child_frame_id", "").lstrip("/")
            yield Label(name, one.header.frame_id.lstrip("/"), child), one.header.stamp, one
        return
    robot_type = ROBOT_TYPE.get(topic.type.partition("/")[0], NotImplemented)
    for one in getattr(message, topic.members):
        frame = message.header.frame_id or getattr(one, "header", message.header).frame_id
        label = Label(name, frame.lstrip("/"), "", id_of(one), getattr(one, "type", None) == robot_type)
        yield label, message.header.stamp, one


def _stream(label: Label, stamps: Ints, values: Any) -> Stream:
    order = stamps.argsort(kind="stable")
    values = values.reshape(-1, 7)[order]
    return Stream(label, stamps[order], Poses(values[:, :3], normalised(values[:, 3:])))
