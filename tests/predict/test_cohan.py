import copy
import inspect
from itertools import combinations

import numpy as np
import pytest
import shapely
from scipy.optimize import least_squares

from alongside import AlongsideError, History, Planner, Robot, Workspace, load_predictor
from alongside.predict.cohan import Cohan, Weights

NAN = (np.nan, np.nan)
AHEAD = 0.4 * np.arange(1, 13)
CORRIDOR = Workspace.box(-20, -0.9, 20, 0.9)
# Agents are (position, velocity) as complex numbers, and the last is the robot.
MEETING = [(2.5 + 0.05j, -1.2), (-2, 0.7)]
CROSSING = [(-2.5j, 1.2j), (3 + 0.3j, -1.1), (-1.5, 0.7)]
TAILING = [(0.2j, 0.5), (-0.8, 1.0)]


def xy(points):
    return np.stack([np.real(points), np.imag(points)], axis=-1)


def history(agents, *, robot=True, step=0.4, **context):
    tracks = xy([at + velocity * step * np.arange(-7, 1) for at, velocity in agents])
    if robot:
        return History(tracks[:-1], step, robot=tracks[-1], **context)
    return History(tracks, step, **context)


def paths(known, **settings):
    """(agents, 12) complex, the robot's last."""
    forecast = Cohan(**settings).predict(known)
    robot = [] if forecast.robot_path is None else [forecast.robot_path]
    return np.array([*forecast.positions[0], *robot]).reshape(-1, 12, 2) @ (1, 1j)


def closest(a, b):
    return shapely.LineString(xy(a - b)).distance(shapely.Point(0, 0))


def speeds(path):
    return abs(np.diff(path)) / 0.4


def residuals(flat, agents, half_width):
    """docs/cohan.md in NumPy, for straight routes."""
    w, robot, found = Weights(), len(agents) - 1, []
    start, initial = np.array(agents, complex).T
    points = np.column_stack([start - 0.4 * initial, start, flat.view(complex).reshape(-1, 12)])
    velocity, heading = np.diff(points) / 0.4, initial / abs(initial)
    acceleration, velocity, points = np.diff(velocity) / 0.4, velocity[:, 1:], points[:, 1:]
    for i in range(len(agents)):
        off = (points[i, 1:] - start[i] - AHEAD * initial[i]) / heading[i]
        hurry = (velocity[i] - initial[i]) / heading[i]
        route, time, limit, push, radius = (
            (w.robot_route, w.robot_time, abs(initial[i]), 0.5, 0.3)
            if i == robot
            else (w.person_route, w.person_time, 1.3, 1.0, 0.25)
        )
        found += [
            (route, off.imag),
            (time, off.real[-1:]),
            (w.pace, hurry.real),
            (w.shortest_path, hurry.imag),
            (w.smoothness, acceleration[i].view(float)),
            (w.speed_limit, (abs(velocity[i]) - limit).clip(0)),
            (w.acceleration_limit, (abs(acceleration[i]) - push).clip(0)),
            (w.obstacles, (radius + 0.2 - half_width + abs(points[i, 1:].imag)).clip(0)),
        ]
    for i, j in combinations(range(len(agents)), 2):
        offset = points[i] - points[j]
        move, middle = np.diff(offset), (offset[1:] + offset[:-1]) / 2
        nearest = abs(offset[:-1] + (-offset[:-1] / move).real.clip(0, 1) * move)
        short = ((0.25 + 0.3 + 0.6 if j == robot else 0.5 + 0.4) - nearest).clip(0)
        found.append((w.robot_safety if j == robot else w.people_safety, short**2 + short))
        if j == robot:
            distance = np.hypot(abs(middle), 0.3)
            closing = ((velocity[j] - velocity[i]) * middle.conj()).real.clip(0) / distance
            found.append((w.relative_speed, ((closing + abs(velocity[j]) + 1) / distance - 1.5).clip(0)))
            behind = (middle / heading[i]).real.clip(0) / distance * ((heading[i] / heading[j]).real > 0)
            found.append((w.visibility, (5 * 2 ** -(abs(middle) ** 2) - 2.5).clip(0) * behind))
    return np.concatenate([np.sqrt(weight) * values for weight, values in found])


