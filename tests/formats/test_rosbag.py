import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import polars as pl
import pytest
from bag_writing import (
    ODOMETRY,
    POSE,
    START,
    TF,
    header,
    pose,
    tf,
    transform,
    write_bag,
)
from damage import check_damaged
from numpy.testing import assert_allclose

from alongside.errors import AlongsideError
from alongside.formats import read_scene, read_scenes

pytest.importorskip("rosbags")
from rosbags.highlevel import AnyReader


def stamped(topic, time, frame, *place, start=START, **turn):
    return topic, POSE, header(time, frame, start) | {"pose": pose(*place, **turn)}


def odometry(topic, time, child, *place):
    return topic, ODOMETRY, header(time, "odom") | {"child_frame_id": child, "pose": {"pose": pose(*place)}}


def people(time, frame, topic="/people", **places):
    members = [{"name": name, **pose(*place)} for name, place in places.items()]
    return topic, "people_msgs/msg/People", header(time, frame) | {"people": members}


def kinds(scene):
    return dict(scene.agents.select("agent", "kind").rows())


def track(scene, agent, *columns):
    return scene.tracks.filter(pl.col("agent") == agent).select(columns or ("x", "y")).to_numpy().squeeze()


def robot_run():
    """Odom is turned a quarter in map. The robot drives along its x and turns, its laser upside down."""
    messages = [tf(0, "base_footprint", "base_link", 0, 0, 0.1, topic="/tf_static")]
    messages += [tf(0, "base_link", "laser", 0.2, 0, 1, roll=np.pi, topic="/tf_static")]
    for t in np.arange(5) / 2:
        messages += [
            tf(t, "/map", "odom", 10, 20, t / 100, yaw=np.pi / 2),
            tf(t, "odom", "base_footprint", t, 0, yaw=0.3 * t),
            tf(t, "base_link", "left_wheel", 0, 0.2, roll=t),
            tf(t, "base_link", "head_pan", 0, 0, yaw=t),
            odometry("/drive_controller/odom", t, "base_footprint", t + 3, 0),
            stamped("/amcl_pose", t, "map", 11, 20 + t),
            stamped("/vrpn/rb1/pose", t, "map", 10.05, 20 + t),
            stamped("/move_base_simple/goal", t, "map", 0, t),
            people(t + 0.125, "laser", ann=(2, 1)),
        ]
    return messages


@pytest.mark.parametrize("storage", ["bag", "sqlite3", "mcap"])
def test_a_robots_bag_gives_its_base_and_the_people_in_the_map(tmp_path, storage):
    scene = read_scene(write_bag(tmp_path, robot_run(), storage))
    assert kinds(scene) == {"ann": "person", "base_footprint": "robot"}
    assert scene.start_ns == START
    t = np.arange(5) / 2
    expected = np.column_stack([t, 10 + 0 * t, 20 + t, np.pi / 2 + 0.3 * t])
    assert_allclose(track(scene, "base_footprint", "time", "x", "y", "yaw"), expected)
    t = t[:-1] + 0.125
    ann = 10 + 20j + 1j * (t + np.exp(0.3j * t) * (2.2 - 1j))
    assert_allclose(track(scene, "ann", "time", "x", "y"), np.column_stack([t, ann.real, ann.imag]))
    assert scene.tracks.filter(agent="ann")["yaw"].is_null().all()
    assert scene.meta.left_out == {
        "/move_base_simple/goal: not taken for a robot or person": 5,
        "/drive_controller/odom: the same body as base_footprint": 5,
        "/amcl_pose: the same body as base_footprint": 5,
        "/vrpn/rb1/pose: the same body as base_footprint": 5,
        "no transform to map at that time": 1,
    }


def test_topics_and_frame_can_be_chosen(tmp_path):
    path = write_bag(tmp_path, robot_run())
    scene = read_scene(path, topics=["/people", "left_wheel", "amcl_pose"], frame="/base_link")
    assert kinds(scene) == {"amcl_pose": "robot", "ann": "person", "left_wheel": "robot"}
    assert_allclose(track(scene, "ann"), [[2.2, -1]] * 5)
    assert_allclose(track(scene, "amcl_pose")[2], [-np.sin(0.3), -np.cos(0.3)])
    assert list(kinds(read_scene(path, topics="/tf"))) == ["base_footprint"]
    with pytest.raises(AlongsideError, match=r"called peple\. Choose .*/people.*base_link"):
        read_scene(path, topics="peple")
    with pytest.raises(AlongsideError, match=r"connects map to mpa.*base_link"):
        read_scene(path, frame="mpa")


