from math import nan

import numpy as np
import polars as pl
import pytest

from alongside import Scene
from alongside.world.timeline import Timeline


def timeline(**times):
    """Everyone walks along x = 2t, y = -t."""
    rows = [(float(t), agent, 2.0 * t, -1.0 * t) for agent, own in times.items() for t in own]
    return Timeline(Scene(pl.DataFrame(rows, schema=["time", "agent", "x", "y"], orient="row")))


@pytest.mark.parametrize(
    ("times", "starts"),
    [
        ([0, 0.1, 0.2, 0.3, 2.2], [0]),  # many usual steps, but under 2 s
        ([0, 0.1, 0.2, 0.3, 2.4], [0, 2.4]),
        ([0, 5, 10, 15, 29], [0]),  # over 2 s, but under three usual steps
        ([0, 5, 10, 15, 31], [0, 31]),
        ([3], [3]),
    ],
)
def test_what_counts_as_a_gap(times, starts):
    assert [piece.times[0] for piece in timeline(a=times).pieces] == starts


def test_nothing_is_made_up_in_a_gap_or_beyond_the_ends():
    agents, positions, in_view_for = timeline(a=[0, 1, 2, 10, 11]).at(np.array([-1, 0.25, 2, 5, 10.5, 12]))
    seen = np.array([nan, 0.25, 2, nan, 10.5, nan])
    assert agents == ["a"]
    np.testing.assert_allclose(positions[:, 0], np.outer(seen, [2, -1]))
    np.testing.assert_allclose(in_view_for[:, 0], [nan, 0.25, 2, nan, 0.5, nan])


def test_rounding_does_not_hide_a_last_point():
    np.testing.assert_allclose(timeline(a=[0, 0.3]).at(np.array([0.1 + 0.2])).positions, [[[0.6, -0.3]]])


def test_only_those_in_view_are_listed():
    crowd = timeline(a=[0, 1], b=[0, 1], c=[5, 6])
    assert crowd.at(np.array([0.5]), without="a").agents == ["b"]
    assert crowd.between(4, 9).at(np.array([0.5, 5.5])).agents == ["c"]
    assert crowd.at(np.array([3.0])).positions.shape == (1, 0, 2)
    assert crowd.at(np.array([])).positions.shape == (0, 0, 2)
