"""A last check of the command, which no cost can outweigh: the robot can stop before whoever is in front."""

import math

import numpy as np

from alongside.jit import lean_kernel
from alongside.plan.motion.braking import stopping_speed
from alongside.plan.mppi.block import Array
from alongside.world.arrays import Floats
from alongside.world.geometry import greater, lesser

LAST_GAP = 0.03  # m


@lean_kernel
def safe_speed(
    problems: Array,
    people: Floats,
    uncertainty: Floats,
    x: float,
    y: float,
    vx: float,
    vy: float,
    hold: float,
) -> float:
    """The fastest at which a robot at (x, y) may drive along (vx, vy), if everyone stopped where they are.

    It holds a command for `hold` seconds before it can brake.
    """
    robot, free, speed = problems[0].robot, np.inf, math.sqrt(vx * vx + vy * vy) + 1e-12
    for person in range(len(people)):
        dx, dy, spread = people[person, 0] - x, people[person, 1] - y, 0.0
        if len(uncertainty):
            if uncertainty[person, 2] < 0.5:  # they are probably gone
                continue
            spread = lesser(uncertainty[person, 0], 0.1)
        ahead, aside = (dx * vx + dy * vy) / speed, (dy * vx - dx * vy) / speed
        if ahead > 0 and abs(aside) < robot.contact:
            touches_after = ahead - math.sqrt(robot.contact * robot.contact - aside * aside) - robot.overhang
            free = lesser(free, greater(touches_after - spread - LAST_GAP, 0.0))
    return stopping_speed(free, hold, robot.inverse_acceleration) if free < np.inf else np.inf
