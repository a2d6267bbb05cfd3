"""How a crowd behaves, and the failures that users of other simulators report."""

import numpy as np
import pytest
import shapely
from force_cases import ANGLES, ORIGINS, fixed_model, hall, turned
from hypothesis import given, settings
from scipy.spatial.distance import pdist

from alongside import Crowd, Workspace
from alongside.forces import FORCES, MODELS, ForceModel

every_model = pytest.mark.parametrize("model", MODELS)
ROOMS = Workspace.box(-8, -4, 8, 4, [[(0, -4), (0, -0.45)], [(0, 0.45), (0, 4)]])


def walk(crowd, seconds, dt=0.1, robot=None):
    """(steps, people, 2), until all have arrived."""
    path = [crowd.positions]
    while crowd.time < seconds - 1e-6 and not crowd.arrived.all():
        crowd.step(dt, robot)
        path.append(crowd.positions)
    return np.array(path)


def assert_clear_of_walls(path, floor):
    assert floor.clearance(path.reshape(-1, 2)).min() > 0.24
    lines = shapely.linestrings(path.transpose(1, 0, 2))
    assert not any(shapely.intersects(obstacle, lines).any() for obstacle in floor.obstacles)


def block(columns, rows, x):
    return np.mgrid[:columns, :rows].reshape(2, -1).T * 0.7 + (x, -0.35 * (rows - 1))


@every_model
@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("goals", [[(6, 0), (6, 0)], [(6, 0), (-6, 0)], [(0, 0), (0, 0)]])
def test_two_people_at_one_spot_part_and_harm_nobody(model, noise, goals):
    crowd = Crowd([(0, 0), (0, 0), (0, 3)], [*goals, (6, 3)], model, noise=noise)
    path = walk(crowd, 20)
    assert np.isfinite(path).all()
    assert np.linalg.norm(path[30, 0] - path[30, 1]) > 0.45
    assert crowd.arrived[2]


@every_model
def test_someone_at_rest_sets_off_arrives_and_stays(model):
    crowd = Crowd([(0, 0)], [(6, 8)], model, speeds=1.3)
    walk(crowd, 20)
    assert 7 < crowd.time < 10
    crowd.step(20)
    np.testing.assert_allclose(crowd.positions, [(6, 8)], atol=0.15)


@every_model
def test_people_walk_at_the_usual_speed_in_free_flow(model):
    starts = np.column_stack([np.zeros(200), 5.0 * np.arange(200)])
    crowd = Crowd(starts, starts + np.array([100, 0]), model)
    crowd.step(5)
    before = crowd.positions
    crowd.step(5)
    assert 1.2 < (crowd.positions - before)[:, 0].mean() / 5 < 1.5


@every_model
@pytest.mark.parametrize("dt", [0.25, 0.4, 1, 5])
def test_long_steps_throw_nobody_through_a_thin_wall(model, dt):
    floor = Workspace(obstacles=[[(0, -40), (0, 40)]])
    starts = np.array([(-0.3, 0), (-1, 1), (-2, 2), (-0.9, -1)])
    fast = {"speeds": [1.3, 2, 1, 3], "velocities": [(3, 0), (10, 0), (6, 6), (9, -2)]}
    path = walk(Crowd(starts, starts * (-1, 1), model, workspace=floor, **fast), 5, dt)
    assert path[..., 0].max() < -0.24


@every_model
def test_a_long_step_is_the_short_ones(model):
    crowds = [Crowd(block(2, 3, -3), block(2, 3, 3), model, workspace=ROOMS) for _ in range(2)]
    np.testing.assert_allclose(walk(crowds[0], 3, 1)[-1], walk(crowds[1], 3, 0.1)[-1], atol=1e-9)


@every_model
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("both_ways", [False, True])
def test_a_jam_at_a_narrow_door_clears_with_nobody_in_a_wall(model, seed, both_ways):
    starts = np.vstack([block(3, 5, -3), block(3, 5, 1.6)]) if both_ways else block(5, 8, -4)
    crowd = Crowd(
        starts, np.column_stack([-7 * np.sign(starts[:, 0]), starts[:, 1]]), model, seed, workspace=ROOMS
    )
    while len(crowd) and crowd.time < 150:
        before = crowd.positions
        crowd.step(0.25)
        assert ROOMS.clearance(crowd.positions).min() > 0.24
        assert pdist(crowd.positions).min(initial=1) > 0.4999
        assert abs(crowd.positions[before[:, 0] * crowd.positions[:, 0] < 0, 1]).max(initial=0) < 0.45
        crowd.remove(crowd.positions[:, 0] * np.sign(crowd.goals[:, 0]) > 4)
    assert len(crowd) == 0


