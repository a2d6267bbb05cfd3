"""Factorial designs, rank tests and sample sizes, against R 4.5.3."""

import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from alongside.study import sample_sizes
from alongside.study.design import Design
from alongside.study.reliability import item_total, reversal_signs
from alongside.study.statistics import ranks
from alongside.study.statistics.correlation import correlate
from alongside.study.statistics.effects import condition_effects

BENCHMARK = runpy.run_path(Path(__file__).parents[2] / "benchmarks/study_false_positives.py")

# A letter is a made-up score, in quarters from a = -2, and a dot is missing. With sum contrasts, lmerTest
# 3.2.1 gives each term's F and df, effectsize 1.0.3 the second term's partial η² and its 90% interval, and
# emmeans 2.0.4 the estimate and se of the first factor's contrast and of the last simple effect.
FROM_R = {
    "lm(score ~ A * B)": (
        (1, {"levels": {"A": 2, "B": 3}, "sessions": 30}),
        "nj..nj.j.i.gf....ehmkenig..j.h",
        [0.0562727, 12, 4.015229, 12, 1.653119, 12],
        [0.400912, 0.005578, 0.632782],
        [0.0791667, 0.333729, 1.55, 0.517833],
    ),
    "lmer(score ~ a * b + trial + (1|participant) + (1|participant:a) + (1|participant:b))": (
        (1, {"levels": {"a": 2, "b": 3}, "sessions": 8}),
        "..nlojlilkmjpeijiifgeeiflpiplnd.d.hijegjgfmmnmpo",
        [0.884942, 8.17373, 0.342051, 13.79618, 0.951761, 13.42897],
        [0.047244, 0, 0.232868],
        [0.162167, 0.172387, -0.0988848, 0.311175],
    ),
    "lmer(score ~ A * b + trial + (1|participant) + (1|session) + (1|session:b))": (
        (4, {"levels": {"A": 2, "b": 3}, "sessions": 8, "size": 2}),
        "hnm.qlifm.kmmiojnnjnjafgfj.figl.ohgjiiif.fjhmo.q",
        [0.00919255, 5.99632, 6.756848, 21.5358, 0.909819, 21.35943],
        [0.38556, 0.097526, 0.576551],
        [-0.0409438, 0.427041, 0.542108, 0.271255],
    ),
}
RATINGS = np.array([int(digit) - 2 for digit in "102123324131022134244001123214"], float).reshape(10, 3)


def factorial(seed=0, **shape):
    return BENCHMARK["simulated_factorial"](np.random.default_rng(seed), **shape)


@pytest.mark.parametrize("model", FROM_R)
def test_factorial_models_agree_with_r(model):
    (seed, shape), letters, tests, eta2, contrasts = FROM_R[model]
    table, design = factorial(seed, **shape)
    scores = pl.Series([None if letter == "." else (ord(letter) - ord("i")) / 4 for letter in letters])
    effects = condition_effects(table.with_columns(score=scores), "score", design)
    assert [value for one in effects.terms for value in (one.f, one.df)] == pytest.approx(tests, rel=1e-4)
    assert effects.terms[1][-3:] == pytest.approx(eta2, abs=1e-3)
    first, *_, last = effects.differences
    assert [first.estimate, first.se, last.estimate, last.se] == pytest.approx(contrasts, rel=1e-4)


def test_two_within_factors_give_the_repeated_measures_anova_even_if_a_variance_is_negative():
    table, design = factorial(levels={"a": 2, "b": 2}, sessions=9)
    rng = np.random.default_rng(1)
    scores = rng.normal(size=(9, 4)) + rng.normal(0, 2, (9, 1))
    table = table.sort("session", "condition").with_columns(score=scores.ravel(), trial=1)
    effects = condition_effects(table, "score", design)
    changes = scores @ np.transpose([(1, 1, -1, -1), (1, -1, 1, -1), (1, -1, -1, 1)])
    assert min(effects.variances.values()) < 0
    assert [one.f for one in effects.terms] == pytest.approx(
        9 * changes.mean(0) ** 2 / changes.var(0, ddof=1), rel=1e-4
    )
    assert [one.df for one in effects.terms] == pytest.approx([8] * 3, rel=1e-4)


