"""Plots of controllers' outcomes and scores, as Plotly figures."""

from collections.abc import Iterator, Mapping

import polars as pl

from alongside.report.comparison import CONTACTS, ControllerSummary, Measure
from alongside.report.plotting import INK, Figure, Part, as_text, axis, colour, figure, wrapped

OUTCOME_COLOURS = {
    "success": "#8fd0a8",
    "collision": "#d1242f",
    "drove_into": "#d1242f",
    "struck": "#f2a03d",
    "hit_wall": "#39424e",
    "timeout": "#c3cbd4",
}
PLOTTED = ("min_distance", "time_to_goal", "leg_efficiency", "planning_ms")
MOST_POINTS = 2000  # of one curve
MOST_LINES = 30  # of names in one plot, which then fits on a sheet of paper
NAME_CHARACTERS = 22  # in a line of a controller's name


def figures(
    scores: pl.DataFrame, summaries: dict[str, ControllerSummary], measures: dict[str, Measure]
) -> list[Figure]:
    curves = [_distribution(scores, key, measures[key]) for key in PLOTTED if key in measures]
    return [*outcomes(summaries, measures), *curves]


def outcomes(summaries: Mapping[str, ControllerSummary], measures: Mapping[str, Measure]) -> Iterator[Figure]:
    """A bar for each controller, in which the failures are split by kind where that is known."""
    if "success" not in measures:
        return
    is_split = "struck" in measures and all(
        one.estimates["struck"].value is not None for one in summaries.values()
    )
    keys = ["success", *(CONTACTS if is_split else ["collision"]), "timeout"]
    keys = [key for key in keys if any(one.estimates[key].value for one in summaries.values())]
    for some in _in_parts(summaries):
        bars = [
            {"type": "bar", "orientation": "h", "name": measures[key].label, **_values(some, key)}
            | {"marker": {"color": OUTCOME_COLOURS[key]}}
            for key in keys
        ]
        bars.append(_dots(some, "success", INK) | {"showlegend": False, "cliponaxis": False})
        x_axis = axis("Share of episodes", range=[0, 1])
        yield _by_controller("Outcomes, with success's 95% interval", bars, x_axis, some, barmode="stack")


def means(summaries: Mapping[str, ControllerSummary], key: str, measure: Measure) -> Iterator[Figure]:
    ends = [end for one in summaries.values() for end in one.estimates[key] if end is not None]
    for some in _in_parts(summaries) if ends else ():
        dots = _dots(some, key, colour(0))
        padding = 0.05 * (max(ends) - min(ends) or 1)
        x_axis = axis(measure.label, range=[min(ends) - padding, max(ends) + padding], zeroline=False)
        yield _by_controller(
            measure.label.split(",")[0] + ", with 95% intervals", [dots], x_axis, some, showlegend=False
        )


def _in_parts(summaries: Mapping[str, ControllerSummary]) -> Iterator[dict[str, ControllerSummary]]:
    rows, size = [*summaries.items()], max(MOST_LINES // _lines(summaries), 1)
    return (dict(rows[start : start + size]) for start in range(0, len(rows), size))


def _lines(summaries: Mapping[str, ControllerSummary]) -> int:
    return max((wrapped(name, NAME_CHARACTERS).count("<br>") + 1 for name in summaries), default=1)


def _values(summaries: Mapping[str, ControllerSummary], key: str) -> Part:
    values = [one.estimates[key].value for one in summaries.values()]
    return {"x": values, "y": [*range(len(values))], "hoverinfo": "x"}


def _dots(summaries: Mapping[str, ControllerSummary], key: str, dot_colour: str) -> Part:
    estimates = [one.estimates[key] for one in summaries.values()]
    bars = {
        "array": [None if value is None or high is None else high - value for value, _, high in estimates],
        "arrayminus": [None if value is None or low is None else value - low for value, low, _ in estimates],
    }
    style = {"mode": "markers", "marker": {"color": dot_colour, "size": 7}}
    return (
        _values(summaries, key)
        | style
        | {"error_x": bars | {"thickness": 1.2, "width": 3, "color": dot_colour}}
    )


def _by_controller(
    title: str, traces: list[Part], x_axis: Part, summaries: Mapping[str, ControllerSummary], **layout: object
) -> Figure:
    rows = {
        "tickvals": [*range(len(summaries))],
        "ticktext": [wrapped(name, NAME_CHARACTERS) + " " for name in summaries],
        "range": [len(summaries) - 0.5, -0.5],
        "automargin": True,
        "zeroline": False,
    }
    height = 110 + max(len(summaries) * (12 + 16 * _lines(summaries)), 80)
    return figure(title, traces, x_axis, rows, height=height, **layout)


def _distribution(scores: pl.DataFrame, key: str, measure: Measure) -> Figure:
    traces = []
    for index, ((name,), rows) in enumerate(scores.group_by("controller", maintain_order=True)):
        counted = rows.filter(pl.col("outcome") == "success") if measure.successes_only else rows
        counted = counted.select("case", key).drop_nulls(key).sort(key).with_row_index("rank", 1)
        counted = counted.reverse().gather_every(len(counted) // MOST_POINTS + 1).reverse()
        traces.append(
            {
                "type": "scatter",
                "mode": "lines" if len(counted) > 20 else "lines+markers",
                "name": as_text(str(name)),
                "x": [round(value, 4) for value in counted[key]],
                "y": [round(rank / len(rows), 4) for rank in counted["rank"]],
                "text": list(map(as_text, counted["case"])),
                "line": {"shape": "hv", "color": colour(index)},
            }
        )
    title = measure.label.split(",")[0] + ", by episode"
    return figure(title, traces, axis(measure.label), axis("Share of episodes at or below", range=[0, 1.03]))
