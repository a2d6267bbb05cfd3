"""A last check of the command, which no cost can outweigh: the robot can stop before whoever is in front."""

import math

import numpy as np

from alongside.jit import Record, lean_kernel, routine
from alongside.plan.costs.close_passing import BEHIND, WALKING
from alongside.plan.motion.braking import stopping_speed
from alongside.plan.mppi.block import FAR, Array
from alongside.predict.forecast import STEP
from alongside.world.arrays import Floats
from alongside.world.geometry import greater, lesser

LAST_GAP, WIDEST_SPREAD = 0.03, 0.1  # m that it stops short; and for an uncertain position, at most
WALKS_AT = 0.3  # m/s
CLOSE_SIGMAS = 3.0  # standard deviations of their position, by which a close pass may be closer


@lean_kernel
def safe_speed(
    problems: Array,
    origins: Floats,  # these four are as in `Modes`
    positions: Floats,
    weights: Floats,
    uncertainty: Floats,
    robot_at: tuple[float, float],
    velocity: tuple[float, float],
    hold: float,
) -> float:
    """The fastest that the robot may drive along `velocity`, if it can brake only `hold` seconds from now.

    Someone who walks away is assumed to stop after `hold`, and anyone else at once. The speed limit of
    `costs.close_passing` applies too, except near someone who approaches, whom the robot may have to dodge.
    """
    close, to_close = problems[0].close_passing, np.inf
    robot, free, (x, y), (vx, vy) = problems[0].robot, np.inf, robot_at, velocity
    speed = math.sqrt(vx * vx + vy * vy) + 1e-12
    for person in range(len(origins)):
        if len(uncertainty) and uncertainty[person, 2] < 0.5:  # they are probably gone
            continue
        now_x, now_y, walk_x, walk_y = origins[person, 0], origins[person, 1], 0.0, 0.0
        for mode in range(len(weights)):
            walk_x += weights[mode, person] * (positions[mode, person, 0, 0] - now_x) * hold / STEP
            walk_y += weights[mode, person] * (positions[mode, person, 0, 1] - now_y) * hold / STEP
        now = _free_distance(robot, now_x - x, now_y - y, vx / speed, vy / speed)
        then = _free_distance(robot, now_x + walk_x - x, now_y + walk_y - y, vx / speed, vy / speed)
        spread = lesser(uncertainty[person, 0], WIDEST_SPREAD) if len(uncertainty) else 0.0
        free = lesser(free, greater(greater(now, then) - spread - LAST_GAP, 0.0))
        dx, dy = now_x - x, now_y - y
        distance = math.sqrt(dx * dx + dy * dy)
        comes = walk_x * dx + walk_y * dy < -WALKS_AT * hold * distance
        counts = problems[0].now.is_confined or math.sqrt(walk_x * walk_x + walk_y * walk_y) < WALKING * hold
        is_passed = dx * vx + dy * vy < -BEHIND * speed
        if close.weight and weights[:, person].sum() and counts and not (comes or is_passed):
            gap = distance - robot.contact - lesser(CLOSE_SIGMAS * spread, WIDEST_SPREAD)
            to_close = lesser(to_close, greater(gap - close.gap, 0.0))
    fastest = stopping_speed(lesser(free, FAR), hold, robot.inverse_acceleration)
    passing = close.speed + stopping_speed(lesser(to_close, FAR), hold, robot.inverse_acceleration)
    return float(lesser(fastest, passing))


@routine
def _free_distance(robot: Record, x: float, y: float, along_x: float, along_y: float) -> float:
    """How far the robot can drive in a unit direction before it touches someone at (x, y) from it."""
    ahead, aside = x * along_x + y * along_y, y * along_x - x * along_y
    if ahead <= 0 or abs(aside) >= robot.contact:
        return np.inf
    return float(ahead - math.sqrt(robot.contact * robot.contact - aside * aside) - robot.overhang)
