"""Reusing a costly predictor's last forecast, for as long as everyone moves as it expected."""

import numpy as np

from alongside.jit import kernel, lean_kernel
from alongside.predict.forecast import STEP, STEPS
from alongside.world.arrays import Floats

MOST_DEVIATION = 0.08  # m by which someone's position in 0.4 s has changed


@lean_kernel
def has_deviated(were: Floats, went: Floats, seconds: float, histories: Floats, velocities: Floats) -> bool:
    """Whether anyone has departed from the position and velocity that they had `seconds` ago."""
    for person in range(len(were)):
        squares = 0.0
        for axis in range(2):
            expected = were[person, axis] + (seconds + STEP) * went[person, axis]
            change = histories[person, -1, axis] + STEP * velocities[person, axis] - expected
            squares += change * change
        if squares > MOST_DEVIATION * MOST_DEVIATION:
            return True
    return False


@kernel
def advanced(positions: Floats, seconds: float) -> Floats:
    """Each point moved along its path, by under a step. The last stays, since a wall may lie beyond it."""
    points, later, fraction = positions.ravel(), np.empty(positions.size), seconds / STEP
    for at in range(len(points) - 2):  # one flat loop, which is vectorised
        later[at] = points[at] + fraction * (points[at + 2] - points[at])
    for end in range(2 * STEPS, len(points) + 1, 2 * STEPS):
        later[end - 2], later[end - 1] = points[end - 2], points[end - 1]
    return later.reshape(positions.shape)
