import subprocess
import sys

import numpy as np
import pytest
from force_cases import ANGLES, ORIGINS, fixed_model, hall, turned
from hypothesis import given, settings

from alongside import AlongsideError, History, Planner, Robot, Workspace, load_predictor
from alongside.forces import MODELS, ForceModel
from alongside.predict.social import SocialForces

every_model = pytest.mark.parametrize("model", MODELS)
with_robot_force = pytest.mark.parametrize("model", MODELS[1:])
AHEAD = 0.4 * np.arange(1, 13)
NAN = (np.nan, np.nan)
EASTWARDS, WESTWARDS = [(-0.5, 0), (0, 0)], [(6.5, 0.3), (6, 0.3)]
STANDING_ROBOT = [(3, 0.5), (3, 0.5)]


def predict(model, positions, **context):
    predictor = SocialForces(model) if isinstance(model, ForceModel) else load_predictor(model)
    return predictor.predict(History(positions, **context))


def nearest(path, other):
    return np.linalg.norm(path - other, axis=-1).min(axis=-1)


@every_model
@pytest.mark.parametrize("step", [0.4, 0.25])
def test_someone_alone_walks_on(model, step):
    forecast = predict(model, [[(0, 0), (1.2 * step, -0.5 * step)]], step=step)
    assert (forecast.positions.shape, forecast.weights.tolist(), forecast.joint) == (
        (1, 1, 12, 2),
        [[1]],
        True,
    )
    expected = (step + AHEAD)[:, None] * (1.2, -0.5)
    np.testing.assert_allclose(forecast.positions[0, 0], expected, atol=0.3 if model == "neurosfm" else 1e-4)


@every_model
def test_people_never_seen_are_nan_and_change_nothing(model):
    seen = predict(model, [EASTWARDS, WESTWARDS], goals=[NAN, (0, 3)], groups=[1, None])
    every = predict(
        model, [EASTWARDS, [NAN, NAN], WESTWARDS], goals=[NAN, (1, 1), (0, 3)], groups=[1, 1, None]
    )
    np.testing.assert_array_equal(every.positions[:, [0, 2]], seen.positions)
    assert np.isfinite(seen.positions).all()
    assert np.isnan(every.positions[:, 1]).all()


@every_model
@pytest.mark.parametrize("robot", [None, np.zeros((8, 2))])
def test_nobody(model, robot):
    assert predict(model, np.zeros((0, 8, 2)), robot=robot).positions.shape[1:] == (0, 12, 2)


@every_model
@pytest.mark.parametrize("steps", [1, 8])
def test_standing_people_stay(model, steps):
    past = np.repeat([[(0, 1.5)], [(2, 1.5)], [(1, 3)]], steps, axis=1)
    forecast = predict(model, past, workspace=Workspace.box(-5, 0, 5, 5))
    np.testing.assert_allclose(forecast.positions[0], past[:, :1].repeat(12, axis=1), atol=1e-3)


@every_model
def test_given_velocities_count_with_one_point_of_history(model):
    forecast = predict(model, [[(0, 0)]], velocities=[(1.25, 0)])
    np.testing.assert_allclose(forecast.positions, predict(model, [EASTWARDS]).positions, atol=1e-6)


@every_model
def test_people_give_way_to_each_other(model):
    east, west = predict(model, [EASTWARDS, WESTWARDS]).positions[0, :, :, 1]
    assert east.min() < -0.02
    assert west.max() > 0.32


@every_model
@pytest.mark.parametrize("past", [EASTWARDS, [(0, 0), (0, 0)]])
def test_people_go_to_a_given_goal(model, past):
    path = predict(model, [past], goals=[(1, 1.5)]).positions[0, 0]
    assert np.linalg.norm(path[-1] - (1, 1.5)) < (0.4 if past is EASTWARDS else 1.2)


@every_model
def test_companions_draw_together(model):
    def apart(groups):
        ends = predict(model, [EASTWARDS, [(-0.5, 2.5), (0, 2.5)]], groups=groups).positions[0, :, -1]
        return np.linalg.norm(ends[0] - ends[1])

    assert apart(["a", "a"]) < apart(["a", "b"]) - 0.1
    assert apart([None, None]) == apart([np.nan, np.nan]) == apart(None)


