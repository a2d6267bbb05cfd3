"""The look that all plots share. A figure is the plain data that Plotly draws in the page."""

import html
import re
import textwrap
from typing import Any

PALETTE = ("#0b66c3", "#e07b1a", "#2f8f5b", "#a23ea8", "#1aa3b0", "#8a6d3b", "#d1242f", "#5f6b7a")
INK = "#1c2430"

Figure = dict[str, Any]
Part = dict[str, Any]  # a trace or an axis


def figure(title: str, traces: list[Part], x_axis: Part, y_axis: Part, **layout: Any) -> Figure:
    return {
        "data": traces,
        "layout": {
            "title": {
                "text": title,
                "x": 0,
                "y": 1,
                "pad": {"t": 10},
                "yanchor": "top",
                "font": {"size": 15},
            },
            "font": {"family": "system-ui, sans-serif"},
            "height": 340,
            "margin": {"l": 55, "r": 10, "t": 65, "b": 45},
            "showlegend": True,
            # web/charts.js adds height for the title and the legend, however many lines they take.
            "legend": {
                "orientation": "h",
                "y": 1,
                "yanchor": "bottom",
                "maxheight": 5000,
                "traceorder": "normal",
            },
            "hoverlabel": {"namelength": -1},
            "xaxis": x_axis,
            "yaxis": y_axis,
            **layout,
        },
    }


def axis(title: str, **settings: Any) -> Part:
    return {"title": {"text": title}, **settings}


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def as_text(name: str) -> str:
    """Escape a label, since Plotly would interpret HTML tags and links in it."""
    return html.escape(name, quote=False)


def wrapped(name: str, width: int) -> str:
    """An escaped label, wrapped at `width` characters. It is never cut: names may differ only at the end."""
    breakable = re.sub(r"(?<=[_/])", "\t", name)  # a tab marks where else a line may end
    lines = textwrap.wrap(breakable, width, expand_tabs=False, replace_whitespace=False)
    return "<br>".join(as_text(line.replace("\t", "")) for line in lines)
