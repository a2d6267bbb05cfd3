"""The message types that hold bodies, each with its own rule. The node and the bag reader read no others.

Fields of the same name mean different things in different packages (pixels or metres, a class or a track),
so a type that is not listed here is refused.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from alongside.formats.common import ros_cameras
from alongside.formats.common.ros_fields import NOWHERE, Member, header_of, pose_of
from alongside.formats.common.ros_markers import drawn_people, marker_name

ODOMETRY, MARKERS = "nav_msgs/Odometry", "visualization_msgs/MarkerArray"
STAMPED = ("PoseStamped", "PoseWithCovarianceStamped", "TransformStamped", "PointStamped")
SINGLES = (ODOMETRY, *(f"geometry_msgs/{name}" for name in STAMPED))  # each is about one body
TRANSFORMS = ("tf2_msgs/TFMessage", "tf/tfMessage")
CAPTURE_FRAME = "map"  # where a driver names none; the OptiTrack drivers call it so in tf
MOST_BODIES = 1000  # in one message
TORSO = 1  # among CoHAN's segments

ArraySource = Literal["tracker", "capture", "detector", "anything"]
Rule = Callable[[Any], Member | None]


class ArrayType(NamedTuple):
    source: ArraySource
    field: str  # that lists the bodies
    rule: Rule | None  # markers are read all together


def _plain(id_field: str | None, place: str, robot_type: int | None = None) -> Rule:
    def rule(one: Any) -> Member:
        kind = "robot" if robot_type is not None and one.type == robot_type else ""
        name = str(getattr(one, id_field)) if id_field else ""
        return Member(name, *header_of(one), pose_of(getattr(one, place)), kind)

    return rule


def _segmented(one: Any) -> Member:
    """CoHAN's agent of type 0 is a robot."""
    torso = min(one.segments, key=lambda part: part.type != TORSO, default=None)
    kind = "robot" if getattr(one, "type", None) == 0 else ""
    return Member(str(one.track_id), "", 0, pose_of(torso.pose) if torso else NOWHERE, kind)


def _optitrack(one: Any) -> Member:
    """While `valid` is false, the pose is the last one that was seen."""
    return Member(
        str(one.id), *header_of(one.pose_stamped), pose_of(one.pose_stamped) if one.valid else NOWHERE
    )


def _pose(one: Any) -> Member:
    return Member("", "", 0, pose_of(one))


def _each(packages: str, name: str, layout: ArrayType) -> dict[str, ArrayType]:
    return {f"{package}/{name}": layout for package in packages.split()}


ARRAYS = {
    "people_msgs/People": ArrayType("tracker", "people", _plain("name", "position")),
    "people_msgs/PositionMeasurementArray": ArrayType("tracker", "people", _plain("object_id", "pos")),
    **_each(
        "spencer_tracking_msgs pedsim_msgs",
        "TrackedPersons",
        ArrayType("tracker", "tracks", _plain("track_id", "pose")),
    ),
    "spencer_tracking_msgs/DetectedPersons": ArrayType("detector", "detections", _plain(None, "pose")),
    **_each(
        "leg_tracker leg_detector_msgs", "PersonArray", ArrayType("tracker", "people", _plain("id", "pose"))
    ),
    "cohan_msgs/TrackedAgents": ArrayType("tracker", "agents", _segmented),
    **_each("hanp_msgs human_msgs", "TrackedHumans", ArrayType("tracker", "humans", _segmented)),
    "pedsim_msgs/AgentStates": ArrayType("tracker", "agent_states", _plain("id", "pose", robot_type=2)),
    "hunav_msgs/Agents": ArrayType("tracker", "agents", _plain("id", "position", robot_type=2)),
    "social_nav_msgs/Pedestrians": ArrayType("tracker", "pedestrians", _plain("identifier", "pose")),
    **_each(
        "mocap4r2_msgs mocap_msgs",
        "RigidBodies",
        ArrayType("capture", "rigidbodies", _plain("rigid_body_name", "pose")),
    ),
    **_each(
        "motion_capture_tracking_interfaces motion_capture_tracking",
        "NamedPoseArray",
        ArrayType("capture", "poses", _plain("name", "pose")),
    ),
    "motion_capture_tracking_interfaces/NamedPoseArrayV2": ArrayType(
        "capture", "poses", _plain("name", "pose")
    ),
    "mocap_optitrack_interfaces/RigidBodyArray": ArrayType("capture", "rigid_bodies", _optitrack),
    **_each("zed_msgs zed_interfaces", "ObjectsStamped", ArrayType("detector", "objects", ros_cameras.zed)),
    **_each("yolo_msgs yolov8_msgs", "DetectionArray", ArrayType("detector", "detections", ros_cameras.yolo)),
    "vision_msgs/Detection3DArray": ArrayType("detector", "detections", ros_cameras.detection_3d),
    "depthai_ros_msgs/SpatialDetectionArray": ArrayType("detector", "detections", ros_cameras.oak_spatial),
    "depthai_ros_msgs/TrackDetection2DArray": ArrayType("detector", "detections", ros_cameras.oak_track),
    "geometry_msgs/PoseArray": ArrayType("anything", "poses", _pose),
    MARKERS: ArrayType("anything", "markers", None),
}


def source_of(kind: str) -> ArraySource | None:
    return ARRAYS[kind].source if kind in ARRAYS else None


def have_ids(names: Sequence[str]) -> bool:
    """Whether the bodies of one message each have an id of their own."""
    return len(set(names) - {""}) == len(names)


def members_of(
    kind: str,
    message: Any,
    is_wanted: Callable[[str], bool] = lambda name: True,
    capture_frame: str = CAPTURE_FRAME,
) -> list[Member]:
    """The bodies in one of the `ARRAYS`. Raises LayoutError where their positions are in doubt."""
    source, field, rule = ARRAYS[kind]
    if rule is None:
        return drawn_people(marker for marker in getattr(message, field) if is_wanted(marker_name(marker)))
    (frame, stamp), members = header_of(message), []
    for one in map(rule, getattr(message, field)):
        if one and is_wanted(one.name):
            # Motion capture lists a body that it has lost at the origin.
            pose = NOWHERE if source == "capture" and not any(one.pose[:3]) else one.pose
            own_frame = one.frame or frame or (capture_frame if source == "capture" else "")
            members.append(Member(one.name, own_frame, stamp or one.stamp, pose, one.kind))
    return members
