import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from alongside.analysis.significance import holm
from alongside.study import cronbach_alpha, latin_square
from alongside.study.statistics import mixed
from alongside.study.statistics.bradley_terry import fit_factors
from alongside.study.statistics.correlation import correlate
from alongside.study.statistics.effects import condition_effects
from alongside.study.statistics.mixed import NoFitError

BENCHMARK = runpy.run_path(Path(__file__).parents[2] / "benchmarks/study_false_positives.py")
simulated, rates = BENCHMARK["simulated"], BENCHMARK["rates"]

# Made-up scores by session, member and trial (0 is missing), and what lmerTest 3.1.3 on lme4 1.1.31 gives for
#     lmer(score ~ condition + trial + site + (1|participant) + (1|session) + (1|session:trial))
# anova's df, F and p; c1 less c0 with its se, df and p; trial's slope and p; and the variances.
FROM_R = {
    "interior": (
        "31 28 28 37 39 33 33 24 38 31 22 39 21 32 23 10 23 20 18 18 19 18 19 0 0 23 27 29 22 0 29 19 23 "
        "26 9 15 25 21 20 27 24 26 29 37 31 25 36 21",
        [13.42538, 0.8963446, 0.4311301, -0.6858706, 2.636105, 13.71992, 0.7985864, -0.1063611, 0.9372625],
        {"trial": 24.183894, "participant": 11.278495, "pair": 17.942177, "residual": 5.153504},
    ),
    "boundary": (
        "32 29 35 0 19 30 23 28 28 0 31 34 27 29 22 20 35 27 13 19 27 25 0 30 25 22 31 21 32 28 0 "
        "34 27 19 32 24",
        [12.35049, 5.109604, 0.02415819, -6.108599, 1.928333, 13.50736, 0.007111612, 2.850883, 0.009938663],
        {"trial": 0.5940602, "participant": 1.8726679, "pair": 0, "residual": 16.8745179},
    ),
}


def study(seed=0, **shape):
    return simulated(np.random.default_rng(seed), **shape)


def digits(text):
    return np.array(text.split(), float)


# Nine made-up people in four conditions. The tests' numbers for them are those of pingouin 0.7.0's rm_anova,
# cronbach_alpha (listwise) and rm_corr, and of its multicomp.
SCORES = digits(
    "31 28 28 37 39 33 33 24 38 31 22 39 21 32 23 10 23 20 18 18 "
    "19 18 19 27 14 23 27 29 22 35 29 19 23 26 9 15"
)
METRIC = digits("4 7 3 9 8 5 6 2 9 5 1 8 2 6 4 1 7 3 5 4 6 2 5 9 1 6 5 8 3 7 9 2 4 7 3 2")
PEOPLE, CONDITIONS = np.indices((9, 4)).reshape(2, -1)


