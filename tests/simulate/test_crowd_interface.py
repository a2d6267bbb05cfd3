import inspect
from collections import Counter

import numpy as np
import pytest
from force_cases import fixed_model

from alongside import AlongsideError, Crowd, Workspace
from alongside.forces import FORCES, MODELS, ForceModel

STARTS, GOALS = [(-2, 0), (-2, 1.2), (2, 0.4)], [(5, 0), (5, 1), (-5, 0)]
SPLIT = Workspace.box(-6, -3, 6, 3, [[(3, -3), (3, 3)], [(-4, 1), (-3, 1), (-3, 2), (-4, 2)]])
MANY = np.column_stack([np.zeros(4000), 5.0 * np.arange(4000)])
SETTINGS = {
    "seed": 1,
    "speeds": 0.8,
    "velocities": [(0, 1)] * 3,
    "groups": ["a", "a", None],
    "responses": "attraction",
    "robot_radius": 0.6,
    "radius": 0.35,
    "workspace": Workspace.box(-6, -1, 6, 2),
    "noise": 0.2,
    "without": ["pedestrian"],
}


def ends(model, **settings):
    crowd = Crowd(STARTS, GOALS, model, **settings)
    crowd.step(2, (0, -0.5))
    return crowd.positions


def test_every_setting_is_tried_here():
    tried = {*SETTINGS, "positions", "goals", "model", "robot_type"}
    assert tried == set(inspect.signature(Crowd).parameters)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("setting", SETTINGS)
def test_no_setting_is_ignored(model, setting):
    if (model, setting) == ("sfm", "responses"):
        with pytest.raises(AlongsideError, match="responses needs the robot force"):
            ends(model, responses="attraction")
    else:
        assert abs(ends(model, **{setting: SETTINGS[setting]}) - ends(model)).max() > 1e-3


@pytest.mark.parametrize("force", FORCES[:4])
@pytest.mark.parametrize("model", MODELS[1:])
def test_each_force_can_be_left_out(model, force):
    settings = {"model": fixed_model(model), "workspace": SETTINGS["workspace"], "seed": 3}
    assert "avoidance" in Crowd(STARTS, GOALS, **settings).responses
    assert abs(ends(**settings, without=force) - ends(**settings)).max() > 1e-3


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "sfm", "robot_type": "go1"},
        {"model": "srfm", "without": "robot", "responses": "neutral"},
        {"model": "srfm", "robot_type": "go1", "responses": "neutral"},
        {"model": "srfm", "without": "group", "groups": [1, 1, None]},
    ],
)
def test_a_setting_that_cannot_apply_is_refused(settings):
    with pytest.raises(AlongsideError, match=r"needs the \w+ force|Give it or them"):
        Crowd(STARTS, GOALS, **settings)


@pytest.mark.parametrize(
    ("settings", "avoidance", "attraction"),
    [
        ({}, 0.284, 0.054),
        ({"robot_type": "MPO700"}, 0.3395, 0.016),
        ({"responses": {"avoidance": 0.9, "attraction": 0.1}}, 0.9, 0.1),
    ],
)
def test_responses_are_drawn_from_the_mix_also_for_latecomers(settings, avoidance, attraction):
    crowd = Crowd(MANY[:100], MANY[:100], "srfm", **settings)
    crowd.add(MANY[100:], MANY[100:])
    counts = Counter(crowd.responses)
    assert counts["avoidance"] / 4000 == pytest.approx(avoidance, abs=0.02)
    assert counts["attraction"] / 4000 == pytest.approx(attraction, abs=0.012)


def test_stated_responses_leave_the_drawn_ones_as_they_were():
    drawn = Crowd(MANY[:50], MANY[:50], "srfm").responses
    stated = Crowd(MANY[:50], MANY[:50], "srfm", speeds=1, responses=["attraction", *[None] * 49]).responses
    assert stated == ["attraction", *drawn[1:]]
    assert Crowd(STARTS, GOALS, "sfm").responses == [None] * 3


def test_people_added_later_are_like_those_given_at_once():
    at_once, later = Crowd(STARTS, GOALS, "srfm", groups=[1, None, 1]), Crowd([], [], "srfm")
    for start, goal, group in zip(STARTS, GOALS, [1, None, 1], strict=True):
        later.add([start], [goal], groups=[group])
    for crowd in (at_once, later):
        crowd.step(2, (0, -1))
    np.testing.assert_array_equal(later.positions, at_once.positions)


@pytest.mark.parametrize("mistake", [{"speeds": -1}, {"responses": ["neutral", None, "shy"]}])
def test_a_refused_entry_changes_nothing(mistake):
    crowds = [Crowd([], [], "srfm") for _ in range(2)]
    with pytest.raises(AlongsideError):
        crowds[0].add(STARTS, GOALS, groups=[1, 1, 2], **mistake)
    for crowd in crowds:
        crowd.add(STARTS, GOALS, groups=[2, 1, 1])
        crowd.step(2, (0, -1))
    np.testing.assert_array_equal(crowds[0].positions, crowds[1].positions)


@pytest.mark.parametrize(
    ("who", "left"),
    [(1, [0, 2]), ([0, -1], [1]), ([True, False, True], [1]), ([], [0, 1, 2]), (range(3), [])],
)
def test_removing_people(who, left):
    crowd = Crowd(STARTS, GOALS)
    crowd.remove(who)
    np.testing.assert_array_equal(crowd.positions, np.array(STARTS)[left])
    crowd.step(15)
    np.testing.assert_allclose(crowd.positions, np.array(GOALS)[left], atol=0.3)
    assert (len(crowd), crowd.time) == (len(left), pytest.approx(15))


