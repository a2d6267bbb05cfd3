"""From measured windows to figures with intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from alongside.analysis.intervals import Estimate, clustered_error, rate, t_quantile
from alongside.predict.scoring_measures import MEASURES
from alongside.world.arrays import Floats

SHARES = ("coverage", "collisions", "true_collisions")


class Tally(NamedTuple):
    """Of one predictor in one scene."""

    sums: Floats  # (people, MEASURES), over each person's samples
    samples: Floats  # (people,)
    calls: Floats  # (calls, 3): the seconds taken, the people asked about, and the modes
    trained_on: str | None  # what the scene has in common with the predictor's training data


class Score(BaseModel):
    """Means over samples, with 95% intervals. A sample is one person in one window."""

    samples: int
    people: int
    modes: int
    measures: dict[str, Estimate]  # by the names in MEASURES
    latency_ms: float  # the median of a call
    people_per_call: float
    trained_on: dict[str, str]  # the scenes that are not held out, and what was seen of each

    def __getitem__(self, measure: str) -> Estimate:
        return self.measures[measure]


def pooled(tallies: dict[str, Tally]) -> Score:
    sums, samples, calls = (
        np.concatenate(part) for part in zip(*(t[:3] for t in tallies.values()), strict=True)
    )
    return Score(
        samples=samples.sum(),
        people=len(samples),
        modes=calls[:, 2].max(),
        measures={name: _by_person(name, own, samples) for name, own in zip(MEASURES, sums.T, strict=True)},
        latency_ms=1000 * np.median(calls[:, 0]),
        people_per_call=calls[:, 1].mean(),
        trained_on={name: tally.trained_on for name, tally in tallies.items() if tally.trained_on},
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
        if name in SHARES and value in (0, 1):
            # Without a spread, nothing shows how alike a person's windows are, so each person counts once.
            return rate(int(value) * people, people)
    return _estimate(name, value, half, half)


def _estimate(name: str, value: float, below: float, above: float) -> Estimate:
    limits = -np.inf if name == "nll" else 0, 1 if name in SHARES else np.inf
    figures = np.clip([value, value - below, value + above], *limits)
    return Estimate(*(float(figure) if np.isfinite(figure) else None for figure in figures))
