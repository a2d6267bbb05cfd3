"""Rank tests, which use only the order of the scores.

A session counts once, with the mean of its members' scores. Small samples of ratings are full of ties, so
tests of two conditions use the exact distribution of the ranks that were observed, ties included.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import chdtrc, ndtr

from alongside.study.design import Design, Levels, name_of
from alongside.study.statistics.effects import FEWEST_SESSIONS, codes, holm_by_term
from alongside.world.arrays import Floats

MOST_EXACT = 60  # sessions; with more, the normal approximation is as good
DIGITS = 9  # means that differ only by rounding are tied


class RankTest(NamedTuple):
    test: str
    sessions: int
    statistic: float
    df: int | None
    p: float
    effect: str  # the name of `size`
    size: float


def signed_rank(differences: Floats) -> RankTest:
    """Wilcoxon's V, the sum of the positive differences' ranks. Differences of 0 are dropped."""
    kept = differences[differences != 0]
    ranks = _ranks(np.abs(kept))
    v, mean = ranks[kept > 0].sum(), ranks.sum() / 2
    if len(kept) > MOST_EXACT:
        p = _normal(v - mean, (ranks**2).sum() / 4)
    else:
        counts = np.zeros(round(4 * mean) + 1)  # of sign patterns with each sum, in half ranks
        counts[0] = 1
        for rank in (2 * ranks).astype(int):
            counts[rank:] += counts[:-rank].copy()
        p = _exact(counts, v, mean)
    r = v / mean - 1 if mean else 0.0
    return RankTest("Wilcoxon signed-rank", len(differences), float(v), None, p, "rank-biserial r", float(r))


def rank_sum(first: Floats, second: Floats) -> RankTest:
    """Mann and Whitney's U, the number of pairs in which `first` is higher, with ties as halves."""
    m, n, ranks = len(first), len(second), _ranks(np.concatenate([first, second]))
    total, mean = ranks[:m].sum(), m * (m + n + 1) / 2
    if m + n > MOST_EXACT:
        p = _normal(total - mean, m * n / (m + n - 1) * ranks.var())
    else:
        counts = np.zeros((m + 1, (m + n) * (m + n + 1) + 1))  # of subsets, by size and sum of half ranks
        counts[0, 0] = 1
        for rank in (2 * ranks).astype(int):
            counts[1:, rank:] += counts[:-1, :-rank].copy()
        p = _exact(counts[m], total, mean)
    u = float(total - m * (m + 1) / 2)
    return RankTest("Mann-Whitney", m + n, u, None, p, "rank-biserial r", 2 * u / (m * n) - 1)


def friedman(scores: Floats) -> RankTest:
    """`scores` is (sessions, conditions). χ² = (k − 1) Σ (rank sum − its mean)² / Σ (rank − its mean)²."""
    n, k = scores.shape
    ranks = (np.sign(scores[:, :, None] - scores[:, None]) / 2).sum(axis=2)  # less their mean
    chi2 = float((k - 1) * (ranks.sum(axis=0) ** 2).sum() / ((ranks**2).sum() or 1))
    return RankTest("Friedman", n, chi2, k - 1, float(chdtrc(k - 1, chi2)), "Kendall's W", chi2 / n / (k - 1))


def kruskal_wallis(groups: list[Floats]) -> RankTest:
    """ε² is the share of the ranks' variance that lies between groups, and H = (n − 1) ε²."""
    ranks, df = _ranks(np.concatenate(groups)), len(groups) - 1
    parts = np.split(ranks - ranks.mean(), np.cumsum([len(one) for one in groups[:-1]]))
    share = float(sum(part.sum() ** 2 / len(part) for part in parts) / (len(ranks) * ranks.var() or 1))
    h = (len(ranks) - 1) * share
    return RankTest("Kruskal-Wallis", len(ranks), h, df, float(chdtrc(df, h)), "epsilon²", share)


class RankTests:
    """One measure's rank tests. Each uses the sessions that have every condition that it needs."""

    def __init__(self, table: pl.DataFrame, column: str, design: Design) -> None:
        means = table.drop_nulls(column).group_by("session", "condition").agg(pl.col(column).mean())
        self._design, self._places = design, {name: place for place, name in enumerate(design.conditions)}
        self._scores = np.full((means["session"].n_unique(), len(self._places)), np.nan)
        self._scores[codes(means, "session"), [self._places[name] for name in means["condition"]]] = means[
            column
        ]

    def of_factors(self) -> Iterator[dict[str, object]]:
        for factor, levels in self._design.factors.items():
            if found := self._test(factor, [{factor: level} for level in levels]):
                yield {"term": factor, **found._asdict()}

    def of_pairs(self) -> list[dict[str, object]]:
        rows = [
            {"term": term, "first": name_of(first), "second": name_of(second), **found._asdict()}
            for term, factor, first, second in self._design.comparisons()
            if (found := self._test(factor, [first, second]))
        ]
        corrected = holm_by_term([(str(row["term"]), row["p"]) for row in rows])
        return [row | {"p_holm": p} for row, p in zip(rows, corrected, strict=True)]

    def _test(self, factor: str, sides: list[Levels]) -> RankTest | None:
        scores = np.column_stack([self._mean(levels) for levels in sides])
        if factor in self._design.within:
            scores = scores[:, np.isfinite(scores).any(axis=0)]
            if (
                len(scores := scores[np.isfinite(scores).all(axis=1)]) < FEWEST_SESSIONS
                or scores.shape[1] < 2
            ):
                return None
            differences = (scores[:, 0] - scores[:, 1]).round(DIGITS)
            return friedman(scores.round(DIGITS)) if scores.shape[1] > 2 else signed_rank(differences)
        groups = [kept for one in scores.T if len(kept := one[np.isfinite(one)].round(DIGITS)) > 1]
        # Pooled over a second between factor, groups of unequal size would show that factor's effect.
        if len(groups) < 2 or not sides[0].keys() >= set(self._design.between):
            return None
        return kruskal_wallis(groups) if len(groups) > 2 else rank_sum(*groups)

    def _mean(self, levels: Levels) -> Floats:
        """Each session's, over the within factors that `levels` leaves open. NaN if it lacks a condition."""
        own = self._scores[:, [self._places[name] for name in self._design.matching(levels)]]
        count = self._design.size([factor for factor in self._design.within if factor not in levels])
        return np.where(np.isfinite(own).sum(axis=1) == count, np.nansum(own, axis=1) / count, np.nan)


def _ranks(values: Floats) -> Floats:
    """From 1, with ties at their mean rank. scipy.stats would take longer to import than all the tests."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1) / 2


def _exact(counts: Floats, observed: float, mean: float) -> float:
    return float(
        counts[np.abs(np.arange(len(counts)) / 2 - mean) >= abs(observed - mean)].sum() / counts.sum()
    )


def _normal(deviation: float, variance: float) -> float:
    """With the continuity correction."""
    return float(2 * ndtr(-max(abs(deviation) - 0.5, 0) / math.sqrt(variance))) if variance else 1.0
