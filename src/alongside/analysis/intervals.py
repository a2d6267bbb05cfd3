"""95% confidence intervals."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from alongside.checks import check_count


class Estimate(NamedTuple):
    """None where the data are too few."""

    value: float | None
    low: float | None
    high: float | None


def rate(hits: int, trials: int) -> Estimate:
    """A share, with Wilson's score interval, which stays honest at 0 and 1."""
    check_count("hits", hits, 0, trials)
    if not trials:
        return Estimate(None, None, None)
    z2 = float(ndtri(0.975)) ** 2
    centre = (hits + z2 / 2) / (trials + z2)
    half = math.sqrt(z2 * (hits * (trials - hits) / trials + z2 / 4)) / (trials + z2)
    share = hits / trials
    return Estimate(share, min(max(centre - half, 0.0), share), max(min(centre + half, 1.0), share))


def mean(values: Iterable[float | None]) -> Estimate:
    """The mean of the finite values, with Student's t interval."""
    known = np.array([value for value in values if value is not None and math.isfinite(value)])
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else None, None, None)
    centre = float(known.mean())
    half = float(stdtrit(len(known) - 1, 0.975) * known.std(ddof=1)) / math.sqrt(len(known))
    return Estimate(centre, centre - half, centre + half)
