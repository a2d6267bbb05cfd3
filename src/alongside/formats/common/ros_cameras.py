"""Where camera drivers put a detection's position in metres. Most also give a box in pixels."""

import math
from typing import Any

from alongside.formats.common.names import PEOPLE
from alongside.formats.common.ros_fields import NOWHERE, LayoutError, Member, header_of, pose_of

OAK_BOX_DEPTH = 0.01  # the size in z that depthai-ros gives to a box in the image
MOST_METRES = 20.0  # a box that is wider than this is in pixels
SAME_PLACE = 1.0  # m between a box's centre and its object's own origin, which may be at the feet
REMOVED = 3  # a tracking_status of depthai-ros


def zed(one: Any) -> Member:
    """In ROS 2, label_id is the track's id. In ROS 1 it is the class, and instance_id is the track's."""
    number = one.instance_id if hasattr(one, "instance_id") else one.label_id
    name = str(number) if number >= 0 else ""  # −1 without tracking
    return Member(name, "", 0, pose_of(one.position), _kind(getattr(one, "label", "")))


def yolo(one: Any) -> Member:
    """yolo_ros gives bbox3d in a frame of its own, whereas the header names the camera's."""
    if not one.bbox3d.frame_id:
        raise LayoutError("its detections have no bbox3d; run yolo_ros with use_3d, and take detections_3d")
    pose = _with_depth(pose_of(one.bbox3d.center))
    return Member(one.id, one.bbox3d.frame_id.lstrip("/"), 0, pose, _kind(getattr(one, "class_name", "")))


def oak_spatial(one: Any) -> Member:
    return Member(one.tracking_id, "", 0, _with_depth(pose_of(one.position)), _best_kind(one))


def oak_track(one: Any) -> Member | None:
    if one.tracking_status == REMOVED:
        return None
    return Member(one.tracking_id, "", 0, _with_depth(_result_pose(one)), _best_kind(one))


def detection_3d(one: Any) -> Member:
    """vision_msgs has two places for the position, and detectors fill either or both.

    The OAK-D's driver puts the box in the image into `bbox`, and the class into `id`.
    """
    box, result = pose_of(one.bbox.center), _result_pose(one)
    name, has_box, has_result = str(getattr(one, "id", "")), any(box[:3]), any(result[:3])
    disagree = has_box and has_result and not math.dist(box[:3], result[:3]) <= SAME_PLACE
    if box[2] == 0 and (_has_image_size(one.bbox) or (disagree and math.hypot(*box[:2]) > MOST_METRES)):
        name, pose = "", _with_depth(result)
    elif disagree:
        raise LayoutError("a detection's bbox.center and results[0].pose disagree; publish metres in both")
    else:
        pose = _with_depth(box if has_box else result)
    return Member(name, *header_of(one), pose, _best_kind(one))


def _has_image_size(box: Any) -> bool:
    size = getattr(box, "size", None)
    return size is not None and (max(size.x, size.y) > MOST_METRES or abs(size.z - OAK_BOX_DEPTH) < 1e-6)


def _result_pose(one: Any) -> tuple[float, ...]:
    return pose_of(one.results[0].pose) if len(one.results) else (0.0, 0.0, 0.0, *NOWHERE[3:])


def _with_depth(pose: tuple[float, ...]) -> tuple[float, ...]:
    """A camera that sees someone but measures no depth, as when they are too near, leaves zeros."""
    return pose if any(pose[:3]) else NOWHERE


def _best_kind(one: Any) -> str:
    best = getattr(one.results[0], "hypothesis", one.results[0]) if len(one.results) else None
    return _kind(str(getattr(best, "class_id", getattr(best, "id", ""))))


def _kind(label: str) -> str:
    """A class number means nothing without the network's list of classes."""
    if not label or any(map(str.isdigit, label)):
        return ""
    return "person" if label.lower() in PEOPLE else "other"
