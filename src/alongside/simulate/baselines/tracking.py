"""From the velocity that ORCA or social forces ask for to a command of either drive."""

import cmath
import math

import numpy as np

from alongside.simulate.baselines.base import Situation
from alongside.simulate.scenario import Case
from alongside.world.robot import Command, Robot

CRAWL = 0.1  # of the top speed. The direction of a slower velocity is mostly noise, and is followed less
CREEP = 0.01  # m/s at which it may still near a wall, so that it can drive along one


def track(case: Case, now: Situation, velocity: complex, turn_time: float, wall_margin: float) -> Command:
    """A differential robot turns to `velocity` in `turn_time`, and drives at its part along the heading.

    Either drive lags behind `velocity`, so it also slows down for a wall that it could not stop short of.
    """
    robot, heading = case.robot, cmath.rect(1, now.yaw)
    moving = velocity if robot.holonomic else heading * (velocity / heading).real
    distances = np.maximum(abs(now.wall_points), 1e-9)
    closing = (moving * now.wall_points.conj()).real / distances
    stopping_time = robot.max_speed * robot.limits.inverse_acceleration / 2 + case.tick
    allowed = np.maximum((distances - robot.outer_radius - wall_margin) / stopping_time, CREEP)
    moving /= float((closing / allowed).max(initial=1))
    if robot.holonomic:
        return moving.real, moving.imag
    omega = turn_rate(robot, cmath.phase(velocity / heading), max(turn_time, case.tick))
    return (moving / heading).real, omega * min(abs(velocity) / (CRAWL * robot.max_speed), 1)


def turn_rate(robot: Robot, angle: float, seconds: float) -> float:
    """To turn by `angle` in `seconds`, but no faster than it can stop turning in time."""
    can_stop = (
        math.sqrt(2 * robot.max_turn_acceleration * abs(angle)) if robot.max_turn_acceleration else math.inf
    )
    return math.copysign(min(abs(angle) / seconds, can_stop), angle)
