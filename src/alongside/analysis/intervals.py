"""95% confidence intervals."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from alongside.checks import check_count
from alongside.world.arrays import Floats, Ints

Z = float(ndtri(0.975))  # a normal 95% interval reaches this many standard errors to each side
SHARE, NOT_NEGATIVE = (0.0, 1.0), (0.0, math.inf)  # ranges, for `mean`
FEWEST_TO_RESAMPLE = 10  # clusters. A bootstrap of fewer gives an interval that is far too narrow


class Estimate(NamedTuple):
    """A value and its 95% interval. None where the data are too few."""

    value: float | None
    low: float | None
    high: float | None


def t_quantile(df: float) -> float:
    """How many standard errors Student's 95% interval reaches to each side, at `df` degrees of freedom."""
    return float(stdtrit(df, 0.975))


def rate(hits: int, trials: int) -> Estimate:
    """A share of independent trials, with Wilson's score interval, which has a width at 0 and 1 too."""
    check_count("hits", hits, 0, trials)
    return _wilson(hits / trials, trials, Z) if trials else Estimate(None, None, None)


def clustered_rate(hits: ArrayLike, trials: ArrayLike) -> Estimate:
    """A share, from the hits and trials of each cluster, such as a recording or a person.

    Trials of one cluster are alike, so Wilson's interval is taken for the number of independent trials that
    would vary as much. That number is estimated from the clusters, so the quantile is Student's.
    """
    sizes = np.asarray(trials, float)
    own, sizes = np.asarray(hits, float)[sizes > 0], sizes[sizes > 0]
    if len(sizes) < 2:
        return Estimate(float(own[0] / sizes[0]) if len(sizes) else None, None, None)
    total = float(sizes.sum())
    share, variance = float(own.sum()) / total, clustered_error(own, sizes) ** 2
    effective = min(share * (1 - share) / variance, total) if variance else total
    return _wilson(share, effective, t_quantile(len(sizes) - 1))


def clustered_error(sums: Floats, sizes: Floats) -> float:
    """The cluster-robust standard error (CR1) of a mean, from the sums and sizes of two clusters or more."""
    residuals = sums - sizes * (sums.sum() / sizes.sum())
    return float(np.linalg.norm(residuals) * math.sqrt(len(sums) / (len(sums) - 1)) / sizes.sum())


def mean(values: Iterable[float | None], within: tuple[float, float] = (-math.inf, math.inf)) -> Estimate:
    """The mean of the finite values, with Student's t interval.

    `within` is the range that the quantity can have, such as SHARE. The interval is cut to it.
    """
    known = np.array([value for value in values if value is not None and math.isfinite(value)])
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else None, None, None)
    centre = float(known.mean())
    half = t_quantile(len(known) - 1) * float(known.std(ddof=1)) / math.sqrt(len(known))
    lowest, highest = min(within[0], centre), max(within[1], centre)
    return Estimate(centre, max(centre - half, lowest), min(centre + half, highest))


def cluster_bootstrap(
    statistic: Callable[[Ints], ArrayLike], clusters: int, resamples: int, seed: int
) -> Floats | None:
    """The percentile interval (low, high) from resampling whole clusters. None if they are too few.

    `statistic` is given how many times each cluster was drawn, and returns a number or an array.
    """
    if clusters < FEWEST_TO_RESAMPLE:
        return None
    # Importing scipy.stats for its `bootstrap` would double the time that a command takes to start.
    draws = np.random.default_rng(seed).integers(clusters, size=(resamples, clusters))
    values = np.array([statistic(np.bincount(drawn, minlength=clusters)) for drawn in draws])
    return np.quantile(values, [0.025, 0.975], axis=0)


def _wilson(share: float, trials: float, quantile: float) -> Estimate:
    added = quantile**2 / trials
    centre = (share + added / 2) / (1 + added)
    half = math.sqrt(added * (share * (1 - share) + added / 4)) / (1 + added)
    return Estimate(share, min(max(centre - half, 0.0), share), max(min(centre + half, 1.0), share))
