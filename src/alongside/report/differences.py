"""Paired differences between the controllers of a run, or of one scenario of a sweep."""

from collections.abc import Iterable

import polars as pl

from alongside.analysis.paired import Difference, paired_differences
from alongside.report.comparison import AVERAGED, CONTACTS, RATES, measures_of
from alongside.runs import RunInfo

MOST_FOR_ALL_PAIRS = 8  # with more controllers than this, each is compared only with the first


def compare_pairs(
    scores: pl.DataFrame, info: RunInfo, keys: Iterable[str] | None = None, *, against: str | None = None
) -> list[Difference]:
    """Paired differences, from `score_episodes` or one scenario's `Sweep.results`. `keys` names measures.

    A measure that counts successes only is compared in the cases in which both controllers succeed.
    """
    if not info.goals or scores.is_empty():
        return []
    keys = list(measures_of(info) if keys is None else keys)
    if against is None and scores["controller"].n_unique() > MOST_FOR_ALL_PAIRS:
        against = scores["controller"][0]
    table = scores.select("controller", "case", *(_measure(key).alias(key) for key in keys))
    if not (recordings := info.protocol.get("data")):
        return paired_differences(table, keys, against=against)
    # The cases of one recording meet the same people. They are named RECORDING/PERSON.
    case, longest_first = pl.col("case"), sorted(recordings, key=len, reverse=True)
    recording = pl.coalesce(
        pl.when(case.str.starts_with(f"{one}/")).then(pl.lit(one)) for one in longest_first
    )
    table = table.with_columns(recording=recording.fill_null(case))
    return paired_differences(table, keys, against=against, cluster="recording")


def _measure(key: str) -> pl.Expr:
    outcome = pl.col("outcome")
    if key in RATES:
        return outcome == key
    if key in CONTACTS:
        return (outcome == "collision") & (pl.col("contact").cast(pl.String) == key)
    return pl.when(outcome == "success").then(key) if AVERAGED[key].successes_only else pl.col(key)
