import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from alongside import AlongsideError, read_scene, read_scenes

NAME = "bytes-cafe-2019-02-07_0"
FRAMES = range(13)
PERSON = np.array([3.0, 4.0, 0.2])  # stands still, while the robot drives, turns and tilts


def robot(frame):
    return np.array([0.05 * frame, 1, 0]), Rotation.from_euler("ZY", [0.1 * frame, 0.05])


def seen(frame):
    position, turn = robot(frame)
    return turn.inv().apply(PERSON - position)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def named(names, values):
    return dict(zip(names, values, strict=True))


def odometry(path, frames=FRAMES):
    poses = {
        f"{frame:06}.pcd": {"position": named("xyz", position), "orientation": named("xyzw", turn.as_quat())}
        for frame in frames
        for position, turn in [robot(frame)]
    }
    return write(path, {"odometry": poses})


@pytest.fixture
def labels(tmp_path):
    clouds = {
        f"{frame:06}.pcd": [{"label_id": "pedestrian:12", "box": named(("cx", "cy", "cz"), seen(frame))}]
        for frame in FRAMES
    }
    clouds["000005.pcd"] = []
    return write(tmp_path / f"train_dataset/labels/labels_3d/{NAME}.json", {"labels": clouds})


def test_without_odometry_the_robot_stays_at_the_origin(labels):
    scene = read_scene(labels)
    expected = [(frame / 15, *seen(frame)[:2]) for frame in FRAMES if frame != 5]
    np.testing.assert_allclose(scene.tracks.filter(agent="12")["time", "x", "y"], expected)
    assert scene.tracks.filter(kind="robot")["x", "y", "yaw"].rows() == [(0, 0, 0)] * 13
    assert scene.meta.steps[0].arguments["frame"] == "robot"
    assert (scene.meta.site, scene.meta.split) == ("bytes-cafe", "train")


@pytest.mark.parametrize("way", ["file", "folder", "tree"])
def test_with_odometry_a_person_who_stands_still_does(labels, tmp_path, way):
    file = odometry(tmp_path / ("processed/odometry_train" if way == "tree" else "poses") / f"{NAME}.json")
    (scene,) = read_scenes(tmp_path, odometry={"file": file, "folder": file.parent}.get(way)).values()
    np.testing.assert_allclose(scene.tracks.filter(agent="12")["x", "y"], [PERSON[:2]] * 12)
    track = scene.tracks.filter(kind="robot")["x", "y", "yaw"]
    np.testing.assert_allclose(track, [(0.05 * frame, 1, 0.1 * frame) for frame in FRAMES], atol=1e-12)
    assert scene.meta.steps[0].arguments["frame"] == "odometry"


def test_odometry_that_does_not_fit_is_refused(labels, tmp_path):
    with pytest.raises(AlongsideError, match="no pose for frame 9"):
        read_scene(labels, odometry=odometry(tmp_path / "short.json", range(9)))
    with pytest.raises(AlongsideError, match="another sequence"):
        read_scene(labels, odometry=odometry(tmp_path / "stlc-111-2019-04-19_0.json"))
    with pytest.raises(AlongsideError, match=r"absent\.json cannot be read"):
        read_scene(labels, odometry=tmp_path / "absent.json")
    with pytest.raises(AlongsideError, match=r"at \['odometry'\]"):
        read_scene(labels, odometry=labels)


def test_labels_of_images_and_detections_are_not_claimed(labels, tmp_path):
    label = {"label_id": "pedestrian:1", "box": [1, 2, 3, 4]}
    write(tmp_path / "images.json", {"labels": {"000000.jpg": [label]}})
    write(tmp_path / "found.json", {"detections": json.loads(labels.read_text())["labels"]})
    assert [scene.meta.source for scene in read_scenes(tmp_path).values()] == [labels.name]


def test_the_trajectory_table(tmp_path):
    (path := tmp_path / f"{NAME}.csv").write_text(
        "0,1,2.0,0.5,1\n0,2,nan,nan,0\n6,1,2.5,0.5,1\n6,2,1.0,3.0,1\n"
    )
    scene = read_scene(path)
    people = scene.tracks.filter(kind="person")["agent", "time", "x", "y"]
    assert people.rows() == [("1", 0, 2, 0.5), ("1", 0.4, 2.5, 0.5), ("2", 0.4, 1, 3)]
    assert scene.meta.left_out == {"no position": 1}