@every_model
def test_nobody_is_predicted_through_a_wall(model):
    floor = Workspace.box(-5, -5, 9, 5, [[(2, -5), (2, 5)]])
    path = predict(model, [[(-1, 0), (0, 0)]], workspace=floor).positions[0, 0]
    assert 0.8 < path[:, 0].max() < 2


@with_robot_force
def test_an_unknown_response_is_three_modes_weighted_as_observed(model):
    forecast = predict(model, [EASTWARDS], robot=STANDING_ROBOT)
    np.testing.assert_allclose(forecast.weights[:, 0], [0.284025, 0.66155, 0.054425])
    assert not forecast.joint
    for mode, response in enumerate(["avoidance", "neutral", "attraction"]):
        known = predict(model, [EASTWARDS], robot=STANDING_ROBOT, responses=[response])
        np.testing.assert_array_equal(known.positions, forecast.positions[[mode]])
    avoids, neutral, _ = forecast.positions[:, 0]
    assert nearest(avoids, (3, 0.5)) > nearest(neutral, (3, 0.5))


@pytest.mark.parametrize(("robot", "attraction"), [(STANDING_ROBOT, 0.0782), ([(3, 1), (3, 0.5)], 0.0796)])
def test_the_robots_type_and_motion_pick_the_weights(robot, attraction):
    forecast = SocialForces("srfm", robot_type="Go1").predict(History([EASTWARDS], robot=robot))
    assert forecast.weights[2, 0] == pytest.approx(attraction)


def test_to_sfm_the_robot_is_an_obstacle():
    forecast = predict(ForceModel.published("sfm"), [EASTWARDS], robot=STANDING_ROBOT)
    neutral = predict(ForceModel.published("srfm"), [EASTWARDS], robot=STANDING_ROBOT, responses=["neutral"])
    np.testing.assert_array_equal(forecast.positions, neutral.positions)
    assert forecast.positions[0, 0, :, 1].min() < -0.1


def test_the_robot_drives_on_as_far_as_its_goal():
    def pushed(**context):
        still = [[(0, 0), (0, 0)]]
        forecast = predict(ForceModel.published(), still, responses=["avoidance"], **context)
        return np.linalg.norm(forecast.positions[0, 0], axis=1).max()

    coming = [(-6.4, 0.5), (-6, 0.5)]
    assert pushed(robot=[NAN, NAN]) == 0
    assert pushed(robot=coming, robot_goal=(-5, 0.5)) < 0.3 * pushed(robot=coming)


def test_a_larger_robot_is_given_more_room():
    history = History([EASTWARDS], robot=STANDING_ROBOT, responses=["avoidance"])
    small, large = (SocialForces("srfm", robot_radius=size).predict(history).positions for size in (0.2, 0.6))
    assert nearest(large, (3, 0.5)) > nearest(small, (3, 0.5)) + 0.1


@every_model
@settings(max_examples=15)
@given(angle=ANGLES, origin=ORIGINS)
def test_the_origin_and_the_axes_do_not_matter(model, angle, origin):
    def paths(angle, origin):
        past = [[(-3.5, 1), (-3, 1.1)], [(-4, 0), (-3.6, 0.1)], [(4, -1), (3.5, -0.9)], [(1, -2), (1, -2)]]
        places = {
            "goals": [(6, 1), NAN, (-3, -3), NAN],
            "robot": [(0, 1), (0.1, 0.8)],
            "robot_goal": (1, -1.1),
        }
        context = {name: turned(points, angle, origin) for name, points in places.items()}
        context |= {"groups": [1, 1, None, None], "workspace": hall(angle, origin)}
        return predict(fixed_model(model), turned(past, angle, origin), **context).positions

    np.testing.assert_allclose(turned(paths(angle, origin) - origin, -angle), paths(0, (0, 0)), atol=2e-3)


@pytest.mark.parametrize("as_given", [str, lambda path: path], ids=["text", "path"])
def test_a_trained_file_is_a_predictor(tmp_path, as_given):
    model = fixed_model("neurosfm")
    model.save(tmp_path / "mine.safetensors")
    from_file = predict(as_given(tmp_path / "mine.safetensors"), [EASTWARDS, WESTWARDS])
    np.testing.assert_array_equal(from_file.positions, predict(model, [EASTWARDS, WESTWARDS]).positions)