@pytest.mark.parametrize(("agents", "half_width"), [(MEETING, 0.9), (CROSSING, 20), (TAILING, 20)])
def test_the_optimum_is_scipys(agents, half_width):
    known = history(agents, workspace=Workspace.box(-20, -half_width, 20, half_width))
    straight = np.array([at + AHEAD * velocity for at, velocity in agents], complex)
    theirs = least_squares(residuals, straight.view(float).ravel(), args=(agents, half_width))
    best = theirs.x.view(complex).reshape(-1, 12)
    assert abs(best - straight).max() > 0.3
    np.testing.assert_allclose(paths(known, iterations=1000, tolerance=1e-7), best, atol=2e-3)
    np.testing.assert_allclose(paths(known), best, atol=0.05)


@pytest.mark.parametrize("robot_speed", [0.3, 0.7, 1.2])
def test_in_a_corridor_the_person_makes_room_where_cv_collides(robot_speed):
    known = history([(2.5, -1.2), (-2, robot_speed)], workspace=CORRIDOR, robot_goal=(10, 0))
    unmoved = load_predictor("cv").predict(known).positions[0, 0] @ (1, 1j)
    assert closest(unmoved, -2 + robot_speed * AHEAD) < 0.01
    person, robot = paths(known)
    assert person.imag.max() > 0.4  # each keeps right
    assert robot.imag.min() < -0.3
    assert closest(person, robot) > 0.9
    assert abs(np.array([person, robot]).imag).max() < 0.9 - 0.25
    assert person[-1].real < -2.5


def test_a_head_on_pair_shares_the_work_equally():
    one, other = paths(history([(2.5, -1.2), (-2.5, 1.2)], robot=False))
    np.testing.assert_allclose(one, -other, atol=1e-6)
    assert closest(one, other) > 0.75


@pytest.mark.parametrize(
    "agents",
    [
        [(1 + 2j, 0.3 - 2j)],
        [(0, 1.2), (0.6j, 1.2)],
        [(0, 1.2), (0, 1.2)],
        [(0, 0), (0, 0)],
        [(0, 1), (0, -1)],
    ],
    ids=["a runner alone", "companions", "walking at one spot", "standing at one spot", "parting"],
)
def test_the_undisturbed_keep_their_velocity(agents):
    expected = [at + AHEAD * velocity for at, velocity in agents]
    np.testing.assert_allclose(paths(history(agents, robot=False)), expected, atol=1e-3)


def test_those_who_stand_are_gone_round():
    person, robot = paths(history([(0, 0), (-2, 0.8)], robot_goal=(5, 0)))
    assert (person == 0).all()
    assert closest(person, robot) > 1
    person, robot = paths(history([(-2, 1), (0, 0)]))
    assert (robot == 0).all()
    assert closest(person, robot) > 0.9


def test_people_go_to_the_goals_that_are_given():
    known = history([(0, 0), (20, 1), (40, 1)], robot=False, goals=[(0, 3), (22, 2), NAN])
    np.testing.assert_allclose(paths(known)[:, -1], [3j, 22 + 2j, 44.8], atol=0.15)


@pytest.mark.parametrize(
    ("shown", "setting", "expected"), [(0.9, None, 0.9), (0, None, 0.3), (0.9, 0.5, 0.5), (0.2, 1, 1)]
)
def test_the_robots_speed_is_the_one_set_or_else_the_one_shown(shown, setting, expected):
    _, robot = paths(history([(50, 0), (0, shown)], robot_goal=(20, 0)), robot_speed=setting)
    assert speeds(robot)[-3:] == pytest.approx(expected, rel=0.03)


def test_walls_are_slid_along_and_never_crossed():
    room = Workspace.box(-9, -2, 9, 2, [[(2, -2), (2, 0)]])
    agents = [(-1j, 1.3), (-8 + 1j, 1 + 0.4j), (11 + 1j, -1)]
    stopped, sliding, entering = paths(history(agents, robot=False, workspace=room))
    assert 1.4 < stopped[-1].real < 2 - 0.25
    assert sliding.imag.max() < 2 - 0.25
    assert sliding[-1].real > -4
    np.testing.assert_allclose(entering, 11 + 1j - AHEAD, atol=1e-6)


def test_thin_histories():
    cohan = load_predictor("cohan")
    nobody = cohan.predict(History(np.empty((0, 8, 2))))
    assert (nobody.positions.shape, nobody.robot_path) == ((1, 0, 12, 2), None)
    alone = History(np.empty((0, 1, 2)), robot=[(0, 0)], robot_goal=(1, 0), workspace=CORRIDOR)
    np.testing.assert_allclose(cohan.predict(alone).robot_path[-1], (1, 0), atol=0.05)
    gaps = [[NAN, NAN, NAN], [NAN, NAN, (9, 9)], [(0, 0), (0.4, 0), NAN]]
    forecast = cohan.predict(History(gaps, robot=[NAN, (np.inf, 0), NAN], robot_goal=(0, 0)))
    np.testing.assert_allclose(forecast.positions[0, :, -1], [NAN, (9, 9), (5.6, 0)], atol=1e-6)
    assert forecast.robot_path is None


