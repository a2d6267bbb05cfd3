"""Summarising the measures of all windows as means with confidence intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from alongside.analysis.intervals import Estimate, clustered_error, rate, t_quantile
from alongside.predict.scoring_measures import MEASURES
from alongside.world.arrays import Floats

RATES = ("coverage", "collisions", "true_collisions")


class Call(NamedTuple):
    """One call of `predict`."""

    seconds: float
    people: int
    modes: int


class SceneTotals(NamedTuple):
    """The summed measures of one predictor in one scene."""

    sums: Floats  # (people, MEASURES), over each person's samples
    samples: Floats  # (people,)
    calls: list[Call]
    trained_on: str | None  # what the scene has in common with the predictor's training data
    by_minute: dict[int, Floats]  # if online: the sum of the ADE, and the samples


class Minute(BaseModel):
    minute: int  # of watching, from 0
    samples: int
    ade: float


class Score(BaseModel):
    """Means over samples, with 95% intervals. A sample is one person in one window."""

    samples: int
    people: int
    modes: int
    measures: dict[str, Estimate]  # by the names in MEASURES
    latency_ms: float  # the median of a call
    people_per_call: float
    trained_on: dict[str, str]  # the scenes that are not held out, and what was seen of each
    by_minute: list[Minute] = []  # if it was scored online

    def __getitem__(self, measure: str) -> Estimate:
        return self.measures[measure]


def pooled(totals: dict[str, SceneTotals]) -> Score:
    """The score over all samples of these scenes."""
    sums = np.concatenate([one.sums for one in totals.values()])
    samples = np.concatenate([one.samples for one in totals.values()])
    seconds, people, modes = np.array([call for one in totals.values() for call in one.calls]).T
    minutes: dict[int, Floats] = {}
    for one in totals.values():
        minutes |= {at: minutes.get(at, 0) + own for at, own in one.by_minute.items()}
    return Score(
        samples=samples.sum(),
        people=len(samples),
        modes=modes.max(),
        measures={name: _by_person(name, own, samples) for name, own in zip(MEASURES, sums.T, strict=True)},
        latency_ms=1000 * np.median(seconds),
        people_per_call=people.mean(),
        trained_on={name: one.trained_on for name, one in totals.items() if one.trained_on},
        by_minute=[Minute(minute=at, samples=n, ade=total / n) for at, (total, n) in sorted(minutes.items())],
    )


def averaged(scores: Sequence[Score], *, same_data: bool = False) -> Score:
    """The plain mean, of scores on separate data or of several models' on the same."""
    repeats = len(scores) if same_data else 1

    def mean(name: str) -> Estimate:
        value, low, high = np.array([score[name] for score in scores], float).T
        order = 1 if same_data else 2  # independent errors add in squares
        below, above = np.linalg.norm([value - low, high - value], order, axis=1) / len(scores)
        return _estimate(name, value.mean(), below, above)

    return Score(
        samples=sum(score.samples for score in scores) // repeats,
        people=sum(score.people for score in scores) // repeats,
        modes=max(score.modes for score in scores),
        measures={name: mean(name) for name in MEASURES},
        latency_ms=float(np.mean([score.latency_ms for score in scores])),
        people_per_call=float(np.mean([score.people_per_call for score in scores])),
        trained_on={name: seen for score in scores for name, seen in score.trained_on.items()},
    )


def _by_person(name: str, sums: Floats, samples: Floats) -> Estimate:
    """One person's windows overlap, so the standard error is that of a sample clustered by person."""
    people, value, half = len(sums), sums.sum() / samples.sum(), np.nan
    if people > 1:
        half = t_quantile(people - 1) * clustered_error(sums, samples)
        if name in RATES and value in (0, 1):
            # Without a spread, nothing shows how alike a person's windows are, so each person counts once.
            return rate(int(value) * people, people)
    return _estimate(name, value, half, half)


def _estimate(name: str, value: float, below: float, above: float) -> Estimate:
    limits = -np.inf if name == "nll" else 0, 1 if name in RATES else np.inf
    figures = np.clip([value, value - below, value + above], *limits)
    return Estimate(*(float(figure) if np.isfinite(figure) else None for figure in figures))
