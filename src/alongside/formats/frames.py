"""From rows of frame, id, x and y to a scene."""

from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.world.meta import Meta, Step
from alongside.world.scene import Scene

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
FASTEST_CROWD = 8.0  # m/s; a median speed above this is a wrong unit or rate


def in_order(path: Path, rows: pl.DataFrame) -> pl.DataFrame:
    """Sort by person and frame, and add the changes since each person's row before: frames, dx and dy."""
    rows = rows.sort("id", "frame", "line")
    same_person = pl.col("id") == pl.col("id").shift()
    changes = {"frames": "frame", "dx": "x", "dy": "y"}
    rows = rows.with_columns(
        pl.when(same_person).then(pl.col(column).diff()).alias(name) for name, column in changes.items()
    )
    not_whole = rows.filter(
        pl.any_horizontal((pl.col("id", "frame") % 1 != 0) | (pl.col("id", "frame").abs() >= 2**53))
    )
    if len(not_whole):
        line, frame, person = not_whole.sort("line").select("line", "frame", "id").row(0)
        raise AlongsideError(
            f"{path}, line {line}: the frame and the id must be whole numbers of up to 15 digits, "
            f"not {frame:g} and {person:g}. Check that the columns start with frame, id."
        )
    repeated = rows.with_columns(other=pl.col("line").shift()).filter(pl.col("frames") == 0)
    if len(repeated):
        other, line, person, frame = repeated.select("other", "line", "id", "frame").row(0)
        raise AlongsideError(
            f"{path}, lines {other} and {line}: person {person:.0f} is in frame {frame:.0f} twice. "
            "Remove one line, or give it another id."
        )
    return rows


def usual_step(rows: pl.DataFrame) -> float | None:
    """The commonest number of frames between one person's rows, or between any two if nobody has two."""
    steps = rows["frames"].drop_nulls()
    steps = steps if len(steps) else rows["frame"].unique().sort().diff().drop_nulls()
    return min(steps.mode(), default=None)


def ask_for_fps(path: Path, step: float | None) -> AlongsideError:
    example = f" Its frames step by {step:g}; if that is 0.4 s, pass --fps {step / 0.4:g}." if step else ""
    return AlongsideError(
        f"{path} does not settle its frame rate. Give --fps (fps=), in frame numbers per second.{example}"
    )


def to_scene(path: Path, rows: pl.DataFrame, format: str, fps: float, unit: str | None) -> Scene:
    """`rows` come from `in_order`. These formats are in metres unless the user says otherwise."""
    unit = unit or "m"
    metres = (pl.col("dx") ** 2 + pl.col("dy") ** 2).sqrt() * UNITS[unit]
    speed = rows.select((metres * fps / pl.col("frames")).filter(metres > 0).median()).item()
    if speed is not None and speed > FASTEST_CROWD:
        raise AlongsideError(
            f"{path}: read in {unit} at {fps:g} frames per second, its people walk at {speed:.0f} m/s. "
            f"Give the unit with --unit (unit=), one of {', '.join(UNITS)}, or the rate with --fps."
        )
    tracks = rows.select(
        time=pl.col("frame") / fps,
        agent=pl.col("id").cast(pl.Int64).cast(pl.String),
        x=pl.col("x") * UNITS[unit],
        y=pl.col("y") * UNITS[unit],
    )
    step = Step(name="read", arguments={"format": format, "fps": float(fps), "unit": unit})
    return Scene(tracks, meta=Meta(source=path.name, steps=(step,)))
