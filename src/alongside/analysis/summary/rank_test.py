"""The Mann-Whitney U test, of whether one sample tends to be larger than another."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from alongside.world.arrays import Floats

EXACT = 50  # values in each sample, up to which p may be counted out instead of approximated
EFFECTS = {"large": 0.474, "medium": 0.33, "small": 0.147, "negligible": 0.0}  # the least |delta| of each


@dataclass(frozen=True)
class RankTest:
    u: float  # Mann-Whitney's: the pairs in which the first is larger, a tie counting half
    p: float  # two-sided
    delta: float  # Cliff's: P(first > second) - P(first < second)
    effect: str


def rank_test(first: Floats, second: Floats) -> RankTest | None:
    """Compare two samples of independent, finite values. None if either is empty."""
    from scipy.stats import mannwhitneyu  # slow to import, and one data set alone has no use for it

    if not len(first) or not len(second):
        return None
    method: Literal["auto", "asymptotic"]
    method = "auto" if max(len(first), len(second)) <= EXACT else "asymptotic"
    u, p = map(float, mannwhitneyu(first, second, method=method))
    delta = 2 * u / (len(first) * len(second)) - 1
    effect = next(name for name, least in EFFECTS.items() if abs(delta) >= least)
    return RankTest(u, 1.0 if np.isnan(p) else p, delta, effect)  # NaN if all values are equal
