"""A study's charts, as Plotly figures."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from alongside.analysis.intervals import mean
from alongside.analysis.significance import ALPHA
from alongside.report.plotting import INK, Figure, Part, as_text, axis, colour, figure, wrapped
from alongside.report.study_summary import significant_contrasts
from alongside.report.study_tables import SYNTHETIC
from alongside.study import Analysis
from alongside.study.design import JOINT
from alongside.study.reading import METRICS

PAIRED = "#d3d9e0"
MOST_BRACKETS = 15  # those with the smallest p
BRACKET = 0.075  # of the scores' range, from one to the next


def score_chart(analysis: Analysis, measure: str) -> Figure:
    """Each participant's scores, joined by lines, with the means and brackets over significant contrasts."""
    study, label = analysis.study, as_text(analysis.labels[measure])
    table = analysis.tables.get("motion" if measure in METRICS else "scores")
    if table is None or (table := table.drop_nulls(measure)).is_empty():
        return {"data": []}
    design, who = study.schedule.design, "session" if measure in METRICS else "participant"
    names = [name for group in design.groups for name in group]
    table = table.with_columns(place=pl.col("condition").replace_strict(names, range(len(names))))
    # One offset for each person, spread evenly by the golden ratio, keeps tied scores apart.
    offset = 0.36 * ((pl.col(who).rank("dense") * 0.618) % 1 - 0.5)
    table = table.with_columns(x=(pl.col("place") + offset).round(3), y=pl.col(measure).round(4))
    table = table.sort(who, "place")
    answers = next((one.answers for one in study.instruments.values() if measure in one.labels), None)
    low, high = (answers[0], answers[-1]) if answers else np.quantile(table["y"].to_numpy(), [0, 1]).tolist()
    step = BRACKET * (high - low or 1)
    means = _means(table)
    brackets = _brackets(analysis, measure, names, max(high, *means["y"] + means["error"]), step)
    traces = [
        _lines(table, who),
        *_points(table, who, [*study.schedule.file.sites]),
        _mean_marks(means),
        *brackets,
    ]
    letters = max(56 // len(names), 10)
    ticks = ["<br>".join(wrapped(part, letters) for part in name.split(JOINT)) for name in names]
    x_axis = {"tickvals": [*range(len(names))], "ticktext": ticks, "range": [-0.5, len(names) - 0.5]}
    scale = {"tickvals": [*answers[:: _tick_step(len(answers))]]} if answers else {}
    bottom = min(low, *means["y"] - means["error"]) - step / 2
    top = max(high, *means["y"] + means["error"], *(y for one in brackets for y in one["y"] if y is not None))
    y_axis = axis(label, range=[bottom, top + step], zeroline=False, **scale)
    title = label.split(",")[0] + SYNTHETIC * study.synthetic
    bare = {"showgrid": False, "zeroline": False, "automargin": True, "ticklabeloverflow": "allow"}
    return figure(title, traces, x_axis | bare, y_axis, height=400)


def _tick_step(points: int) -> int:
    """The smallest that gives at most eleven ticks, with one at each end."""
    return next(step for step in range(1, points) if (points - 1) % step == 0 and points <= 10 * step + 1)


def _lines(table: pl.DataFrame, who: str) -> Part:
    people = [rows for rows in table.partition_by(who) if len(rows) > 1]
    path = {name: [value for rows in people for value in (*rows[name], None)] for name in "xy"}
    return {"mode": "lines", **path, "line": {"color": PAIRED, "width": 0.8}} | _unlisted()


def _points(table: pl.DataFrame, who: str, sites: list[str]) -> Iterator[Part]:
    for place, site in enumerate(sites):
        if len(rows := table.filter(site=site)):
            yield {
                "mode": "markers",
                "name": as_text(site)
                if len(sites) > 1
                else "Participant"
                if who == "participant"
                else "Trial",
                **rows["x", "y"].to_dict(as_series=False),
                "hovertext": [as_text(f"{name}: {y:g}") for name, y in rows[who, "y"].rows()],
                "hoverinfo": "text",
                "marker": {"color": colour(place), "size": 6, "opacity": 0.65},
            }


def _means(table: pl.DataFrame) -> pl.DataFrame:
    """Partners are not independent, so the interval is that of the sessions' means."""
    sessions = table.group_by("place", "session").agg(pl.col("y").mean())
    means = sessions.group_by("place").agg("y").sort("place")
    estimates = pl.DataFrame(list(map(mean, means["y"])), ["y", "low", "high"], orient="row")
    return estimates.select(means["place"], "y", error=(pl.col("high") - pl.col("y")).fill_null(0.0))


def _mean_marks(means: pl.DataFrame) -> Part:
    return {
        "mode": "markers",
        "name": "Mean, 95% interval",
        "x": means["place"].to_list(),
        "y": means["y"].round(4).to_list(),
        "error_y": {"array": means["error"].round(4).to_list(), "color": INK, "thickness": 1.6, "width": 5},
        "marker": {"color": INK, "size": 9, "symbol": "diamond"},
        "hoverinfo": "y",
    }


def _brackets(analysis: Analysis, measure: str, names: list[str], base: float, step: float) -> list[Part]:
    """Significance brackets between two conditions. Short ones are lowest, and share a row if they fit."""
    found = [row for row in significant_contrasts(analysis, measure) if row["first"] in names]
    found = sorted(found, key=lambda row: row["p_holm"])[:MOST_BRACKETS]
    spans = [
        (*sorted(names.index(row[side]) for side in ("first", "second")), row["p_holm"]) for row in found
    ]
    taken, path, stars = set[tuple[int, int]](), list[tuple[float | None, float | None]](), []
    for left, right, p in sorted(spans, key=lambda one: (one[1] - one[0], one[0])):
        row = next(
            n for n in range(1, len(spans) + 1) if taken.isdisjoint((n, at) for at in range(left, right))
        )
        taken |= {(row, at) for at in range(left, right)}
        a, b, y = left + 0.04, right - 0.04, base + row * step
        path += [(a, y - step / 4), (a, y), (b, y), (b, y - step / 4), (None, None)]
        stars.append(
            ((left + right) / 2, y + step / 5, "*" * sum(p < limit for limit in (ALPHA, 0.01, 0.001)))
        )
    if not stars:
        return []
    lines = dict(zip("xy", zip(*path, strict=True), strict=True)) | {"line": {"color": INK, "width": 1}}
    texts = dict(zip(("x", "y", "text"), zip(*stars, strict=True), strict=True))
    return [{"mode": "lines", **lines} | _unlisted(), {"mode": "text", **texts} | _unlisted()]


def _unlisted() -> Part:
    return {"showlegend": False, "hoverinfo": "skip"}


def correlation_chart(analysis: Analysis, adjusted: bool) -> Figure:
    rows = analysis.rows("correlations", adjusted=adjusted)
    trace = {
        "type": "heatmap",
        "x": [METRICS[row["metric"]].split(",")[0].replace(" ", "<br>") for row in rows],
        "y": [as_text(analysis.labels[row["measure"]]) for row in rows],
        "z": [round(row["r"], 2) for row in rows],
        "colorscale": [[0, colour(0)], [0.5, "white"], [1, colour(1)]],
        "texttemplate": "%{z:+.2f}",
    }
    traces = [trace | {"zmin": -1, "zmax": 1, "showscale": False, "xgap": 2, "ygap": 2}] * bool(rows)
    title = "Correlation" + ", within a condition" * adjusted + SYNTHETIC * analysis.study.synthetic
    bare = {"type": "category", "automargin": True, "ticks": "", "showgrid": False}
    return figure(
        title, traces, bare, bare | {"autorange": "reversed"}, height=130 + 28 * len(analysis.impressions)
    )