@every_model
@pytest.mark.parametrize("width", [None, 2, 1.2])
@pytest.mark.parametrize("angle", [0, np.pi / 2, 0.7])
def test_an_exactly_head_on_pair_passes(model, width, angle):
    corners = width and [(-6, -width / 2), (6, -width / 2), (6, width / 2), (-6, width / 2)]
    floor, starts = width and Workspace(turned(corners, angle)), turned([(-4, 0), (4, 0)], angle)
    crowd = Crowd(starts, starts[::-1], model, speeds=1.3, noise=0, workspace=floor)
    path = walk(crowd, 14)
    assert crowd.arrived.all()
    assert min(map(pdist, path)) > 0.4999


@every_model
@pytest.mark.parametrize("width", [1.0, 1.4])
def test_a_door_passes_as_many_people_as_in_juelichs_bottleneck(model, width):
    floor = Workspace.box(-8, -4, 8, 4, [[(0, -4), (0, -width / 2)], [(0, width / 2), (0, 4)]])
    crowd = Crowd(block(6, 10, -5), np.tile((7, 0), (60, 1)), model, workspace=floor)
    passed = []
    while len(crowd) and crowd.time < 60:
        crowd.step(0.2)
        crowd.remove(crowd.positions[:, 0] > 3)
        passed += [crowd.time] * (60 - len(crowd) - len(passed))
    assert 48 / (passed[54] - passed[6]) / width == pytest.approx(2.32, rel=0.2)


@every_model
def test_in_a_passage_for_one_somebody_backs_out(model):
    floor = Workspace.box(-7, -3, 7, 3, [shapely.box(-2, -3, 2, -0.35), shapely.box(-2, 0.35, 2, 3)])
    starts = np.array([(-3.7, 0), (-3, 0), (3, 0), (3.7, 0)])
    crowd = Crowd(starts, [(6, 1), (6, -1), (-6, 1), (-6, -1)], model, workspace=floor)
    path = walk(crowd, 60)
    assert crowd.arrived.all()
    assert np.min([*map(pdist, path)]) > 0.4999


@pytest.mark.parametrize("dt", [0.03, 0.1])
def test_runners_and_strollers_who_cross_never_overlap(dt):
    starts = turned(block(8, 8, -2.45), 0.3)
    crowd = Crowd(starts, -starts, speeds=np.random.default_rng(0).uniform(0.1, 6, 64))
    assert np.min([*map(pdist, walk(crowd, 15, dt))]) > 0.4999


@every_model
@pytest.mark.parametrize("obstacle", ["robot", "person", "pillar"])
def test_something_dead_ahead_is_passed(model, obstacle):
    floor = Workspace(obstacles=[shapely.box(-0.3, -0.3, 0.3, 0.3)]) if obstacle == "pillar" else None
    responses = None if model == "sfm" else "neutral"
    crowd = Crowd([(-4, 0)], [(4, 0)], model, noise=0, speeds=1.3, responses=responses, workspace=floor)
    around = {"robot": {"robot": (0, 0)}, "person": {"others": [(0, 0, 0, 0)]}, "pillar": {}}[obstacle]
    for _ in range(150):
        crowd.step(0.1, **around)
        assert np.linalg.norm(crowd.positions) > 0.49
    assert crowd.arrived.all()


@every_model
def test_people_find_the_way_out_of_a_trap(model):
    floor = Workspace(obstacles=[shapely.LineString([(-3, -2), (1, -2), (1, 2), (-3, 2)])])
    crowd = Crowd([(0, 0), (-1, 1), (5, 0)], [(4, 0), (4, 1), (-1, -1)], model, workspace=floor)
    path = walk(crowd, 30)
    assert crowd.arrived.all()
    assert_clear_of_walls(path, floor)


@every_model
def test_companions_keep_together(model):
    def spread(groups):
        crowd = Crowd([(0, 0), (0, 1)], [(40, 0), (40, 1)], model, speeds=[1.1, 1.5], groups=groups)
        return pdist(walk(crowd, 15)[-1])[0]

    assert spread(["a", "a"]) < 0.6 * spread(["a", "b"])


@pytest.mark.parametrize("model", MODELS[1:])
def test_avoiders_keep_further_off_than_the_neutral_and_the_attracted_come_up(model):
    def nearest(response, y):
        crowd = Crowd([(-8, y)], [(8, y)], model, responses=response, speeds=1.3, noise=0)
        path = walk(crowd, 30, robot=(0, 0))
        assert crowd.arrived.all()
        return np.linalg.norm(path, axis=2).min()

    assert nearest("avoidance", 0.4) > nearest("neutral", 0.4) + 0.1
    assert nearest("attraction", 2) < 1.5 < nearest("neutral", 2)


