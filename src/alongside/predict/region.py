"""Whether a point is in the densest 90% region of a forecast's Gaussian mixture."""

import math

import numpy as np

from alongside.jit import kernel, routine
from alongside.world.arrays import Floats, Mask

REGION = 0.9
NEGLIGIBLE = 40.0  # nats below the point's density

# Equally likely points of the standard normal, on a spiral. One lies on the edge of its 90% region.
_NTH = np.arange(25) + 0.5
_SPIRAL = np.sqrt(-2 * np.log1p(-_NTH / len(_NTH))) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _NTH)
NORMAL = np.column_stack([_SPIRAL.real, _SPIRAL.imag])


@kernel
def in_region(weights: Floats, positions: Floats, covariances: Floats, future: Floats) -> Mask:
    """For each person, of the last point of `future`, (people, steps, 2). The rest are as in `Forecast`."""
    inside, gaussians = np.empty(len(future), np.bool_), np.empty((len(weights), 6))
    for person in range(len(future)):
        for mode in range(len(weights)):
            one, covariance = gaussians[mode], covariances[mode, person, -1]
            one[0], one[1] = positions[mode, person, -1, 0], positions[mode, person, -1, 1]
            one[2] = math.sqrt(covariance[0, 0])  # the Cholesky factor is [[2, -], [3, 4]]
            one[3] = covariance[1, 0] / one[2]
            one[4] = math.sqrt(covariance[1, 1] - one[3] * one[3])
            one[5] = math.log(weights[mode, person] / (one[2] * one[4]) + 1e-300)
        inside[person] = _is_inside(
            weights[:, person], gaussians, future[person, -1, 0], future[person, -1, 1]
        )
    return inside


@routine
def _is_inside(weights: Floats, gaussians: Floats, x: float, y: float) -> bool:
    """It is, if over a tenth of the probability lies where the density is no higher."""
    top, total = -np.inf, 0.0
    for mode in range(len(weights)):
        top, total = max(top, _log_density(gaussians[mode], x, y)), total + weights[mode]
    density, thinner = _density(gaussians, x, y, top), 0.0
    for mode in range(len(weights)):
        one = gaussians[mode]
        for point in range(len(NORMAL) - 1, -1, -1):  # from the outside in, which ends sooner
            u, v = NORMAL[point, 0], NORMAL[point, 1]
            at_x, at_y = one[0] + one[2] * u, one[1] + one[3] * u + one[4] * v
            if _log_density(one, at_x, at_y) - top > math.log(density):
                break  # its own Gaussian is denser here, and still more so further in
            if _density(gaussians, at_x, at_y, top) <= density:
                thinner += weights[mode] / len(NORMAL)
                if thinner > (1 - REGION) * total:
                    return True
    return False


@routine
def _density(gaussians: Floats, x: float, y: float, log_unit: float) -> float:
    density = 0.0
    for mode in range(len(gaussians)):
        exponent = _log_density(gaussians[mode], x, y) - log_unit
        density += math.exp(exponent) if exponent > -NEGLIGIBLE else 0.0
    return density


@routine
def _log_density(one: Floats, x: float, y: float) -> float:
    """Times the weight, and but for a constant."""
    u = (x - one[0]) / one[2]
    v = (y - one[1] - one[3] * u) / one[4]
    return float(one[5] - (u * u + v * v) / 2)
