"""A day in the ATC shopping centre: CSV without a header, in Unix seconds and millimetres."""

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import EXACT, WHOLE
from alongside.files.source import Source
from alongside.formats.common.headerless import between, has_columns
from alongside.formats.common.names import AGENT, TIME, axis
from alongside.formats.common.rows import NO_ID, NOBODY, since_start, to_scene
from alongside.world.scene import Scene

COLUMNS = {
    "time": TIME,
    "agent": AGENT,
    **{name: (*axis(name), f"{name}mm") for name in "xyz"},
    "speed": ("velocity",),
    "motion_angle": ("angleofmotion",),
    "facing_angle": (),
}
TYPES = {"time": EXACT, "agent": WHOLE}
UNIX_SECONDS = (10**9, 4 * 10**9)  # from 2001 to 2096


def recognises(source: Source) -> bool:
    angle = between(-7, 7)
    tests = {
        "time": between(*UNIX_SECONDS),
        "speed": between(0),
        "motion_angle": angle,
        "facing_angle": angle,
    }
    return has_columns(source, COLUMNS, TYPES, **tests)


def read(source: Source, *, unit: str = "mm") -> Scene:
    """The facing angle is the yaw. A file has gigabytes, so height, speed and its angle are not read."""
    table = source.required_table()
    indices = table.in_order(COLUMNS, TYPES)
    wanted = {name: indices[name] for name in ("time", "agent", "x", "y", "facing_angle")}
    parts, count = [], 0
    for chunk in table.chunks(wanted):
        parts.append(_in_nanoseconds(source, chunk).filter(pl.col("agent") != NOBODY))
        count += len(chunk)
    rows = pl.concat(parts, rechunk=False)
    parts.clear()
    for name in rows.columns:  # one at a time, so that each reuses the memory that the last one freed
        rows = rows.with_columns(rows.drop_in_place(name).rechunk())
    time, start_ns = since_start(rows.drop_in_place("time"), 1)
    rows = rows.with_columns(time).rename({"facing_angle": "yaw"})
    arguments, left_out = {"format": "atc", "unit": unit}, {NO_ID: count - len(rows)}
    return to_scene(source.path, rows, arguments, start_ns=start_ns, left_out=left_out)


def _in_nanoseconds(source: Source, rows: pl.DataFrame) -> pl.DataFrame:
    is_unix = pl.col("time").is_between(*UNIX_SECONDS)
    for line, time in rows.filter(~is_unix).select("line", "time")[:1].rows():
        raise AlongsideError(
            f"{source.path}, line {line}: {float(time):g} is no Unix time in seconds. Fix the line."
        )
    return rows.with_columns(pl.col("time").to_physical().cast(WHOLE))  # EXACT has nine decimals
