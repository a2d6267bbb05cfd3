"""A tuning's report: the test, safety against time, and every trial."""

import itertools
from pathlib import Path

from alongside.files.atomic import PathLike, new_file
from alongside.report.plotting import Figure, Part, as_text, axis, colour, figure
from alongside.report.rendering import render
from alongside.report.tuning_tables import (
    LABELS,
    as_typed,
    comparison_table,
    settings_table,
    trials_table,
    verdict,
)
from alongside.runs.store import REPORT
from alongside.simulate.tuning.results import Trial, Tuning

GREY = "#9aa5b1"


def write_tuning_report(tuning: Tuning, path: PathLike | None = None, *, force: bool = False) -> Path:
    """Write the page, by default to report.html in the tuning."""
    path = tuning.path / REPORT if path is None else Path(path)
    with new_file(path, force=force) as scratch:
        info, trials, comparison = tuning.info, tuning.trials(), tuning.comparison()
        parts = {name: tuning.comparison(name) for name in info.test} if len(info.test) > 1 else {}
        page = render(
            "tuning.html",
            info=info,
            verdict=verdict(tuning, comparison),
            test=comparison and comparison_table(comparison),
            parts=[comparison_table(part, name) for name, part in parts.items() if part],
            settings=settings_table(tuning),
            figures=[_safety_against_time(tuning, trials), _progress(trials)],
            penalties=[(penalty, LABELS[kind].lower()) for kind, penalty in info.penalties],
            never_arrived=sum(one.time_ratio is None for one in trials),
            front=trials_table("The Pareto front", tuning.front()),
            trials=trials_table("Every trial", trials),
        )
        scratch.write_text(page, encoding="utf-8")
    return path


def _safety_against_time(tuning: Tuning, trials: list[Trial]) -> Figure:
    def dots(name: str, some: list[Trial], **marker: object) -> Part:
        some = [one for one in some if one.time_ratio is not None]
        points = {"x": [one.time_ratio for one in some], "y": [one.risk for one in some]}
        return _dots(name, some, marker) | points

    steps = {"mode": "lines+markers", "line": {"shape": "hv", "color": colour(0), "width": 1.5}}
    traces = [
        dots("Trials", trials, color=GREY, size=6),
        dots("Pareto front", tuning.front(), color=colour(0), size=8) | steps,
        dots("Start", [one for one in trials if not one.number], color=colour(1), size=12, symbol="diamond"),
        dots("Chosen", [tuning.chosen()], color=colour(2), size=16, symbol="star"),
    ]
    risk = axis("Risk (lower is safer)", rangemode="tozero")
    return figure("Safety against time", traces, axis(LABELS["time_ratio"]), risk, height=420)


def _progress(trials: list[Trial]) -> Figure:
    numbers, costs = [one.number for one in trials], [one.cost for one in trials]
    least = {"type": "scatter", "mode": "lines", "name": "Least so far", "hoverinfo": "skip"}
    traces = [
        _dots("Trials", trials, {"color": GREY, "size": 6}) | {"x": numbers, "y": costs},
        least
        | {"x": numbers, "y": list(itertools.accumulate(costs, min))}
        | {"line": {"shape": "hv", "color": colour(2)}},
    ]
    return figure("The search", traces, axis("Trial"), axis("Cost = risk + time", type="log"), height=420)


def _dots(name: str, trials: list[Trial], marker: dict[str, object]) -> Part:
    lines = (
        [f"Trial {one.number}", *(f"{key} = {as_typed(value)}" for key, value in one.values.items())]
        for one in trials
    )
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "marker": marker,
        "cliponaxis": False,
        "text": ["<br>".join(map(as_text, one)) for one in lines],
        "hoverinfo": "text",
    }
