import dataclasses
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
from driving import DIFFERENTIAL, HOLONOMIC, drive
from hypothesis import given
from hypothesis import strategies as st

from alongside import AlongsideError, Forecast, Planner, Robot, Workspace
from alongside.plan import Collision, PersonalSpace, Settings

GOOD = {"time": 1.0, "pose": (0, 0, 0), "goal": (5, 0), "people": {7: (2.0, 0.1), "b": (3.0, 0.5)}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pose": (math.nan, 0, 0)}, "pose must be"),
        ({"pose": (0, 0)}, r"pose must be \(x, y, yaw\)"),
        ({"pose": (1e12, 0, 0)}, "within 1e\\+09"),
        ({"goal": (0, math.inf)}, "goal must be"),
        ({"goal": None}, "goal must be"),
        ({"time": 0.4}, "Time ran backwards"),
        ({"time": math.nan}, "time"),
        ({"time": 1.8e18}, "in seconds"),
        ({"people": {"b": (math.nan, 0)}}, "person 'b'"),
        ({"people": {1: (0, 1), 2: (1, 2, 3)}}, "person 2"),
        ({"people": [(1, 2)]}, "must map ids"),
        ({"people": dict.fromkeys(range(10_001), (1, 1))}, "over the limit"),
        ({"seen_at": 1.5}, "seen_at, on the same clock"),
        ({"velocities": {"nobody": (1, 0)}}, "ids from people"),
        ({"velocities": {7: (math.nan, 0)}}, "velocity of person 7"),
        ({"covariances": {7: 0.1}}, "covariance of person 7"),
        ({"covariances": {7: -np.eye(2)}}, "covariance of person 7"),
        ({"velocity": (math.nan, 0)}, "velocity must be"),
        ({"obstacles": [1, 2, 3]}, r"obstacles must have the shape \(points, 2\)"),
        ({"obstacles": np.zeros((200_001, 2))}, "Thin them out"),
        ({"path": [(0, 0, 0), (1, 1, 0)]}, "path must have the shape"),
        ({"path": [(0, 0), (math.nan, 0)]}, "path must be finite"),
        ({"path": [(0, 0), (1e6, 0)]}, "Pass its next part"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_trace(change, message):
    planner, untouched = Planner(DIFFERENTIAL), Planner(DIFFERENTIAL)
    for one in (planner, untouched):
        one.step(**GOOD | {"time": 0.5})
    with pytest.raises(AlongsideError, match=message):
        planner.step(**GOOD | change)
    assert planner.step(**GOOD).command == untouched.step(**GOOD).command


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Planner(DIFFERENTIAL, person_radius=-0.1), "person_radius"),
        (lambda: Planner(DIFFERENTIAL, samples=0), "samples"),
        (lambda: Planner(DIFFERENTIAL, samples=10**9), "samples"),
        (lambda: Planner(DIFFERENTIAL, horizon=2.5), "horizon"),
        (lambda: Planner(DIFFERENTIAL, dt=0), "dt"),
        (lambda: Planner(DIFFERENTIAL, caution=1.5), "caution"),
        (lambda: Planner(DIFFERENTIAL, predictor="magic"), "Known: none, static, cv"),
        (lambda: Planner(DIFFERENTIAL, preset="fast"), "default, bi3"),
        (lambda: Planner(DIFFERENTIAL, costs=[Collision(), Collision()]), "Two cost terms"),
        (lambda: Planner(DIFFERENTIAL, costs=[Collision]), "A cost term is"),
        (lambda: Robot("holonomic", 0.3, 1, footprint=1.0), r"footprint \(length, width\) must be 2"),
        (lambda: Robot("holonomic", 0.3, 1, footprint=(1, 0)), "footprint.*each a finite number from 0.02"),
        (lambda: Robot("holonomic", 0.3, 1, delay=200), "delay, in seconds"),
        (lambda: Collision(margin=-1), "collision.margin"),
        (lambda: Settings().changed({"collision.size": 1}), "no setting 'collision.size'"),
    ],
)
def test_bad_settings_are_refused(make, message):
    with pytest.raises(AlongsideError, match=message):
        make()


