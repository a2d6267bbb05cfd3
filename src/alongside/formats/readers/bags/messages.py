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
from alongside.formats.common.ros_fields import LayoutError, header_of, pose_of
from alongside.formats.common.ros_types import ARRAYS, MARKERS, MOST_BODIES, TRANSFORMS, have_ids, members_of
from alongside.world.arrays import Ints
from alongside.world.transforms.quaternions import Poses, normalised

UNNAMED = "#"  # in place of an id, until the detections have been matched from message to message


class BagTopic(NamedTuple):
    type: str  # such as nav_msgs/Odometry
    messages: int
    is_defined: bool
    has_list: bool  # of other messages


class StreamKey(NamedTuple):
    topic: str
    frame: str  # in which the poses are given
    child: str = ""  # the frame that they place, if named
    member: str = ""  # the id within an array
    kind: str = ""  # of the body, if the message says so
    type: str = ""  # of the message


class Stream(NamedTuple):
    key: StreamKey
    stamps: Ints  # ns, as in the headers, ascending
    poses: Poses


class Bag:
    """Names of topics and frames lose their leading slash, which ROS 1 treats as optional."""

    def __init__(self, path: Path, reader: Any) -> None:
        self.path, self._reader = path, reader
        self.topics: dict[str, BagTopic] = {}
        self.refused: dict[str, str] = {}  # topics whose positions are in doubt, and why
        known = reader.typestore.fielddefs
        for name, about in reader.topics.items():
            if about.msgcount and (kind := about.connections[0].msgtype):
                self.topics[name.lstrip("/")] = BagTopic(
                    kind.replace("/msg/", "/"), about.msgcount, kind in known, _has_list(kind, known)
                )

    @property
    def logged(self) -> tuple[int, float]:
        """When the first message was logged, in ns since 1970, and the seconds until the last."""
        return self._reader.start_time, self._reader.duration / 1e9

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """The topic, the time of logging in ns, and the message."""
        wanted = [one for one in self._reader.connections if one.topic.lstrip("/") in topics]
        with _errors_of(self.path):
            for connection, logged, raw in self._reader.messages(wanted) if wanted else ():
                yield connection.topic.lstrip("/"), logged, self._reader.deserialize(raw, connection.msgtype)

    def streams(self, topics: Collection[str]) -> list[Stream]:
        """Only these topics are deserialised."""
        wanted = [one for one in self._reader.connections if one.topic.lstrip("/") in topics]
        found: dict[StreamKey, tuple[array[int], array[float]]] = defaultdict(
            lambda: (array("q"), array("d"))
        )
        without_ids = set()
        with _errors_of(self.path):
            for connection, _, raw in self._reader.messages(wanted) if wanted else ():
                if (name := connection.topic.lstrip("/")) in self.refused:
                    continue
                kind, message = self.topics[name].type, self._reader.deserialize(raw, connection.msgtype)
                try:
                    bodies = _bodies(name, kind, message)
                except (LayoutError, AttributeError) as error:
                    is_own = isinstance(error, LayoutError)
                    self.refused[name] = str(error) if is_own else f"its {kind} has unusual fields ({error})"
                    continue
                if kind in ARRAYS and (kind == MARKERS or not have_ids([one.member for one, _, _ in bodies])):
                    without_ids.add(name)
                for key, stamp, pose in bodies:
                    stamps, values = found[key]
                    stamps.append(stamp)
                    values.extend(pose)
        for key in [key for key in found if key.topic in without_ids]:
            stamps, values = found.pop(key)
            all_stamps, all_values = found[key._replace(member=UNNAMED)]
            all_stamps.extend(stamps)
            all_values.extend(values)
        return [
            _stream(key, np.array(stamps), np.array(values))
            for key, (stamps, values) in found.items()
            if key.topic not in self.refused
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
            f"{path} is cut off or damaged ({cause.rstrip('.')}). Copy it again, or fix it with "
            "rosbag reindex, ros2 bag reindex or mcap recover."
        ) from error


def _has_list(kind: str, definitions: Any) -> bool:
    fields = definitions[kind][1] if kind in definitions else []
    return any(node.name == "SEQUENCE" and detail[0][0].name == "NAME" for _, (node, detail) in fields)


def _bodies(topic: str, kind: str, message: Any) -> list[tuple[StreamKey, int, tuple[float, ...]]]:
    if kind in ARRAYS:
        if len(members := members_of(kind, message)) > MOST_BODIES:
            raise LayoutError(f"it lists over {MOST_BODIES} bodies")
        stamp = max((one.stamp for one in members), default=0)
        return [
            (StreamKey(topic, one.frame, "", one.name, one.kind, kind), stamp, one.pose) for one in members
        ]
    bodies = []
    for one in message.transforms if kind in TRANSFORMS else [message]:
        (frame, stamp), child = header_of(one), getattr(one, "child_frame_id", "").lstrip("/")
        bodies.append((StreamKey(topic, frame, child, "", "", kind), stamp, pose_of(one)))
    return bodies


def _stream(key: StreamKey, stamps: Ints, values: Any) -> Stream:
    order = stamps.argsort(kind="stable")
    values = values.reshape(-1, 7)[order]
    return Stream(key, stamps[order], Poses(values[:, :3], normalised(values[:, 3:])))