def test_only_needed_topics_are_deserialised(tmp_path, monkeypatch):
    seen, deserialise = set(), AnyReader.deserialize
    monkeypatch.setattr(AnyReader, "deserialize", lambda *call: seen.add(call[2]) or deserialise(*call))
    read_scene(write_bag(tmp_path, robot_run()), topics="people")
    assert seen == {TF, "people_msgs/msg/People"}


@pytest.mark.parametrize(("storage", "suffix"), [("sqlite3", "db3"), ("mcap", "mcap")])
def test_a_lone_file_reads_like_its_folder(tmp_path, storage, suffix):
    folder = write_bag(tmp_path, robot_run(), storage)
    lone = shutil.copy(next(folder.glob(f"*.{suffix}")), tmp_path / f"lone.{suffix}")
    assert read_scene(lone).tracks.equals(read_scene(folder).tracks)
    assert list(read_scenes(tmp_path)) == ["lone", "run"]


def test_a_db3_without_definitions_says_what_it_cannot_read(tmp_path):
    file = next(write_bag(tmp_path, robot_run(), "sqlite3").glob("*.db3"))
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("delete from message_definitions")
        database.execute("update schema set schema_version = 3")
    scene = read_scene(file)
    assert kinds(scene) == {"base_footprint": "robot"}
    assert scene.meta.left_out["/people: the bag does not define people_msgs/msg/People"] == 5


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (POSE, {"pose": pose(1, 2)}),
        ("geometry_msgs/msg/PoseWithCovarianceStamped", {"pose": {"pose": pose(1, 2)}}),
        (ODOMETRY, {"pose": {"pose": pose(1, 2)}}),
        ("geometry_msgs/msg/TransformStamped", transform(0, "world", "ann", 1, 2)),
        ("geometry_msgs/msg/PointStamped", {"point": {"x": 1, "y": 2}}),
    ],
)
def test_each_type_of_single_pose(tmp_path, kind, fields):
    scene = read_scene(write_bag(tmp_path, [("/human", kind, fields | header(0, "world"))]))
    assert scene.tracks.select("kind", "x", "y").rows() == [("person", 1, 2)]


HERE, THERE = pose(1, 2, yaw=0.5), pose(5, 5)
SEGMENTS = [{"type": 0, "pose": {"pose": THERE}}, {"type": 1, "pose": {"pose": HERE}}]
ARRAYS = {
    "spencer_tracking_msgs/msg/TrackedPersons": ("tracks", [{"track_id": 7, "pose": {"pose": HERE}}]),
    "pedsim_msgs/msg/AgentStates": ("agent_states", [{"id": 7, "pose": HERE}, {"type": 2, "pose": THERE}]),
    "cohan_msgs/msg/TrackedAgents": (
        "agents",
        [{"track_id": 7, "type": 1, "segments": SEGMENTS}, {"segments": SEGMENTS[:1]}, {"track_id": 9}],
    ),
    "mocap4r2_msgs/msg/RigidBodies": (
        "rigidbodies",
        [{"rigid_body_name": "7", "pose": HERE}, {"rigid_body_name": "lost", "pose": pose(0, 0)}],
    ),
}


@pytest.mark.parametrize("kind", ARRAYS)
def test_arrays_of_tracked_bodies(tmp_path, kind):
    field, members = ARRAYS[kind]
    scene = read_scene(write_bag(tmp_path, [("/seen", kind, header(0, "map") | {field: members})]))
    assert_allclose(track(scene, "7", "x", "y", "yaw"), [1, 2, 0.5])
    assert kinds(scene) == {"7": "person"} | ({"0": "robot"} if "Agent" in kind else {})
    assert scene.meta.left_out == ({"no position": 1} if kind.startswith(("mocap", "cohan")) else {})


def test_an_oak_ds_detections_are_metres_and_are_matched_although_their_ids_are_classes(tmp_path):
    def detections(t):
        box = {"center": pose(150, 200), "size": {"x": 80, "y": 250, "z": 0.01}}
        places = [pose(x, 0, 3 - t) for x in ((-1, 1) if t * 2 % 2 else (1, -1))]
        found = [{"id": "15", "bbox": box, "results": [{"pose": {"pose": place}}]} for place in places]
        return "/oak/nn", "vision_msgs/msg/Detection3DArray", header(t, "optical") | {"detections": found}

    messages = [detections(t) for t in (0, 0.5, 1)]
    with pytest.raises(AlongsideError, match="z axis points ahead"):
        read_scene(write_bag(tmp_path, messages, "bag"))
    mount = tf(0, "base_link", "optical", 0, 0, yaw=-np.pi / 2, roll=-np.pi / 2, topic="/tf_static")
    scene = read_scene(write_bag(tmp_path, [*MOVING, mount, *messages]))
    assert kinds(scene) == {"#1": "person", "#2": "person", "base_link": "robot"}
    assert_allclose([track(scene, "#1"), track(scene, "#2")], [[[3, -1]] * 3, [[3, 1]] * 3], atol=1e-9)