coordinates = st.floats(-3, 3) | st.sampled_from([0.0, 1e-30, 1e8])
points = st.tuples(coordinates, coordinates)
robots = st.builds(
    Robot,
    st.sampled_from(["differential", "holonomic"]),
    st.floats(0, 1),
    st.floats(0.01, 10),
    st.floats(0.01, 20),
    footprint=st.none() | st.tuples(st.floats(0.02, 6), st.floats(0.02, 6)),
    delay=st.just(0) | st.floats(0, 2),
    max_acceleration=st.none() | st.floats(0.01, 10),
    max_turn_acceleration=st.none() | st.floats(0.01, 10),
)
steps = st.tuples(
    st.floats(0, 3),
    points,
    st.floats(-1e3, 1e3),
    points,
    st.dictionaries(st.integers(0, 5), points),
    st.none() | st.tuples(st.floats(-700, 700), st.floats(-700, 700)),
    st.none() | st.lists(points, max_size=5),
    st.none() | st.lists(st.tuples(st.floats(-9, 9), st.floats(-9, 9)), max_size=4),
)


@given(robots, st.sampled_from(["default", "bi3"]), st.booleans(), st.lists(steps, min_size=1, max_size=6))
def test_commands_are_always_finite_and_within_limits(robot, preset, walled, calls):
    workspace = Workspace.box(-2, -2, 2, 2, [[(0, 0), (1, 1)]]) if walled else None
    planner, time = Planner(robot, preset=preset, workspace=workspace, samples=200), 0
    for elapsed, position, yaw, goal, people, velocity, obstacles, path in calls:
        time += elapsed
        plan = planner.step(
            time, (*position, yaw), goal, people, velocity=velocity, obstacles=obstacles, path=path
        )
        a, b = plan.command
        assert np.isfinite([*plan.path.ravel(), *plan.costs.values()]).all()
        if robot.holonomic:
            assert math.hypot(a, b) <= robot.max_speed
        else:
            assert 0 <= a <= robot.max_speed
            assert abs(b) <= robot.max_turn_rate
        assert any(plan.command) or plan.reason


def test_the_seed_decides_and_reset_starts_over():
    def commands(planner):
        return drive(planner, (4, 0), lambda time: {1: (2, 0)}).commands.tolist()

    planner = Planner(DIFFERENTIAL, seed=3)
    first = commands(planner)
    planner.reset()
    assert commands(planner) == first
    assert commands(Planner(DIFFERENTIAL, seed=4)) != first