def test_new_goals():
    crowd = Crowd([(0, 0), (0, 2)], [(0, 0), (0, 2)], workspace=SPLIT)
    assert crowd.arrived.tolist() == [True, True]
    crowd.set_goals([(-5, 1.5)], [1])
    with pytest.raises(AlongsideError, match=r"Person 1: The goal \[5, 0\] cannot be reached from \[0, 2\]"):
        crowd.set_goals([(1, 1), (5, 0)])
    assert (crowd.arrived.tolist(), crowd.goals.tolist()) == ([True, False], [[0, 0], [-5, 1.5]])
    crowd.step(15)
    np.testing.assert_allclose(crowd.positions, crowd.goals, atol=0.2)


def test_others_and_the_robot_move_on_within_a_long_step():
    long, short = (Crowd(STARTS, GOALS, fixed_model("srfm"), responses="avoidance") for _ in range(2))
    for crowd in (long, short):
        crowd.step(0.1, (0, -2))
    long.step(1, (0, -1, 0.3), [(0, 3, 0, -1)])
    for step in range(10):
        short.step(0.1, (0, -1.9 + 0.1 * step), [(0, 3 - 0.1 * step, 0, -1)])
    np.testing.assert_allclose(long.positions, short.positions, atol=1e-6)


@pytest.mark.parametrize("name", ["positions", "velocities", "goals", "arrived"])
def test_a_write_to_the_state_is_not_lost_without_a_word(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(Crowd(STARTS, GOALS), name)[0] = 1


def test_a_trained_file_is_a_model(tmp_path):
    model = ForceModel.published(relaxation=2)
    model.save(tmp_path / "slow.safetensors")
    np.testing.assert_array_equal(ends(tmp_path / "slow.safetensors"), ends(model))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"positions": [1, 2]}, "positions must have the shape"),
        ({"positions": [(0, 0), (1, np.nan), (2, 0)]}, r"positions\[1\] must be finite"),
        ({"positions": np.zeros((1001, 2)), "goals": np.zeros((1001, 2))}, "in metres"),
        ({"goals": GOALS[:2]}, r"goals must have the shape \(3, 2\)"),
        ({"goals": None}, "goals"),
        ({"goals": [(1e30, 0)] * 3}, r"goals\[0\]"),
        ({"model": "SFM"}, "sfm, srfm, neurosfm"),
        ({"model": None}, "sfm, srfm, neurosfm"),
        ({"model": "none.safetensors"}, "none.safetensors is missing"),
        *(({"seed": seed}, "seed") for seed in (-1, 0.5, None)),
        *(({"speeds": speeds}, "speeds") for speeds in (-1, 130, np.nan, [1, 2], "fast")),
        ({"velocities": [(20, 0)] * 3}, "velocity"),
        *(({"groups": groups}, "groups") for groups in ("abc", [1], [[0], [1], [2]], 3, {1, 2, 3})),
        ({"responses": "attractive"}, "avoidance, neutral, attraction"),
        ({"responses": ["neutral"]}, "each of the 3 people"),
        ({"responses": {"neutral": 60, "avoidance": 40}}, "share of neutral"),
        ({"responses": {"neutral": 0.6}}, "add up to 1"),
        ({"robot_type": 3}, "robot_type"),
        ({"radius": 25}, "radius"),
        ({"robot_radius": -1}, "robot_radius"),
        ({"noise": np.inf}, "noise"),
        *(({"without": without}, "force to switch off") for without in ("walls", ["walls"], None, True)),
        ({"workspace": [(0, 0), (1, 0), (1, 1)]}, "must be a Workspace"),
        ({"workspace": SPLIT}, r"Person 0: The goal \[5, 0\] cannot be reached from \[-2, 0\]"),
        (
            {"workspace": SPLIT, "goals": [(0, 0), (-3.5, 1.5), (0, 1)]},
            "Person 1: The goal.*inside a wall",
        ),
        ({"workspace": SPLIT, "positions": [(0, 0), (0, 1), (0, 9)]}, r"Person 2: The start \[0, 9\]"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(AlongsideError, match=message):
        Crowd(**{"positions": STARTS, "goals": GOALS, "model": "srfm"} | settings)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        *(("step", [dt], "dt") for dt in (0, -0.1, np.nan, "0.1", 1e9)),
        *(
            ("step", [0.1, robot], "robot")
            for robot in ((1,), (0, np.nan), "abc", 3, np.array(3), (1e200, 0))
        ),
        ("step", [0.1, None, [(0, 0)]], "others must have the shape"),
        ("step", [0.1, None, [(0, 0, np.inf, 0)]], r"others\[0\]"),
        *(("remove", [who], "who") for who in (3, [True], 0.5, "a", None, True, [[0], [1, 2]], [[0, 1]])),
        ("set_goals", [[(0, 0)]], "goals must have the shape"),
        ("set_goals", [[(0, 0), (1, 1)], [1, 1]], "who"),
    ],
)
def test_bad_calls_are_refused_and_change_nothing(method, arguments, message):
    crowd = Crowd(STARTS, GOALS)
    with pytest.raises(AlongsideError, match=message):
        getattr(crowd, method)(*arguments)
    np.testing.assert_equal((crowd.time, crowd.positions, crowd.goals), (0, STARTS, GOALS))
