import json

import numpy as np
import polars as pl
import pytest
from bag_writing import tf, write_bag
from laser_bags import TIMES, scans

from alongside import AlongsideError, read_scene
from alongside.laser.bags import track_bag


def odometry(child="base_link", late=0.0, **turn):
    return [tf(time + late, "odom", child, 0.5 * time - 1, 0, **turn) for time in TIMES]


def mounted(frame="laser", x=0.2, **turn):
    return tf(0, "base_link", frame, x, 0, topic="/tf_static", **turn)


def assert_tracks(scene, origin, robot_ahead=0.0):
    (person,), (robot,) = (
        scene.tracks.filter(kind=kind).partition_by("agent") for kind in ("person", "robot")
    )
    assert len(person) >= 25
    assert person["x"].to_numpy() + origin == pytest.approx(3, abs=0.2)
    assert person["y"].to_numpy() == pytest.approx(person["time"].to_numpy() - 1, abs=0.2)
    assert robot["x"].to_numpy() + origin == pytest.approx(0.5 * TIMES - 1 + robot_ahead, abs=0.05)


@pytest.mark.parametrize("storage", ["bag", "mcap"])
def test_the_command_writes_a_scene_in_the_odometrys_frame(alongside, tmp_path, storage):
    path = write_bag(tmp_path, [mounted(), *odometry(), *scans()], storage)
    status, output, _ = alongside(f"capture track {path.name} --json")
    assert (status, json.loads(output)["scans"], json.loads(output)["people"]) == (0, 30, 1)
    assert_tracks(read_scene("run.parquet"), 0)
    assert "--fps" in alongside(f"capture track {path.name} --fps 10")[2]


def test_without_odometry_the_origin_is_where_the_robot_began(tmp_path):
    assert_tracks(track_bag(write_bag(tmp_path, [mounted(), *scans()]))[0], -1)


def test_two_scanners_of_which_one_is_upside_down(tmp_path):
    both = zip(scans("/a", "rear", (-0.2, 0, np.pi)), scans("/b", "front", sign=-1), strict=True)
    mounts = mounted("rear", -0.2, yaw=np.pi), mounted("front", roll=np.pi)
    scene, count = track_bag(write_bag(tmp_path, [*mounts, *odometry(), *sum(both, ())]))
    assert count == 60
    assert_tracks(scene, 0)


def test_an_upside_down_scanner_that_is_its_own_base(tmp_path):
    messages = [*odometry("laser", roll=np.pi), *scans(mount=(0, 0, 0), sign=-1)]
    assert_tracks(track_bag(write_bag(tmp_path, messages))[0], 0)


def test_odometry_on_another_clock_is_refused_with_a_remedy_that_works(tmp_path):
    path = write_bag(tmp_path, [mounted(), *odometry(late=100), *scans()])
    with pytest.raises(AlongsideError, match="--frame base_link"):
        track_bag(path)
    assert_tracks(track_bag(path, frame="base_link")[0], -1)


@pytest.mark.parametrize(
    ("messages", "options", "message"),
    [
        (odometry(), {}, "has no sensor_msgs/LaserScan"),
        ([*scans()], {"topics": ["front"]}, "Choose from /scan"),
        ([*scans()], {"frame": "map"}, "no transform connects map"),
        ([*scans(), *scans("/rear", "rear")], {}, "frames that no transform connects"),
        ([mounted(roll=1.5), *scans()], {}, "not level"),
    ],
)
def test_mistakes_are_named(tmp_path, messages, options, message):
    with pytest.raises(AlongsideError, match=message):
        track_bag(write_bag(tmp_path, messages), **options)


def test_a_real_fixed_scanner_stays_where_it_is_while_people_pass(data):
    scene, count = track_bag(data / "laser_people" / "demo_stationary_simple_environment.bag")
    assert count == 1265
    assert (
        scene.tracks.filter(kind="robot").select(pl.col("x", "y", "yaw").abs().max()).max_horizontal()[0]
        < 0.1
    )
    assert scene.tracks.filter(kind="person")["time"].n_unique() > 0.8 * count
