import math
import tracemalloc
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
import shapely

from alongside import AlongsideError, Scene, Workspace
from alongside.analysis.bodies import Body
from alongside.analysis.navigation import Thresholds, aggregated_time, navigation_metrics

T = np.arange(101) / 10


def track(agent, times, x, y, kind="person"):
    times, x, y = (np.array(values, dtype=float) for values in np.broadcast_arrays(times, x, y))
    return pl.DataFrame({"time": times, "agent": agent, "kind": kind, "x": x, "y": y})


def score(times, x, y, *others, goal=None, workspace=None, **thresholds):
    """The robot's radius is 0.3 m and a person's 0.25 m, so they touch at 0.55 m."""
    tracks = pl.concat([track("r", times, x, y, "robot"), *others])
    scene = Scene(tracks, pl.DataFrame({"agent": ["r"], "goal": [goal]}), workspace=workspace)
    return navigation_metrics(scene, "r", Thresholds(**thresholds))


def expect(metrics, tolerance=1e-9, **values):
    assert {name: asdict(metrics)[name] for name in values} == pytest.approx(values, abs=tolerance)


def test_a_straight_drive():
    metrics = score(T + 100, T, 0, goal=[10.05, 0.0])
    expect(metrics, success=True, timeout=False, time_to_goal=9.8, spl=1, progress_failures=0)
    expect(metrics, path_length=10, path_efficiency=1, stalled_time=0, speed_min=1, speed_mean=1, speed_max=1)
    expect(metrics, acceleration_max=0, jerk_max=0, collisions=0, space_intrusion=0)
    expect(metrics, min_distance=None, min_gap=None, time_to_collision=None, wall_clearance_mean=None)


def test_a_single_point_has_no_motion_and_no_goal():
    metrics = score([0], 0, 0)
    expect(metrics, path_length=0, path_efficiency=None, speed_mean=None, jerk_min=None)
    expect(metrics, success=None, timeout=None, time_to_goal=None, spl=None, progress_failures=None)


def test_half_a_circle_at_constant_speed_accelerates():
    radius, rate = 2, math.pi / 10
    metrics = score(T, radius * np.cos(rate * T), radius * np.sin(rate * T))
    expect(metrics, 1e-3, path_length=math.pi * radius, path_efficiency=2 / math.pi)
    for order, name in enumerate(("speed", "acceleration", "jerk"), 1):
        expect(metrics, 3e-4, **{f"{name}_{part}": radius * rate**order for part in ("min", "mean", "max")})


def test_growing_acceleration_and_jerk():
    expect(score(T, T**3, 0), 1e-6, acceleration_min=2.4, acceleration_mean=30, acceleration_max=57.6)
    expect(score(T, T**4, 0), 0.01, jerk_min=24 * 0.6, jerk_mean=24 * 5, jerk_max=24 * 9.4)


def test_uneven_samples_are_weighted_by_time():
    times = np.array([0, 0.1, 0.15, 1, 2.5, 2.6, 4])
    metrics = score(times, times**2, 0)
    expect(metrics, speed_min=0.1, speed_mean=4, speed_max=6.6, acceleration_min=2, acceleration_max=2)


def test_no_motion_is_made_up_across_a_gap():
    metrics = score([0, 1, 2, 20, 21], [0, 1, 2, 2, 2], [0, 0, 0, 30, 31], goal=[2.0, 31.0])
    expect(metrics, path_length=3, path_efficiency=1, speed_max=1, acceleration_max=0, stalled_time=0)
    expect(metrics, spl=math.hypot(2, 31) / 33)


def test_spl_counts_the_detour_but_not_what_follows_the_arrival():
    metrics = score([0, 1, 2, 3], [0, 3, 3, 9], [0, 0, 4, 4], goal=[3.0, 4.0])
    expect(metrics, spl=5 / 7, time_to_goal=2, path_length=13)


