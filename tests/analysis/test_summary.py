import json
from dataclasses import astuple

import numpy as np
import polars as pl
import pytest
from dataset_scenes import navwareset_encounters, scene_of, seconds, track
from scipy.stats import mannwhitneyu

from alongside.analysis.navigation import navigation_metrics
from alongside.analysis.responses import label_responses
from alongside.analysis.summary.datasets import Counts, compare_datasets, summarise
from alongside.errors import AlongsideError

T = seconds(10)


def test_counts_add_up_over_scenes():
    first = scene_of(
        track("a", [*T, *T + 20], 0, 0),
        track("b", T + 5, 1, 0),
        track("cart", T, 2, 0, "other"),
        agents={"agent": ["never seen"]},
        left_out={"lost": 2},
    )
    second = scene_of(track("a", seconds(4, 4), 0, 0, "robot"), left_out={"lost": 1, "blank": 4})
    assert summarise({"1": first, "2": second}).counts == Counts(
        2, 2, 1, 1, 421, pytest.approx(25 + 4), 4, pytest.approx(10), 1, {"lost": 3, "blank": 4}
    )


def test_responses_by_robot_type_and_motion():
    def beside(robot_type, speed, **responses):
        people = [track(name, T, speed * T, 2 * (i + 1)) for i, name in enumerate(responses)]
        agents = {
            "agent": ["robot", *responses],
            "response": [None, *responses.values()],
            "robot_type": [robot_type] + [None] * len(responses),
        }
        later = track("later", T + 50, 0, 0)
        return scene_of(track("robot", T, speed * T, 0, "robot"), later, *people, agents=agents)

    summary = summarise(
        {
            "1": beside("Go1", 0, a="avoidance", b="attraction", c=None),
            "2": beside("Go1", 0, a="neutral"),
            "3": beside("Go1", 1, a="avoidance"),
            "4": beside("HSR", 0, a="neutral"),
        }
    )
    assert [astuple(row)[:9] for row in summary.responses] == [
        pytest.approx(("Go1", False, 3, 100 / 3, 100 / 3, 100 / 3, 8 / 3, 8 / 3, "data")),
        pytest.approx(("Go1", False, 1, 0, 100, 0, 6, 6, "heuristic")),
        pytest.approx(("HSR", False, 1, 0, 100, 0, 2, 2, "data")),
        pytest.approx(("Go1", True, 1, 0, 0, 100, 2, 2, "data")),
    ]
    assert astuple(summary.influence)[:10] == (10, 6, 4, 3, 30, 5, 1, 0, 0, 0)
    assert astuple(summary.influence.share) == pytest.approx((30, 10.78, 60.32), abs=0.01)  # Wilson's
    assert [row.ghost is None for row in summary.responses] == [True, False, True, True]


def test_a_scene_is_labelled_unless_it_has_been():
    swerve = track("a", T, T - 5, 1.2 * np.exp(-((T - 5) ** 2) / 2))
    scene = scene_of(swerve, track("robot", T, 0, 0, "robot"))
    assert astuple(summarise(scene).influence)[:10] == (1, 1, 1, 1, 100, 0, 1, 0, 0, 1)
    done = label_responses(scene)
    changed = done.with_columns(done.meta.steps[-1], agents={"response": pl.lit("neutral")})
    assert summarise(changed).influence.influenced == 0


def test_stored_responses_are_kept_and_only_missing_ones_are_filled():
    swerves = [track(name, T, T - 5, 1.2 * np.exp(-((T - 5) ** 2) / 2)) for name in "abc"]
    agents = {
        "agent": list("abc"),
        "response": ["neutral", "neutral", None],
        "response_origin": ["heuristic", None, None],
    }
    for stale in ({}, {"heuristic_response": ["neutral", None, None]}):
        scene = scene_of(*swerves, track("robot", T, 0, 0, "robot"), agents=agents | stale)
        assert astuple(summarise(scene).influence)[:10] == pytest.approx((3, 3, 3, 1, 100 / 3, 1, 2, 0, 0, 1))


