import numpy as np
import pytest
from dataset_scenes import scene_of, seconds, track
from hypothesis import given
from hypothesis import strategies as st

from alongside import read_scene
from alongside.analysis.motion import speeds
from alongside.analysis.summary import summarise
from alongside.errors import AlongsideError
from alongside.world.timeline import Timeline


def test_eth_gives_the_reference_values(data):
    summary = summarise(read_scene(data / "eth_original/seq_eth/obsmat.txt"))
    people = summary.people
    assert (summary.counts.people, round(people.median_speed, 3)) == (360, 1.471)
    spreads = people.tracking_duration, people.frame_min_distance, people.curvature, people.speed
    found = [(round(one.mean, 2), round(one.sd, 2)) for one in spreads]
    assert found == [(9.50, 5.43), (1.33, 1.39), (0.23, 1.41), (1.38, 0.51)]


@pytest.mark.parametrize("rate", [2.5, 3, 10, 15, 120])
def test_a_circle_has_its_speed_acceleration_and_curvature_at_any_rate(rate):
    t = seconds(30, rate)
    people = summarise(scene_of(track("a", t, 5 * np.cos(t / 4), 5 * np.sin(t / 4)))).people
    found = people.speed.mean, people.perception_noise.mean, people.curvature.mean
    assert found == pytest.approx((1.25, 1.25**2 / 5, 1 / 5), rel=2e-3)
    assert people.speed_histogram[12] == sum(people.speed_histogram) == people.speed.count


def test_jitter_at_a_high_rate_does_not_make_a_walker_a_runner():
    t = seconds(60, 100)
    x, y = np.random.default_rng(0).normal(0, 0.02, (2, len(t)))
    scene = scene_of(track("a", t, t + x, y))
    assert (np.hypot(np.diff(t + x), np.diff(y)) * 100).mean() > 3
    assert (summarise(scene).people.speed.mean, speeds(scene).mean()) == pytest.approx((1, 1), abs=0.01)


def test_no_speed_spans_a_gap_or_two_agents_and_only_people_count():
    t = seconds(4)
    scene = scene_of(
        track("a", [*t, *t + 10, 20], [*t, *t + 500, 0], 0),
        track("b", t + 20.1, t - 900, 0),
        track("car", t, 9 * t, 0.1, "other"),
        track("robot", t, 3 * t, 0.1, "robot"),
    )
    people = summarise(scene).people
    assert (people.speed.count, people.speed.mean, people.speed.sd) == pytest.approx((30, 1, 0), abs=1e-6)
    assert (people.tracking_duration.count, people.tracking_duration.mean) == (4, pytest.approx(3))
    assert people.track_min_distance.mean is None
    expected = [1] * 82 + [None] + [1] * 41 + [9] * 41 + [3] * 41
    assert speeds(scene).to_list() == pytest.approx(expected)


def test_each_points_speed_is_centred_on_it():
    t = seconds(4, 25)
    scene = scene_of(track("a", t, t**2, 0))
    found = speeds(scene).to_numpy()
    assert found[5:-5] == pytest.approx(2 * t[5:-5])
    assert (found[0], found[-1]) == pytest.approx((0.2, 7.8))
    assert speeds(scene, interval=2)[0] == pytest.approx(1)
    with pytest.raises(AlongsideError, match="interval must be"):
        speeds(scene, interval=0)


@given(st.integers(0, 2**32), st.sampled_from([2, 9, 120]), st.sampled_from([(1, 9), (9, 1), (0, 1)]))
def test_least_distances_equal_those_of_all_pairs(seed, count, room):
    rng = np.random.default_rng(seed)
    frames = [np.arange(start, start + rng.integers(2, 12)) for start in rng.integers(0, 6, count)]
    frames = [np.where(steps > rng.integers(20), steps + 30, steps) for steps in frames]  # some have a gap
    scene = scene_of(
        *(track(f"{i}", f / 10, *(rng.random((len(f), 2)) * room).T) for i, f in enumerate(frames))
    )
    positions = Timeline(scene).at(np.unique(scene.packed.time)).positions
    apart = np.linalg.norm(positions[:, :, None] - positions[:, None], axis=3)
    apart = np.nan_to_num(apart, nan=np.inf) + np.diag([np.inf] * count)
    people = summarise(scene).people
    for found, axes in ((people.frame_min_distance, (1, 2)), (people.track_min_distance, (0, 1))):
        least = (least := apart.min(axis=axes))[np.isfinite(least)]
        assert found.count == len(least)
        if len(least):
            assert (found.mean, found.sd) == pytest.approx((least.mean(), least.std()), abs=1e-6)


def test_people_whose_clocks_differ_still_have_a_distance():
    a, b = seconds(10, 10), seconds(10, 7, start=0.033)
    people = summarise(scene_of(track("a", a, a, 0), track("b", b, b, 1.5))).people
    assert (people.frame_min_distance.mean, people.track_min_distance.mean) == pytest.approx((1.5, 1.5))
    assert people.frame_min_distance.count >= 100