@pytest.mark.parametrize(("limit", "timeout"), [(5, True), (10, True), (11, False), (None, False)])
def test_a_failure_is_a_timeout_only_once_time_is_up(limit, timeout):
    metrics = score(T, T, 0, goal=[20.0, 0.0], time_limit=limit)
    expect(metrics, success=False, timeout=timeout, time_to_goal=None, spl=0)


@pytest.mark.parametrize(("limit", "success"), [(7.9, False), (8, True)])
def test_a_late_arrival_is_no_success(limit, success):
    metrics = score(T, T, 0, goal=[8.0, 0.0], goal_tolerance=0.01, time_limit=limit)
    expect(metrics, success=success, timeout=not success)


def test_a_wait_of_eleven_seconds_is_two_failures_to_progress():
    times = np.arange(16)
    metrics = score(times, np.interp(times, [0, 2, 13, 15], [0, 2, 2, 4]), 0, goal=[4.0, 0.0])
    expect(metrics, stalled_time=11, progress_failures=2, speed_min=0, speed_mean=4 / 15)


def test_passing_a_standing_person():
    metrics = score(T, T, 0, track("p", T[::4], 5, 0.8), track("box", T, 2, 0.7, "other"))
    # Within 1.05 m of centres while |x - 5| < 0.68: thirteen samples.
    expect(metrics, min_distance=0.8, min_gap=0.25, space_intrusion=13 / 101)
    expect(metrics, collisions=0, time_to_collision=None)


def test_people_are_interpolated_to_the_robots_times():
    expect(score(T, 0, 0, track("p", [0, 2], [-1, 1], 0.6)), min_distance=0.6)


@pytest.mark.parametrize(("side", "reach"), [(0, 0.55), (0.33, 0.44)])
def test_time_to_collision_is_until_the_discs_touch(side, reach):
    expect(score(T, T, 0, track("p", T, 24 - T, side)), time_to_collision=(4 - reach) / 2)


def test_someone_walking_away_is_on_no_collision_course():
    expect(score(T, T, 0, track("p", T, 1 + 2 * T, 0)), time_to_collision=None)


def test_collisions_are_contacts_counted_by_kind():
    times = np.arange(201) / 10
    metrics = score(
        times,
        10 - abs(times - 10),  # there and back
        0,
        track("twice", times, 2, 0.5),
        track("once", T, 2, -0.1),
        track("peer", T, 5, 0.58, "robot"),
        workspace=Workspace(obstacles=[[(9.5, 0.2), (11, 0.2), (11, 1), (9.5, 1)]]),
    )
    expect(metrics, human_collisions=3, agent_collisions=1, wall_collisions=1, collisions=5)
    expect(metrics, min_gap=-0.45, time_to_collision=0, wall_clearance_min=0)


def test_wall_clearance_is_from_the_robots_surface():
    metrics = score(T, T, 1 + T / 10, workspace=Workspace.box(-50, 0, 50, 50))
    expect(metrics, wall_clearance_min=0.7, wall_clearance_mean=1.2, wall_collisions=0)


def test_a_person_can_be_scored_and_the_scenes_radii_count():
    tracks = pl.concat([track("7", T, T, 0), track("8", T, 5, 2)])
    scene = Scene(tracks, pl.DataFrame({"agent": [7, 8], "radius": [0.1, 0.4]}))
    expect(navigation_metrics(scene, 7), min_gap=1.5)
    with pytest.raises(AlongsideError, match="0 robots"):
        navigation_metrics(scene)
    with pytest.raises(AlongsideError, match="no track of '9'"):
        navigation_metrics(scene, "9")
    with pytest.raises(AlongsideError, match="stall_speed must be"):
        Thresholds(stall_speed=-1)


