"""Differences between controllers that met the same cases, with 95% intervals and corrected p-values.

A hard case is hard for every controller, so differences taken case by case vary less than the two means do.
"""

import math
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis import intervals
from alongside.analysis.intervals import Estimate, Z, t_quantile
from alongside.analysis.significance import ALPHA, holm, sign_test, two_sided
from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, Ints


class Difference(NamedTuple):
    """`first` less `second`, over the cases in which both have the measure. None where those are too few."""

    measure: str
    first: str
    second: str
    pairs: int  # cases
    clusters: int | None  # among them; None if the cases are independent
    estimate: Estimate
    p: float | None
    p_holm: float | None  # corrected over all comparisons of this measure

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < ALPHA


def paired_differences(
    episodes: pl.DataFrame, measures: Iterable[str], *, against: str | None = None, cluster: str | None = None
) -> list[Difference]:
    """For each measure: every pair of controllers in the table's order, or `against` less each other one.

    `episodes` has one row for each `controller` and `case`. A Boolean measure is a rate, and null leaves
    an episode out. The column `cluster` names the groups of cases that are not independent.
    """
    if episodes.select("controller", "case").is_duplicated().any():
        raise AlongsideError("A controller has two episodes of one case. Compare one scenario at a time.")
    names = episodes["controller"].unique(maintain_order=True).to_list()
    if against is not None:
        check_choice("The controller to compare against", against, names)
    pairs = [(against, one) for one in names if one != against] if against else [*combinations(names, 2)]
    row = episodes["controller"].cast(pl.Enum(names)).to_physical().to_numpy()
    column = _codes(episodes["case"])
    groups = np.zeros(column.max(initial=0) + 1, np.intp)
    if cluster:
        groups[column] = _codes(episodes[cluster])

    found = []
    for measure in measures:
        table = np.full((len(names), len(groups)), np.nan)
        table[row, column] = episodes[measure].cast(pl.Float64).replace([-math.inf, math.inf], None)
        of, family = dict(zip(names, table, strict=True)), []
        for first, second in pairs:
            known = np.isfinite(changes := of[first] - of[second])
            own = groups[known] if cluster else None
            result = mean_change(changes[known], own, is_rate=episodes[measure].dtype == pl.Boolean)
            clusters = None if own is None else len(np.unique(own))
            family.append(Difference(measure, first, second, int(known.sum()), clusters, *result, None))
        corrected = iter(holm([one.p for one in family if one.p is not None]))
        found += [one if one.p is None else one._replace(p_holm=next(corrected)) for one in family]
    return found


def mean_change(changes: Floats, clusters: Ints | None, *, is_rate: bool) -> tuple[Estimate, float | None]:
    """The mean of paired differences, and its two-sided p-value. Those of a rate are -1, 0 or 1."""
    if len(changes) < 2 or (clusters is not None and np.ptp(clusters) == 0):
        return Estimate(float(changes.mean()) if len(changes) else None, None, None), None
    estimate, p = _of_rate(changes) if is_rate else _of_mean(changes)
    if clusters is None:
        return estimate, p
    # A few clusters can agree by chance, so the result is never more certain than for independent cases.
    value, (error, df) = float(changes.mean()), _clustered_error(changes, clusters)
    half, widest = t_quantile(df) * error, 1.0 if is_rate else math.inf
    ends = [end for end in (*estimate, value - half, value + half) if end is not None]
    low, high = max(min(ends), -widest), min(max(ends), widest)
    return Estimate(value, low, high), max(p, two_sided(value / error, df)) if error else p


def _of_rate(changes: Floats) -> tuple[Estimate, float]:
    """Bonett and Price's interval, which has a width even if no pair differs, and McNemar's exact test."""
    higher, lower, size = int((changes > 0).sum()), int((changes < 0).sum()), len(changes) + 2
    centre, value = (higher - lower) / size, float(changes.mean())
    half = Z * math.sqrt(((higher + lower + 2) / size - centre**2) / size)
    return Estimate(value, max(centre - half, -1.0), min(centre + half, 1.0)), sign_test(higher, lower)


def _of_mean(changes: Floats) -> tuple[Estimate, float]:
    """The paired t test. Differences that are all the same have no t, and only their sign is tested."""
    if np.ptp(changes) < 1e-9:
        return intervals.mean(changes), sign_test(len(changes) * int(abs(changes[0]) > 1e-9), 0)
    error = changes.std(ddof=1) / math.sqrt(len(changes))
    return intervals.mean(changes), two_sided(changes.mean() / error, len(changes) - 1)


def _clustered_error(changes: Floats, clusters: Ints) -> tuple[float, float]:
    """The mean's standard error by leaving out one cluster at a time (CR3), and its degrees of freedom.

    Those follow from Kish's effective number of clusters. With the plain number, a few clusters of unequal
    size give too many false findings.
    """
    sums, sizes = np.bincount(clusters, changes), np.bincount(clusters)
    without = ((changes.sum() - sums) / (len(changes) - sizes))[sizes > 0]
    variance = (len(without) - 1) * np.mean((without - changes.mean()) ** 2)
    return math.sqrt(variance), max(len(changes) ** 2 / float(sizes @ sizes) - 1, 1.0)


def _codes(values: pl.Series) -> Ints:
    return values.rank("dense").to_numpy().astype(np.intp) - 1
