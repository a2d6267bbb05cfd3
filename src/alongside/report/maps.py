"""The parts of a plot of the floor, seen from above."""

import cmath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from alongside.report.excerpts import Points
from alongside.report.plotting import Figure, Part, as_text, axis, figure
from alongside.web.colours import COLOURS
from alongside.world.workspace import Workspace

MOST_WALLS = 10_000  # segments that are drawn
MOST_LABELS = 12  # with more places than this, names show only on hovering
# In the order of drawing, so that the rarest lie on top. They stay apart for colour-blind readers.
RESPONSE_COLOURS = {None: "#5b93cc", "neutral": "#9aa5b1", "avoidance": "#d55e00", "attraction": "#009e73"}


def floor(title: str, traces: list[Part], low: complex, high: complex, labels: tuple[str, str]) -> Figure:
    """The view includes at least the corners `low` and `high`, at one scale on both axes."""
    x_axis = axis(labels[0], range=[low.real, high.real], zeroline=False)
    y_axis = axis(labels[1], range=[low.imag, high.imag], zeroline=False, scaleanchor="x")
    return figure(as_text(title), traces, x_axis, y_axis, height=480)


def by_response(tracks: Mapping[str | None, list[Points]]) -> list[Part]:
    opacity = 0.65 if sum(map(len, tracks.values())) > 10 else 1.0
    return [
        part
        for response, colour in RESPONSE_COLOURS.items()
        for part in paths(response or "no label", tracks.get(response, []), colour, opacity)
    ]


def paths(name: str, lines: Sequence[Points], colour: str, opacity: float = 1.0) -> list[Part]:
    """Lines with a dot at the end. The dot shows the direction, and makes a standing person visible."""
    if not lines:
        return []
    ends = [line[np.isfinite(line)][-1:] for line in lines]
    style = {"legendgroup": name, "opacity": opacity}
    return [
        _trace(name, lines, mode="lines", line={"color": colour, "width": 1.4}, **style),
        _trace(name, ends, mode="markers", marker={"color": colour, "size": 6}, showlegend=False, **style),
    ]


def robot_with_zone(radius: float) -> list[Part]:
    circle = radius * np.exp(1j * np.linspace(0, 2 * np.pi, 121))
    line = {"color": COLOURS["text"], "width": 1.5, "dash": "dash"}
    marker = {"symbol": "triangle-right", "size": 14, "color": COLOURS["text"]}
    return [
        _trace(f"{radius:g} m zone", [circle], mode="lines", line=line),
        _trace("robot", [np.zeros(1, complex)], mode="markers", marker=marker),
    ]


def places(named: Mapping[str, tuple[float, float]]) -> list[Part]:
    if not named:
        return []
    points = np.array([complex(*place) for place in named.values()])
    mode = "markers+text" if len(named) <= MOST_LABELS else "markers"
    labels = {"text": list(map(as_text, named)), "textposition": "top center", "textfont": {"size": 10}}
    marker = {"symbol": "diamond", "size": 9, "color": "#a23ea8"}
    return [_trace("places", [points], mode=mode, marker=marker, **labels)]


def walls(workspace: Workspace | None, centre: complex) -> list[Part]:
    """The MOST_WALLS segments nearest to `centre`."""
    if workspace is None or not len(edges := workspace.edges):
        return []
    segments = edges[:, [0, 2]] + 1j * edges[:, [1, 3]]
    nearest = segments[abs(segments - centre).min(axis=1).argsort()[:MOST_WALLS]]
    return [_trace("walls", nearest, mode="lines", line={"color": COLOURS["wall"], "width": 2.5})]


def _trace(name: str, lines: Iterable[Points], **style: Any) -> Part:
    """One trace for many lines, with a null after each: Plotly slows down with every trace."""
    points = np.concatenate([np.append(line, np.nan) for line in lines]).round(2).tolist()
    x, y = zip(*((None, None) if cmath.isnan(p) else (p.real, p.imag) for p in points), strict=True)
    return {"type": "scatter", "name": name, "x": x, "y": y, **style}