def test_aggregated_time_runs_from_the_first_start_to_the_last_arrival():
    tracks = pl.concat([track("a", T + 1, T, 0), track("b", T + 4, T, 0), track("lost", T, 0, 0)])
    scene = Scene(tracks, pl.DataFrame({"agent": ["a", "b", "lost"], "goal": [[5.0, 0.0]] * 3}))
    assert aggregated_time(scene, ["a", "b"], goal_tolerance=0.01) == pytest.approx(8)
    assert aggregated_time(scene, ["a", "lost"]) is None
    with pytest.raises(AlongsideError, match="'typo'"):
        aggregated_time(scene, ["lost", "typo"])


def test_real_robot_runs_give_the_figures_that_their_authors_publish(data):
    """NavWareSet's frontal approach by the compliant HSR. Its authors take 0.4 m off each distance."""
    results = []
    for file in sorted(data.glob("navwareset/selected_tracks/*_poses/*.csv")):
        if file.parent.name in ("01_poses", "27_poses"):
            rows = pl.read_csv(file)
            times = (rows["timestamp"] - rows["timestamp"][0]) / 1e9
            person = track("p", times, rows["x"], rows["y"])
            results.append(score(times, rows["robot_x"], rows["robot_y"], person, person_radius=0.1))
    found = (
        sum(m.path_length for m in results) / sum(m.path_length / m.speed_mean for m in results),
        np.mean([m.path_length for m in results]),
        np.mean([100 * m.space_intrusion for m in results]),
        np.mean([max(m.min_gap, 0) for m in results]),
    )
    published = pl.read_csv(data / "navwareset/NavWareSet_Quantitative_Analysis_Results.csv").row(0)
    assert found[:2] == pytest.approx((published[3], published[6]), rel=0.005)  # theirs include the noise
    assert found[2:] == pytest.approx(published[7:9], rel=1e-6)


def test_the_one_robot_is_scored_unless_another_agent_is_named():
    scene = Scene(pl.concat([track("a", T, T, 0), track("r", T, 2 * T, 5, "robot")]))
    assert [navigation_metrics(scene, agent).path_length for agent in (None, "a")] == pytest.approx([20, 10])


@pytest.mark.parametrize(("last_goal", "success"), [([0.0, 4.0], True), ([9.0, 9.0], False)])
def test_a_sequence_of_goals_is_scored_leg_by_leg(last_goal, success):
    """Round a corner to (3, 4), which is 7 m for a straight 5 m, and then straight to (0, 4)."""
    x, y = np.interp(T, (0, 3, 7, 10), (0, 3, 3, 0)), np.interp(T, (0, 3, 7, 10), (0, 0, 4, 4))
    tracks = track("r", T, x, y, "robot").with_columns(goal_x=np.where(T < 7, 3.0, 0.0), goal_y=4.0)
    scene = Scene(tracks, pl.DataFrame({"agent": ["r"], "goal": [last_goal]}))
    metrics = navigation_metrics(scene, thresholds=Thresholds(goal_tolerance=0.01))
    expect(metrics, goals_reached=2, path_efficiency=(5 / 7 + 1) / 2, success=success, spl=0.8 * success)
    late = navigation_metrics(scene, thresholds=Thresholds(goal_tolerance=0.01, time_limit=9))
    expect(late, goals_reached=1, success=False, timeout=True)


DRIVES = {  # speed and turn rate by time
    "straight": lambda t: (0.3, 0),
    "circle": lambda t: (0.3, 0.5),
    "slalom": lambda t: (1, 2 * np.cos(2 * t)),
    "mostly waiting": lambda t: (0.3 * (abs(t - 20) > 13), 0.02),
    "sharp corners": lambda t: (0.3, 15.7 * (t % 7 < 0.1)),
}


