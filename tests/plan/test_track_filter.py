import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside import Planner, Robot
from alongside.plan.people.observations import check_observations
from alongside.plan.people.track_filter import TrackFilter

BACK = 0.4 * np.arange(-7, 1)


def report(tracks, time, people, seen_at=None, velocities=None, covariances=None):
    return tracks.update(
        float(time), check_observations(float(time), people, seen_at, velocities, covariances)
    )


def track(times, observations, window=None):
    """The last history and velocities."""
    tracks = TrackFilter(window)
    for time in times:
        people = report(tracks, time, observations(time))
    return people.histories, people.velocities


def feed(times, observations):
    return track(times, observations)[0]


def velocities(history):
    return (history[:, -1] - history[:, -2]) / 0.4


@given(st.lists(st.floats(0.005, 0.5) | st.just(0.0), min_size=1, max_size=8).filter(any))
def test_a_straight_walk_is_recovered_at_any_rate(periods):
    times = np.cumsum(np.tile(periods, int(5 / sum(periods)) + 2))
    history = feed(times, lambda time: {1: (1.3 * time, -0.5 * time)})
    np.testing.assert_allclose(history[0], (times[-1] + BACK)[:, None] * (1.3, -0.5), atol=1e-9)


def test_a_curve_is_followed_at_200_hz():
    history = feed(np.arange(2001) / 200, lambda time: {1: (np.cos(time), np.sin(time))})
    np.testing.assert_allclose(history[0] @ (1, 1j), np.exp(1j * (10 + BACK)), atol=1e-3)


def test_a_newcomer_has_a_velocity_after_a_tenth_of_a_second_and_no_invented_past():
    assert np.isnan(feed([0, 0.02], lambda time: {1: (time, 0)})[0, :-1]).all()
    history = feed([0, 0.1], lambda time: {1: (time, 0)})
    assert velocities(history)[0] == pytest.approx((1, 0), abs=1e-3)
    assert np.isnan(history[0, :-2]).all()


def test_histories_follow_people_through_new_and_swapped_ids():
    def renamed(time):
        return {("a", time): (time, 0), ("b", time): (5 - time, 2)}

    def swapped(time):
        return dict(zip("ab" if time < 1.95 else "ba", [(time, 0), (5 - time, 2)], strict=True))

    for observations in (renamed, swapped):
        np.testing.assert_allclose(
            velocities(feed(np.arange(21) / 10, observations)), [(1, 0), (-1, 0)], atol=1e-9
        )


def test_an_id_given_to_someone_else_starts_afresh():
    history = feed(np.arange(21) / 10, lambda time: {1: (time, 0) if time < 2 else (9, 9)})
    assert np.isnan(history[0, :-1]).all()


@pytest.mark.parametrize(("unseen", "remembered"), [(0.8, True), (4.5, False)])
def test_a_short_dropout_is_bridged(unseen, remembered):
    times = np.arange(round(10 * (2 + unseen)) + 1) / 10
    history = feed(times, lambda time: {} if 2 < time < times[-1] else {1: (time, 0)})
    np.testing.assert_allclose(velocities(history)[0], (1, 0) if remembered else np.nan, atol=1e-9)


def test_memory_does_not_grow_with_the_number_of_ids_ever_seen():
    tracker, rng = TrackFilter(), np.random.default_rng(0)
    for step in range(500):
        report(tracker, step / 10, dict(enumerate(rng.uniform(-50, 50, (20, 2)), 20 * step)))
    assert len(tracker.tracks) < 100


@pytest.mark.parametrize("period", [0.02, 0.1])
@pytest.mark.parametrize(("window", "expected"), [(None, (0, 1)), (0.4, (0.5, 0.5))])
def test_a_clean_tracks_turn_shows_within_the_window(period, window, expected):
    def corner(time):
        return {1: (min(time, 2.0), max(time - 2.0, 0))}

    _, found = track(np.arange(0, 2.201, period), corner, window)
    np.testing.assert_allclose(found[0], expected, atol=0.02)


@pytest.mark.parametrize("noise", [0.01, 0.05])
def test_a_noisy_tracks_velocity_is_taken_over_longer(noise):
    rng = np.random.default_rng(0)

    def crowd(time):
        return {i: rng.normal((time, 2.0 * i), noise) for i in range(300)}

    _, found = track(np.arange(30) / 10, crowd)
    assert (found - (1, 0)).std() < 0.08


@pytest.mark.parametrize(
    ("calls", "updates", "speed"), [(100, 4, 1.8), (30, 2.5, 1.4), (20, 2, 1.4), (50, 5, 2.5)]
)
def test_a_slower_trackers_repeats_are_no_sightings(calls, updates, speed):
    def held(time):
        return {1: (speed * int(min(time, 6) * updates + 1e-9) / updates, 0)}

    for end in (1.3, 2.05, 5.9):
        times = np.arange(round(end * calls)) / calls
        history, found = track(times, held)
        np.testing.assert_allclose([found[0, 0], history[0, -1, 0]], [speed, speed * times[-1]], atol=1e-6)
    assert abs(track(np.arange(8 * calls) / calls, held)[1]).max() < 1e-6  # they have stopped