@pytest.mark.parametrize("dt", [0.02, 0.1])
def test_attraction_lasts_five_seconds_and_happens_once(dt):
    model = ForceModel.published(obstacle_strength=0, relaxation=0.3)
    crowd = Crowd([(0, 2.5)], [(0, 9)], model, responses="attraction", speeds=1, noise=0)
    y = walk(crowd, 30, dt, robot=(0, 0))[:, 0, 1]
    assert dt * y.argmin() == pytest.approx(5, abs=0.05)
    assert y.min() == pytest.approx(0.95, abs=0.05)
    crowd.set_goals([(2, -9)])
    set_out = crowd.time
    walk(crowd, 60, dt, robot=(0, 0))
    assert crowd.time - set_out < 18.5


def test_a_robot_behind_a_wall_is_not_responded_to():
    floor = Workspace.box(-9, -3, 9, 3, [[(-9, 0), (9, 0)]])
    crowds = [Crowd([(-4, 1)], [(4, 1)], "srfm", responses="attraction", workspace=floor) for _ in range(2)]
    np.testing.assert_array_equal(walk(crowds[0], 9, robot=(0, -1)), walk(crowds[1], 9))


@pytest.mark.parametrize("dt", [0.01, 0.1, 1])
def test_the_noise_is_a_random_walk_of_the_velocity_whatever_the_step(dt):
    starts = np.column_stack([np.zeros(2000), 5.0 * np.arange(2000)])
    crowd = Crowd(starts, starts + np.array([60, 80]), noise=0.08, without=FORCES)
    walk(crowd, 2, dt)
    np.testing.assert_allclose(np.cov(crowd.velocities.T) / (0.08**2 * 2), np.eye(2), atol=0.1)
    np.testing.assert_allclose(crowd.velocities.mean(axis=0), 0, atol=0.01)


def test_the_seed_settles_the_noise():
    def ends(seed, noise=0.05):
        return walk(Crowd([(0, 0), (0, 50)], [(9, 0), (9, 50)], seed=seed, speeds=1, noise=noise), 2)[-1]

    np.testing.assert_array_equal(ends(1), ends(1))
    np.testing.assert_array_equal(ends(1, 0), ends(2, 0))
    assert (ends(1) != ends(2)).all()
    assert ends(1)[0, 0] != ends(1)[1, 0]


@every_model
@settings(max_examples=15)
@given(angle=ANGLES, origin=ORIGINS)
def test_the_origin_and_the_axes_do_not_matter(model, angle, origin):
    def ends(angle, origin):
        starts = turned([(-2, 2.6), (-2.4, 1.7), (3.3, -3), (2, 0.3), (-1, -1.1)], angle, origin)
        goals = turned([(6, 2.9), (6, 2), (-5, -3), (-6, 0), (5, 1)], angle, origin)
        responses = None if model == "sfm" else ["avoidance", "neutral", "neutral", "avoidance", "attraction"]
        people = {"groups": [1, 1, None, None, None], "responses": responses}
        crowd = Crowd(starts, goals, fixed_model(model), workspace=hall(angle, origin), **people)
        for step in range(25):
            crowd.step(0.1, turned((0.03 * step, 0.5), angle, origin))
        return crowd.positions

    np.testing.assert_allclose(turned(ends(angle, origin) - origin, -angle), ends(0, (0, 0)), atol=1e-3)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("speed", [0, 0.4, 1.34])
def test_walls_do_not_change_a_stated_speed(model, speed):
    crowd = Crowd([(0, 0)], [(50, 0)], model, speeds=speed, noise=0, workspace=Workspace.box(-9, -1, 60, 1))
    crowd.step(8)
    assert crowd.velocities[0, 0] == pytest.approx(speed, abs=0.05)


def test_learned_companions_keep_their_way_and_pace():
    starts, goals = np.array([[(0, 0), (-2, 1.5)], [(30, 0), (30, 0.7)]])
    crowd = Crowd(starts, goals, "neurosfm", speeds=1.3, groups=[1, 1], noise=0)
    crowd.step(12)
    assert np.linalg.norm(np.diff(crowd.positions, axis=0)) < 1.2
    assert crowd.positions[:, 1].mean() == pytest.approx(0.6, abs=0.3)
    assert crowd.velocities[:, 0].mean() == pytest.approx(1.3, abs=0.1)


@pytest.mark.parametrize("model", MODELS[1:])
@pytest.mark.parametrize("robot_speed", [0, 0.5])
@pytest.mark.parametrize("aside", [0.6, 1.5, 3])
def test_an_avoider_passes_no_nearer_than_someone_neutral(model, robot_speed, aside):
    def nearest(response):
        crowd = Crowd([(-10, aside)], [(8, aside)], model, speeds=1.3, responses=response, noise=0)
        distances = []
        while crowd.time < 12:
            robot = (robot_speed * (7 - crowd.time), 0)
            crowd.step(0.1, robot)
            distances.append(np.linalg.norm(crowd.positions[0] - robot))
        return min(distances)

    assert nearest("avoidance") > nearest("neutral") - 0.01