def test_path_efficiency_is_per_leg_between_goals():
    t = seconds(16, 50)
    x, goal = 8 - abs(t - 8), np.where(t < 8, 8, 0)  # there and back

    def trial(site, **goals):
        robot = track("robot", t, x / 4, 0, "robot", **goals)
        return scene_of(robot, track("a", t, 1, 0.7), site=site, condition="cv")

    logged, bare = summarise({"1": trial("um"), "2": trial("laas", goal_x=goal, goal_y=0)}).robot_motion
    assert (logged.site, logged.condition, logged.runs, bare.site) == ("laas", "cv", 1, "um")
    assert astuple(logged.path_efficiency) == pytest.approx((2, 1, 0))
    assert astuple(bare.path_efficiency) == pytest.approx((1, 0, 0))
    assert (logged.velocity.mean, logged.min_distance.mean) == pytest.approx((0.25, 0.7))
    assert logged.acceleration.mean == pytest.approx(0.5 / 15.2, rel=0.01)  # one reversal, 0.8 s unmeasured


def test_a_parked_robots_jitter_has_no_path_efficiency():
    jitter = np.random.default_rng(0).normal(0, 0.02, (2, len(T)))
    (motion,) = summarise(scene_of(track("robot", T, *jitter, "robot"))).robot_motion
    assert (motion.path_efficiency.mean, motion.min_distance.mean) == (None, None)


def test_the_robots_figures_agree_with_the_navigation_metrics():
    rng, own = np.random.default_rng(1), [*T, *T + 15]
    clocks = [np.delete(seconds(12, 7, start), slice(30, 50)) for start in rng.uniform(-5, 20, 8)]
    people = [track(f"{i}", t, *rng.normal(0, 1, (2, len(t)))) for i, t in enumerate(clocks)]
    agents = {"agent": ["robot", *map(str, range(8))], "radius": [0.2] * 9}
    scene = scene_of(track("robot", own, np.sin(own), 0, "robot"), *people, agents=agents)
    summary, metrics = summarise(scene), navigation_metrics(scene)
    (motion,), (clearance,) = summary.robot_motion, summary.robot_clearance
    found = [
        one.mean
        for one in (motion.velocity, motion.acceleration, motion.path_efficiency, motion.min_distance)
    ]
    expected = [metrics.speed_mean, metrics.acceleration_mean, metrics.path_efficiency, metrics.min_distance]
    assert clearance.psc == pytest.approx(100 * metrics.space_intrusion)
    assert found == pytest.approx(expected)


def test_navwaresets_whole_table(data):
    rows = summarise(navwareset_encounters(data)).robot_clearance
    found = {(r.site, r.robot_type, r.condition): (r.v_avg, r.pl_avg, r.psc, r.dh_min) for r in rows}
    published = pl.read_csv(data / "navwareset/NavWareSet_Quantitative_Analysis_Results.csv")
    assert len(found) == 20
    assert found == {
        (site.lower(), robot, condition.lower()): pytest.approx((speed, *others), abs=1e-7)
        for site, robot, condition, speed, _, _, *others in published.iter_rows()
    }


def test_speeds_are_compared_on_one_value_per_track():
    paces = {"slow": [0.9, 1.0, 1.25], "fast": [1.2, 1.3, 1.4, 1.5]}
    datasets = {
        name: scene_of(*(track(f"{i}", t := seconds(5 + 20 * i), pace * t, i) for i, pace in enumerate(own)))
        for name, own in paces.items()
    }
    (pair,) = compare_datasets(datasets | {"nobody": scene_of(track("r", T, T, 0, "robot"))}).speed_tests
    assert (pair.first, pair.second, pair.test.delta) == ("slow", "fast", pytest.approx(-10 / 12))
    assert (pair.test.u, pair.test.p) == pytest.approx(tuple(mannwhitneyu(*paces.values())))


@pytest.mark.parametrize("times", [[], [0.0], [0.0, 0.1]])
def test_next_to_nothing_is_plain_json(times):
    scene = scene_of(track("a", times, 0, 0), track("robot", times, 1, 0, "robot"))
    values = compare_datasets({"one": scene, "two": scene}).as_dict()
    assert json.loads(json.dumps(values, allow_nan=False)) == values
    assert values["datasets"]["one"]["people"]["speed"] == {"count": 0, "mean": None, "sd": None}
    assert values["datasets"]["one"]["counts"]["points"] == 2 * len(times)


@pytest.mark.parametrize("wrong", [{}, "a.csv", {"a": "a.csv"}, None])
def test_what_is_no_data_set_is_refused(wrong):
    with pytest.raises(AlongsideError, match="read_scenes"):
        summarise(wrong)
    with pytest.raises(AlongsideError, match="read_scenes"):
        compare_datasets(wrong)