@pytest.mark.parametrize("drive", DRIVES)
def test_length_speed_and_efficiency_are_within_3_percent_at_any_rate_and_noise(drive):
    t = np.arange(40 * 240) / 240
    speed, turn_rate, _ = np.broadcast_arrays(*DRIVES[drive](t), t)
    path = np.cumsum(speed * np.exp(1j * np.cumsum(turn_rate) / 240)) / 240
    length = speed.sum() / 240
    for every, noise in [(24, 0.02), (24, 0.005), (8, 0.02), (1, 0.02), (1, 0.001), (1, 0)]:
        dx, dy = np.random.default_rng(every).normal(0, noise, (2, len(t[::every])))
        metrics = score(t[::every], path.real[::every] + dx, path.imag[::every] + dy)
        assert (metrics.path_length, metrics.speed_mean) == pytest.approx((length, length / 40), rel=0.03)
        assert metrics.path_efficiency == pytest.approx(abs(path[-1] - path[0]) / length, rel=0.03, abs=0.005)


def test_a_noisy_pose_that_is_logged_more_often_than_it_is_measured():
    held = np.arange(2000) // 10
    dx, dy = np.random.default_rng(0).normal(0, 0.02, (2, 200))[:, held]
    assert score(np.arange(2000) / 100, 0.03 * held + dx, dy).speed_mean == pytest.approx(0.3, rel=0.03)


def test_noise_does_not_multiply_a_contact_or_put_a_passer_by_on_a_collision_course():
    t = np.arange(2400) / 240
    dx, dy = np.random.default_rng(0).normal(0, 0.01, (2, len(t)))
    expect(score(t, t + dx, dy, track("p", t, 5, 0.5)), human_collisions=1)
    expect(score(t, t + dx, dy, track("p", t, 5, 3)), time_to_collision=None)


def test_a_rectangular_robot_is_measured_by_its_footprint():
    """1 m long and 0.4 m wide, it drives along y through a door 0.6 m wide, and stops short of someone."""

    def metrics(person_y, **thresholds):
        robot = track("r", T, 0, T, "robot").with_columns(yaw=math.pi / 2)
        sides = {} if thresholds else {"footprint_length": [1.0], "footprint_width": [0.4]}
        return navigation_metrics(
            Scene(
                pl.concat([robot, track("p", T, 0, person_y)], how="diagonal"),
                pl.DataFrame({"agent": ["r"], **sides}),
                workspace=Workspace(obstacles=[[(-2, 5), (-0.3, 5)], [(0.3, 5), (2, 5)]]),
            ),
            thresholds=Thresholds(**thresholds),
        )

    expect(
        metrics(10.605), 2e-3, human_collisions=1, min_gap=-0.145, wall_collisions=0, wall_clearance_min=0.1
    )
    expect(metrics(12, robot_footprint=(1, 0.4)), collisions=0, min_gap=1.25, time_to_collision=1.25)


def test_a_rectangles_time_to_contact_is_when_shapely_first_finds_one():
    rng, ahead = np.random.default_rng(0), np.arange(1000) / 100
    body = Body(np.zeros((40, 2)), rng.uniform(-3, 3, 40), 0.0, (0.6, 0.2))
    centres = rng.normal(0, 2, (40, 2))
    velocities = rng.normal(0, 0.2, (40, 2)) - centres / 2
    points = shapely.points(centres[:, None] + ahead[:, None] * velocities[:, None])
    touching = shapely.distance(shapely.polygons(body.corners())[:, None], points) <= 0.25
    expected = np.where(touching.any(axis=1), ahead[touching.argmax(axis=1)], np.inf)
    assert body.times_to_contact(centres, velocities, 0.25) == pytest.approx(expected, abs=0.011)


def test_memory_grows_with_the_points_and_not_with_times_by_everyone():
    t = np.arange(12_000) / 10
    people = pl.DataFrame({"time": t, "agent": (t // 4).astype(str), "kind": "person", "x": t, "y": 1.0})
    tracemalloc.start()
    metrics = score(t, t, 0, people)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert metrics.min_distance == 1
    assert peak < 20e6  # one array of times by everyone is 58 MB
