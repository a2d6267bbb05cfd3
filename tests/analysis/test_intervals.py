import math

import numpy as np
import pytest
from scipy import stats

from alongside import AlongsideError
from alongside.analysis.intervals import SHARE, cluster_bootstrap, clustered_error, clustered_rate, mean, rate


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (1, 1), (0, 20), (7, 20), (213, 500), (468, 468)])
def test_rate_is_wilsons_interval(hits, trials):
    interval = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    value, low, high = rate(hits, trials)
    assert (value, low, high) == pytest.approx((hits / trials, *interval))
    assert 0 <= low <= value <= high <= 1


@pytest.mark.parametrize("values", [[1, 2], [9.5, 8.25, 12, 10.75, -3], list(range(200))])
def test_mean_is_students_interval_of_the_known_values(values):
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean([None, math.nan, *values, math.inf]) == pytest.approx((sum(values) / len(values), *interval))


def test_too_few_values_give_no_interval():
    assert rate(0, 0) == mean([None]) == (None, None, None)
    assert mean([3]) == (3, None, None)


def test_more_hits_than_trials_is_a_mistake():
    with pytest.raises(AlongsideError, match="hits must be"):
        rate(5, 3)


def test_the_interval_of_a_mean_stays_in_the_quantitys_range():
    low, high = stats.ttest_1samp([0.9, 0.6, 1.0], 0).confidence_interval()
    assert high > 1.3
    assert mean([0.9, 0.6, 1.0], SHARE)[1:] == pytest.approx((low, 1))


@pytest.mark.parametrize("clusters", [2, 5, 25])
def test_a_clustered_rate_covers_the_true_share(clusters):
    rng = np.random.default_rng(0)
    sizes = rng.integers(3, 30, (400, clusters))
    found = np.array(list(map(clustered_rate, rng.binomial(sizes, rng.beta(2, 2, sizes.shape)), sizes)))
    covered = np.mean((found[:, 1] <= 0.5) & (found[:, 2] >= 0.5))
    assert 0.92 < covered <= (0.98 if clusters == 25 else 1)


def test_a_clustered_rate_of_single_trials_is_nearly_wilsons():
    assert clustered_rate([1] * 150 + [0] * 50, [1] * 200) == pytest.approx(rate(150, 200), abs=1e-3)
    assert clustered_rate([3, 0], [4, 0]) == (0.75, None, None)


def test_copies_within_a_cluster_do_not_shrink_the_error():
    values = np.random.default_rng(0).normal(size=12)
    assert clustered_error(5 * values, np.full(12, 5.0)) == pytest.approx(stats.sem(values))


def test_the_bootstrap_of_a_mean_is_near_students_interval():
    values = np.random.default_rng(0).normal([0, 5], [1, 2], (80, 2))
    ends = cluster_bootstrap(lambda times: times @ values / 80, 80, 2000, 0)
    assert ends == pytest.approx(np.array(stats.ttest_1samp(values, 0).confidence_interval()), abs=0.04)
    assert cluster_bootstrap(np.mean, 9, 2000, 0) is None