def test_yolos_boxes_have_their_own_frame_and_class(tmp_path):
    def detections(topic, frame):
        box = {"center": pose(2, 1), "frame_id": frame}
        found = [{"id": name[0], "class_name": name, "bbox3d": box} for name in ("person", "chair")]
        return topic, "yolo_msgs/msg/DetectionArray", header(1, "optical") | {"detections": found}

    path = write_bag(tmp_path, [*MOVING, detections("/tracking", ""), detections("/in_3d", "base_link")])
    scene = read_scene(path)
    assert kinds(scene) == {"p": "person", "c": "other", "base_link": "robot"}
    assert_allclose(track(scene, "p"), [3, 1])
    with pytest.raises(AlongsideError, match="/tracking: its detections have no bbox3d"):
        read_scene(path, topics="tracking")


def test_markers_of_lines_are_people_where_no_tracker_was_recorded(tmp_path):
    def markers(t):
        line = {"type": 5, "pose": pose(t, 2), "points": [{"z": 0}, {"z": 1.7}]} | header(t, "map")
        return "/people_markers", "visualization_msgs/msg/MarkerArray", {"markers": [line]}

    messages = [markers(0), markers(1)]
    assert_allclose(track(read_scene(write_bag(tmp_path, messages)), "#1"), [[0, 2], [1, 2]])
    assert list(kinds(read_scene(write_bag(tmp_path, [*messages, people(0, "map", a=(5, 5))], "bag")))) == [
        "a"
    ]


def test_invalid_and_frozen_poses_of_motion_capture_are_left_out(tmp_path):
    def bodies(step):
        places = {1: pose(step / 10, 3, 1 + step % 2 / 1e4), 2: pose(min(step, 4) / 10, 1), 3: pose(5, 5)}
        found = [
            {"id": n, "valid": n > 1 or step < 15, "pose_stamped": {"pose": p}} for n, p in places.items()
        ]
        kind = "mocap_optitrack_interfaces/msg/RigidBodyArray"
        return "/bodies", kind, header(step / 10, "") | {"rigid_bodies": found}

    scene = read_scene(write_bag(tmp_path, [*MOVING, *map(bodies, range(20))]))
    assert dict(scene.tracks.group_by("agent").len().rows()) == {"1": 15, "2": 5, "base_link": 2}
    assert scene.meta.left_out == {"no position": 5, "frozen pose of a lost body": 15 + 20}


def test_an_unknown_array_of_people_is_refused_unless_there_are_others(tmp_path):
    unknown = ("/mine", "my_msgs/msg/People", people(0, "map", ann=(150, 200))[2])
    with pytest.raises(AlongsideError, match=r"/mine: .* my_msgs/People"):
        read_scene(write_bag(tmp_path, [*MOVING, unknown]))
    assert list(kinds(read_scene(tmp_path / "run", topics="tf"))) == ["base_link"]
    assert list(kinds(read_scene(write_bag(tmp_path, [unknown, people(0, "map", a=(1, 2))], "bag")))) == ["a"]


def test_bodies_in_tf_are_taken_without_their_parts(tmp_path):
    links = [("world", "ann"), ("ann", "ann_hand"), ("world", "goal"), ("world", "tag_3"), ("world", "odom")]
    links += [("odom", "base_link"), ("base_link", "camera"), ("camera", "person_4")]
    links += [
        ("world", "human1/odom"),
        ("human1/odom", "human1/base_link"),
        ("human1/base_link", "human1/arm"),
    ]
    messages = [tf(t, *link, t / 9, index) for t in (0, 1) for index, link in enumerate(links)]
    persons = dict.fromkeys(["ann", "person_4", "human1/base_link"], "person")
    assert kinds(read_scene(write_bag(tmp_path, messages))) == persons | {
        "base_link": "robot",
        "tag_3": "other",
    }


@pytest.mark.parametrize("topics", [None, "people"])
def test_odometry_stands_in_for_tf_but_not_across_a_gap(tmp_path, topics):
    messages = [odometry("/odom", t, "base_link", t, 0) for t in (0, 0.5, 1, 9, 9.5)]
    messages += [people(t, "base_link", ann=(0, 1)) for t in (0.25, 5, 9.25)]
    scene = read_scene(write_bag(tmp_path, messages), topics=topics)
    assert_allclose(track(scene, "ann"), [[0.25, 1], [9.25, 1]])
    assert scene.meta.left_out == {"no transform to odom at that time": 1}


