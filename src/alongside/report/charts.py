"""The report's plots, as Plotly figures."""

import html
from typing import Any

import polars as pl

from alongside.report.comparison import MEANS, RATES, Summary

OUTCOME_COLOURS = {"success": "#2f8f5b", "collision": "#d1242f", "timeout": "#9aa5b1"}
PALETTE = ("#0b66c3", "#e07b1a", "#2f8f5b", "#a23ea8", "#1aa3b0", "#8a6d3b", "#d1242f", "#5f6b7a")

Figure = dict[str, Any]


def figures(scores: pl.DataFrame, summaries: dict[str, Summary]) -> list[Figure]:
    return [
        _outcomes(summaries),
        *(_distribution(scores, key) for key in ("min_distance", "time_to_goal", "planning_ms")),
    ]


def _outcomes(summaries: dict[str, Summary]) -> Figure:
    traces = []
    for key, measure in RATES.items():
        value, low, high = zip(*(summary.estimates[key] for summary in summaries.values()), strict=True)
        bars = {
            "array": [top - middle for top, middle in zip(high, value, strict=True)],
            "arrayminus": [middle - bottom for bottom, middle in zip(low, value, strict=True)],
            "thickness": 1,
        }
        trace = {"type": "bar", "name": measure.label, "x": list(map(_as_text, summaries)), "y": value}
        traces.append(trace | {"error_y": bars, "marker": {"color": OUTCOME_COLOURS[key]}})
    return _figure("Outcomes, with 95% intervals", traces, {"type": "category"}, "Share of episodes")


def _distribution(scores: pl.DataFrame, key: str) -> Figure:
    measure, traces = MEANS[key], []
    for place, ((name,), rows) in enumerate(scores.group_by("controller", maintain_order=True)):
        counted = rows.filter(pl.col("outcome") == "success") if measure.successes_only else rows
        counted = counted.drop_nulls(key).sort(key)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines" if len(counted) > 20 else "lines+markers",
                "name": _as_text(str(name)),
                "x": [round(value, 4) for value in counted[key]],
                "y": [round(rank / len(rows), 4) for rank in range(1, len(counted) + 1)],
                "text": list(map(_as_text, counted["case"])),
                "line": {"shape": "hv", "color": PALETTE[place % len(PALETTE)]},
            }
        )
    title = measure.label.split(",")[0] + ", by episode"
    return _figure(title, traces, {"title": {"text": measure.label}}, "Share of episodes at or below")


def _figure(title: str, traces: list[dict[str, Any]], x_axis: dict[str, Any], y_title: str) -> Figure:
    return {
        "data": traces,
        "layout": {
            "title": {"text": title, "x": 0, "y": 0.97, "font": {"size": 15}},
            "font": {"family": "system-ui, sans-serif"},
            "height": 340,
            "margin": {"l": 55, "r": 10, "t": 65, "b": 45},
            "showlegend": True,
            "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
            "xaxis": x_axis,
            "yaxis": {"title": {"text": y_title}, "range": [0, 1.03]},
        },
    }


def _as_text(name: str) -> str:
    """Plotly reads tags and links in labels."""
    return html.escape(name, quote=False)
