"""The page of an online score: prediction error against the minutes watched."""

import math
from pathlib import Path

import numpy as np

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.predict.scoring import BASELINE, Scores
from alongside.predict.scoring_summary import Score
from alongside.report.plotting import Figure, as_text, axis, colour, figure
from alongside.report.prediction_tables import score_tables
from alongside.report.rendering import render
from alongside.world.arrays import Floats

MOST_POINTS = 40  # of a curve


def write_learning_page(scores: Scores, path: PathLike, *, force: bool = False) -> Path:
    """`scores` are from `score_predictors(..., online=True)`."""
    if not scores.online:
        raise AlongsideError("Only scores with online=True have an error for each minute.")
    width = math.ceil((scores.overall[BASELINE].by_minute[-1].minute + 1) / MOST_POINTS)
    curves = {name: _curve(score, width) for name, score in scores.overall.items()}
    minutes, baseline = curves[BASELINE]
    percentages = {name: 100 * errors / np.maximum(baseline, 1e-9) for name, (_, errors) in curves.items()}
    figures = [
        _figure("Mean error (ADE)", "m", minutes, {name: errors for name, (_, errors) in curves.items()}),
        _figure("Relative to constant velocity", "%", minutes, percentages),
    ]
    with new_file(path, force=force) as scratch:
        tables = list(score_tables(scores))
        page = render("learning.html", summary=_summary(scores), figures=figures, tables=tables, width=width)
        scratch.write_text(page, encoding="utf-8")
    return Path(path)


def _summary(scores: Scores) -> str:
    errors = {name: score["ade"].value or 0.0 for name, score in scores.overall.items()}
    ranked = (f"{errors[name]:.2f} m for {name}" for name in sorted(errors, key=errors.__getitem__))
    return f"The mean error (ADE), lowest first: {'; '.join(ranked)}."


def _curve(score: Score, width: int) -> tuple[Floats, Floats]:
    """The middle of each span of `width` minutes that has a sample, and the ADE in it."""
    spans, where = np.unique([one.minute // width for one in score.by_minute], return_inverse=True)
    samples, errors = np.array([(one.samples, one.ade) for one in score.by_minute]).T
    return (spans + 0.5) * width, np.bincount(where, samples * errors) / np.bincount(where, samples)


def _figure(title: str, unit: str, minutes: Floats, curves: dict[str, Floats]) -> Figure:
    traces = [
        {"type": "scatter", "mode": "lines+markers", "name": as_text(name), "line": {"color": colour(index)}}
        | {"x": minutes.tolist(), "y": values.round(3).tolist()}
        for index, (name, values) in enumerate(curves.items())
    ]
    return figure(title, traces, axis("Minutes watched", rangemode="tozero"), axis(unit, rangemode="tozero"))
