import numpy as np
import polars as pl
import pytest
from scipy import stats

from alongside.analysis.paired import mean_change, paired_differences
from alongside.errors import AlongsideError


def episodes(**values):
    rows = [(name, str(case), one) for name, own in values.items() for case, one in enumerate(own)]
    return pl.DataFrame(rows, ["controller", "case", "value"], orient="row").reverse()


def test_a_rate_has_the_published_interval_and_mcnemars_p():
    """The 21 children of Fagerland, Lydersen and Laake, Statistics in Medicine 33 (2014)."""
    before, after = [True] * 2 + [False] * 19, [True, False] + [True] * 7 + [False] * 12
    (found,) = paired_differences(episodes(before=before, after=after), ["value"], against="before")
    assert found.estimate == pytest.approx((-6 / 21, -0.508, -0.013), abs=5e-4)
    assert found.p == pytest.approx(stats.binomtest(1, 8).pvalue)


def test_means_are_scipys_paired_t_test_with_holms_correction():
    a, noise, more = np.random.default_rng(0).normal(size=(3, 30))
    b, c = a + 0.4 + noise, a + more
    found = paired_differences(episodes(c=c, b=b, a=a), ["value"])
    assert [(one.first, one.second) for one in found] == [("a", "b"), ("a", "c"), ("b", "c")]
    for one, test in zip(found, map(stats.ttest_rel, (a, a, b), (b, c, c)), strict=True):
        assert (one.p, *one.estimate[1:]) == pytest.approx((test.pvalue, *test.confidence_interval()))
    assert min(one.p_holm for one in found) == pytest.approx(3 * min(one.p for one in found))


def test_only_the_cases_that_both_have_count():
    (found,) = paired_differences(
        episodes(b=[1.0, None, 5.0, np.inf], a=[2.0, 9.0, 8.0, 1.0, 7.0]), ["value"]
    )
    assert (found.pairs, found.estimate.value) == (2, 2)


@pytest.mark.parametrize(
    ("changes", "clusters", "p"),
    [([], None, None), ([1], None, None), ([0, 0], None, 1), ([2, 2, 2], None, 0.25), ([1, 2], [4, 4], None)],
)
def test_too_few_or_equal_differences_claim_no_certainty(changes, clusters, p):
    assert mean_change(np.array(changes, float), clusters and np.array(clusters), is_rate=False)[1] == p


def test_equal_clusters_give_the_t_test_of_their_means():
    random = np.random.default_rng(1)
    changes = random.normal(size=(5, 20)) + random.normal(size=(5, 1))
    estimate, p = mean_change(changes.ravel(), np.arange(5).repeat(20), is_rate=False)
    test = stats.ttest_1samp(changes.mean(axis=1), 0)
    assert (p, *estimate[1:]) == pytest.approx((test.pvalue, *test.confidence_interval()))


def test_few_unequal_recordings_give_no_more_false_findings_than_stated():
    random, clusters = np.random.default_rng(2), np.arange(4).repeat([40, 70, 110, 250])
    found = []
    for _ in range(400):
        changes = random.normal(size=len(clusters)) + 0.3 * random.normal(size=4)[clusters]
        found.append([mean_change(changes, own, is_rate=False)[1] < 0.05 for own in (None, clusters)])
    as_if_independent, clustered = np.mean(found, axis=0)
    assert as_if_independent > 0.5
    assert clustered < 0.05


def test_two_scenarios_in_one_table_are_refused():
    with pytest.raises(AlongsideError, match="one scenario at a time"):
        paired_differences(pl.concat([episodes(a=[1.0], b=[2.0])] * 2), ["value"])
