import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside.plan.people.observations import check_observations
from alongside.plan.people.track_filter import TrackFilter

BACK = 0.4 * np.arange(-7, 1)


def report(tracks, time, people, seen_at=None, velocities=None, covariances=None):
    return tracks.update(
        float(time), check_observations(float(time), people, seen_at, velocities, covariances)
    )


def track(times, sightings, window=None):
    """The last history and velocities."""
    tracks = TrackFilter(window)
    for time in times:
        people = report(tracks, time, sightings(time))
    return people.histories, people.velocities


def feed(times, sightings):
    return track(times, sightings)[0]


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
    assert velocities(history)[0] == pytest.approx((1, 0))
    assert np.isnan(history[0, :-2]).all()


def test_histories_follow_people_through_new_and_swapped_ids():
    def renamed(time):
        return {("a", time): (time, 0), ("b", time): (5 - time, 2)}

    def swapped(time):
        return dict(zip("ab" if time < 1.95 else "ba", [(time, 0), (5 - time, 2)], strict=True))

    for sightings in (renamed, swapped):
        np.testing.assert_allclose(
            velocities(feed(np.arange(21) / 10, sightings)), [(1, 0), (-1, 0)], atol=1e-9
        )


def test_an_id_given_to_someone_else_starts_afresh():
    history = feed(np.arange(21) / 10, lambda time: {1: (time, 0) if time < 2 else (9, 9)})
    assert np.isnan(history[0, :-1]).all()


@pytest.mark.parametrize(("unseen", "remembered"), [(0.8, True), (2.0, False)])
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
    np.testing.assert_allclose(found[0], expected, atol=1e-9)


@pytest.mark.parametrize("noise", [0.01, 0.05])
def test_a_noisy_tracks_velocity_is_taken_over_longer(noise):
    rng = np.random.default_rng(0)

    def crowd(time):
        return {i: rng.normal((time, 2.0 * i), noise) for i in range(300)}

    _, found = track(np.arange(30) / 10, crowd)
    assert (found - (1, 0)).std() < 0.07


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
    assert not track(np.arange(8 * calls) / calls, held)[1].any()  # they have stopped


def test_someone_who_stands_in_noise_has_no_velocity():
    rng = np.random.default_rng(0)
    _, found = track(np.arange(60) / 20, lambda time: {i: rng.normal((i, 0), 0.05) for i in range(200)})
    assert found.any(axis=1).mean() < 0.1


def test_newcomers_each_get_a_track_of_their_own_when_all_the_free_ones_are_recent():
    tracker = TrackFilter()
    for step in range(6):
        positions = np.column_stack([np.arange(7.0), np.full(7, 10.0 * step)])
        people = report(tracker, step / 10, dict(enumerate(positions, 7 * step)))
        history = people.histories[:7]
        assert len(set(people.slots.tolist())) == len(people.ids) >= 7
        np.testing.assert_array_equal(history[:, -1], positions)
        assert np.isnan(history[:, :-1]).all()
