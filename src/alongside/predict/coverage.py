"""Coverage: whether a point is in the 90% highest-density region of a forecast's Gaussian mixture."""

import math

import numpy as np

from alongside.jit import Record, kernel, routine
from alongside.predict.learned.layers import Array
from alongside.world.arrays import Floats, Mask

REGION = 0.9
NEGLIGIBLE = 40.0  # nats below the point's density, beyond which a Gaussian is skipped

# Equally likely points of the standard normal, on a spiral. One lies on the edge of its 90% region.
_NTH = np.arange(25) + 0.5
_SPIRAL = np.sqrt(-2 * np.log1p(-_NTH / len(_NTH))) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _NTH)
NORMAL = np.column_stack([_SPIRAL.real, _SPIRAL.imag])
# The Cholesky factor is [[xx, 0], [yx, yy]], and `log_peak` is log(weight / its determinant).
GAUSSIAN = np.dtype([(name, np.float64) for name in ("x", "y", "xx", "yx", "yy", "log_peak")])


@kernel
def in_region(weights: Floats, positions: Floats, covariances: Floats, future: Floats) -> Mask:
    """For each person, whether the last point of `future`, (people, steps, 2), is in their region."""
    inside, gaussians = np.empty(len(future), np.bool_), np.empty(len(weights), GAUSSIAN)
    for person in range(len(future)):
        for mode in range(len(weights)):
            one, covariance = gaussians[mode], covariances[mode, person, -1]
            one.x, one.y = positions[mode, person, -1, 0], positions[mode, person, -1, 1]
            one.xx = math.sqrt(covariance[0, 0])
            one.yx = covariance[1, 0] / one.xx
            one.yy = math.sqrt(covariance[1, 1] - one.yx * one.yx)
            one.log_peak = math.log(weights[mode, person] / (one.xx * one.yy) + 1e-300)
        inside[person] = _is_inside(
            weights[:, person], gaussians, future[person, -1, 0], future[person, -1, 1]
        )
    return inside


@routine
def _is_inside(weights: Floats, gaussians: Array, x: float, y: float) -> bool:
    """A point is inside if over a tenth of the probability lies where the density is no higher."""
    top, total = -np.inf, 0.0
    for mode in range(len(weights)):
        top, total = max(top, _log_density(gaussians[mode], x, y)), total + weights[mode]
    density, thinner = _density(gaussians, x, y, top), 0.0
    for mode in range(len(weights)):
        one = gaussians[mode]
        for point in range(len(NORMAL) - 1, -1, -1):  # from the outside in, which ends sooner
            u, v = NORMAL[point, 0], NORMAL[point, 1]
            at_x, at_y = one.x + one.xx * u, one.y + one.yx * u + one.yy * v
            if _log_density(one, at_x, at_y) - top > math.log(density):
                break  # its own Gaussian is denser here, and still more so further in
            if _density(gaussians, at_x, at_y, top) <= density:
                thinner += weights[mode] / len(NORMAL)
                if thinner > (1 - REGION) * total:
                    return True
    return False


@routine
def _density(gaussians: Array, x: float, y: float, log_unit: float) -> float:
    """The mixture's density at a point, divided by exp(`log_unit`) to avoid underflow."""
    density = 0.0
    for mode in range(len(gaussians)):
        exponent = _log_density(gaussians[mode], x, y) - log_unit
        density += math.exp(exponent) if exponent > -NEGLIGIBLE else 0.0
    return density


@routine
def _log_density(one: Record, x: float, y: float) -> float:
    """The log of the weighted density, up to a constant."""
    u = (x - one.x) / one.xx
    v = (y - one.y - one.yx * u) / one.yy
    return float(one.log_peak - (u * u + v * v) / 2)