@pytest.mark.parametrize("case", FROM_R)
def test_the_mixed_model_agrees_with_lmertest(case):
    text, expected, variances = FROM_R[case]
    scores = pl.Series([int(score) or None for score in text.split()])
    table, design = study(sessions=len(scores) // 6, conditions=3)
    effects = condition_effects(table.with_columns(score=scores), "score", design)
    one = effects.differences[0]
    found = [
        *(effects.terms[0].df, effects.terms[0].f, effects.terms[0].p),
        -one.estimate,
        one.se,
        one.df,
        one.p,
        effects.order,
        effects.order_p,
    ]
    assert found == pytest.approx(expected, rel=1e-4)
    assert effects.variances == pytest.approx(variances, rel=1e-4)
    assert one.d == pytest.approx(-expected[3] / sum(variances.values()) ** 0.5, rel=1e-4)


def test_without_covariates_the_f_test_is_the_repeated_measures_anova():
    fit = mixed.fit_mixed(SCORES, np.eye(4)[CONDITIONS], {"participant": PEOPLE}, PEOPLE)
    assert fit.f_test(np.eye(4)[1:] - np.eye(4)[0]) == pytest.approx((0.68285942, 24))


def test_alpha_holm_and_the_correlation_agree_with_pingouin():
    items = SCORES.reshape(9, 4).copy()
    items[3, 2] = np.nan
    assert cronbach_alpha(items) == pytest.approx(0.7112799)
    assert holm([0.04, 0.001, 0.3, 0.012, 0.011, 0.6]) == pytest.approx([0.12, 0.006, 0.6, 0.055, 0.055, 0.6])

    slots = {"participant": PEOPLE, "session": PEOPLE, "trial": CONDITIONS, "condition": CONDITIONS}
    found = correlate(pl.DataFrame(slots | {"metric": METRIC, "score": SCORES}), "metric", "score")
    assert (found.r, found.df, found.p) == pytest.approx((0.83817317, 26, 2.6017916e-08))
    assert (found.low, found.high) == pytest.approx((0.68, 0.92), abs=0.005)


def test_a_correlation_that_comes_only_from_the_conditions_goes_when_they_are_taken_out():
    table = study(sessions=40, conditions=4, effect=3)[0]
    table = table.with_columns(pl.col("metric") + (pl.col("condition") == "c0"))
    assert correlate(table, "metric", "score").r > 0.5
    adjusted = correlate(table, "metric", "score", adjusted=True)
    assert adjusted.low < 0 < adjusted.high
    assert adjusted.df == 160 - 40 - 1 - 4


def test_a_partner_who_repeats_the_answers_adds_no_evidence():
    alone, design = study(sessions=12, conditions=3, size=1)
    noise = np.random.default_rng(0).normal(0, 0.01, len(alone))
    partners = alone.with_columns(pl.col("participant") + 100, pl.col("score") + noise)
    once, twice = (
        condition_effects(table, "score", design).terms[0] for table in (alone, pl.concat([alone, partners]))
    )
    assert (twice.f, twice.df) == pytest.approx((once.f, once.df), rel=0.05)


def test_false_positives_stay_near_five_percent_in_a_small_study():
    *shares, no_result = rates(400, sessions=6, conditions=3, missing=0.05)
    assert all(0.02 < share < 0.08 for share in shares)
    assert no_result < 0.01


def test_a_planted_effect_and_the_drift_are_recovered():
    table, design = study(sessions=len(latin_square(range(5))) * 8, conditions=5, effect=1.0, missing=0.1)
    effects = condition_effects(table, "score", design)
    for one in effects.differences:
        planted = 1.0 * (one.first == "c0")
        assert one.estimate == pytest.approx(planted, abs=3 * one.se)
        assert (one.p_holm < 0.05) == bool(planted)
        assert (one.d_low > 0, one.d_high < 0) == (one.low > 0, one.high < 0)
    assert effects.order == pytest.approx(0.15, abs=0.07)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"score": pl.lit(3.0)}, "do not vary"),
        ({"score": pl.col("participant") * 1.0}, "no variation to test against"),
        ({"trial": pl.col("condition").rank("dense")}, "cannot be told apart"),
        ({"score": pl.when(pl.col("session") < 2).then("score")}, "3 sessions"),
    ],
)
def test_data_that_allow_no_model_give_no_result(change, reason):
    table, design = study(sessions=6, conditions=2)
    with pytest.raises(NoFitError, match=reason):
        condition_effects(table.with_columns(**change), "score", design)


def test_planted_weights_are_recovered_and_one_without_evidence_stays():
    rng, planted = np.random.default_rng(0), np.array([1.0, 4.0, 0.25, 1.0])
    savings = rng.normal(size=(20_000, 4)) * [1, 0.3, 2, 0]
    savings *= np.where(rng.random(len(savings)) < expit(savings @ planted), 1, -1)[:, None]
    factors = fit_factors(savings, np.ones(len(savings)))
    assert factors[:3] / factors[0] == pytest.approx(planted[:3], rel=0.1)
    assert factors[3] == 1
