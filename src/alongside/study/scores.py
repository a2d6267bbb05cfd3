"""From answers to each participant's scores in each trial."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from alongside.study.questionnaires import Instrument, Subscale
from alongside.study.survey.responses import Answer
from alongside.world.arrays import Floats


def score(
    slots: pl.DataFrame, answers: Sequence[Answer], instruments: Iterable[Instrument], problems: list[str]
) -> pl.DataFrame:
    """The rows of `slots` that have a rating, with a column for each item, as answered, and each subscale.

    `slots` has a row for each participant and trial. Faults in the answers are appended to `problems`.
    """
    ratings = defaultdict[tuple[str, int | None], dict[str, int | str]](dict)
    for answer in (answer for answer in answers if answer.question.kind == "item"):
        ratings[answer.participant, answer.trial][answer.question.key] = answer.value
    scores = slots.filter([slot in ratings for slot in slots["participant", "trial"].iter_rows()])
    rows = scores["participant", "trial"].rows()
    for one in instruments:
        given = (pl.Series(key, [ratings[row].get(key) for row in rows], pl.Int64) for key in one.items)
        scores = scores.with_columns(given)
        for key, subscale in one.subscales.items():
            weights = _weights(rows, answers, subscale, problems) if subscale.weighted else 1.0
            means = _mean(as_scored(scores, one, subscale), weights)
            scores = scores.with_columns(pl.Series(key, means, nan_to_null=True))
    return scores


def as_scored(scores: pl.DataFrame, instrument: Instrument, subscale: Subscale) -> Floats:
    """(rows, items), NaN where unanswered. Reverse-scored items are flipped."""
    both_ends = instrument.answers[0] + instrument.answers[-1]
    turned = (
        (both_ends - pl.col(key) if instrument.is_reversed(key) else pl.col(key)).cast(pl.Float64).alias(key)
        for key in subscale.items
    )
    return scores.select(turned).to_numpy()


def _mean(items: Floats, weights: Floats | float) -> Floats:
    """The weighted mean of the answered items. NaN if they carry less than half of the weight."""
    weights = np.broadcast_to(weights, items.shape)
    answered = np.where(np.isfinite(items), weights, 0).sum(axis=1)
    enough = 2 * answered >= weights.sum(axis=1)
    return np.asarray(np.nansum(items * weights, axis=1) / np.where(enough, answered, np.nan))


def _weights(
    rows: Sequence[tuple[str, int]], answers: Sequence[Answer], subscale: Subscale, problems: list[str]
) -> Floats:
    """(rows, items): how often each item won a pairwise comparison, as in NASA-TLX.

    A participant who made the comparisons only once has those weights in every trial.
    """
    given = defaultdict[tuple[str, int | None, str], list[Answer]](list)
    for answer in answers:
        if answer.question.about and set(answer.question.about) <= set(subscale.items):
            given[answer.participant, answer.trial, answer.question.kind].append(answer)
    sets, pairs = defaultdict[str, dict[int | None, list[int]]](dict), math.comb(len(subscale.items), 2)
    for (participant, trial, kind), some in given.items():
        tallies: Mapping[int | str, int] = (
            {one.question.about[0]: int(one.value) for one in some}
            if kind == "weight"
            else Counter(one.value for one in some)
        )
        if (total := sum(tallies.values())) == pairs:
            sets[participant][trial] = [tallies.get(item, 0) for item in subscale.items]
        elif kind == "weight" and (total > pairs or len(some) == len(subscale.items)):
            problems.append(
                f"{some[0].file}, row {some[0].row}: the weights add up to {total}, not to {pairs}."
            )
    weights = np.full((len(rows), len(subscale.items)), np.nan)
    for row, (participant, trial) in zip(weights, rows, strict=True):
        own = sets[participant]
        row[:] = own.get(trial) or own.get(None) or (next(iter(own.values())) if len(own) == 1 else np.nan)
    return weights
