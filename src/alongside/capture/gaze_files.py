"""Gaze as small tables, which any eye tracker's export can be turned into."""

from pathlib import Path

import polars as pl

from alongside.capture.named_columns import NoRowsError, check_sample_rate, read_named, refuse_rows, table_at
from alongside.files.columns import NUMBER
from alongside.world.arrays import Floats

SLOWEST, LATEST = 2, 24 * 3600  # s: the longest step between samples, and the latest time
SECONDS = "Give times in seconds from the start of the video"


def read_image_gaze(path: Path) -> Floats:
    """Return rows of time, x and y, in order of time, without blinks and gaze outside the picture."""
    rows = _read(path, ("time", "x", "y"), gaps=("x", "y")).drop_nulls()
    inside = pl.col("x").is_between(0, 1) & pl.col("y").is_between(0, 1)
    problem = "x and y must be fractions of the picture, from 0 to 1. Divide pixels by its width and height"
    refuse_rows(path, rows, ~inside & (inside.mean() < 0.5), problem)
    check_sample_rate(path, rows["time"].sort().to_numpy(), SLOWEST, SECONDS)
    return rows.filter(inside).select("time", "x", "y").sort("time").to_numpy()


def read_intervals(path: Path) -> Floats:
    """Return rows of start and end, in order of their starts."""
    rows = _read(path, ("start", "end"))
    refuse_rows(path, rows, pl.col("end") < pl.col("start"), "the end is before the start. Fix the line")
    return rows.select("start", "end").sort("start").to_numpy()


def _read(path: Path, names: tuple[str, ...], gaps: tuple[str, ...] = ()) -> pl.DataFrame:
    try:
        rows = read_named(table_at(path, names[0]), names, gaps=gaps)
    except NoRowsError:
        return pl.DataFrame(schema=dict.fromkeys(("line", *names), NUMBER))
    refuse_rows(path, rows, pl.col(names[0]).abs() > LATEST, f"the time is beyond a day. {SECONDS}")
    return rows
