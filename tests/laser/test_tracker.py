import cmath
import math

import numpy as np
import pytest
from laser_scans import ALL_ROUND, legs, ranges_of

from alongside import AlongsideError, LaserTracker, Workspace


def torso(at, velocity, time):
    return [(at + 1j * velocity / abs(velocity) * side, 0.12) for side in (-0.12, -0.06, 0, 0.06, 0.12)]


def round_robot(at, velocity, time):
    return [(at, 0.3)]


def assert_follows(reports, places):
    """One person with one id, from half a second on."""
    late = slice(len(reports) // 6, None)
    assert len({key for report in reports for key in report}) == 1
    for report, place in zip(reports[late], places[late], strict=True):
        assert [abs(complex(*at) - place) < 0.3 for at in report.values()] == [True]


@pytest.mark.parametrize("body", [legs, torso, round_robot])
@pytest.mark.parametrize(("degrees", "rate"), [(0.25, 40), (0.5, 10), (1.0, 6)])
@pytest.mark.parametrize("has_odometry", [True, False])
def test_a_turning_robot_follows_the_one_thing_that_moves(body, degrees, rate, has_odometry):
    tracker, angles, reports, places = LaserTracker(), np.radians(np.arange(-135, 135, degrees)), [], []
    for time in np.arange(0, 3, 1 / rate):
        pose, at = (0.5 * time - 1, 0, 0.3 * time), 3.5 - 0.6 * time + 1j * (0.8 * time - 0.5)
        ranges = ranges_of(body(at, -0.6 + 0.8j, time), pose, angles)
        reports.append(tracker.update(time, ranges, angles, pose if has_odometry else None))
        places.append(at if has_odometry else (at - pose[0]) * cmath.rect(1, -pose[2]))
    assert_follows(reports, places)
    (velocity,) = tracker.velocities.values()
    assert abs(complex(*velocity) - (-0.6 + 0.8j) * cmath.rect(1, 0 if has_odometry else -pose[2])) < 0.3
    (covariance,) = tracker.covariances.values()
    assert (np.linalg.eigvalsh(covariance) > 0).all()


@pytest.mark.parametrize("nothing", [np.nan, np.inf, 0.0, -1.0, 5.6])
def test_someone_who_leads_the_robot_over_an_empty_field(nothing):
    tracker, reports = LaserTracker(), []
    for time in np.arange(0, 3, 0.1):
        ranges = ranges_of(legs(1.5 + time, 1, time), (time, 0, 0), room=False)
        reports.append(tracker.update(time, np.where(ranges < np.inf, ranges, nothing), ALL_ROUND))
    assert_follows(reports, [1.5] * 30)
    assert tracker.obstacles.shape == (0, 2)


def test_someone_who_stops_stays_a_person_and_the_rest_are_obstacles():
    tracker, reports, places = LaserTracker(), [], []
    for time in np.arange(0, 8, 0.1):
        places.append(4 - min(time, 2) + 1j)
        ranges = ranges_of(legs(places[-1], -1 * (time < 2), time))
        reports.append(tracker.update(time, ranges, ALL_ROUND, (0, 0, 0)))
    assert_follows(reports, places)
    points = ranges * np.exp(1j * ALL_ROUND)
    assert tracker.obstacles @ (1, 1j) == pytest.approx(points[abs(points - places[-1]) > 0.4])


@pytest.mark.parametrize("has_odometry", [True, False])
def test_two_scanners_hand_someone_over_with_one_upside_down(has_odometry):
    tracker, angles, reports, places = LaserTracker(), np.radians(np.arange(-100, 100, 0.5)), [], []
    for step, time in enumerate(np.arange(0, 3, 0.05)):
        at, is_rear, x = 1.5 - time + 1.5j, step % 2 == 1, 0.4 * time
        mount = (-0.2, 0, math.pi) if is_rear else (0.2, 0, 0)
        ranges = ranges_of(legs(at, -1, time), (x + mount[0], 0, mount[2]), -angles if is_rear else angles)
        pose = (x, 0, 0) if has_odometry else None
        reports.append(
            tracker.update(time, ranges, angles, pose, scanner=is_rear, mount=mount, upside_down=is_rear)
        )
        places.append(at if has_odometry else at - x)
    assert_follows(reports, places)
    assert tracker.obstacles[:, 0].min() < -6.5 < 5.5 < tracker.obstacles[:, 0].max()


def test_a_map_explains_posts_that_look_like_legs():
    pair = legs(2 + 0j, 0, 0)
    corners = [
        [(at.real + x, at.imag + y) for x, y in [(-0.05, -0.05), (0.05, 0), (0, 0.05)]] for at, _ in pair
    ]
    for workspace, count in [(None, 1), (Workspace.box(-7, -4.5, 7, 4.5, corners), 0)]:
        tracker = LaserTracker(workspace)
        reports = [
            tracker.update(time, ranges_of(pair), ALL_ROUND, (0, 0, 0)) for time in np.arange(0, 3, 0.1)
        ]
        assert len(reports[-1]) == count


def test_the_order_and_the_number_of_beams_do_not_matter():
    tracker, random, reports, places = LaserTracker(), np.random.default_rng(0), [], []
    for time in np.arange(0, 3, 0.1):
        angles = random.permutation(np.linspace(0, math.tau, random.integers(440, 460), endpoint=False))
        places.append(-2 + 1j * (time - 1.5) / 2)
        reports.append(
            tracker.update(time, ranges_of(legs(places[-1], 0.5j, time), angles=angles).tolist(), angles)
        )
    assert_follows(reports, places)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"time": -1}, "backwards"),
        ({"time": 1.7e12}, "in seconds"),
        ({"ranges": [1, 2]}, "one for each angle"),
        ({"angles": np.degrees(ALL_ROUND)}, "radians"),
        ({"angles": [], "ranges": []}, "from 2 to"),
        ({"pose": (0, 0)}, "pose must be"),
        ({"pose": (0, 0, 0)}, "every scan or with none"),
        ({"mount": (0, 0, np.nan)}, "mount must be"),
        ({"max_range": -1}, "max_range"),
    ],
)
def test_bad_input_is_refused_and_harms_nothing(changes, message):
    tracker, good = LaserTracker(), {"time": 0, "ranges": ranges_of([]), "angles": ALL_ROUND}
    tracker.update(**good)
    with pytest.raises(AlongsideError, match=message):
        tracker.update(**good | changes)
    assert tracker.update(**good) == {}
    assert len(tracker.obstacles) == len(ALL_ROUND)


@pytest.mark.parametrize(("speed", "count"), [(0.0, 0), (1.2, 1)])
def test_one_leg_is_a_person_only_if_it_moves(speed, count):
    tracker = LaserTracker()
    for time in np.arange(0, 2, 0.1):
        ranges = ranges_of([(3 + 1j * speed * (time - 1), 0.05)])
        people = tracker.update(time, ranges, ALL_ROUND, (0, 0, 0))
    assert len(people) == count
