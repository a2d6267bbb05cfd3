from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from alongside import AlongsideError
from alongside.simulate import Orca, crossing
from alongside.simulate.episode import play


def test_orca_gives_crowdnavs_published_row():
    played = [play(case, Orca().start(case)) for case in crossing().cases]
    assert Counter(one.outcome for one in played) == {"success": 213, "collision": 284, "timeout": 3}
    times = [0.25 * len(one.cycles) for one in played if one.outcome == "success"]
    assert np.mean(times) == pytest.approx(10.86, abs=0.005)


def test_a_seed_names_the_same_case_in_any_run():
    alone, third = crossing(episodes=1, seed=7).cases[0], crossing(episodes=3, seed=5).cases[2]
    assert alone.name == third.name == "7"
    np.testing.assert_array_equal(alone.people().positions, third.people().positions)


def test_the_largest_crowd_starts_apart_and_near_the_circle():
    starts = crossing(people=20, episodes=1, seed=0).cases[0].people().positions
    assert starts.shape == (20, 2)
    assert pdist(np.vstack([starts, (0, -4), (0, 4)])).min() >= 0.8
    assert np.abs(np.linalg.norm(starts, axis=1) - 4).max() <= 0.5**0.5


@pytest.mark.parametrize(("offset", "hit"), [(0.59, True), (0.61, False)])
def test_a_collision_between_two_ticks_counts(offset, hit):
    people = crossing(people=1, episodes=1, seed=0).cases[0].people()
    x, y = people.positions[0]
    assert people.advance((x - 1, y + offset), (x + 1, y + offset)) is hit


@pytest.mark.parametrize("wrong", [{"people": -1}, {"people": 21}, {"episodes": 0}, {"seed": 2**32 - 1}])
def test_values_out_of_range_are_named(wrong):
    with pytest.raises(AlongsideError, match=next(iter(wrong))):
        crossing(**wrong)
