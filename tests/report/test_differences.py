import polars as pl
import pytest

from alongside import Robot
from alongside.predict import BUILT_IN
from alongside.report.differences import compare_pairs
from alongside.report.explanations import PREDICTORS, explain
from alongside.runs import ControllerInfo, RunInfo

SCORES = pl.DataFrame(
    [
        ("a", "hall/1", "success", None, 10.0),
        ("a", "hall/2", "success", None, 12.0),
        ("a", "hall/east/1", "success", None, 11.0),
        ("a", "hall/east/1@3", "timeout", None, None),
        ("b", "hall/1", "success", None, 13.0),
        ("b", "hall/2", "collision", "struck", 2.0),
        ("b", "hall/east/1", "success", None, 12.0),
        ("b", "hall/east/1@3", "collision", "drove_into", None),
    ],
    ["controller", "case", "outcome", "contact", "time_to_goal"],
    orient="row",
)


def info(**protocol):
    robot = Robot("holonomic", 0.3, 1)
    return RunInfo(
        scenario="", description="", protocol=protocol, robot=robot, goal_tolerance=1, controllers=[]
    )


@pytest.mark.parametrize(("protocol", "clusters"), [({}, None), ({"data": {"hall": {}, "hall/east": {}}}, 2)])
def test_outcomes_are_rates_times_count_joint_successes_and_recordings_are_clusters(protocol, clusters):
    found = compare_pairs(SCORES, info(**protocol), ["success", "struck", "time_to_goal"])
    assert [(one.pairs, one.estimate.value) for one in found] == [(4, 0.25), (4, -0.25), (2, -2)]
    assert {one.clusters for one in found} == {clusters}


def test_every_built_in_predictor_is_explained():
    assert PREDICTORS.keys() == BUILT_IN.keys()
    assert "mine:Own" in explain(ControllerInfo(name="", settings={"predictor": "mine:Own"}))
