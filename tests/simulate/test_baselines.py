import math
from dataclasses import replace

import numpy as np
import pytest

from alongside import Robot
from alongside.errors import AlongsideError
from alongside.simulate import WithController, crossing
from alongside.simulate.baselines import BASELINES
from alongside.simulate.baselines.base import BaselineInput
from alongside.simulate.episode import play
from alongside.simulate.orca import HORIZON, PADDING, OrcaSolver

ROUND_A_WALL = """
    sensing = "field"
    time_limit = 30
    workspace = {{ boundary = [[-4, -3], [4, -3], [4, 3], [-4, 3]], obstacles = [[[0, -3], [0, 1]]] }}
    robot = {{ start = [-2, -1], goal = [2, -2, 3], drive = "{}" }}
    people = [{{ start = [1.3, -0.2] }}]
"""


def situation(people=(), velocities=(), velocity=0j, walls=()):
    people, velocities, walls = (np.array(one, complex) for one in (people, velocities, walls))
    ends = np.c_[walls * (1 + 9j), walls * (1 - 9j)]
    return BaselineInput(
        0, (velocity.real, velocity.imag), velocity, 10, 1 + 0j, people, velocities, ends, walls
    )


@pytest.mark.parametrize("drive", ["differential", "holonomic"])
@pytest.mark.parametrize("name", BASELINES)
def test_it_goes_round_a_wall_and_a_person_and_turns_to_the_goal(written, name, drive):
    case = written(ROUND_A_WALL.format(drive)).cases[0]
    assert play(case, WithController(name).start(case)).outcome == "success"


def test_orca_chooses_the_velocities_of_its_authors_library():
    case, random = crossing().cases[0], np.random.default_rng(0)
    ours = BASELINES["orca"](horizon=HORIZON, margin=2 * PADDING, responsibility=0.5)
    for size in np.linspace(1, 5, 200):  # the smallest have overlaps, and no safe velocity
        positions, velocities = random.uniform(-1, 1, (2, 7, 2)) * [[[size]], [[0.7]]]
        positions[0] = 0
        theirs = OrcaSolver(case.tick).velocities(
            positions, velocities, np.array([[10.0, 0]]), np.full(7, 0.3), np.ones(1)
        )
        people, moves = positions @ (1, 1j), velocities @ (1, 1j)
        found = ours.velocity(case, situation(people[1:], moves[1:], moves[0]))
        assert found == pytest.approx(complex(*theirs[0]), abs=0.01)


def test_a_social_force_is_minus_the_gradient_of_the_elliptical_potential():
    model = BASELINES["social-force"](strength=2, reach=0.4, anticipation=1.5, behind=1)
    person, velocity = 2 + 0.7j, -1 + 0.2j

    def potential(robot):
        step = velocity * 1.5
        b = math.sqrt((abs(robot - person) + abs(robot - person - step)) ** 2 - abs(step) ** 2) / 2
        return 2 * 0.4 * math.exp((0.6 - b) / 0.4)

    gradient = sum((potential(1e-6 * axis) - potential(-1e-6 * axis)) / 2e-6 * axis for axis in (1, 1j))
    assert model.from_people(situation([person], [velocity]), 0.6) == pytest.approx([-gradient], rel=1e-5)


def test_dwa_takes_the_fastest_command_that_is_free_for_its_horizon():
    """In front of a wall 1.3 m from its body, with the heading alone to tell directions apart."""
    case = replace(crossing().cases[0], robot=Robot("differential", 0.3, 1.0, max_turn_rate=0.001))
    policy = BASELINES["dwa"](horizon=2, wall_horizon=2, wall_margin=0.1, distance_weight=0).policy(case)
    assert policy(situation())[0] == 1
    assert policy(situation(walls=[1.6]))[0] == 0.5  # of the sixths: 4/6 m/s covers 1.33 m
    assert policy(situation([3.5], [-1]))[0] < 0.5


def test_a_car_and_a_wrong_parameter_are_refused():
    case = replace(crossing().cases[0], robot=Robot("ackermann", 0.3, 1.0, min_turn_radius=1))
    with pytest.raises(AlongsideError, match="this one is ackermann"):
        WithController("dwa").start(case)
    with pytest.raises(AlongsideError, match="Did you mean 'horizon'"):
        WithController("dwa", {"horizn": 1}).start(case)
    with pytest.raises(AlongsideError, match="horizon"):
        WithController("orca", {"horizon": -1}).start(case)
