"""Which motion goes with which impression: the repeated-measures correlation of Bakdash and Marusich (2017).

A trial counts once, however many people rated it, and only differences between one pair's trials count.
Where each session has one trial, it is Pearson's correlation between the sessions of a site.
"""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.intervals import Z
from alongside.analysis.significance import two_sided
from alongside.study.statistics.effects import centred_order, codes, indicators
from alongside.world.arrays import Floats


class Correlation(NamedTuple):
    r: float
    low: float
    high: float
    df: int
    p: float


def correlate(
    table: pl.DataFrame, metric: str, impression: str, *, adjusted: bool = False, repeated: bool = True
) -> Correlation | None:
    """`table` has a row for each participant and trial. `adjusted` takes out condition and order too."""
    # Centred on each participant first, so that a missing answer of the stricter partner moves no trial.
    own = pl.col(impression) - pl.col(impression).mean().over("participant")
    table = table.drop_nulls([metric, impression])
    table = table.filter(pl.len().over("participant") > 1).with_columns(own) if repeated else table
    block = "session" if repeated else "site"
    trials = table.group_by({block, "session", "trial", "condition"}, maintain_order=True).agg(
        pl.col(metric, impression).mean()
    )
    if trials.is_empty():
        return None
    sessions = codes(trials, block)

    def centred(columns: Floats) -> Floats:
        sums = np.zeros((sessions.max() + 1, columns.shape[1]))
        np.add.at(sums, sessions, columns)
        return np.asarray(columns - (sums / np.bincount(sessions)[:, None])[sessions])

    given = trials[metric, impression].to_numpy()
    values, df = centred(given), len(trials) - int(sessions.max() + 1) - 1
    if adjusted:
        known = centred(np.column_stack([indicators(codes(trials, "condition")), centred_order(trials)]))
        slopes, _, rank, _ = np.linalg.lstsq(known, values)
        values, df = values - known @ slopes, df - int(rank)
    if df < 2 or (values.std(axis=0) <= 1e-9 * (1 + np.abs(given).max(axis=0))).any():
        return None
    r = float(np.clip(np.ravel(np.corrcoef(values.T))[1], -1 + 1e-12, 1 - 1e-12))
    low, high = (math.tanh(math.atanh(r) + side * Z / math.sqrt(df - 1)) for side in (-1, 1))
    return Correlation(r, low, high, df, two_sided(r * math.sqrt(df / (1 - r * r)), df))
