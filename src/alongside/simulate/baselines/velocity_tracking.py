"""Turning the velocity that ORCA or social forces ask for into a differential or holonomic command."""

import cmath
import math

import numpy as np

from alongside.simulate.baselines.base import BaselineInput
from alongside.simulate.scenario import Case
from alongside.world.robot import Command, Robot

SLOW = 0.1  # of the top speed. Below it, the velocity's direction is mostly noise, so the robot turns less
MIN_APPROACH = 0.01  # m/s at which it may always approach a wall, so that it can drive along one


def follow_velocity(
    case: Case, now: BaselineInput, velocity: complex, turn_time: float, wall_margin: float
) -> Command:
    """A differential robot turns to `velocity` in `turn_time`, and drives at its part along the heading.

    Either drive lags behind `velocity`, so it also slows down for a wall that it could not stop short of.
    """
    robot, heading = case.robot, cmath.rect(1, now.yaw)
    moving = velocity if robot.holonomic else heading * (velocity / heading).real
    distances = np.maximum(abs(now.wall_points), 1e-9)
    closing = (moving * now.wall_points.conj()).real / distances
    stopping_time = robot.max_speed * robot.limits.inverse_acceleration / 2 + case.tick
    allowed = np.maximum((distances - robot.outer_radius - wall_margin) / stopping_time, MIN_APPROACH)
    moving /= float((closing / allowed).max(initial=1))
    if robot.holonomic:
        return moving.real, moving.imag
    omega = turn_rate(robot, cmath.phase(velocity / heading), max(turn_time, case.tick))
    return (moving / heading).real, omega * min(abs(velocity) / (SLOW * robot.max_speed), 1)


def turn_rate(robot: Robot, angle: float, seconds: float) -> float:
    """The rate that turns by `angle` in `seconds`, limited so that the turn can stop in time."""
    can_stop = (
        math.sqrt(2 * robot.max_turn_acceleration * abs(angle)) if robot.max_turn_acceleration else math.inf
    )
    return math.copysign(min(abs(angle) / seconds, can_stop), angle)
