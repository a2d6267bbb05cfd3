"""Plots of data sets' summaries: PeRoI's speed distributions and Bi³'s bars."""

from collections.abc import Mapping, Sequence

from alongside.analysis.motion import INTERVAL
from alongside.analysis.spread import Spread
from alongside.analysis.summary import Summary
from alongside.analysis.summary.crowd_profile import BIN, histogram
from alongside.analysis.summary.robot_profile import RobotMotion
from alongside.report.plotting import Figure, Part, as_text, axis, colour, figure, wrapped

PEOPLE = {"track_min_distance": "Minimum distance per track, m", "speed": "Speed, m/s"}
ROBOTS = {
    "min_distance": "Minimum distance, m",
    "acceleration": "Acceleration, m/s²",
    "velocity": "Speed, m/s",
    "path_efficiency": "Path efficiency",
}


def people_figures(summaries: Mapping[str, Summary]) -> list[Figure]:
    """Plots of people's speed and spacing. A data set has the same colour in all of them."""
    steps = {name: one.people.speed_histogram for name, one in summaries.items()}
    tracks = {name: histogram(one.track_speeds) for name, one in summaries.items()}
    figures = [
        _densities(f"Speed over {INTERVAL:g} s", steps),
        _densities("Mean speed of each track", tracks),
    ]
    for key, label in PEOPLE.items() if len(summaries) > 1 else ():
        spreads = {name: getattr(one.people, key) for name, one in summaries.items()}
        bars = _bars("", spreads) | {"marker": {"color": list(map(colour, range(len(summaries))))}}
        figures.append(_bar_chart(label, [bars] if any(bars["y"]) else []))
    return [one for one in figures if one["data"]]


def robot_figures(rows: Sequence[RobotMotion]) -> list[Figure]:
    """Conditions are on the axis, with a colour for each site. If there are more sites, the two swap."""
    keys = [(row.condition or "", row.site or "") for row in rows]
    if len({site for _, site in keys}) > len({condition for condition, _ in keys}):
        keys = [(site, condition) for condition, site in keys]
    figures = []
    for key, label in ROBOTS.items() if len(rows) > 1 else ():
        series: dict[str, dict[str, Spread]] = {}
        for (along, coloured), row in zip(keys, rows, strict=True):
            series.setdefault(coloured, {})[along] = getattr(row, key)
        bars = [
            _bars(*one) | {"marker": {"color": colour(index)}} for index, one in enumerate(series.items())
        ]
        if any(getattr(row, key).count for row in rows):
            figures.append(_bar_chart(label, bars))
    return figures


def _densities(title: str, histograms: Mapping[str, Sequence[int]]) -> Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": as_text(name),
            "x": [round(BIN * edge, 3) for edge in range(len(counts) + 1)],
            "y": [round(count / sum(counts) / BIN, 4) for count in (*counts, counts[-1])],
            "line": {"shape": "hv", "color": colour(index)},
            "fill": "tozeroy",
            "fillcolor": colour(index) + "22",
        }
        for index, (name, counts) in enumerate(histograms.items())
        if any(counts)
    ]
    return figure(title, traces, axis("Speed, m/s (the last bin takes all faster)"), axis("Density, s/m"))


def _bars(name: str, spreads: Mapping[str, Spread]) -> Part:
    return {
        "type": "bar",
        "name": as_text(name or "unnamed"),
        "x": [wrapped(label or "unnamed", 14) for label in spreads],
        "y": [spread.mean for spread in spreads.values()],
        "error_y": {"array": [spread.sd for spread in spreads.values()], "thickness": 1},
    }


def _bar_chart(label: str, bars: list[Part]) -> Figure:
    title, x_axis = (
        label.split(",")[0] + ", mean ± sd",
        {"type": "category", "automargin": True, "ticklabeloverflow": "allow"},
    )
    return figure(title, bars, x_axis, axis(label, rangemode="nonnegative"), showlegend=len(bars) > 1)
