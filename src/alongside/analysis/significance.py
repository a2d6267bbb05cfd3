"""p-values, and their correction for several tests."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, stdtr

ALPHA = 0.05


def two_sided(t: float, df: float) -> float:
    return float(2 * stdtr(df, -abs(t)))


def sign_test(higher: int, lower: int) -> float:
    """Exact and two-sided. On the pairs in which a yes-or-no outcome differs, this is McNemar's test."""
    return min(2 * float(bdtr(min(higher, lower), higher + lower, 0.5)), 1.0)


def holm(p: ArrayLike) -> list[float]:
    values = np.asarray(p, np.float64)
    order, corrected = np.argsort(values), np.empty(len(values))
    corrected[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return [min(float(value), 1.0) for value in corrected]
