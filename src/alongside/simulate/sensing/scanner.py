"""A 2D lidar at the robot's centre and at the height of people's shins."""

import math
from typing import NamedTuple

import numpy as np

from alongside.simulate.sensing.rays import LEG_RADIUS, Gait, cast
from alongside.simulate.sensing.settings import Sensing
from alongside.world.arrays import Floats
from alongside.world.robot import Pose


class LaserScan(NamedTuple):
    ranges: Floats  # m; infinite without a return
    angles: Floats  # rad from the robot's heading


def beam_angles(sensing: Sensing) -> Floats:
    """From right to left, with one straight ahead. There are none without a scanner."""
    if sensing.beam_spacing is None:
        return np.empty(0)
    view = min(sensing.field_of_view or math.tau, math.tau)
    count = max(round(view / sensing.beam_spacing), 2)
    return sensing.beam_spacing * (np.arange(count, dtype=float) - count // 2)


class Scanner:
    def __init__(self, sensing: Sensing, people: int, walls: Floats, seed: int) -> None:
        self._sensing, self._walls, self._angles = sensing, walls, beam_angles(sensing)
        self._random = np.random.default_rng([seed, 5])
        self._gait, self._radii = Gait(people, self._random), np.full(2 * people, LEG_RADIUS)
        self._time = -math.inf

    def scan(self, time: float, pose: Pose, people: Floats) -> LaserScan:
        """`people` has NaN for the absent."""
        sensing, angles, count = self._sensing, self._angles, len(self._angles)
        legs = self._gait.legs(people[:, 0] + 1j * people[:, 1], min(time - self._time, 1e3)).ravel()
        self._time, beams = time, (pose[2] + angles[0], angles[1] - angles[0], count)
        ranges, _ = cast(complex(*pose[:2]), *beams, self._walls, legs, self._radii)
        misses, errors = self._random.random(count), self._random.standard_normal(count)
        hits = (ranges < (sensing.range or math.inf)) & (misses >= sensing.miss_chance)
        noisy = ranges[hits] + (sensing.noise + sensing.noise_per_metre * ranges[hits]) * errors[hits]
        ranges[hits], ranges[~hits] = np.maximum(noisy, 0), np.inf
        return LaserScan(ranges, angles.copy())
