import json

import numpy as np
import polars as pl
import pytest

from alongside import read_scene

STAMP = 1730000000123456789


def test_one_person(tmp_path):
    path = tmp_path / "track_scene21_col3_from_1_to_2.csv"
    path.write_text(
        "timestamp,x,y,column,robot_x,robot_y,robot_yaw_rad\n"
        f"{STAMP},1,2,3,4,5,0.5\n{STAMP + 100_000_001},1.1,2,3,4,5,0.6\n"
    )
    scene = read_scene(path)
    assert (scene.start_ns, scene.meta.site, scene.meta.condition) == (
        STAMP,
        "frontal approach",
        "non-compliant",
    )
    assert scene.agents["robot_type"].to_list() == [None, "Jackal"]
    assert scene.tracks.rows()[1::2] == [
        (0.100000001, "3", "person", 1.1, 2, None),
        (0.100000001, "robot", "robot", 4, 5, 0.6),
    ]


def test_a_crowd_with_someone_lost_and_a_map(tmp_path):
    (tmp_path / "13_all.csv").write_text(
        f"timestamp,robot_x,robot_y,robot_yaw_rad,x1,y1,x2,y2\n"
        f"{STAMP},0,0,0,1,1,,\n{STAMP + 10**8},0,0,0,1,1,2,2\n"
    )
    wall = [{"x": 3, "y": 0.05 * cell} for cell in range(-20, 20)]
    (tmp_path / "13_occupancy_xy_points.json").write_text(json.dumps(wall))
    scene = read_scene(tmp_path / "13_all.csv")
    assert scene.tracks["agent"].to_list() == ["1", "1", "2", "robot", "robot"]
    assert scene.meta.left_out == {"no position": 1}
    assert len(scene.workspace.obstacles) == 1
    assert scene.workspace.clearance([(0, 0)]) == pytest.approx(2.975, abs=0.02)


def test_a_real_scene_agrees_with_numpy(data):
    path = data / "navwareset/scene13/13_robot_and_participants.csv"
    scene, stamps = read_scene(path), np.loadtxt(path, np.int64, delimiter=",", skiprows=1, usecols=0)
    fifth = scene.tracks.filter(pl.col("agent") == "5")
    np.testing.assert_array_equal(fifth.select("x", "y"), np.loadtxt(path, delimiter=",", skiprows=1)[:, -2:])
    np.testing.assert_array_equal((fifth["time"] * 1e9).round().cast(pl.Int64) + scene.start_ns, stamps)
    assert (scene.workspace.clearance(fifth.select("x", "y")) > 0).mean() > 0.99
