"""A Plotly figure as an SVG or PDF file for a paper. Matplotlib draws it: Plotly needs a browser."""

import html
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from alongside.extras import needing
from alongside.report.plotting import Figure, Part

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMATS = ("svg", "pdf")
COLUMN, LETTER = 3.5, 0.07  # inches
SCALE = 0.6  # points for each pixel of the page's chart
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a $ in a condition's name is text
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays editable
}


def save_figure(figure: Figure, paths: Sequence[Path]) -> None:
    """As wide as a paper's column, unless the labels along the x axis need more."""
    if not paths:
        return
    with needing("study", "Writing figures"):
        import matplotlib.figure
    layout = figure["layout"]
    with matplotlib.rc_context(STYLE):
        labels = [_plain(label) for label in layout["xaxis"]["ticktext"]]
        letters = len(labels) * max(len(line) + 1 for label in labels for line in label.splitlines())
        drawing = matplotlib.figure.Figure((max(COLUMN, 0.5 + LETTER * letters), 3.0), layout="constrained")
        axes = drawing.subplots()
        for trace in figure["data"]:
            _draw(axes, trace)
        for axis, given in {axes.xaxis: layout["xaxis"], axes.yaxis: layout["yaxis"]}.items():
            if "tickvals" in given:
                axis.set_ticks(given["tickvals"], [*map(_plain, given.get("ticktext", ()))] or None)
        axes.set(xlim=layout["xaxis"]["range"], ylim=layout["yaxis"]["range"])
        axes.set_ylabel(_plain(layout["yaxis"]["title"]["text"]))
        axes.set_title(_plain(layout["title"]["text"]), loc="left", fontsize=9)
        drawing.legend(loc="outside lower center", ncols=3, frameon=False, handletextpad=0.2)
        for path in paths:
            path.parent.mkdir(exist_ok=True)
            drawing.savefig(path)


def _draw(axes: "Axes", trace: Part) -> None:
    x, y = (np.array(trace[name], float) for name in "xy")
    if trace["mode"] == "lines":
        axes.plot(x, y, color=trace["line"]["color"], linewidth=SCALE * trace["line"]["width"])
    elif trace["mode"] == "text":
        for left, height, text in zip(x, y, trace["text"], strict=True):
            axes.text(left, height, _plain(text), ha="center", va="center")
    else:
        marker = trace["marker"]
        axes.errorbar(
            *(x, y, trace.get("error_y", {}).get("array"), None, "D" if "symbol" in marker else "o"),
            color=marker["color"],
            alpha=marker.get("opacity"),
            markersize=SCALE * marker["size"],
            markeredgewidth=0,
            elinewidth=1,
            label=_plain(trace["name"]),
            zorder=3,
        )


def _plain(label: str) -> str:
    return html.unescape(label.replace("<br>", "\n"))
