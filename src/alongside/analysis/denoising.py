"""A track without its measurement noise, which would otherwise count as distance travelled.

No fixed window can do this: one that is long enough to keep a waiting robot still also cuts its corners.
So the noise is estimated from the track, and the track is replaced by a polyline that bends only where the
data show a bend beyond that noise. This is trend filtering, solved by reweighted least squares.
"""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import uniform_filter1d

from alongside.world.arrays import Floats

STEP = 0.1  # s; faster samples are first averaged to this step, so that the rate does not matter
FEWEST, LONGEST_STEP = 8, 0.6  # points and s; in a sparser track, noise cannot be told from motion
LEAST_NOISE = 1e-5  # m; a track with less is exact
MEDIAN_NORM = 1.1774  # the median length of a 2D standard normal vector
PENALTY, ROUNDS = 3.0, 15  # the cost of a bend, in noise variances; rounds of reweighting
FIRST, LEAST = 3.0, 0.002  # the bend that is assumed at first, and the least, in noise per step


def denoised(times: Floats, positions: Floats) -> Floats:
    """The positions (points, 2) at the same times, for a track without gaps."""
    if len(times) < FEWEST or (step := (times[-1] - times[0]) / (len(times) - 1)) > LONGEST_STEP:
        return positions
    times, origin = times - times[0], positions[0]
    size = max(min(round(STEP / step), len(times) // FEWEST), 1)
    starts = np.arange(0, len(times) - size + 1, size)
    counts = np.diff(starts, append=len(times))
    knots = np.add.reduceat(times, starts) / counts
    means = np.add.reduceat(positions - origin, starts) / counts[:, None]
    if (noise := _noise(knots, means)) < LEAST_NOISE and (
        size == 1 or _noise(times, positions) < LEAST_NOISE
    ):
        return positions
    fitted = _trend(knots / (size * step), means, max(noise, LEAST_NOISE))
    # Linear interpolation, which also extends the first and last segments to the track's ends.
    segment = np.clip(knots.searchsorted(times) - 1, 0, len(knots) - 2)
    slopes = np.diff(fitted, axis=0) / np.diff(knots)[:, None]
    return np.asarray(origin + fitted[segment] + slopes[segment] * (times - knots[segment])[:, None])


def _noise(times: Floats, positions: Floats) -> float:
    """The standard deviation on each axis. Every second point shows noise that neighbours share."""
    own = _scatter(times, positions)
    return max(own, min(_scatter(times[::2], positions[::2]), 2 * own)) if len(times) > 3 * FEWEST else own


def _scatter(times: Floats, positions: Floats) -> float:
    """From the fourth divided differences, which are 0 for any cubic. The median ignores corners."""
    windows = np.lib.stride_tricks.sliding_window_view(times, 5)
    weights = 1 / (windows[:, :, None] - windows[:, None] + np.eye(5)).prod(axis=2)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    residuals = np.einsum("ik,ijk->ij", weights, np.lib.stride_tricks.sliding_window_view(positions, 5, 0))
    return float(np.median(np.linalg.norm(residuals, axis=1))) / MEDIAN_NORM


def _trend(times: Floats, points: Floats, noise: float) -> Floats:
    """Minimise Σ |fitted - point|² / noise² + PENALTY Σ log(bend² + LEAST²). `times` are in steps.

    A bend is the change of velocity at a point. The logarithm removes small bends and leaves large ones.
    """
    rates, count = 1 / np.maximum(np.diff(times), 0.1), len(times)
    stencil = rates[:-1], -rates[:-1] - rates[1:], rates[1:]
    squared_bends, fitted = np.full(count - 2, FIRST**2), points
    for rounds_left in reversed(range(ROUNDS)):
        if not rounds_left:  # round the corners, since a polygon fitted to a curve is longer than the curve
            squared_bends = uniform_filter1d(np.sqrt(squared_bends), 3) ** 2
        weights = PENALTY / (squared_bends + LEAST**2)
        bands = np.zeros((3, count))
        bands[0] = 1
        for column in range(3):
            for row in range(column, 3):
                bands[row - column, column : count - 2 + column] += weights * stencil[row] * stencil[column]
        fitted = solveh_banded(bands, points, lower=True, check_finite=False)
        bends = np.diff(np.diff(fitted, axis=0) * rates[:, None], axis=0) / noise
        squared_bends = (bends**2).sum(axis=1)
    return fitted
