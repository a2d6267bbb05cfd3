import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from numpy.testing import assert_allclose
from ros_messages import (
    ROBOT,
    START,
    TOPICS,
    array,
    header,
    odometry,
    people,
    point,
    pose,
    scan,
    settings,
    stamped,
    tf,
)
from scipy.spatial.transform import Rotation, Slerp

from alongside.ros.config import read_config
from alongside.ros.connection import Received
from alongside.ros.inputs import Inputs
from alongside.ros.messages import StopError

HERE = pose(1, 2)
COVARIED = Fields(pose=HERE, covariance=[0.0] * 36)
AT_REST = Fields(twist=Fields(linear=point()), covariance=[0.0] * 36)


def inputs(folder, text, *batch, now=START):
    made = Inputs(settings(folder, ROBOT + text)[0])
    made.receive(batch, now)
    return made


def marker(kind, place=HERE, points=(), action=0):
    return Fields(
        header=header(START), ns="", id=0, type=kind, action=action, pose=place, points=list(points)
    )


def markers(*shown):
    return Received("people", "visualization_msgs/MarkerArray", Fields(markers=shown))


def detection(centre, result, **more):
    return Fields(bbox=Fields(center=centre), results=[Fields(pose=Fields(pose=result))], **more)


TORSO = [Fields(type=0, pose=Fields(pose=pose(9, 9))), Fields(type=1, pose=COVARIED, twist=AT_REST)]
ARRAYS = [
    ("people_msgs/People", "people", [Fields(name="7", position=point(1, 2), velocity=point())], "7"),
    (
        "people_msgs/PositionMeasurementArray",
        "people",
        [Fields(name="leg", object_id="7", pos=point(1, 2))],
        "7",
    ),
    ("leg_tracker/PersonArray", "people", [Fields(pose=HERE, id=7)], "7"),
    (
        "spencer_tracking_msgs/TrackedPersons",
        "tracks",
        [Fields(track_id=7, detection_id=3, pose=COVARIED, twist=AT_REST)],
        "7",
    ),
    ("spencer_tracking_msgs/DetectedPersons", "detections", [Fields(detection_id=3, pose=COVARIED)], "#1"),
    ("pedsim_msgs/AgentStates", "agent_states", [Fields(id=n, type=n % 7, pose=HERE) for n in (2, 7)], "7"),
    ("hunav_msgs/Agents", "agents", [Fields(id=7, type=1, name="x", position=HERE)], "7"),
    (
        "social_nav_msgs/Pedestrians",
        "pedestrians",
        [Fields(identifier="7", pose=Fields(x=1, y=2, theta=0))],
        "7",
    ),
    ("cohan_msgs/TrackedAgents", "agents", [Fields(track_id=7, type=0, name="x", segments=TORSO)], "7"),
    ("mocap4r2_msgs/RigidBodies", "rigidbodies", [Fields(rigid_body_name="7", pose=HERE)], "7"),
    ("motion_capture_tracking_interfaces/NamedPoseArray", "poses", [Fields(name="7", pose=HERE)], "7"),
    ("zed_msgs/ObjectsStamped", "objects", [Fields(label_id=7, position=np.float32([1, 2, 1]))], "7"),
    (
        "zed_interfaces/ObjectsStamped",
        "objects",
        [Fields(label_id=0, instance_id=7, position=(1, 2, 1))],
        "7",
    ),
    ("vision_msgs/Detection3DArray", "detections", [detection(HERE, pose(), id="7")], "7"),
    ("vision_msgs/Detection3DArray", "detections", [detection(pose(), HERE, id="")], "#1"),
    ("geometry_msgs/PoseArray", "poses", [HERE], "#1"),
]
OTHERS = [
    (stamped("people", START, 1, 2), "people"),
    (Received("people", "geometry_msgs/PointStamped", Fields(header=header(0), point=point(1, 2))), "people"),
    (
        Received("people", "geometry_msgs/TransformStamped", tf(START, "map", "a", 1, 2)[2].transforms[0]),
        "people",
    ),
    (markers(marker(3), marker(2), marker(9, pose(5, 5)), marker(3, pose(7, 7), action=2)), "#1"),
    (markers(marker(7, pose(1, 0), [point(0, 2)])), "#1"),
    (markers(marker(0, pose(), [point(1, 2), point(3, 3)])), "#1"),
]


@pytest.mark.parametrize(("message", "name"), [(array(*case[:3]), case[3]) for case in ARRAYS] + OTHERS)
def test_every_kind_of_tracker_is_understood(tmp_path, message, name):
    assert inputs(tmp_path, TOPICS, message).people(START).positions == {name: (1, 2)}


def test_ros_1_spells_stamps_and_frames_its_own_way(tmp_path):
    message = odometry(0, 1, 2, 0.5)
    message.message.header = Fields(stamp=Fields(secs=int(START) - 1, nsecs=900_000_000), frame_id="/map")
    location = inputs(tmp_path, TOPICS, message).location(START)
    assert_allclose([location.stamp - START, *location.pose], [-0.1, 1, 2, 0.5], atol=1e-6)


def test_ros4hri_lists_people_and_tf_places_them(tmp_path):
    topic = "/humans/bodies/tracked"
    listed = array("hri_msgs/IdsList", "ids", ["abc"], frame="", topic=topic)
    made = inputs(tmp_path, f'[topics]\npeople = "{topic}"', listed, tf(START, "map", "body_abc", 1, 2))
    assert made.people(START).positions == {"abc": (1, 2)}