def test_two_robots_with_the_same_frame_names_stay_apart(tmp_path):
    messages = [odometry(f"/r{n}/odom", t, "base_link", t, n) for t in (0, 1) for n in (1, 2)]
    assert kinds(read_scene(write_bag(tmp_path, messages))) == {"r1/odom": "robot", "r2/odom": "robot"}
    messages = [tf(t, "odom", "base_link", t, n, topic=f"/r{n}/tf") for t in (0, 1) for n in (1, 2)]
    path = write_bag(tmp_path, messages, "bag")
    with pytest.raises(AlongsideError, match=r"/r1/tf and .*/r2/tf"):
        read_scene(path)
    assert_allclose(track(read_scene(path, topics="/r2/tf"), "base_link"), [[0, 2], [1, 2]])


def test_two_trackers_give_each_person_once_unless_both_are_asked_for(tmp_path):
    messages = [people(t, "map", ann=(t, 0), bo=(t, 0.2)) for t in (0, 1)]
    messages += [people(t, "map", "/legs", ann=(t, 0.05)) for t in (0, 1)]
    path = write_bag(tmp_path, messages)
    assert list(kinds(read_scene(path))) == ["ann", "bo"]
    assert list(kinds(read_scene(path, topics=["people", "legs"]))) == ["bo", "legs/ann", "people/ann"]


def test_repeated_and_unstamped_messages_are_counted(tmp_path):
    messages = [stamped("/ann", 0, "map", 1, 2)] * 2 + [stamped("/ann", 0, "map", 3, 3, start=0)]
    assert read_scene(write_bag(tmp_path, messages)).meta.left_out == {"repeated message": 1, "no stamp": 1}


MOVING = [tf(t, "map", "base_link", t, 0) for t in (0, 1)]


@pytest.mark.parametrize(
    ("messages", "message"),
    [
        ([*MOVING, stamped("/ann", 0, "world", 1, 2)], r"base_link in map; /ann in world\. .*--topics"),
        ([stamped("/ann", 0, "map", x, 2) for x in (1, 2)], r"/ann: .* stamp 1700000000\.123456789"),
        ([*MOVING, stamped("/ann", 3, "map", 1, 2, start=0)], "/ann with another clock"),
        ([*MOVING, stamped("/ann", 3, "base_link", 1, 2, start=0)], "covers the stamps of /ann"),
        ([people(0, "base_link", ann=(1, 1))], "moves with the robot.*--frame base_link"),
        ([stamped("/goal_pose", 0, "map", 1, 2)], "no robot or person.*from /goal_pose"),
    ],
)
def test_what_cannot_be_settled_is_refused(tmp_path, messages, message):
    with pytest.raises(AlongsideError, match=message):
        read_scene(write_bag(tmp_path, messages))


@pytest.mark.parametrize("storage", ["bag", "sqlite3", "mcap"])
def test_a_cut_off_bag_is_refused(tmp_path, storage):
    path = write_bag(tmp_path, robot_run() * 4, storage)
    file = path if path.is_file() else next(path.glob("run*"))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    for given in {path, file}:
        with pytest.raises(AlongsideError, match=r"cut off.*reindex"):
            read_scene(given)


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    path = write_bag(tmp_path, MOVING)
    monkeypatch.setitem(sys.modules, "rosbags.highlevel", None)
    with pytest.raises(AlongsideError, match="`bags` extra"):
        read_scene(path)


def test_the_real_tf_bags_agree(data):
    names = ("tf_example.bag", "tf_example", "tf_example/tf_example.db3")
    first, *others = (read_scene(data / "rosbags" / name) for name in names)
    assert kinds(first) == {"base_footprint": "robot"}
    assert (len(first.tracks), first.start_ns) == (517, 1714741164177519307)
    yaw = 2 * np.arctan2(0.6808039454578293, 0.7324656905610344)
    assert first.tracks.select("x", "y", "yaw").row(0) == pytest.approx((1.16037969, -2.94242689, yaw))
    assert all(other.tracks.equals(first.tracks) and other.start_ns == first.start_ns for other in others)


def test_the_real_pose_bag_has_three_unconnected_frames(data):
    path = data / "rosbags" / "ROS_example.bag"
    with pytest.raises(AlongsideError, match="/groundtruth in groundtruth; /ORB-SLAM in ORB-SLAM"):
        read_scene(path)
    scene = read_scene(path, topics="groundtruth")
    assert (len(scene.tracks), scene.start_ns) == (12765, 1502792570283404827)
    assert kinds(scene) == {"groundtruth": "robot"}


@pytest.mark.parametrize("storage", ["bag", "sqlite3", "mcap"])
def test_damaged_bags(tmp_path, storage):
    path = write_bag(tmp_path, MOVING, storage)
    for file in [path] if path.is_file() else sorted(path.iterdir()):
        check_damaged(file, lambda: read_scene(path), examples=6)
