"""Stamps, poses and scans from messages, in ROS 1 and ROS 2 alike."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from alongside.formats.common import ros_fields
from alongside.formats.common.ros_fields import pose_of
from alongside.formats.common.ros_types import ARRAYS, CAPTURE_FRAME, SINGLES, TRANSFORMS, members_of
from alongside.ros.connection import Received
from alongside.world.arrays import Floats

HRI_LIST = "hri_msgs/IdsList"
HRI_FRAMES = {"bodies": "body_", "persons": "person_", "faces": "face_"}  # by topic, from REP 155


class StopError(Exception):
    """Why the robot must stand still for now."""


class Body(NamedTuple):
    """A stamped pose: of a person, a rigid body, a goal or a frame of tf."""

    name: str  # its id or its own frame; empty if it has neither
    frame: str  # in which the pose is given
    stamp: float  # s; 0 if unset
    pose: tuple[float, ...]  # position and quaternion


def header_of(message: Any) -> tuple[str, float]:
    """The frame, and the stamp in seconds."""
    frame, stamp = ros_fields.header_of(message)
    return frame, stamp / 10**9


def hri_prefix(topic: str) -> str | None:
    """How the frames' names start, if the topic is named like one of ROS4HRI's lists."""
    return HRI_FRAMES.get(["", *topic.split("/")][-2])


def bodies_of(
    received: Received,
    is_wanted: Callable[[str], bool] = lambda name: True,
    capture_frame: str = CAPTURE_FRAME,
) -> list[Body]:
    _, kind, message = received
    if kind in ARRAYS:
        members = members_of(kind, message, is_wanted, capture_frame)
        if kind == "pedsim_msgs/AgentStates":  # it lists our robot too, whereas CoHAN's robots are others
            members = [one for one in members if one.kind != "robot"]
        return [Body(one.name, one.frame, one.stamp / 10**9, one.pose) for one in members]
    if kind in SINGLES or kind in TRANSFORMS:
        bodies = map(_body, message.transforms if kind in TRANSFORMS else [message])
        return [body for body in bodies if is_wanted(body.name)]
    if kind == "nav_msgs/Path":
        frame, _ = header_of(message)
        return [body._replace(frame=frame or body.frame) for body in map(_body, message.poses)]
    raise StopError(f"the node finds no positions in a {kind}; docs/ros.md lists the types that it reads")


def _body(one: Any) -> Body:
    return Body(getattr(one, "child_frame_id", "").lstrip("/"), *header_of(one), pose_of(one))


def scan_beams(scan: Any) -> tuple[Floats, Floats]:
    """Ranges, infinite without a return, and angles. As in REP 117, −inf is too near to measure."""
    ranges = np.array(scan.ranges, float)
    if np.isnan(ranges).all() or not math.isfinite(scan.angle_min + scan.angle_increment):
        raise StopError("the scan has no valid range")
    if not scan.range_min < scan.range_max:
        raise StopError("the scan's range_min is not below its range_max")
    ranges[ranges == -np.inf] = scan.range_min
    ranges[~((ranges >= scan.range_min) & (ranges < scan.range_max) & (ranges > 0))] = np.inf
    return ranges, scan.angle_min + scan.angle_increment * np.arange(len(ranges))


def scan_points(scan: Any) -> Floats:
    """(points, 3) in the scanner's frame."""
    ranges, angles = scan_beams(scan)
    hits = np.flatnonzero(ranges < np.inf)
    beams = np.column_stack([np.cos(angles[hits]), np.sin(angles[hits]), np.zeros(len(hits))])
    return np.asarray(beams * ranges[hits, None])
