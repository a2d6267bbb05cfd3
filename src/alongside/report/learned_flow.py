"""Plots of what a site memory would learn: arrows for where people go next, and circles where they stop."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from alongside.predict.forecast import STEP, STEPS
from alongside.predict.history import OBSERVED
from alongside.predict.learned.views import Points
from alongside.predict.site.features import STANDING, WHOLE_HISTORY
from alongside.predict.site.recent_tracks import (
    JITTER,
    SHORTEST_PAST,
    TOP_SPEED,
    UNSEEN,
    WINDOW,
    ObservedWindows,
    ResampledTrack,
)
from alongside.predict.watching import in_sequence
from alongside.report import maps
from alongside.report.plotting import Part, colour
from alongside.report.track_plots import Plot
from alongside.world.filled import without_filled
from alongside.world.resampling import split_at_gaps
from alongside.world.scene import Scene

MOST_PLOTS, FEWEST_WINDOWS, MOST_WINDOWS = 3, 200, 30_000
CELLS, SMALLEST_CELL = 22, 0.5  # along the longer side; m
SECTORS, MOST_ARROWS, FEWEST = 8, 2, 4  # of heading; in a cell; windows that make an arrow or a stop
AHEAD = 4  # steps of a future that an arrow follows
HEADINGS = ("to +x", "to +y", "to −x", "to −y")


def flow_plots(scenes: Mapping[str, Scene]) -> list[Plot]:
    """A plot for each of the few sites with the most measured points, if it has enough tracks."""
    measured = {name: kept for name, one in scenes.items() if len((kept := without_filled(one)).points)}
    sites = sorted(in_sequence(measured), key=lambda site: -sum(len(one.points) for one in site.values()))
    return [plot for site in sites[:MOST_PLOTS] if (plot := _plot(site))]


def _plot(site: Mapping[str, Scene]) -> Plot | None:
    found, count = [], 0
    for windows in (windows for scene in site.values() for windows in _windows(scene)):
        found.append(windows)
        if (count := count + len(windows.stays)) >= MOST_WINDOWS:
            break
    if count < FEWEST_WINDOWS:
        return None
    points, stays = (np.concatenate(part) for part in zip(*found, strict=True))
    here, step = points[:, OBSERVED - 1], points[:, OBSERVED - 1] - points[:, OBSERVED - 2]
    low, high = complex(here.real.min(), here.imag.min()), complex(here.real.max(), here.imag.max())
    cell = max((high - low).real / CELLS, (high - low).imag / CELLS, SMALLEST_CELL)
    walks = pl.DataFrame(
        {"x": here.real, "y": here.imag, "stay": stays, "speed": abs(step) / STEP}
        | {"column": (here - low).real // cell, "row": (here - low).imag // cell}
        | {"sector": np.rint(np.angle(step) / (2 * np.pi) * SECTORS) % SECTORS}
    ).with_row_index()
    (name, scene), border = next(iter(site.items())), cell * (1 + 1j)
    traces = [
        *maps.walls(scene.workspace, (low + high) / 2),
        *_stops(walks.filter(pl.col("stay") > WHOLE_HISTORY)),
        *_arrows(walks.filter(pl.col("speed") > STANDING), points[:, OBSERVED - 1 : OBSERVED + AHEAD], cell),
    ]
    source = name if len(site) == 1 else f"{len(site):,} scenes of {scene.meta.site}"
    caption = (
        f"What stride's site memory learns from {count * STEP / 60:,.0f} person-minutes of tracks"
        f"{' in ' + source if source else ''}. An arrow shows where people usually go next from a cell of "
        f"{cell:.1f} m, with a larger head where more of them do. A circle grows with the time that people "
        "stand there."
    )
    return Plot(maps.floor("Learned flow", traces, low - border, high + border, ("x, m", "y, m")), caption)


def _windows(scene: Scene) -> Iterator[ObservedWindows]:
    """The windows that `RecentTracks` would give, a whole track at a time."""
    people = set(scene.agents["agent"].filter(scene.is_a("person")))
    for piece in (piece for piece in split_at_gaps(scene) if piece.agent in people):
        points = piece.at(np.arange(piece.times[0], piece.times[-1] + 1e-6, STEP)) @ (1, 1j)
        jumps = np.flatnonzero(abs(np.diff(points)) > JITTER + TOP_SPEED * STEP) + 1
        for part in (part for part in np.split(points, jumps) if len(part) >= SHORTEST_PAST + STEPS):
            track, stays = ResampledTrack(0, part[0]), []
            for tick, point in enumerate(part[:-STEPS].tolist()):
                track.append(tick, point)  # at its own tick, so nothing is interpolated
                stays.append(track.stays[-1])
            padded = np.concatenate([np.full(OBSERVED - SHORTEST_PAST, UNSEEN), part])
            yield ObservedWindows(sliding_window_view(padded, WINDOW), np.array(stays[SHORTEST_PAST - 1 :]))


def _arrows(walks: pl.DataFrame, futures: Points, cell: float) -> list[Part]:
    flows = (
        walks.group_by("column", "row", "sector", maintain_order=True)
        .agg("index", count=pl.len())
        .filter(pl.col("count") >= FEWEST)
        .filter(pl.col("count").rank("ordinal", descending=True).over("column", "row") <= MOST_ARROWS)
    )
    most, lines = (
        max(flows["count"], default=1),
        list[list[tuple[complex | None, float]]]([] for _ in HEADINGS),
    )
    for rows in flows["index"]:
        path = futures[rows.to_numpy()].mean(axis=0)
        path = path[0] + (path - path[0]) * 0.85 * cell / max(abs(np.diff(path)).sum(), 1e-9)
        sizes = [*[0.0] * AHEAD, round(4 + 9 * (len(rows) / most) ** 0.5, 1)]
        heading = round(float(np.angle(path[-1] - path[0])) / (np.pi / 2)) % len(HEADINGS)
        lines[heading] += [*zip(path.round(2).tolist(), sizes, strict=True), (None, 0.0)]
    return [
        {"type": "scatter", "mode": "lines+markers", "name": name, "hoverinfo": "skip"}
        | {
            part: [None if at is None else getattr(at, of) for at, _ in own]
            for part, of in (("x", "real"), ("y", "imag"))
        }
        | {"line": {"color": colour(place), "width": 1.2}}
        | {
            "marker": {
                "symbol": "arrow",
                "angleref": "previous",
                "size": [size for _, size in own],
                "line": {"width": 0},
                "opacity": 1,
            }
        }
        for place, (name, own) in enumerate(zip(HEADINGS, lines, strict=True))
        if own
    ]


def _stops(walks: pl.DataFrame) -> list[Part]:
    stops = walks.group_by("column", "row", maintain_order=True).agg(
        pl.mean("x", "y"), seconds=STEP * pl.len()
    )
    stops = stops.filter(pl.col("seconds") >= FEWEST * STEP).select(pl.col("x", "y", "seconds").round(2))
    seconds = stops["seconds"].to_numpy()
    if not len(seconds):
        return []
    marker = {
        "size": (5 + 25 * np.sqrt(seconds / seconds.max())).round(1).tolist(),
        "color": colour(7),
        "opacity": 0.35,
    }
    labels = {"text": [f"{one:,.0f} s" for one in seconds], "hoverinfo": "text", "marker": marker}
    return [
        {"type": "scatter", "mode": "markers", "name": "stops"}
        | stops["x", "y"].to_dict(as_series=False)
        | labels
    ]
