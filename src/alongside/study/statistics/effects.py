"""F tests of the conditions' effects, and pairwise contrasts, with effect sizes.

    value ~ condition + order + site + (1 | participant) + (1 | pair) + (1 | trial)

Partners rate the same trial, so whatever happened in it is a random effect too. Without it their ratings
would count as independent evidence. A robot's motion has one row for each trial, and only the pair's effect.
With several within factors, people also differ in how each factor affects them: (1 | participant:factor).
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import fdtrc, ncfdtrinc

from alongside.analysis.intervals import t_quantile
from alongside.analysis.significance import holm, two_sided
from alongside.study.design import Design, Levels, name_of, term_name
from alongside.study.statistics.mixed import Fit, NoFitError, fit_mixed
from alongside.world.arrays import Floats, Ints

FEWEST_SESSIONS = 3


class Difference(NamedTuple):
    """`first` minus `second`, with 95% intervals. d is Cohen's, with sd = √(sum of variance components)."""

    term: str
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


class Term(NamedTuple):
    """The type III F test of a main effect or an interaction, and partial η².

    The F test is one-sided, so it is the 90% interval of η² that leaves out 0 when p < 0.05.
    """

    term: str
    f: float
    df_conditions: int
    df: float
    p: float
    eta2: float
    eta2_low: float
    eta2_high: float


class Effects(NamedTuple):
    observations: int
    terms: list[Term]
    order: float | None  # the change from one trial to the next; None if no order is known
    order_p: float | None
    variances: dict[str, float]
    differences: list[Difference]


def condition_effects(table: pl.DataFrame, column: str, design: Design) -> Effects:
    """Fit and test one measure. `table` has site, session, trial, condition and perhaps participant.

    `trial` is null where the order is unknown.
    """
    table = table.drop_nulls(column)
    design = _without_unused_levels(design, table)
    means = table["condition"].to_numpy()[:, None] == list(design.conditions)
    order = centred_order(table)
    x = np.column_stack([means, order, indicators(codes(table, "site"))[:, 1:]])
    groups = _random_effects(table, design, means.argmax(axis=1))
    interactions = groups.keys() - {"participant", "pair", "trial"}
    fit = fit_mixed(table[column].cast(pl.Float64).to_numpy(), x, groups, groups["pair"], interactions)

    count, unit = len(design.conditions), np.eye(x.shape[1])
    drift = drift_p = None
    if order.size:
        drift, drift_se, drift_df = fit.contrast(unit[count])
        drift_p = two_sided(drift / drift_se, drift_df)

    def mean(levels: Levels) -> Floats:
        return np.asarray(unit[:count][np.isin([*design.conditions], design.matching(levels))].mean(axis=0))

    terms = [_term(fit, term_name(term), _hypothesis(design, term) @ unit[:count]) for term in design.terms()]
    found = [
        _difference(fit, mean(first) - mean(second), term, name_of(first), name_of(second))
        for term, _, first, second in design.comparisons()
    ]
    corrected = zip(found, holm_by_term([(one.term, one.p) for one in found]), strict=True)
    return Effects(
        len(table), terms, drift, drift_p, fit.variances, [d._replace(p_holm=p) for d, p in corrected]
    )


def _without_unused_levels(design: Design, table: pl.DataFrame) -> Design:
    seen = [design.conditions[name] for name in table["condition"].unique()]
    factors = {
        f: [one for one in design.factors[f] if any(c[f] == one for c in seen)] for f in design.factors
    }
    if min(map(len, factors.values())) < 2 or table["session"].n_unique() < FEWEST_SESSIONS:
        raise NoFitError(f"it takes two conditions of each factor and {FEWEST_SESSIONS} sessions")
    design = Design(factors, design.between)
    for name in (name for name, levels in design.conditions.items() if levels not in seen):
        raise NoFitError(f"nobody has a value in {name}")
    return design


def _random_effects(table: pl.DataFrame, design: Design, conditions: Ints) -> dict[str, Ints]:
    """Each row's group, by effect. The interaction of all within factors is the residual, or the trial."""
    units = {"participant": codes(table, "participant")} if "participant" in table else {}
    units["pair"] = codes(table, "session")
    groups = units | ({"trial": codes(table, "session", "condition")} if "participant" in table else {})
    for term in (term for term in design.terms() if set(term) < set(design.within)):
        levels = [name_of({factor: own[factor] for factor in term}) for own in design.conditions.values()]
        cells = np.unique(levels, return_inverse=True)[1][conditions]
        groups |= {term_name((name, *term)): unit * len(levels) + cells for name, unit in units.items()}
    return groups


def _hypothesis(design: Design, term: Sequence[str]) -> Floats:
    """The contrast matrix (df, conditions): differences along the term's factors, means along the others."""
    units = {factor: np.eye(len(levels)) for factor, levels in design.factors.items()}
    parts = (one[1:] - one[0] if f in term else one.mean(axis=0, keepdims=True) for f, one in units.items())
    return np.asarray(reduce(np.kron, parts))


def _term(fit: Fit, name: str, hypothesis: Floats) -> Term:
    """η² = λ / (λ + df), where λ is F times its numerator's df, or an end of the noncentrality's interval."""
    (f, df), count = fit.f_test(hypothesis), len(hypothesis)
    p = float(fdtrc(count, df, f))
    low, high = (float(ncfdtrinc(count, df, tail, f)) if 1 - p > tail else 0.0 for tail in (0.95, 0.05))
    # The search for λ ends at 10,000.
    low, high = min(low, f * count), high if high < 9999 else math.inf
    return Term(name, f, count, df, p, *(1 - df / (one + df) for one in (f * count, low, high)))


def centred_order(table: pl.DataFrame) -> Floats:
    """(rows, 1): the trial number minus its mean, and 0 where unknown. (rows, 0) if it never varies."""
    trial = pl.col("trial").cast(pl.Float64)
    order = table.select((trial - trial.mean()).fill_null(0)).to_numpy()
    return order if order.any() else order[:, :0]


def holm_by_term(tests: Sequence[tuple[str, float]]) -> list[float]:
    """Holm's correction of each (term, p), within the tests of the same term."""
    terms = {term for term, _ in tests}
    families = {term: iter(holm([p for other, p in tests if other == term])) for term in terms}
    return [next(families[term]) for term, _ in tests]


def codes(table: pl.DataFrame, *columns: str) -> Ints:
    """Each row's group, numbered from 0."""
    return table.select(pl.struct(columns).rank("dense") - 1).to_series().to_numpy().astype(np.intp)


def indicators(groups: Ints) -> Floats:
    return np.eye(groups.max() + 1)[groups]


def _difference(fit: Fit, weights: Floats, term: str, first: str, second: str) -> Difference:
    estimate, se, df = fit.contrast(weights)
    t, variance = t_quantile(df), sum(fit.variances.values())
    half, p, sd = t * se, two_sided(estimate / se, df), variance**0.5
    low, high = estimate - half, estimate + half
    # The sd is an estimate too. Its relative error counts at each end, so that both intervals agree about 0.
    slack = t * float(fit.variance_covariance.sum()) ** 0.5 / (2 * variance)
    d_low, d_high = (
        (estimate - math.hypot(half, low * slack)) / sd,
        (estimate + math.hypot(half, high * slack)) / sd,
    )
    return Difference(term, first, second, estimate, low, high, se, df, p, p, estimate / sd, d_low, d_high)