def test_rank_tests_with_ties_agree_with_r():
    """The exact p are coin 1.4.3's, and the effect sizes those of effectsize."""
    (a, b, c), many = RATINGS.T, np.tile(RATINGS, (9, 1))
    many[:40] = many[:40, ::-1]
    for found, expected in [
        (ranks.signed_rank(a - b), (9, 0.1171875, -0.6)),
        (ranks.rank_sum(a[:7], c), (12, 0.021287536, -0.65714286)),
        (ranks.friedman(RATINGS), (10.5, 0.0052475184, 0.525)),
        (ranks.kruskal_wallis([a[:7], b, c]), (5.7990476, 0.055049428, 0.22304029)),
        (ranks.signed_rank(many[:, 0] - many[:, 2]), (1476, 0.37372385)),
        (ranks.rank_sum(many[:, 0], many[:, 2]), (3744, 0.36651074)),
    ]:
        assert (found.statistic, found.p, found.size)[: len(expected)] == pytest.approx(expected)


def test_scores_that_are_all_tied_show_no_difference():
    same = np.ones((5, 3))
    found = [ranks.signed_rank(same[0] * 0), ranks.rank_sum(*same[:2]), ranks.friedman(same)]
    assert {(one.p, one.size) for one in (*found, ranks.kruskal_wallis([*same]))} == {(1, 0)}


def test_rank_tests_count_a_pair_once_and_do_not_pool_over_a_between_factor():
    table, design = factorial(levels={"A": 2, "b": 2}, sessions=10, size=2)
    tests = [*ranks.RankTests(table, "score", design).of_factors()]
    assert [(one["test"], one["sessions"]) for one in tests] == [
        ("Mann-Whitney", 10),
        ("Wilcoxon signed-rank", 10),
    ]
    table, design = factorial(levels={"A": 2, "B": 2}, sessions=12)
    ranked = ranks.RankTests(table, "score", design)
    assert ([*ranked.of_factors()], [one["term"] for one in ranked.of_pairs()]) == ([], ["condition"] * 4)


def test_with_one_trial_each_the_correlation_is_pearsons():
    table = factorial(levels={"A": 2}, sessions=10)[0].with_columns(metric=RATINGS[:, 0])
    found = correlate(table, "metric", "score", repeated=False)
    assert (found.r, found.df) == pytest.approx((np.corrcoef(RATINGS[:, 0], table["score"])[0, 1], 8))


def test_item_totals_agree_with_psych_and_only_the_reversed_item_is_named():
    assert item_total(RATINGS) == pytest.approx([0.60719318, 0.38859582, 0.66581804])
    turned = RATINGS * [1, 1, -1]
    assert (item_total(turned) < 0).sum() > 1
    assert reversal_signs(turned).tolist() == [1, 1, -1]


def test_false_positives_stay_near_five_percent_in_a_mixed_design():
    f_tests, _, rank_tests, *_ = BENCHMARK["factorial_rates"](150, levels={"A": 2, "b": 2}, sessions=16)
    assert 0.02 < np.mean(f_tests) < 0.08
    assert 0.01 < np.mean(rank_tests) < 0.08


@pytest.mark.parametrize(
    ("levels", "between", "options", "expected"),
    [  # power.t.test and power.anova.test
        ("AB", True, {}, 2 * 64),
        ("ABC", True, {}, 3 * 79),
        ("AB", False, {}, 34),
        ("AB", False, {"tests": [9]}, 57),
        ("AB", False, {"group_size": 2, "partner_correlation": 1}, 2 * 34),
    ],
)
def test_sample_sizes_agree_with_r(levels, between, options, expected):
    (size,) = sample_sizes(Design({"x": list(levels)}, ["x"] * between), 0.5, **options)
    assert size.participants == pytest.approx(expected, rel=0.035)


def test_a_study_of_the_estimated_size_has_that_power_in_the_mixed_model():
    design, rng = Design({"A": ["A0", "A1"], "b": ["b0", "b1"]}, ["A"]), np.random.default_rng(0)
    sessions = sample_sizes(design, 1.2)[2].sessions
    table = factorial(levels={"A": 2, "b": 2}, sessions=sessions)[0]
    planted, hits = 1.2 * (table["condition"] == "A1 / b1").to_numpy(), []
    for _ in range(150):
        noise = rng.normal(0, 0.5**0.5, sessions)[table["session"]] + rng.normal(0, 0.5**0.5, len(table))
        hits.append(
            condition_effects(table.with_columns(score=planted + noise), "score", design).terms[2].p < 0.05
        )
    assert np.mean(hits) == pytest.approx(0.8, abs=0.08)