@pytest.mark.parametrize("step", [0.02, 0.1, 1.0])
def test_the_historys_step_changes_nothing(step):
    expected = paths(history(CROSSING, robot_goal=(9, 0)))
    np.testing.assert_allclose(paths(history(CROSSING, step=step, robot_goal=(9, 0))), expected, atol=1e-6)


@pytest.mark.parametrize("agents", [[(2.5, -1.2), (-2, 0.7)], CROSSING, TAILING])
def test_origin_and_axes_change_nothing(agents):
    def predicted(turn, shift):
        room = Workspace(xy(shift + turn * np.array([-9 - 3j, 9 - 3j, 9 + 0.9j, -9 + 0.9j])))
        moved = [(shift + turn * at, turn * velocity) for at, velocity in agents]
        return (paths(history(moved, workspace=room, robot_goal=xy(shift + 8 * turn))) - shift) / turn

    np.testing.assert_allclose(predicted(np.exp(2.1j), 5e5 - 4e6j), predicted(1, 0), atol=5e-3)


def test_it_remembers_nothing_and_far_people_and_order_change_nothing():
    cohan, far = Cohan(), [(100 + 0.1j, 1), (104, -1), (-50, 0)]
    first = cohan.predict(history(CROSSING)).positions
    mixed = cohan.predict(history([far[0], CROSSING[1], far[1], CROSSING[0], far[2], CROSSING[2]])).positions
    np.testing.assert_allclose(mixed[:, [3, 1]], first, atol=1e-9)
    np.testing.assert_allclose(mixed[0, [0, 2]] @ (1, 1j), paths(history(far[:2], robot=False)), atol=1e-9)
    np.testing.assert_equal(copy.deepcopy(cohan).predict(history(CROSSING)).positions, first)


@pytest.mark.parametrize("seed", range(20))
def test_crowded_rooms_give_sound_paths(seed):
    rng, room = np.random.default_rng(seed), Workspace.box(-3, -3, 3, 3, [[(0.5, -3), (0.5, 0)]])
    starts = rng.integers(-2, 3, (2 + seed, 2)) @ (1, 1j)  # on a grid, so that many share a spot or a line
    velocities = rng.integers(-1, 2, (2 + seed, 2)) @ (0.9, 0.9j)
    found = paths(history(list(zip(starts, velocities, strict=True)), workspace=room, robot_goal=(2, 2)))
    assert (room.clearance(xy(found.ravel())) > 0).all()
    assert speeds(np.column_stack([starts, found])).max() < 1.8  # the limit of 1.3 m/s is soft


CHANGES = {
    "robot_radius": 0.5,
    "robot_speed": 0.4,
    "robot_acceleration": 2,
    "robot_gap": 0.2,
    "person_radius": 0.4,
    "person_speed": 2,
    "person_acceleration": 0.2,
    "people_gap": 0.8,
    "wall_gap": 0.4,
    "iterations": 1,
    "tolerance": 1,
}


@pytest.mark.parametrize(
    "change",
    [{name: CHANGES[name]} for name in inspect.signature(Cohan).parameters if name != "weights"]
    + [{"weights": Weights(**{name: 0})} for name in Weights._fields],
)
def test_every_setting_has_an_effect(change):
    agents = [(3 - 0.1j, -1.3), (0.2j, 0.5), (-0.8, 1.0)]
    known = history(agents, workspace=Workspace.box(-20, -1.2, 20, 1.2), robot_goal=(9, 0))
    assert abs(paths(known, **change) - paths(known)).max() > 2e-3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(({name: -1}, name) for name in CHANGES),
        ({"robot_speed": 0}, "robot_speed"),
        ({"weights": {"pace": 1}}, "must be a Weights"),
        ({"weights": Weights(pace=np.nan)}, "The weight pace"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(AlongsideError, match=message):
        Cohan(**settings)


def test_the_planner_runs_with_it():
    robot, pose = Robot("differential", 0.3, 0.7), (0.0, 0.0, 0.0)
    planner = Planner(robot, "cohan", workspace=Workspace.box(-9, -2, 9, 2))
    for time in 0.1 * np.arange(120):
        plan = planner.step(time, pose, (5, 0), {"a": (6 - time, 0.5)})
        pose = robot.move(pose, plan.command, 0.1)
    assert plan.status == "arrived"
    assert plan.forecast.robot_path.shape == (12, 2)
