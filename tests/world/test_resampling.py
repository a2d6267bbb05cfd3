import numpy as np
import pytest
from dataset_scenes import scene_of, seconds, track
from hypothesis import given
from hypothesis import strategies as st

from alongside.world.resampling import cut, resample
from alongside.world.scene import Packed


def test_tracks_are_interpolated_onto_shared_frames():
    early, late = seconds(1.3, start=5), seconds(1, start=5.5)
    frames = resample(scene_of(track("a", late, 2 * late, 1), track("b", early, 0, -early)), 0.4)
    np.testing.assert_equal(frames.agents, [1, 0])
    np.testing.assert_equal(frames.bounds, [0, 4, 6])
    np.testing.assert_equal(frames.frame, [0, 1, 2, 3, 2, 3])
    np.testing.assert_allclose(frames.time, [5, 5.4, 5.8, 6.2, 5.8, 6.2])
    np.testing.assert_allclose(frames.positions[2:], [(0, -5.8), (0, -6.2), (11.6, 1), (12.4, 1)])


def test_after_an_empty_spell_data_at_the_step_keeps_its_own_points():
    time, x = 0.4 * np.arange(3), [0, 1, 5]
    frames = resample(scene_of(track("a", time, x, 0), track("b", time + 1e6 + 0.13, x, 0)), 0.4)
    np.testing.assert_equal(frames.frame, np.arange(6))
    np.testing.assert_allclose(frames.positions[:, 0], x + x, atol=1e-6)


def test_nothing_is_interpolated_across_a_gap():
    time = np.r_[seconds(0.8), seconds(0.8, start=10)]
    frames = resample(scene_of(track("a", time, time, 0), track("b", seconds(11), 0, 0)), 0.4)
    np.testing.assert_equal(frames.agents, [0, 1, 0])
    own = frames.agents.repeat(np.diff(frames.bounds)) == 0
    np.testing.assert_allclose(frames.time[own], [0, 0.4, 0.8, 10, 10.4, 10.8])


@pytest.mark.parametrize(("jitter", "points"), [(0.01, 4), (0.05, 2)])
def test_a_jittery_clock_loses_no_end_of_a_track(jitter, points):
    shaky = track("b", [0.4 + jitter, 0.8, 1.2, 1.6 - jitter], 0, 0)
    assert np.diff(resample(scene_of(track("a", seconds(3), 0, 0), shaky), 0.4).bounds)[1] == points


def test_a_track_between_two_frames_is_left_out():
    frames = resample(scene_of(track("a", seconds(1), 0, 0), track("b", [0.5, 0.6], 0, 0)), 0.4)
    np.testing.assert_equal(frames.agents, [0])
    np.testing.assert_equal(frames.bounds, [0, 3])


@given(
    st.lists(st.lists(st.sampled_from([0.1, 0.1, 0.1, 0.1, 3.0]), max_size=9), min_size=1, max_size=6),
    st.data(),
)
def test_any_choice_of_agents_is_cut_at_its_own_gaps(steps, data):
    """Some agents have no points, and a later agent may start long after the one before."""
    time = np.concatenate([20 * agent + np.cumsum(own) for agent, own in enumerate(steps)])
    packed = Packed(np.cumsum([0, *map(len, steps)]), time, time, time, 0.1, 2.0)
    agents = sorted(data.draw(st.sets(st.integers(0, len(steps) - 1))))
    expected = []
    for owner, agent in enumerate(agents):
        for row, step in enumerate(steps[agent], packed.bounds[agent]):
            if row == packed.bounds[agent] or step > 2:
                expected.append([owner, row, row])
            expected[-1][2] += 1
    assert np.column_stack(cut(packed, np.array(agents, int))).tolist() == expected


def test_a_gap_is_found_at_any_row_of_a_long_track():
    time = 3.0 * np.arange(200_000)
    pieces = cut(Packed(np.array([0, len(time)]), time, time, time, 0.1, 2.0), np.array([0]))
    np.testing.assert_equal(pieces.start, np.arange(len(time)))
