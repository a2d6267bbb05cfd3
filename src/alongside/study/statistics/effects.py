"""Does the condition matter, and between which two?

    value ~ condition + order + site + (1 | participant) + (1 | pair) + (1 | trial)

Partners rate the same trial, so whatever happened in it is a random effect too. Without it their ratings
would count as independent evidence. A robot's motion has one row for each trial, and only the pair's effect.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import fdtrc, stdtrit

from alongside.analysis.significance import holm, two_sided
from alongside.study.statistics.mixed import Fit, NoFitError, fit_mixed
from alongside.world.arrays import Floats, Ints

FEWEST_SESSIONS = 3


class Difference(NamedTuple):
    """`first` less `second`, with 95% intervals. d is in units of all random effects' joint sd."""

    first: str
    second: str
    estimate: float
    low: float
    high: float
    se: float
    df: float
    p: float
    p_holm: float
    d: float
    d_low: float
    d_high: float


class Effects(NamedTuple):
    observations: int
    f: float
    df_conditions: int
    df: float
    p: float
    order: float | None  # the change from one trial to the next; None if no order is known
    order_p: float | None
    variances: dict[str, float]
    differences: list[Difference]


def condition_effects(table: pl.DataFrame, column: str, conditions: Sequence[str]) -> Effects:
    """Of the rows that have a value. `table` has site, session, trial, condition and perhaps participant.

    `trial` is null where the order is unknown.
    """
    table = table.drop_nulls(column)
    seen = set(table["condition"])
    present = [name for name in conditions if name in seen]
    if len(present) < 2 or table["session"].n_unique() < FEWEST_SESSIONS:
        raise NoFitError(f"it takes two conditions and {FEWEST_SESSIONS} sessions")
    means = table["condition"].to_numpy()[:, None] == present
    order = centred_order(table)
    x = np.column_stack([means, order, indicators(codes(table, "site"))[:, 1:]])
    groups = {"pair": codes(table, "session")}
    if "participant" in table.columns:
        groups = {
            "participant": codes(table, "participant"),
            **groups,
            "trial": codes(table, "session", "condition"),
        }
    fit = fit_mixed(table[column].cast(pl.Float64).to_numpy(), x, groups, groups["pair"])

    count, unit = len(present), np.eye(x.shape[1])
    f, df = fit.f_test(unit[1:count] - unit[0])
    drift = drift_p = None
    if order.size:
        drift, drift_se, drift_df = fit.contrast(unit[count])
        drift_p = two_sided(drift / drift_se, drift_df)
    pairs = combinations(range(count), 2)
    found = [_difference(fit, unit[a] - unit[b], present[a], present[b]) for a, b in pairs]
    corrected = [one._replace(p_holm=p) for one, p in zip(found, holm([one.p for one in found]), strict=True)]
    p = float(fdtrc(count - 1, df, f))
    return Effects(len(table), f, count - 1, df, p, drift, drift_p, fit.variances, corrected)


def centred_order(table: pl.DataFrame) -> Floats:
    """(rows, 1), with a trial of unknown place at the mean. If no place is known, (rows, 0)."""
    trial = pl.col("trial").cast(pl.Float64)
    order = table.select((trial - trial.mean()).fill_null(0)).to_numpy()
    return order if table["trial"].count() else order[:, :0]


def codes(table: pl.DataFrame, *columns: str) -> Ints:
    """Each row's group, numbered from 0."""
    return table.select(pl.struct(columns).rank("dense") - 1).to_series().to_numpy().astype(np.intp)


def indicators(groups: Ints) -> Floats:
    return np.eye(groups.max() + 1)[groups]


def _difference(fit: Fit, weights: Floats, first: str, second: str) -> Difference:
    estimate, se, df = fit.contrast(weights)
    t, variance = float(stdtrit(df, 0.975)), sum(fit.variances.values())
    half, p, sd = t * se, two_sided(estimate / se, df), variance**0.5
    low, high = estimate - half, estimate + half
    # The sd is an estimate too. Its relative error counts at each end, so that both intervals agree about 0.
    slack = t * float(fit.variance_covariance.sum()) ** 0.5 / (2 * variance)
    d_low, d_high = (
        (estimate - math.hypot(half, low * slack)) / sd,
        (estimate + math.hypot(half, high * slack)) / sd,
    )
    return Difference(first, second, estimate, low, high, se, df, p, p, estimate / sd, d_low, d_high)
