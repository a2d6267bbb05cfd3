import numpy as np
import polars as pl
import pytest

from alongside import Scene
from alongside.analysis.legs import leg_min_distance
from alongside.analysis.navigation import Thresholds, measure_navigation


@pytest.mark.parametrize(("kind", "expected"), [("person", (1 + 2) / 2), ("other", None)])
def test_minimum_distance_is_the_mean_of_each_legs_least(kind, expected):
    x = np.arange(11.0)
    goals = {"goal_x": np.where(x < 5, 5.0, 10.0), "goal_y": 0.0}
    tracks = [pl.DataFrame({"time": x + 3, "agent": "r", "kind": "robot", "x": x, "y": 0.0, **goals})]
    for name, (at_x, at_y) in {"a": (1.0, 1.0), "b": (8.0, -2.0)}.items():
        tracks.append(
            pl.DataFrame({"time": np.arange(15.0), "agent": name, "kind": kind, "x": at_x, "y": at_y})
        )
    scene = Scene(pl.concat(tracks, how="diagonal"))
    _, legs, near = measure_navigation(scene, "r", Thresholds())
    assert leg_min_distance(legs, near.distances) == expected
