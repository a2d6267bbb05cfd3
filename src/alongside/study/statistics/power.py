"""How many sessions an effect needs, by simulating studies that grow one block of sessions at a time.

Without missing answers the mixed model's F tests are those of an analysis of variance of the sessions' means.
That needs only running sums, so thousands of studies are simulated at once.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.special import fdtri

from alongside.analysis.significance import ALPHA
from alongside.checks import check_number
from alongside.study.design import Design, term_name
from alongside.study.statistics.effects import FEWEST_SESSIONS
from alongside.world.arrays import Floats

STUDIES = 10_000
MOST_SESSIONS = 2000
POWER, CORRELATION, PARTNER_CORRELATION = 0.8, 0.5, 0.3


class SampleSize(NamedTuple):
    term: str
    tests: int  # over which p is corrected
    sessions: int | None  # None if more than MOST_SESSIONS
    participants: int | None
    power: float  # at that size


def sample_sizes(
    design: Design,
    effect: float,
    *,
    power: float = POWER,
    correlation: float = CORRELATION,
    group_size: int = 1,
    partner_correlation: float = PARTNER_CORRELATION,
    tests: Sequence[int] = (1,),
    seed: int = 0,
) -> list[SampleSize]:
    """The fewest sessions with which each term's F test has the chance `power` to find `effect`, Cohen's d.

    Two levels are d apart, with any others midway. In an interaction, that gap is d wider at one level of
    the other factor than at another. `correlation` is between one participant's scores in two trials.
    """
    check_number("effect", effect, 0.05, 10)
    check_number("power", power, 0.5, 0.99)
    check_number("correlation", correlation, 0, 0.99)
    check_number("partner correlation", partner_correlation, 0, 1)
    of_session = effect / math.sqrt(partner_correlation + (1 - partner_correlation) / group_size)
    found = []
    for term in design.terms():
        sizes = _grow(design, term, of_session, correlation, power, tests, np.random.default_rng(seed))
        for count, (sessions, reached) in zip(tests, sizes, strict=True):
            found.append(
                SampleSize(term_name(term), count, sessions, sessions and sessions * group_size, reached)
            )
    return found


def _grow(
    design: Design,
    term: Sequence[str],
    effect: float,
    correlation: float,
    power: float,
    tests: Sequence[int],
    rng: np.random.Generator,
) -> list[tuple[int | None, float]]:
    (between, groups), (within, trials) = (
        _parts(design, term, some) for some in (design.between, design.within)
    )
    # Only the term's contrasts between a session's trials matter. They are independent, with one variance.
    is_within = not set(term).isdisjoint(design.within)
    sd = math.sqrt(1 - correlation + (0 if is_within else design.trials * correlation))
    means = effect * np.outer(groups, within @ trials) / sd  # (groups, contrasts)
    sums, squares = np.zeros((STUDIES, *means.shape)), np.zeros(STUDIES)
    found = dict[int, tuple[int | None, float]]()
    for blocks in range(1, MOST_SESSIONS // len(groups) + 1):
        drawn = means + rng.standard_normal(sums.shape, np.float32)
        sums += drawn
        squares += _squared(drawn)
        if blocks < 2 or blocks * len(groups) < FEWEST_SESSIONS:
            continue
        df, error_df = len(between) * len(within), (blocks - 1) * means.size
        explained = _squared(np.tensordot(sums, between, (1, 1))) / blocks
        f = (explained / df) / ((squares - _squared(sums) / blocks) / error_df)
        reached = {n: float(np.mean(f > fdtri(df, error_df, 1 - ALPHA / n))) for n in tests}
        found = {n: (blocks * len(groups), share) for n, share in reached.items() if share >= power} | found
        if len(found) == len(reached):
            break
    return [found.get(n, (None, reached[n])) for n in tests]


def _parts(design: Design, term: Sequence[str], factors: Sequence[str]) -> tuple[Floats, Floats]:
    """Over these factors' cells: the term's orthonormal contrasts, and the means of an effect of 1."""
    contrasts: list[Any] = [np.ones((1, 1))]
    means: list[Any] = [np.ones(1)]
    for factor in factors:
        count = len(design.factors[factor])
        basis, unit = helmert(count, full=True), np.eye(count)
        contrasts.append(basis[1:] if factor in term else basis[:1])
        means.append((unit[0] - unit[1]) / 2 if factor in term else np.ones(count))
    return np.asarray(reduce(np.kron, contrasts)), np.asarray(reduce(np.kron, means))


def _squared(values: Floats) -> Floats:
    return np.asarray(np.einsum("sab,sab->s", values, values))
