"""People from scans alone. The scans are cast here, by the intersection of a ray and a circle."""

import cmath
import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from ros_messages import ROBOT, START, Rig, header, odometry, tf

from alongside.ros.connection import Received

ANGLES = np.radians(np.arange(-90, 90, 0.5))
UPSIDE_DOWN_AND_BACKWARDS = Fields(x=0.0, y=1.0, z=0.0, w=0.0)
SETTINGS = ROBOT + "[topics]\npose = 'odom'\nscan = ['front', 'rear']\n"
HERE, PILLAR = (1.0, 2.0, 0.5), 2.5 + 4.2j


def scan_of(topic, time, walker, speed=1):
    """The rear scanner hangs upside down. The room is round, and has a thick pillar."""
    yaw, sign = (HERE[2], 1) if topic == "front" else (HERE[2] + math.pi, -1)
    origin, rays = complex(*HERE[:2]) + cmath.rect(0.2, yaw), np.exp(1j * (yaw + sign * ANGLES))
    swing = 0.15j * speed * math.sin(6 * time)
    circles = [(walker + 0.1 + swing, 0.06), (walker - 0.1 - swing, 0.06), (PILLAR, 0.6)]
    ranges = np.full(len(rays), np.inf)
    with np.errstate(invalid="ignore"):
        for (centre, radius), side in [*((circle, -1) for circle in circles), ((1 + 2j, 6.0), 1)]:
            along = (centre - origin) / rays
            hit = along.real + side * np.sqrt(radius**2 - along.imag**2)
            ranges = np.fmin(ranges, np.where(hit > 0, hit, np.nan))
    limits = {"angle_min": ANGLES[0], "angle_increment": math.radians(0.5), "range_min": 0.1, "range_max": 20}
    message = Fields(header=header(START + time, topic), ranges=ranges.tolist(), **limits)
    return Received(topic, "sensor_msgs/LaserScan", message)


def watch(rig, start, steps=20, rotation=UPSIDE_DOWN_AND_BACKWARDS, topics=("front", "rear"), speed=1):
    """Someone walks along y. Returns the last decision, and where they are then."""
    mounts = [
        tf(0, "base_link", "front", 0.2, topic="/tf_static"),
        tf(0, "base_link", "rear", -0.2, rotation=rotation, topic="/tf_static"),
    ]
    for time in np.arange(steps) / 10:
        scans = [scan_of(topic, time, start + 1j * speed * time, speed) for topic in topics]
        decision = rig.decide(START + time, *mounts, odometry(START + time, *HERE), *scans)
    return decision, start + 1j * speed * time


@pytest.mark.parametrize("start", [4 + 0j, -1.5 + 0j], ids=["ahead", "behind"])
def test_a_walker_becomes_a_person_and_the_rest_stays_obstacles(tmp_path, start):
    decision, walker = watch(Rig(tmp_path, SETTINGS), start)
    (position,) = decision.people.values()
    assert complex(*position) == pytest.approx(walker, abs=0.15)
    in_two_seconds = decision.plan.forecast.most_likely().positions[0, 0, 4]
    assert complex(*in_two_seconds) == pytest.approx(walker + 2j, abs=0.6)
    points = decision.obstacles @ (1, 1j)
    assert abs(points - walker).min() > 0.5
    assert np.count_nonzero(np.isclose(abs(points - PILLAR), 0.6)) > 20


@pytest.mark.parametrize(("is_mapped", "count"), [(False, 1), (True, 0)])
def test_posts_that_look_like_legs_are_no_person_if_the_map_has_them(tmp_path, is_mapped, count):
    posts = [[[x - 0.05, 2.95], [x + 0.05, 3], [x, 3.05]] for x in (2.9, 3.1)] * is_mapped
    walls = f"[workspace]\nboundary = [[-9, -9], [9, -9], [9, 9], [-9, 9]]\nobstacles = {posts}"
    decision, _ = watch(Rig(tmp_path, SETTINGS + walls), 3 + 3j, steps=30, speed=0)
    assert len(decision.people) == count


def test_with_an_empty_list_of_trackers_nobody_is_tracked(tmp_path):
    decision, walker = watch(Rig(tmp_path, SETTINGS + "people = []"), 4)
    assert decision.people == {}
    assert abs(decision.obstacles @ (1, 1j) - walker).min() < 0.3


def test_a_silent_or_tilted_scanner_stops_the_robot(tmp_path):
    assert watch(Rig(tmp_path, SETTINGS), 4, 2, topics=["front"])[0].reason == "rear: no message yet"
    tilted = Fields(x=0.0, y=math.sin(0.3), z=0.0, w=math.cos(0.3))
    assert "rear is tilted" in watch(Rig(tmp_path, SETTINGS), 4, 2, tilted)[0].reason


def test_a_scan_from_before_the_last_is_a_short_stop(tmp_path):
    rig = Rig(tmp_path, SETTINGS)
    watch(rig, 4, steps=3)
    assert "the tracker cannot use it" in rig.decide(START + 0.25, scan_of("front", 0.1, 4)).reason
    scans = [scan_of(topic, 0.3, 4) for topic in ("front", "rear")]
    assert rig.decide(START + 0.3, odometry(START + 0.3, *HERE), *scans).status == "waiting"
