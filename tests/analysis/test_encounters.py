import math

import numpy as np
import polars as pl
import pytest
from encountering import STANDS, route, staged, track

from alongside.analysis.responses import encounters
from alongside.errors import AlongsideError
from alongside.world.scene import Scene

PAST = route((-6, 1), (6, 1), speed=1.0)


def met(*tracks, agents=None, **options):
    return encounters(Scene(pl.concat(tracks), agents), **options)


@pytest.mark.parametrize("rate", [2.5, 15, 100])
def test_a_straight_pass_has_its_analytic_measures(rate):
    person = track("p", PAST, np.linspace(0, 12, int(12 * rate)))
    row = met(person, track("r", STANDS, np.arange(-1, 14, 0.7), "robot")).row(0, named=True)
    assert row["closest"] == pytest.approx(1)
    assert row["time_in_zone"] == pytest.approx(2 * math.sqrt(8))
    assert row["mean_distance"] == pytest.approx((6 * math.sqrt(37) + math.asinh(6)) / 12, rel=2e-3)
    assert (row["agent"], row["robot"], row["robot_moving"]) == ("p", "r", False)


def test_the_mean_is_over_time_and_the_robot_is_interpolated():
    person = track("p", STANDS, [0.5, 0.6, 0.7, 0.8, 2.5])
    robot = track("r", route((1, 0), (9, 0), speed=1.0), [0, 1, 2, 3], "robot")
    assert met(person, robot, zone=2).row(0)[3:] == pytest.approx((True, 1.5, 2.5, 0.5))


def test_nothing_is_interpolated_across_a_gap_or_beyond_a_track():
    robot = track("r", STANDS, [*np.arange(1, 2, 0.1), *np.arange(9, 10, 0.1)], "robot")
    spans = {"before": (0, 0.9), "between": (3, 8), "after": (10.5, 12)}
    assert met(robot, *(track(name, PAST, np.arange(*span, 0.1)) for name, span in spans.items())).is_empty()
    hidden = track("p", PAST, [*np.linspace(0, 2, 21), *np.linspace(10, 12, 21)])
    row = met(hidden, track("r", STANDS, np.arange(0, 13, 0.1), "robot")).row(0, named=True)
    assert (row["closest"], row["time_in_zone"]) == pytest.approx((math.sqrt(17), 0))


def test_only_a_parked_robot_that_is_logged_seldom_stays_in_view():
    person = track("p", PAST, np.arange(0, 12, 0.1))
    assert met(person, track("r", STANDS, [-1, 13], "robot"))["closest"].item() == pytest.approx(1)
    assert met(person, track("r", route((0, 0), (2, 0)), [-1, 13], "robot")).is_empty()
    for step in (0.1, 3):  # two recordings at one spot, with nobody there in between, or another robot
        times = np.arange(5) * step
        away = track("a", STANDS, [*times - 30, *times + 30], "robot")
        assert met(person, away).is_empty()
        other = track("b", route((0, -0.1), 60), person["time"], "robot")
        assert met(person, away, other)["robot"].item() == "b"


def test_the_robot_is_the_one_that_came_nearest():
    times = np.arange(0, 12, 0.1)
    agents = pl.DataFrame({"agent": ["a", "b", "absent"], "kind": "robot", "robot_type": ["Go1", "HSR", "x"]})
    found = met(
        track("p", PAST, times),
        track("a", route((-6, 4), (6, 4), speed=1.0), times, "robot"),
        track("b", STANDS, times, "robot"),
        track("cart", PAST, times, "other"),
        agents=agents,
    )
    assert found.select("agent", "robot", "robot_type", "robot_moving").rows() == [("p", "b", "HSR", False)]


@pytest.mark.parametrize("rate", [2.5, 15, 100])
def test_jitter_is_not_motion(rate):
    for seed in range(5):
        assert not encounters(staged("stands beside a parked robot", rate, 0.05, seed))["robot_moving"].item()
        assert encounters(staged("stands as it drives past", rate, 0.05, seed))["robot_moving"].item()


def test_one_shared_instant_and_no_robot():
    person = track("p", PAST, [6])
    once = met(person, track("r", STANDS, [6], "robot"))
    assert once.row(0)[3:] == (False, 1, 1, 0)
    assert met(person).is_empty()
    assert met(person).schema == once.schema
    with pytest.raises(AlongsideError, match="zone must be"):
        met(person, zone=0)