def test_mistakes_are_refused():
    with pytest.raises(AlongsideError, match=r"History.responses.*not 'afraid'"):
        predict("srfm", [EASTWARDS], responses=["afraid"])
    with pytest.raises(AlongsideError, match="groups needs a name"):
        predict("srfm", [EASTWARDS], groups=[[1]])
    with pytest.raises(AlongsideError, match="robot_radius"):
        SocialForces(robot_radius=-1)
    with pytest.raises(AlongsideError, match=r"none.safetensors is missing"):
        load_predictor("none.safetensors")


@every_model
def test_the_planner_passes_someone_with_it(model):
    robot = Robot("holonomic", 0.3, 1.0)
    planner, pose = Planner(robot, model, samples=300), (0, 0, 0)
    for time in 0.1 * np.arange(120):
        person = (7 - time, 0.1)
        plan = planner.step(time, pose, (5, 0), {"a": person})
        assert np.hypot(pose[0] - person[0], pose[1] - person[1]) > 0.55
        pose = robot.move(pose, plan.command, 0.1)
    assert plan.status == "arrived"


def test_the_shipped_models_run_without_pytorch():
    program = """
import sys
sys.modules["torch"] = None
from alongside import Crowd, History, load_predictor
for model in ("sfm", "srfm", "neurosfm"):
    crowd = Crowd([(0, 0)], [(3, 0)], model)
    crowd.step(9)
    forecast = load_predictor(model).predict(History([[(0, 0), (0.5, 0)]], goals=[(20, 0)]))
    print(crowd.arrived[0], forecast.positions[0, 0, -1, 0] > 4)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["True"] * 6, done.stderr


@pytest.mark.parametrize("model", MODELS[1:])
def test_the_attracted_are_predicted_to_stop_short_of_the_robot(model):
    history = History([[(-0.5, 0), (0, 0)]], robot=[(3, 0.5)] * 2, responses=["attraction"])
    path = load_predictor(model).predict(history).positions[0, 0]
    assert np.linalg.norm(path - (3, 0.5), axis=1).min() > 0.55


@pytest.mark.parametrize("jitter", [0, 0.001])
def test_people_who_stand_side_by_side_stay(jitter):
    past = np.array([[(jitter, 0.3 + jitter), (0, 0.3)], [(0.6, 0.3 + jitter), (0.6, 0.3)]])
    history = History(past, workspace=Workspace.box(-5, 0, 5, 5), groups=[1, 1])
    paths = SocialForces(ForceModel.published()).predict(history).positions[0]
    assert abs(paths - past[:, 1:]).max() < 1e-3 + 50 * jitter


def test_a_robot_that_stops_exactly_at_a_step_does_so_wherever_the_origin_is():
    def paths(origin):
        past, robot, goal = (
            np.add(one, origin) for one in ([[(-3.5, 1), (-3, 1.1)]], [(0, 1), (0.1, 0.8)], (1, -1))
        )
        history = History(past, robot=robot, robot_goal=goal)
        return SocialForces(fixed_model("srfm")).predict(history).positions - origin

    np.testing.assert_allclose(paths((-37.3, 11.9)), paths((0, 0)), atol=2e-3)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: SocialForces("sfm", robot_type="go1"),
        lambda: SocialForces("srfm", robot_type=3),
        lambda: ForceModel.published("sfm", standing_robot_strength=3),
        lambda: ForceModel.published(relaxation="slow"),
        lambda: ForceModel.published(behind=40),
        lambda: SocialForces(ForceModel.published(relaxation=0.1)),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(mistake):
    with pytest.raises(AlongsideError):
        mistake()


def test_someone_ahead_of_a_companion_slows_down_but_does_not_turn_back():
    history = History([[(0.4, 0), (0.9, 0)], [(-0.5, 0.1), (0, 0.1)]], groups=[1, 1])
    path = load_predictor("sfm").predict(history).positions[0, 0, :, 0]
    steps = np.diff(path, prepend=0.9)
    assert 0 < steps.min() < 0.45
