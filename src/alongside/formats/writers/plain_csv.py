"""A plain table with a row per agent and time, which the `table` reader reads back."""

from pathlib import Path

import polars as pl

from alongside.files.columns import EXACT, key
from alongside.formats.common.timestamps import UNIX_SECONDS
from alongside.formats.readers.table.agents import LABELS
from alongside.formats.readers.table.columns import KNOWN
from alongside.formats.writers.cells import as_cells, inert
from alongside.formats.writers.losses import not_kept
from alongside.world.categories import KINDS
from alongside.world.scene import Scene

WITH_UNITS = {"x": "x_m", "y": "y_m", "yaw": "yaw_rad"}


def write(scene: Scene, path: Path) -> list[str]:
    tracks = scene.points
    plain = tracks.drop("time", *WITH_UNITS, strict=False).select(
        pl.selectors.numeric() | pl.selectors.boolean() | pl.selectors.string(include_categorical=True)
    )
    notes = not_kept(scene, KINDS, [*WITH_UNITS, *LABELS, *plain.columns])
    columns, owners = [_clock(scene)], pl.Series(scene.owners())
    for labels in scene.agents.select(pl.selectors.by_name("agent", *LABELS, require_all=False)):
        if labels.null_count() < len(labels):
            cells, changed = as_cells(labels)
            columns.append(cells.gather(owners))
            notes += changed
    columns[3:3] = [tracks[name].alias(header) for name, header in WITH_UNITS.items() if name in tracks]

    for own in plain:
        name = own.name
        if key(name) in KNOWN and KNOWN[key(name)][0] != "frame":  # it would be read as one of ours
            while key(name) in KNOWN or name in tracks:
                name = f"own_{name}"
            notes.append(f"The column {own.name} is called {name}.")
        if not own.dtype.is_numeric() and own.dtype != pl.Boolean:
            text = own.cast(pl.String)
            if text.str.contains(r"[\r\n]").any():
                notes.append(f"Line breaks in {own.name} become spaces.")
            own = inert(text.str.replace_all(r"[\r\n]", " "))
        columns.append(own.alias(inert(pl.Series([name]))[0]))
    pl.DataFrame(columns).write_csv(path, datetime_format="%Y-%m-%dT%H:%M:%S%.9f")
    return notes


def _clock(scene: Scene) -> pl.Series:
    """The time column: plain seconds if the scene has no clock, else timestamps exact to the nanosecond."""
    time = scene.points["time"]
    if not scene.start_ns:
        return time.alias("time_s")
    stamps = (time * 1e9).round().cast(pl.Int64) + scene.start_ns
    if (stamps > UNIX_SECONDS[0] * 1e9).all():
        return (stamps.cast(EXACT) / 10**9).cast(EXACT).alias("time_s")
    return stamps.cast(pl.Datetime("ns"))  # a simulator's clock, which as a number would pass for no clock