def test_someone_who_stands_in_noise_has_next_to_no_velocity():
    rng = np.random.default_rng(0)
    _, found = track(np.arange(60) / 20, lambda time: {i: rng.normal((i, 0), 0.05) for i in range(200)})
    assert np.quantile(np.hypot(*found.T), 0.9) < 0.03


def test_newcomers_each_get_a_track_of_their_own_when_all_the_free_ones_are_recent():
    tracker = TrackFilter()
    for step in range(6):
        positions = np.column_stack([np.arange(7.0), np.full(7, 10.0 * step)])
        people = report(tracker, step / 10, dict(enumerate(positions, 7 * step)))
        history = people.histories[:7]
        assert len(set(people.slots.tolist())) == len(people.ids) >= 7
        np.testing.assert_array_equal(history[:, -1], positions)
        assert np.isnan(history[:, :-1]).all()


def test_a_late_report_is_moved_on_to_now_and_an_older_one_adds_nothing():
    tracks = TrackFilter()
    for time in np.arange(20) / 10:
        people = report(tracks, time + 0.3, {1: (1.5 * time, 0)}, seen_at=time)
    np.testing.assert_allclose(
        people.histories[0, :, 0], 1.5 * (2.2 + BACK).clip(0) + np.where(BACK < -2.2, np.nan, 0), atol=1e-3
    )
    assert report(tracks, 2.3, {1: (9, 9)}, seen_at=1.0).histories[0, -1] == pytest.approx(
        (1.5 * 2.3, 0), abs=1e-3
    )


def test_the_stated_uncertainty_is_that_of_the_real_errors():
    """For walkers whose velocity is a random walk, which is none of the filter's three models."""
    rng, tracks = np.random.default_rng(0), TrackFilter()
    velocities = np.array([1.2, 0]) + rng.normal(0, np.sqrt(0.05 * 0.1), (40, 300, 2)).cumsum(axis=0)
    truth = 0.1 * velocities.cumsum(axis=0) + np.arange(300)[:, None] * (0, 9)
    for tick in range(38):
        people = report(
            tracks, tick / 10 + 0.2, dict(enumerate(rng.normal(truth[tick], 0.07))), seen_at=tick / 10
        )
    errors = (people.histories[:, -1] - truth[-1]).std(), (people.velocities - velocities[-1]).std()
    assert people.uncertainty[:, :2].mean(axis=0) == pytest.approx(errors, rel=0.25)


@pytest.mark.parametrize("rename", [lambda key, time: key if time < 2.5 else "new", lambda key, time: key])
def test_someone_is_carried_through_an_occlusion_and_found_again(rename):
    rng, tracks, spreads = np.random.default_rng(1), TrackFilter(), []
    for time in np.arange(33) / 10:
        people = report(
            tracks, time, {} if 2 < time < 3.05 else {rename("a", time): rng.normal((time, 0), 0.05)}
        )
        assert len(people.ids) == 1
        assert people.histories[0, -1] == pytest.approx((time, 0), abs=0.3)
        spreads.append(0 if people.uncertainty is None else people.uncertainty[0, 0])
    assert spreads[30] > 3 * spreads[20]
    assert np.isfinite(people.histories).all()


def test_someone_is_carried_on_whose_id_only_counted_the_detections():
    tracks = TrackFilter()
    for time in np.arange(21) / 10:
        people = report(tracks, time, dict(enumerate([(time, 0), (5, 5)][int(time > 1.75) :])))
    assert len(set(people.ids)) == 2
    np.testing.assert_allclose(people.histories[:, -1], [(5, 5), (2, 0)], atol=1e-3)


def test_a_false_track_is_soon_given_up():
    tracks = TrackFilter()
    counts = [len(report(tracks, tick / 10, {"x": (3, 0)} if tick == 0 else {}).ids) for tick in range(4)]
    assert counts == [1, 1, 0, 0]


def test_a_trackers_own_velocity_and_covariance_are_taken():
    people = report(TrackFilter(), 0.2, {1: (0, 0)}, 0.0, {1: (1, -1)}, {1: [[0.02, 0.02], [0.02, 0.02]]})
    assert people.histories[0, -1] == pytest.approx((0.2, -0.2))
    assert people.velocities[0] == pytest.approx((1, -1))
    assert people.uncertainty[0, 0] == pytest.approx(0.2, rel=0.05)  # along the diagonal


@pytest.mark.parametrize("follows", [True, False], ids=["tracked from the robot", "tracked from the room"])
def test_a_jump_of_the_pose_gives_nobody_a_velocity(follows):
    planner, rng = Planner(Robot("differential", 0.3, 1.0), "cv"), np.random.default_rng(0)
    for tick in range(24):
        shift = 0.35 * (tick >= 20)
        people = {n: rng.normal((3 + n, shift * follows * (tick >= 22)), 0.02) for n in range(3)}
        plan = planner.step(tick / 10, (0, shift, 0), (0, shift), people, seen_at=tick / 10 - 0.2)
    assert plan.ids == (0, 1, 2)
    np.testing.assert_allclose(plan.forecast.positions[0, :, 2, 1], shift * follows, atol=0.1)
