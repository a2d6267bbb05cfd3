"""Scoring given controls."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from driving import DIFFERENTIAL, HOLONOMIC

import alongside
from alongside import AlongsideError, Robot, Workspace
from alongside.plan import Collision, Goal, PersonalSpace, Smoothness, Walls
from alongside.predict import Forecast

Planner = partial(alongside.Planner, predictor="cv", samples=200, horizon=12, dt=0.4, threads=1)
CAR = Robot("ackermann", 0.3, 1.0, min_turn_radius=0.8, max_reverse_speed=0.5)
every_drive = pytest.mark.parametrize("robot", [DIFFERENTIAL, HOLONOMIC, CAR], ids=lambda robot: robot.drive)
TIMES = 0.4 * np.arange(1, 13)
START, FAR = (0, 0, 0), (20, 0)
ROOM = Workspace.box(-2, -0.8, 9, 2)


def held(a, b=0.0):
    return np.tile([a, b], (12, 1))


def standing(x, y):
    return Forecast(np.tile([x, y], (1, 1, 12, 1)))


class Recorder:
    """A cost term that keeps the rollouts that it is shown."""

    def __call__(self, rollouts):
        self.rollouts = rollouts
        return rollouts.positions[:, -1, 0]


@every_drive
def test_the_goal_cost_is_the_mean_time_lost(robot):
    costs = Planner(robot, costs=[Goal(weight=1)]).evaluate([held(1), held(0.75), held(0)], START, FAR)
    assert costs["goal"] == pytest.approx(np.array([0, 0.25, 1]) * TIMES.mean(), abs=1e-3)


def test_smoothness_is_the_sum_of_squared_changes():
    controls = np.vstack([held(1, 0)[:6], held(0.5, 1)[:6]])
    costs = Planner(DIFFERENTIAL, costs=[Smoothness(weight=2)]).evaluate(
        controls, START, FAR, velocity=(0.8, 0)
    )
    assert costs["smoothness"] == pytest.approx(2 * (0.2**2 + 0.5**2 + (1 / 2) ** 2), rel=1e-5)


def test_personal_space_is_a_gaussian_round_someone_who_stands():
    def cost(distance):
        return planner.evaluate(held(0), START, FAR, standing(0, distance))["personal_space"]

    planner = Planner(HOLONOMIC, costs=[PersonalSpace(standing=1.0, offset=0)])
    assert cost(1.2) / cost(0.8) == pytest.approx(math.exp(0.8**2 - 1.2**2), rel=0.02)


def test_only_the_controls_that_touch_something_pay_for_it():
    planner = Planner(HOLONOMIC, workspace=ROOM, costs=[Collision(margin=0.1), Walls(margin=0.1)])
    costs = planner.evaluate([held(1), held(0, -0.5), held(0, 0.1)], START, (8, 0), standing(3, 0))
    assert (costs["collision"] > 0).tolist() == [True, False, False]
    assert (costs["workspace"] > 1e-9).tolist() == [False, True, False]


def test_a_cars_controls_are_limited_to_its_tightest_circle():
    planner = Planner(CAR, costs=[recorder := Recorder()])
    costs = planner.evaluate(held(0.4, 2), (10, 20, 0), FAR)
    circle = 0.8 * np.column_stack([np.sin(TIMES / 2), 1 - np.cos(TIMES / 2)]) + (10, 20)
    assert recorder.rollouts.positions[0] == pytest.approx(circle, abs=1e-3)
    assert costs["Recorder"] == pytest.approx(circle[-1, 0], abs=1e-3)


@every_drive
def test_gives_the_costs_of_a_plan(robot):
    planner = Planner(replace(robot, max_acceleration=1), workspace=ROOM)
    given = {"velocity": (0.5, 0.1), "obstacles": [(3.5, 1.4)]}
    plan = planner.step(0, START, (8, 0), {1: (2.5, 1.5)}, velocities={1: (-0.3, -0.4)}, **given)
    costs = planner.evaluate(planner._optimizer.plan, START, (8, 0), plan.forecast, **given)
    assert sum(cost > 0 for cost in plan.costs.values()) >= 3
    assert costs == pytest.approx(plan.costs, rel=1e-3, abs=1e-5)


@every_drive
def test_leaves_the_next_steps_unchanged(robot):
    def commands(evaluates):
        planner, pose = Planner(robot, workspace=ROOM), START
        for tick in range(8):
            if evaluates:
                seen = {"obstacles": [(2, 1)], "path": [(4, 1), (0, 1)]}
                planner.evaluate(held(0.5, 0.3), (4, 1, 3), (0, 1), standing(3, 0), **seen)
            plan = planner.step(tick / 10, pose, (8, 1, 0), {1: (3 - tick / 10, 0.2)}, obstacles=[(2, -0.5)])
            pose = robot.move(pose, plan.command, 0.1)
            yield plan.command

    assert list(commands(True)) == list(commands(False))


def test_one_sequence_costs_the_same_among_many():
    planner, controls = Planner(DIFFERENTIAL), np.random.default_rng(0).uniform(-1, 1, (150, 12, 2))
    many, one = (planner.evaluate(part, START, FAR, standing(1, 0.5)) for part in (controls, controls[140]))
    assert {name: costs[140] for name, costs in many.items()} == pytest.approx(one, abs=1e-3)


@pytest.mark.parametrize("controls", [np.zeros((11, 2)), np.zeros((12, 3)), held(math.nan), "fast", []])
def test_wrong_controls_are_named(controls):
    with pytest.raises(AlongsideError, match=r"^controls must"):
        Planner(HOLONOMIC).evaluate(controls, START, FAR)
