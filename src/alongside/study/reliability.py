"""The reliability of subscales: Cronbach's α and item-total correlations."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from alongside.study.questionnaires import Instrument, Subscale
from alongside.study.reading import Study
from alongside.study.scores import as_scored
from alongside.world.arrays import Floats

FEWEST_RESPONSES = 3


def cronbach_alpha(items: Floats) -> float | None:
    """α = k/(k − 1) · (1 − Σ item variances / variance of the sum), over the rows that have all k items."""
    complete, k = _complete(items), items.shape[1]
    if len(complete) < FEWEST_RESPONSES or k < 2 or not (total := complete.sum(axis=1).var()):
        return None
    return float(k / (k - 1) * (1 - complete.var(axis=0).sum() / total))


def item_total(items: Floats) -> Floats:
    """Each item's correlation with the sum of the others. NaN where either does not vary."""
    centred = items - items.mean(axis=0)
    rest = centred.sum(axis=1, keepdims=True) - centred
    spread = np.sqrt((centred**2).sum(axis=0) * (rest**2).sum(axis=0))
    return np.asarray((centred * rest).sum(axis=0) / np.where(spread > 1e-6, spread, np.nan))


def reversal_signs(items: Floats) -> Floats:
    """−1 for the fewest items that must be turned round for no item-total correlation to be negative.

    One reversed item can drag its neighbours' correlations below 0 too, so the worst is turned first.
    """
    signs = np.ones(items.shape[1])
    while (correlations := np.nan_to_num(item_total(items * signs))).min() < -1e-9:
        signs[correlations.argmin()] *= -1  # this raises the sum's variance, so the loop ends
    return signs if (signs.sum() or signs[0]) > 0 else -signs


def subscale_rows(study: Study) -> Iterator[dict[str, Any]]:
    """All trials together include the spread between conditions, so α is also taken within each."""
    parts = study.scores.partition_by("condition")
    for instrument, key, subscale in _subscales(study):
        whole, *each = (cronbach_alpha(as_scored(t, instrument, subscale)) for t in (study.scores, *parts))
        known = [alpha for alpha in each if alpha is not None]
        counts = {"items": len(subscale.items), "n": len(study.scores.drop_nulls(subscale.items))}
        extremes = {"lowest": min(known, default=None), "highest": max(known, default=None)}
        yield {"measure": key, **counts, "alpha": whole, **extremes}


def item_rows(study: Study) -> Iterator[dict[str, Any]]:
    for key, subscale, _, items in _answered(study):
        correlations, signs = pl.Series(item_total(items), nan_to_null=True), reversal_signs(items)
        for place, item in enumerate(subscale.items):
            yield {
                "measure": key,
                "item": item,
                "item_total": correlations[place],
                "alpha_without": cronbach_alpha(np.delete(items, place, axis=1)),
                "probably_reversed": bool(signs[place] < 0),
            }


def reversal_warnings(study: Study) -> Iterator[str]:
    for _, subscale, instrument, items in _answered(study):
        signs = reversal_signs(items)
        if not (turned := [item for item, sign in zip(subscale.items, signs, strict=True) if sign < 0]):
            continue
        names = ", ".join(instrument.items[item].label for item in turned)
        now, then = (
            "undefined" if a is None else f"{a:.2f}" for a in map(cronbach_alpha, (items, items * signs))
        )
        either = ", or else the other half is" if 2 * len(turned) == len(signs) else ""
        remedies = ", ".join(_remedy(instrument, item) for item in turned)
        yield (
            f"{subscale.label}: {names} {'are' if len(turned) > 1 else 'is'} probably reversed{either}. An "
            f"item-total correlation is negative, and turning this round would take α from {now} to {then}. "
            f"Check the wording and the columns before you use this subscale. If it is so, change {remedies}."
        )


def _remedy(instrument: Instrument, item: str) -> str:
    if instrument.items[item].either_way:
        return f"high_end.{item}"
    return f"items.{item}.reversed to {str(not instrument.items[item].reversed).lower()}"


def _subscales(study: Study) -> Iterator[tuple[Instrument, str, Subscale]]:
    for instrument in study.instruments.values() if len(study.scores) else ():
        yield from ((instrument, key, one) for key, one in instrument.subscales.items() if not one.weighted)


def _answered(study: Study) -> Iterator[tuple[str, Subscale, Instrument, Floats]]:
    for instrument, key, subscale in _subscales(study):
        items = _complete(as_scored(study.scores, instrument, subscale))
        if len(items) >= FEWEST_RESPONSES and items.shape[1] > 1:
            yield key, subscale, instrument, items


def _complete(items: Floats) -> Floats:
    return items[np.isfinite(items).all(axis=1)]