def test_nothing_is_compiled_after_the_constructor():
    program = """
import numpy as np
from numba.core.dispatcher import Dispatcher
from alongside import Forecast, Planner, Robot, Workspace

class Own:
    def predict(self, history):
        return Forecast(np.zeros((2, len(history.ids), 12, 2), np.float32))

robot, box = Robot("differential", 0.3, 1, max_acceleration=1), Workspace.box(-3, -3, 3, 3)
predictors = ("none", "static", "cv", Own())
planners = [Planner(robot, name, workspace=walls) for name in predictors for walls in (None, box)]
planners += [Planner(robot, preset="bi3", dt=1), Planner(robot, costs=[lambda r: r.positions[:, 0, 0]])]
cart = Robot("differential", 0.3, 1, footprint=(1, 0.5), delay=0.2)
planners.append(Planner(cart, workspace=Workspace.box(-3, -3, 3, 3, [[(1, -1), (1, 1)]])))
Dispatcher.compile = None
for planner in planners:
    for time, people in enumerate([{}, {1: (1, 1)}, {i: np.float32((i, 1)) for i in range(50)}]):
        planner.step(time, np.zeros(3, int), [2, 0], people)
        planner.step(time, (0, 0, 0), [2, 0], people, obstacles=np.ones((2, 9), np.float32).T * (1, 0))
        planner.step(time, (0, 0, 0), [2, 0], people, obstacles=[], path=[(0, 0), (0, 2), (2, 2)])
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_shares_name_the_term_that_matters():
    plan = Planner(DIFFERENTIAL, costs=[PersonalSpace(standing=1.5)]).step(
        0, (0, 0, 0), (5, 0), {1: (-0.85, 0)}
    )
    assert list(plan.shares) == [
        "goal",
        "personal_space",
        "collision",
        "workspace",
        "smoothness",
        "detour",
        "stopping",
        "close_passing",
        "groups",
        "formation",
    ]
    assert sum(plan.shares.values()) == pytest.approx(1)
    assert max(plan.shares, key=plan.shares.get) == "personal_space"


def test_a_term_of_the_users_own_steers_the_robot():
    def keep_left(rollouts):
        return ((rollouts.positions[:, :, 1] - 1) ** 2).mean(axis=1)

    run = drive(Planner(HOLONOMIC, costs=[keep_left]), (20, 0), seconds=6)
    assert run.poses[-1, 1] == pytest.approx(1, abs=0.15)
    assert run.plans[0].costs["keep_left"] > 0


def test_infinity_forbids_a_sample():
    def fence(rollouts):
        return np.where((rollouts.positions[:, :, 0] > limit).any(axis=1), np.inf, 0)

    limit = 1.0
    assert drive(Planner(HOLONOMIC, costs=[fence]), (5, 0), seconds=5).poses[:, 0].max() <= 1
    limit = -9.0
    plan = Planner(HOLONOMIC, costs=[fence]).step(**GOOD)
    assert (plan.command, plan.status, plan.reason) == (
        (0, 0),
        "blocked",
        "every rollout is forbidden by the fence cost",
    )


@pytest.mark.parametrize("result", [lambda n: np.full(n, np.nan), lambda n: np.zeros((n, 12)), lambda n: 1.0])
def test_a_broken_term_is_named(result):
    def broken(rollouts):
        return result(len(rollouts.positions))

    with pytest.raises(AlongsideError, match="'broken'"):
        Planner(HOLONOMIC, costs=[broken]).step(**GOOD)


@dataclasses.dataclass
class Fixed:
    forecast: object
    history: object = None

    def predict(self, history):
        self.history = history
        return self.forecast


def test_acts_on_the_likeliest_mode_alone_if_told_to():
    positions = np.stack([np.full((1, 12, 2), (1.0, 0.0)), np.full((1, 12, 2), (1.0, 9.0))])
    for weights, detours in (([[0.6], [0.4]], True), ([[0.4], [0.6]], False)):
        predictor = Fixed(Forecast(positions, weights))
        plan = Planner(HOLONOMIC, predictor, preset=Settings(all_modes=False)).step(
            0, (0, 0, 0), (5, 0), {"p": (1, 3)}
        )
        assert (abs(plan.path[:, 1]).max() > 0.5) == detours
    history = predictor.history
    assert (history.ids, history.step, history.robot_goal) == (("p",), 0.4, (5, 0))
    np.testing.assert_equal([history.positions[0, -1], history.robot[-1]], [(1, 3), (0, 0)])


@pytest.mark.parametrize(
    "forecast", [None, Forecast(np.zeros((1, 1, 12, 2))), Forecast(np.full((1, 2, 12, 2), np.nan))]
)
def test_a_broken_forecast_is_refused(forecast):
    with pytest.raises(AlongsideError, match="The predictor"):
        Planner(HOLONOMIC, Fixed(forecast)).step(**GOOD)


def test_the_users_forecast_is_held_within_the_workspace():
    leaving = Forecast(np.column_stack([np.arange(1.0, 13), np.ones(12)])[None, None])
    planner = Planner(HOLONOMIC, Fixed(leaving), workspace=Workspace.box(-2, -2, 3.5, 2))
    assert planner.step(0, (0, 0, 0), (1, -1), {1: (0, 1)}).forecast.positions[0, 0, :, 0].max() == 3


def test_a_copy_plans_as_the_original_does():
    planner = Planner(DIFFERENTIAL)
    planner.step(0, (0, 0, 0), (5, 0), {1: (2, 0)})
    twin = pickle.loads(pickle.dumps(planner))
    first, second = (one.step(0.1, (0.1, 0, 0), (5, 1), {1: (1.9, 0)}) for one in (planner, twin))
    assert (first.command, first.costs) == (second.command, second.costs)


def test_float32_limits_do_not_round_a_utm_pose():
    robot = Robot("holonomic", np.float32(0.3), np.float32(1))
    assert robot.move((5e6, 0, 0), np.float32([0.125, 0]), np.float32(1))[0] == 5_000_000.125


def test_a_shorter_step_alone_keeps_the_look_ahead():
    assert Planner(DIFFERENTIAL, dt=0.1).settings.horizon == 48
