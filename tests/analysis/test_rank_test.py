import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside.analysis.summary.rank_test import rank_test

samples = st.lists(st.integers(0, 9), min_size=1, max_size=70).map(lambda values: np.array(values, float))


@given(samples, samples)
def test_u_and_delta_equal_a_count_of_all_pairs(first, second):
    signs, found = np.sign(first[:, None] - second), rank_test(first, second)
    assert (found.u, found.delta) == pytest.approx(((signs + 1).sum() / 2, signs.mean()))
    assert 0 <= found.p <= 1


def test_p_is_exact_for_few_values():
    found = rank_test(np.arange(3.0), np.arange(4.0) + 10)
    assert (found.p, found.delta, found.effect) == (pytest.approx(2 / math.comb(7, 3)), -1, "large")


def test_p_is_the_normal_approximation_for_many():
    rng, (n, m) = np.random.default_rng(0), (200_000, 5)
    found = rank_test(rng.normal(size=n), rng.normal(1, size=m))
    z = (abs(found.u - n * m / 2) - 0.5) / math.sqrt(n * m * (n + m + 1) / 12)
    assert found.p == pytest.approx(math.erfc(z / math.sqrt(2)))


def test_equal_and_empty_samples():
    found = rank_test(np.ones(60), np.ones(9))
    assert (found.p, found.delta, found.effect) == (1, 0, "negligible")
    assert rank_test(np.ones(3), np.empty(0)) is None
