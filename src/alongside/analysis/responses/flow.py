"""A site's usual flow: how others accelerate at each place and heading, as at a door or round a corner."""

import math

import numpy as np
from numpy.typing import NDArray

from alongside.analysis.states import Points, States
from alongside.world.arrays import Ints

CELL, SECTORS = 1.0, 8  # m, and the number of headings
SHIFTS = ((0, 0, 0), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5))  # of the grid, which smooth its steps
PRIOR = 2  # so many states without acceleration are added to each cell, so that one passer-by counts little
WRAP = 2**20  # cells along an axis, after which their numbers repeat


def usual_acceleration(states: States, is_walking: NDArray[np.bool_], is_free: NDArray[np.bool_]) -> Points:
    """For each state, the mean of other people's in its cell. Only states that are `is_free` of robots count.

    Otherwise a swerve that everyone makes round a standing robot would pass for the site's own.
    """
    rows, usual = np.flatnonzero(is_walking), np.zeros(len(is_walking), complex)
    place, heading = states.place[rows] / CELL, np.angle(states.velocity[rows]) * SECTORS / math.tau
    counts = is_free[rows].astype(float)
    known = states.acceleration[rows] * counts
    for shifts in SHIFTS if counts.any() else ():
        x, y, sector = (
            np.floor(a + b).astype(np.int64)
            for a, b in zip((place.real, place.imag, heading), shifts, strict=True)
        )
        cells = _numbered(((x % WRAP) * WRAP + y % WRAP) * SECTORS + sector % SECTORS)
        visits = _numbered(states.agent[rows] * len(rows) + cells)
        real, imag, others = (
            np.bincount(cells, values)[cells] - np.bincount(visits, values)[visits]
            for values in (known.real, known.imag, counts)
        )
        usual[rows] += (real + 1j * imag) / ((others + PRIOR) * len(SHIFTS))
    return usual


def _numbered(keys: Ints) -> Ints:
    return np.unique(keys, return_inverse=True)[1]
