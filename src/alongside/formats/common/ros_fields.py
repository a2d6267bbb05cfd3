"""ROS's standard headers and poses, whether they come from a bag or from a robot."""

from typing import Any, NamedTuple

import numpy as np

WRAPPERS = ("pose", "transform", "position", "translation", "point")  # geometry_msgs' fields around x, y, z
NOWHERE = (np.nan,) * 7


class LayoutError(Exception):
    """Why a message does not say for certain where its bodies are."""


class Member(NamedTuple):
    """One body of an array."""

    name: str  # empty if it has no id
    frame: str
    stamp: int  # ns; 0 if unset
    pose: tuple[float, ...]  # position and quaternion; NaN where lost or unknown
    kind: str = ""  # person, robot or other, if the message says so


def header_of(message: Any) -> tuple[str, int]:
    """The frame, and the stamp in ns. ROS 1 treats a frame's leading slash as optional."""
    if not hasattr(message, "header"):
        return "", 0
    stamp = message.header.stamp
    sec, nanosec = (stamp.sec, stamp.nanosec) if hasattr(stamp, "sec") else (stamp.secs, stamp.nsecs)
    return message.header.frame_id.lstrip("/"), int(sec) * 10**9 + int(nanosec)


def pose_of(body: Any) -> tuple[float, ...]:
    """Position and quaternion of a pose, transform or point, however deeply wrapped. NaN where unknown."""
    if isinstance(body, (np.ndarray, tuple, list)):
        x, y, z = map(float, body)
        return (x, y, z, *NOWHERE[3:])
    turn = None
    while not hasattr(body, "x"):
        turn = getattr(body, "orientation", None) or getattr(body, "rotation", turn)
        for field in WRAPPERS:
            if hasattr(body, field):
                break
        body = getattr(body, field)
    position = (body.x, body.y, getattr(body, "z", 0.0))
    return position + ((turn.x, turn.y, turn.z, turn.w) if turn else NOWHERE[3:])


def is_optical(frame: str) -> bool:
    """By REP 103, such a frame has z ahead and y down."""
    return "optical" in frame.lower()
