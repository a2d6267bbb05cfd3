"""Labels that are judged against the site, and ghost robots."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from encountering import CASES, STANDS, route, staged, track

from alongside import Scene, Workspace, read_scenes
from alongside.analysis.responses import ghost_rate, label_responses
from alongside.analysis.responses.cone import Cone, for_kernels
from alongside.analysis.responses.control import find_controls
from alongside.analysis.responses.covariates import FLOW, covariates_of
from alongside.analysis.responses.evidence import closest_approaches, measure_evidence
from alongside.analysis.summary import summarise
from alongside.errors import AlongsideError
from alongside.world.meta import Meta

X = np.arange(-9, 9, 0.26)  # at 1.3 m/s and 5 Hz


def street(lanes, bend=lambda lane: 0, wander=0.0, robot=(0, 0), seed=0, **meta):
    """One walker in each lane, ten seconds apart. `bend` gives their offset from it along X."""
    random, tracks = np.random.default_rng(seed), []
    for i, lane in enumerate(lanes):
        waves = sum(np.sin(X / length + random.uniform(0, 7)) * random.normal(0, wander) for length in (1, 2))
        y = lane + bend(lane) + waves + random.normal(0, 0.02, len(X))
        tracks.append(
            pl.DataFrame({"time": 10 * i + (X + 9) / 1.3, "x": X, "y": y, "agent": str(i), "kind": "person"})
        )
    if robot:
        tracks.append(track("r", route(robot, 1), np.arange(10 * len(lanes) + 5), "robot"))
    return Scene(pl.concat(tracks), meta=Meta(**meta))


def labels(scene, **options):
    return Counter(label_responses(scene, **options).agents["response"].drop_nulls())


def steps_aside(size):
    return lambda lane: np.sign(lane) * size / (1 + np.exp(-X))


def funnel(lane):
    return -0.75 * lane * np.exp(-(X**2) / 6)


def test_a_small_sidestep_counts_where_people_walk_straight_and_not_where_they_wander():
    lanes = np.tile([-2.0, -1.5, 1.5, 2.0], 6)
    assert labels(street(lanes)) == {"neutral": 24}
    assert labels(street(lanes, steps_aside(0.6)), method="causal") == {"neutral": 24}
    assert labels(street(lanes, steps_aside(0.6))) == {"avoidance": 24}
    wandering = street(np.linspace(-2, 2, 200), wander=0.5)
    assert labels(wandering, method="causal")["neutral"] < 150
    assert labels(wandering)["neutral"] >= 180


def test_a_swerve_that_everyone_makes_round_a_standing_robot_is_not_the_sites_own():
    def berth(lane):
        return np.sign(lane) * 1.1 * np.exp(-(X**2) / 8)

    assert labels(street(np.linspace(-0.4, 0.4, 20), berth, wander=0.03))["avoidance"] >= 18


def test_the_shift_is_that_of_a_walker_whom_a_known_force_pushes():
    place, path = complex(-9, 1.5), []
    for _ in range(70):
        path.append(place)
        place += 0.2 * (1.3 + 0.8 * place / abs(place) * np.exp(-abs(place) / 1.5))
    rows = np.column_stack([0.2 * np.arange(70), np.real(path), np.imag(path)])
    scene = Scene(pl.concat([track("p", rows, rows[:, 0]), track("r", STANDS, rows[:, 0], "robot")]))
    around = covariates_of(scene, Cone(), ())
    found = measure_evidence(
        around, closest_approaches(around, 3.0), np.empty((0, 2), complex), for_kernels(Cone(), 2)
    )
    assert found.shift.item() == pytest.approx(path[-1].imag - 1.5, rel=0.2)


def test_a_control_shows_that_people_bend_here_anyway():
    def past_a_pillar(lane):
        return 1.1 * np.exp(-(X**2) / 8)

    lanes = np.linspace(0.1, 0.6, 20)
    scene, control = (
        street(lanes, past_a_pillar, 0.03),
        street(lanes, past_a_pillar, 0.03, None, 1, source="b"),
    )
    assert labels(scene)["avoidance"] >= 18
    assert labels(scene, control=control)["avoidance"] <= 2
    step = label_responses(scene, control={"b": control}).meta.steps[-1]
    assert (step.arguments["method"], step.arguments["control"]) == ("site", ["b"])
    around = covariates_of(scene, Cone(), [control])
    apex = abs(around.place.real) < 0.3  # y'' = -1.1 / 4 there, times the speed squared
    assert around.pushes[apex, FLOW].imag.mean() == pytest.approx(-0.275 * 1.3**2, rel=0.25)


def test_those_who_go_through_a_door_with_the_robot_are_neutral():
    time = np.arange(0, 9, 0.2)
    x = 1.1 * time - 5
    narrowing = np.clip(1 - abs(x) / 3, 0, 1)
    paths = {
        "left": (x, 1.5 - 0.9 * narrowing),
        "right": (x, 1.6 * narrowing - 2.5),
        "behind": (x - 1.5, 0 * x),
    }
    tracks = [track(name, np.column_stack([time, *path]), time) for name, path in paths.items()]
    scene = Scene(pl.concat([*tracks, track("r", np.column_stack([time, x, 0 * x]), time, "robot")]))
    assert labels(scene, method="causal")["attraction"] == 2
    assert labels(scene) == {"neutral": 3}
    assert set(label_responses(scene).tracks["step_response"].drop_nulls()) == {"neutral"}


def test_something_nearer_than_the_robot_explains_a_swerve():
    time = np.arange(0, 12, 0.1)
    walker = track("p", route((-9, 1), (-2, 1), (-0.6, 1.7), (0.4, 1.7), (2, 1), (8, 1)), time)
    robot = track("r", route((0, -0.2), 20), time, "robot")
    assert labels(Scene(pl.concat([walker, robot]))) == {"avoidance": 1}
    bystander = track("q", route((-0.2, 1.1), 20), time)
    assert labels(Scene(pl.concat([walker, robot, bystander]))) == {"neutral": 2}
    pillar = Workspace(obstacles=[[(-0.7, 0.8), (0.4, 0.8), (0.4, 1.3), (-0.7, 1.3)]])
    assert labels(Scene(pl.concat([walker, robot]), workspace=pillar)) == {"neutral": 1}


@pytest.mark.parametrize(
    "case",
    [
        "visit",
        "walks up, stops, goes round",
        "early swerve",
        "turns back",
        "follows it",
        "swerves for an oncoming robot",
    ],
)
def test_a_plain_response_counts_among_many_who_pass(case):
    one = staged(case, 5).tracks
    others = street(np.linspace(-6, 6, 30), wander=0.05, robot=None).tracks[one.columns]
    scene = Scene(pl.concat([one, others.with_columns(pl.col("time") + 100)]))
    assert label_responses(scene).agents.filter(agent="p")["response"].item() == CASES[case][0]


def test_the_plain_cone_labels_as_the_paper_states():
    def steps(case, low, high):
        tracks = label_responses(staged(case), method="cone").tracks.filter(agent="p")
        return set(tracks.filter(pl.col("x").is_between(low, high))["step_response"])

    assert steps("straight past at 1 m", -9, 9) == steps("late swerve", -9, -3.1) == {"neutral"}
    assert steps("late swerve", -2.9, -1.3) == {"attraction"}  # head-on, and so in the cone
    assert steps("late swerve", -0.7, -0.1) == {"avoidance"}
    assert labels(staged("walks up and stops"), method="cone") == {"attraction": 1}
    assert labels(staged("early swerve"), method="cone") == {"avoidance": 1}


def test_mistakes_are_named():
    scene = staged("visit")
    for options, message in (
        ({"method": "plain"}, "method must be"),
        ({"control": scene}, "has a robot"),
        ({"control": "a.csv"}, "Give a Scene"),
        ({"method": "cone", "control": street([1], robot=None)}, "no use for a control"),
    ):
        with pytest.raises(AlongsideError, match=message):
            label_responses(scene, **options)


def test_a_control_has_the_site_and_the_area_and_no_robot():
    scene, plain = street([1, 2]), street([1, 2], robot=None)
    others = street([1, 2], robot=None, site="yard"), street([40, 41], robot=None)
    assert find_controls([scene, plain, *others]) == [[plain], [], [], []]


def test_the_ghost_rate_is_that_of_the_labels_own_method():
    lanes = np.linspace(-2.5, 2.5, 24)
    scene, control = street(lanes, funnel, robot=(2, 0)), street(lanes, funnel, robot=None, seed=1)
    plain = label_responses(scene, method="cone")
    # The robot has no effect here, so its ghost must get the same share.
    ghosts, share = ghost_rate(plain, control=control), 1 - labels(plain, method="cone")["neutral"] / 24
    assert (ghosts.rate.value, ghosts.in_control) == (pytest.approx(share, abs=0.05), True)
    assert ghosts.rate.low < share - 0.1  # as for 24 people, not 500
    summary = summarise({"a": plain, "b": control})
    assert summary.responses[0].ghost.percent == pytest.approx(100 * ghosts.rate.value)
    assert summary.influence.ghost.percent == pytest.approx(50 * ghosts.rate.value)  # of twice the people
    assert summary.influence.ghosts_in_control
    assert not ghost_rate(scene).in_control
    assert ghost_rate(control) is None


def test_ghosts_at_a_real_doorway(data):
    runs = read_scenes(data / "pamela", fps=12.5)
    causal = ghost_rate([label_responses(scene, method="causal") for scene in runs.values()])
    assert causal.rate.low > 0.1 > ghost_rate(runs).rate.high
