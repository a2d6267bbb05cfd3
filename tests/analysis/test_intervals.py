import math

import pytest
from scipy import stats

from alongside import AlongsideError
from alongside.analysis.intervals import mean, rate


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
