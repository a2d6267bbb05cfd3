"""Each term against its published formula: the SRFM authors' benchmark, and Moussaïd et al. (2010)."""

import numpy as np
import pytest
from force_cases import accelerations, fixed_model, hall, turned

from alongside import Workspace
from alongside.forces import FORCES, ForceModel

SRFM = ForceModel.published()
HERE, WALKING, EAST = np.zeros(2), np.array([1.1, 0.2]), np.array([50.0, 0])
AVOIDANCE, NEUTRAL, ATTRACTION = range(3)


def only(*forces, model=SRFM):
    return model.without(*set(FORCES) - set(forces))


def repulsion(offset, strength, reach, radii):
    distance = np.linalg.norm(offset)
    return -strength * np.exp((radii - distance) / reach) * np.asarray(offset) / distance


def assert_force(found, expected):
    np.testing.assert_allclose(found[0], expected, rtol=2e-4, atol=2e-5)


@pytest.mark.parametrize("goal", [(50, 0), (-3, 4), (0.3, -0.6), (0.1, 0.1), (0, 0)])
def test_the_goal_force_relaxes_to_the_vector_to_the_goal_shortened_to_the_speed(goal):
    desired = np.multiply(goal, min(1, 1.3 / max(np.hypot(*goal), 1e-9)))
    assert_force(accelerations(only("goal"), HERE, WALKING, goal), (desired - WALKING) / 0.6)


@pytest.mark.parametrize("distance", [0.2, 0.5, 1.7, 2.9])
@pytest.mark.parametrize("corners", [2, 40])
def test_a_wall_pushes_once_however_it_is_drawn(distance, corners):
    face = [(x, distance) for x in np.linspace(-9, 10, corners)]
    floor = Workspace(obstacles=[[*face, (10, 9), (-9, 9)]])
    found = accelerations(only("obstacle"), HERE, WALKING, EAST, workspace=floor)
    assert_force(found, repulsion((0, distance), 2, 0.89, 0.25))


def test_both_sides_of_a_corridor_push():
    found = accelerations(only("obstacle"), HERE, WALKING, EAST, workspace=Workspace.box(-9, -0.6, 60, 1.1))
    assert_force(found, repulsion((0, -0.6), 2, 0.89, 0.25) + repulsion((0, 1.1), 2, 0.89, 0.25))


@pytest.mark.parametrize("degrees", [10, 90, 180, -135])
@pytest.mark.parametrize("distance", [0.4, 1.5, 3.9])
def test_someone_behind_counts_less(degrees, distance):
    offset, cos = turned((distance, 0), np.radians(degrees)), np.cos(np.radians(degrees))
    found = accelerations(only("pedestrian"), HERE, WALKING, EAST, others=[*offset, -1, 0])
    assert_force(found, repulsion(offset, 2, 0.89, 0.5) * (0.4 + 0.6 * (1 + cos) / 2))


@pytest.mark.parametrize("offset", [(1, 0.5), (-1, 0.5), (0, -6)])
def test_the_robot_repels_alike_in_all_directions(offset):
    found = accelerations(only("robot"), HERE, WALKING, EAST, robot=[*offset, 0, 0])
    assert_force(found, repulsion(offset, 7.93, 0.99, 0.55))


@pytest.mark.parametrize(("speed", "moving"), [(0, 0), (0.15, 0.5), (0.3, 1), (2, 1)])
def test_a_moving_robot_repels_differently(speed, moving):
    model = only("robot", model=fixed_model("srfm"))
    expected = (1 - moving) * repulsion((2, 1), 4, 0.6, 0.55) + moving * repulsion((2, 1), 2.5, 1.2, 0.55)
    assert_force(accelerations(model, HERE, WALKING, EAST, robot=[2, 1, 0, speed]), expected)


@pytest.mark.parametrize(
    ("model", "response"),
    [(SRFM, NEUTRAL), (ForceModel.published("sfm"), AVOIDANCE), (SRFM.without("robot"), 0)],
)
def test_without_its_own_force_the_robot_is_an_obstacle(model, response):
    found = accelerations(model.without("goal"), HERE, WALKING, EAST, robot=[1, 1, 0, 0], responses=response)
    assert_force(found, repulsion((1, 1), 2, 0.89, 0.55))


def test_to_the_attracted_the_robot_is_the_goal():
    found = accelerations(
        only("goal", "robot"), HERE, WALKING, EAST, robot=[0, 2.9, 0, 0], responses=ATTRACTION
    )
    assert_force(found, ((0, 1.3) - WALKING) / 0.6)


@pytest.mark.parametrize(
    "companions",
    [
        [(0.1, 0.9)],  # abreast: nothing
        [(0.9, 0.7)],  # cohesion
        [(-0.6, 0.6)],  # gaze
        [(-3, -1)],  # both
        [(1, 1), (1.5, -0.5)],  # of three, the threshold is 1 m
        [(2, 1), (1.5, -0.5)],
        [(-2, 1), (-4, 0), (-1, 2)],
    ],
)
def test_moussaids_gaze_and_cohesion(companions):
    everyone = np.array([HERE, *companions])
    size, centroid = len(everyone), everyone.mean(axis=0)
    head_turn = max(abs(np.arctan2(centroid[1], centroid[0])) - np.pi / 2, 0)
    strayed = np.linalg.norm(centroid) > (size - 1) / 2
    expected = -4 * head_turn * WALKING + strayed * 3 * centroid / np.linalg.norm(centroid)
    found = accelerations(only("group"), everyone, [WALKING] * size, [EAST] * size, groups=3)
    assert_force(found, expected)


@pytest.mark.parametrize(
    ("distance", "groups", "push"), [(0.7, [0, 0], 1), (0.9, [0, 0], 0), (0.7, [0, 1], 0)]
)
def test_moussaids_repulsion(distance, groups, push):
    model = only("pedestrian", "group", model=ForceModel.published(pedestrian_strength=0))
    found = accelerations(model, [HERE, (0, distance)], [WALKING] * 2, [EAST] * 2, groups=groups)
    assert_force(found, (0, -push))


@pytest.mark.parametrize("name", ["srfm", "neurosfm"])
def test_each_force_can_be_switched_off_and_the_rest_is_their_sum(name):
    def felt(model):
        people = [(0, 1.2), (1.3, 0.3), (-1.5, 0.8)]
        around = {"groups": [0, -1, 0], "robot": [3.5, 1.5, -0.5, 0], "workspace": hall()}
        return accelerations(model, people, [WALKING] * 3, [EAST] * 3, **around)[0]

    model = fixed_model(name)
    parts = {force: felt(only(force, model=model)) for force in FORCES}
    assert min(map(np.linalg.norm, parts.values())) > 1e-3
    np.testing.assert_equal(felt(only(model=model)), 0)
    if name == "srfm":  # a network is also told who is a companion
        np.testing.assert_allclose(felt(model), sum(parts.values()), atol=1e-5)
    for force in ("goal", "obstacle", "pedestrian", "robot"):
        rest = model.without("group")
        np.testing.assert_allclose(felt(rest) - felt(rest.without(force)), parts[force], atol=1e-5)
