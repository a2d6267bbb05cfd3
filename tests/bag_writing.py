"""Small ROS bags, from messages that are given as nested dicts."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

pytest.importorskip("rosbags")
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START = 1_700_000_000_123_456_789
TF, ODOMETRY, POSE = "tf2_msgs/msg/TFMessage", "nav_msgs/msg/Odometry", "geometry_msgs/msg/PoseStamped"
HEADER, COVARIED = "std_msgs/Header header\n", "geometry_msgs/PoseWithCovariance pose"
DEFINITIONS = {
    TF: "geometry_msgs/TransformStamped[] transforms",
    "people_msgs/msg/Person": "string name\ngeometry_msgs/Point position\nstring[] tags",
    "people_msgs/msg/People": HEADER + "Person[] people",
    "spencer_tracking_msgs/msg/TrackedPerson": "uint64 track_id\nuint64 detection_id\n" + COVARIED,
    "spencer_tracking_msgs/msg/TrackedPersons": HEADER + "TrackedPerson[] tracks",
    "pedsim_msgs/msg/AgentState": HEADER + "uint64 id\nuint16 type\ngeometry_msgs/Pose pose",
    "pedsim_msgs/msg/AgentStates": HEADER + "AgentState[] agent_states",
    "mocap4r2_msgs/msg/RigidBody": "string rigid_body_name\ngeometry_msgs/Pose pose",
    "mocap4r2_msgs/msg/RigidBodies": HEADER + "uint32 frame_number\nRigidBody[] rigidbodies",
    "cohan_msgs/msg/TrackedSegment": "int8 type\n" + COVARIED,
    "cohan_msgs/msg/TrackedAgent": "uint64 track_id\nint8 type\nstring name\nTrackedSegment[] segments",
    "cohan_msgs/msg/TrackedAgents": HEADER + "TrackedAgent[] agents",
    "mocap_optitrack_interfaces/msg/RigidBody": "int64 id\nbool valid\n"
    + "geometry_msgs/PoseStamped pose_stamped",
    "mocap_optitrack_interfaces/msg/RigidBodyArray": HEADER + "RigidBody[] rigid_bodies",
    "vision_msgs/msg/BoundingBox3D": "geometry_msgs/Pose center\ngeometry_msgs/Vector3 size",
    "vision_msgs/msg/ObjectHypothesisWithPose": COVARIED,
    "vision_msgs/msg/Detection3D": HEADER
    + "ObjectHypothesisWithPose[] results\nBoundingBox3D bbox\nstring id",
    "vision_msgs/msg/Detection3DArray": HEADER + "Detection3D[] detections",
    "yolo_msgs/msg/BoundingBox3D": "geometry_msgs/Pose center\nstring frame_id",
    "yolo_msgs/msg/Detection": "string class_name\nstring id\nBoundingBox3D bbox3d",
    "yolo_msgs/msg/DetectionArray": HEADER + "Detection[] detections",
    "my_msgs/msg/People": HEADER + "people_msgs/Person[] people",
}
STORES = {"bag": get_typestore(Stores.ROS1_NOETIC), "ros2": get_typestore(Stores.ROS2_HUMBLE)}
for types in STORES.values():
    for name, text in DEFINITIONS.items():
        if name not in types.fielddefs:
            types.register(get_types_from_msg(text, name))


def build(store, kind, given):
    """A message from nested dicts, with zeros for the rest."""
    values = {}
    for name, (node, detail) in store.fielddefs[kind][1]:
        if node.name == "NAME":
            values[name] = build(store, detail, given.get(name, {}))
        elif node.name == "SEQUENCE" and detail[0][1][0] == "uint8":
            values[name] = np.zeros(0, np.uint8)
        elif node.name == "SEQUENCE" and detail[0][1][0] == "float32":
            values[name] = np.array(given.get(name, []), np.float32)
        elif node.name == "SEQUENCE":
            values[name] = [build(store, detail[0][1], one) for one in given.get(name, [])]
        elif node.name == "ARRAY":
            values[name] = np.zeros(detail[1])
        else:
            values[name] = given.get(name, "" if detail[0] == "string" else 0)
    return store.types[kind](**values)


def write_bag(folder, messages, storage="mcap"):
    """`messages` are (topic, type, fields). Their log times are far from their stamps."""
    store = STORES["bag" if storage == "bag" else "ros2"]
    if storage == "bag":
        path, serialise = folder / "run.bag", store.serialize_ros1
        writer = rosbag1.Writer(path)
    else:
        path, serialise = folder / "run", store.serialize_cdr
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
    with writer:
        topics = {topic: kind for topic, kind, _ in messages}
        lines = {topic: writer.add_connection(topic, kind, typestore=store) for topic, kind in topics.items()}
        for index, (topic, kind, fields) in enumerate(messages):
            writer.write(lines[topic], 10**9 + index, serialise(build(store, kind, fields), kind))
    return path


def header(time, frame, start=START):
    sec, nanosec = divmod(start + round(time * 1e9), 10**9)
    return {"header": {"stamp": {"sec": sec, "nanosec": nanosec}, "frame_id": frame}}


def pose(x, y, z=0.0, yaw=0.0, roll=0.0, names=("position", "orientation")):
    turn = Rotation.from_euler("ZYX", [yaw, 0, roll]).as_quat()
    return {names[0]: {"x": x, "y": y, "z": z}, names[1]: dict(zip("xyzw", turn, strict=True))}


def transform(time, parent, child, *place, **turn):
    moved = pose(*place, **turn, names=("translation", "rotation"))
    return header(time, parent) | {"child_frame_id": child, "transform": moved}


def tf(*args, topic="/tf", **turn):
    return topic, TF, {"transforms": [transform(*args, **turn)]}