def test_one_array_of_motion_capture_holds_robot_people_and_furniture(tmp_path):
    places = {"stretch": pose(3, 4, 1), "helmet": HERE, "table 1": pose()}
    members = [Fields(rigid_body_name=name, pose=place) for name, place in places.items()]
    message = array("mocap4r2_msgs/RigidBodies", "rigidbodies", members, topic="bodies")
    text = '[topics]\npose = "bodies"\npeople = "bodies"\n[bodies]\nrobot = "stretch"\n'
    made = inputs(tmp_path, text + 'ignore = "table*"', message)
    assert (made.location(START).pose, made.people(START).positions) == (
        pytest.approx((3, 4, 1)),
        {"helmet": (1, 2)},
    )
    with pytest.raises(StopError, match="table 1 is lost"):
        inputs(tmp_path, text, message).people(START)


def test_robot_and_people_may_all_be_frames(tmp_path):
    batch = tf(START, "map", "base_link", 3, 4, 1), tf(START - 0.4, "map", "helmet", 1, 2)
    made = inputs(tmp_path, '[frames]\npeople = ["helmet"]', *batch)
    assert (made.location(START).pose, made.people(START).positions) == (
        pytest.approx((3, 4, 1)),
        {"helmet": (1, 2)},
    )
    with pytest.raises(StopError, match="helmet is stale"):
        made.people(START + 0.2)
    with pytest.raises(StopError, match="base_link is stale"):
        made.location(START + 0.4)


def test_people_without_ids_keep_their_names_when_their_order_changes(tmp_path):
    made = inputs(tmp_path, TOPICS)
    for step in range(30):
        time, places = START + step / 10, [(step / 10, 0), (3 - step / 10, 0.6)]
        members = [pose(*place) for place in places[:: -1 if step % 2 else 1] if step != 20]
        made.receive([array("geometry_msgs/PoseArray", "poses", members, time)], time)
        assert made.people(time).positions == ({} if step == 20 else {"#1": places[0], "#2": places[1]})


def test_a_tilted_camera_on_a_turning_robot_is_placed_as_it_was_at_the_stamp(tmp_path):
    mount = Rotation.from_euler("xyz", [-1.7, 0.1, -1.5])
    batch = [
        tf(
            0,
            "base_link",
            "camera",
            0.2,
            0,
            rotation=Fields(**dict(zip("xyzw", mount.as_quat(), strict=True))),
            topic="/tf_static",
        ),
        tf(START + 1, "map", "odom", 10, 0, 0.5),  # dated ahead, as AMCL does
        tf(START - 0.2, "odom", "base_link", 0, 0, 0),
        tf(START, "odom", "base_link", 0.4, 0, 0.8),
        people(START - 0.15, "camera", a=(0.5, 0.3, 2)),
    ]
    in_odom = Rotation.from_euler("z", 0.2).apply(
        mount.apply((0.5, 0.3, 2)) + np.array((0.2, 0, 0))
    ) + np.array((0.1, 0, 0))
    expected = Rotation.from_euler("z", 0.5).apply(in_odom)[:2] + np.array((10, 0))
    assert_allclose(inputs(tmp_path, TOPICS, *batch).people(START).positions["a"], expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_transforms_are_interpolated_and_inverted_as_scipy_does(tmp_path, seed):
    rng = np.random.default_rng(seed)
    turns, shifts = rng.normal(size=(2, 4)), rng.normal(size=(2, 2))  # of any length and sign
    batch = [
        tf(time, "camera", "map", *shift, rotation=Fields(**dict(zip("xyzw", turn, strict=True))))
        for time, shift, turn in zip((START - 0.5, START), shifts, turns, strict=True)
    ]
    seen = (
        inputs(tmp_path, TOPICS, *batch, people(START - 0.125, "camera", a=(1, 2, 3))).people(START).positions
    )
    offset = np.subtract((1, 2, 3), (*(0.25, 0.75) @ shifts, 0))
    assert_allclose(seen["a"], Slerp([0, 1], Rotation.from_quat(turns))(0.75).inv().apply(offset)[:2])


def test_the_pose_topic_stands_in_for_a_missing_link_and_scans_follow_rep_117(tmp_path):
    upside_down = Fields(x=1.0, y=0.0, z=0.0, w=0.0)
    batch = [
        tf(0, "base_link", "laser", 0.2, 0, rotation=upside_down, topic="/tf_static"),
        tf(START, "odom", "base_link", 50, 50),  # which nothing joins to the map
        stamped("odom", START, 1, 1, math.pi / 2),
        scan(START, [2.0, 3.0, -math.inf, math.nan, math.inf, 0.0, 10.0], "laser"),
    ]
    points = inputs(tmp_path, TOPICS + 'scan = "scan"', *batch).obstacles(START)
    assert_allclose(points, [(1, 3.2), (4, 1.2), (1, 1.1)], atol=1e-9)


def test_odometry_of_a_sensor_is_carried_to_the_base(tmp_path):
    batch = tf(0, "base", "t265", 0.5, 0, math.pi, topic="/tf_static"), odometry(START, 0, 0, 0, child="t265")
    location = inputs(tmp_path, TOPICS + '[frames]\nbase = "base"', *batch).location(START)
    assert_allclose(np.abs(location.pose), (0.5, 0, math.pi), atol=1e-9)
    assert location.velocity is None


def test_a_tracker_with_a_clock_of_its_own_needs_use_stamps_off(tmp_path):
    message = people(12.0, a=(1, 2))
    with pytest.raises(StopError, match=r"1\.7e\+09 s behind the node's clock"):
        inputs(tmp_path, TOPICS, message).people(START)
    (tmp_path / "own.toml").write_text("use_stamps = false\n" + ROBOT + TOPICS)
    made = Inputs(read_config(tmp_path / "own.toml")[0])
    made.receive([message], START)
    assert made.people(START + 0.4).positions == {"a": (1, 2)}
