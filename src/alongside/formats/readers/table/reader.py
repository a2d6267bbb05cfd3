"""Any table of the user's own, with a row per agent and time."""

import math
import re
from pathlib import Path
from typing import Any

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.columns import NUMBER, TEXT, Column
from alongside.files.source import Source
from alongside.files.table import Table
from alongside.formats.common import timestamps
from alongside.formats.common.pixels import FloorProjection, given_camera, missing_camera
from alongside.formats.common.plausibility import WALKING, usual_speed
from alongside.formats.common.rows import UNITS, missing_fps, to_scene
from alongside.formats.readers.table import poses
from alongside.formats.readers.table.agents import LABELS, refuse_hidden_ids, with_agents
from alongside.formats.readers.table.columns import (
    NAMES,
    Columns,
    FoundColumn,
    excluded,
    find_columns,
    refuse_other_units,
)
from alongside.formats.readers.table.shifted_header import refuse_shifted_header
from alongside.world.scene import Scene

POLARS_PATTERN = r"\*|\^.*\$"  # such a name would stand for several columns
SLOWEST_CLOCK = 30  # s between rows; no tracker is so slow


def recognises(source: Source, columns: Columns | None = None) -> bool:
    if source.table is None:
        return False
    try:
        return not _missing(find_columns(source.table, columns)[0])
    except AlongsideError:
        return columns is None  # two columns may be x, and the reader will say so


def read(
    source: Source,
    *,
    columns: Columns | None = None,
    fps: float | None = None,
    unit: str | None = None,
    scale: float | None = None,
    homography: PathLike | None = None,
) -> Scene:
    """Columns without a meaning are kept in the tracks. With a camera, all positions are in pixels."""
    table, path, camera = source.required_table(), source.path, given_camera(scale, homography)
    found, header = find_columns(table, columns)
    if missing := _missing(found):
        has = f"the columns {', '.join(header)}" if header else f"{len(table.span)} columns and no header"
        example = ",".join(f"{name}=NAME" for name in missing) if header else "time,id,x,y"
        raise AlongsideError(
            f"{path} has {has}. Say which is {', '.join(missing)}, as in --columns {example} (columns=)."
        )
    if header:
        table.check_header(header)
    # If the table has both a time and a frame, the frame is used only if fps is given.
    clock_name = "frame" if "frame" in found and (fps or "time" not in found) else "time"
    found["time"] = found.pop(clock_name)
    found.pop("frame", None)
    if clock_name == "frame" and fps is None:
        raise missing_fps(path)
    refuse_other_units(table, found, header)
    if (rows := _read_rows(table, found, header)).is_empty():
        raise AlongsideError(f"{path} has no rows. Export it again.")

    unit = _length_unit(path, found, ("x", "y"), unit, camera) or "m"
    refuse_shifted_header(table, found, header, rows["y"], unit)
    arguments: dict[str, Any] = {
        "format": "table",
        **(camera.arguments if camera else {"unit": unit}),
        "columns": columns,
    }
    position, time_unit, _ = found["time"]
    time_name, is_number = (header[position:] or ["NAME"])[0], rows.schema["time"] != TEXT
    if fps is None:
        rows, start_ns = timestamps.to_seconds(path, rows, time_unit, time_name)
    elif rows.schema["time"] == NUMBER and not time_unit and (rows["time"] % 1 == 0).all():
        rows, start_ns, arguments["fps"] = rows.with_columns(pl.col("time") / fps), 0, fps
    else:
        raise AlongsideError(f"{path} has times, not whole frame numbers. Leave out --fps.")
    angles = (_radians(path, rows, name, found[name].unit) for name in ("yaw", "robot_yaw") if name in found)
    rows = rows.with_columns(angles).with_columns(-pl.col([name for name in found if found[name].sign < 0]))
    if (robot_unit := _length_unit(path, found, ("robot_x", "robot_y"), None, camera) or unit) != unit:
        rows = rows.with_columns(pl.col("^robot_[xy]$") * (UNITS[robot_unit] / UNITS[unit]))
    x_name, y_name = ((header[found[axis].position :] or [""])[0] for axis in "xy")
    is_z_up = not any(found[axis].sign < 0 for axis in "xy") and "z" not in (x_name + y_name).lower()
    if "yaw" not in found.keys() | excluded(columns) and is_z_up:
        rows = poses.with_yaw(rows)
    if "agent" not in found.keys() | excluded(columns):
        others = [name for name in rows.columns if name in header and name not in (*found, "frame")]
        scaled = rows.with_columns(pl.col("x", "y") * UNITS[unit]).drop_nulls(["x", "y"])
        refuse_hidden_ids(path, camera.project(scaled)[0] if camera else scaled, others)
    kind = None if "agent" in found else poses.kind_of_owner(path, rows, x_name)
    rows, agents, lost = with_agents(path, rows, kind)
    if camera:
        rows, unseen = camera.project(rows)
        lost |= unseen
    else:
        poses.refuse_other_up(path, rows, {"x": x_name, "y": y_name}, found, unit)
    scene = to_scene(path, rows, arguments, agents, start_ns=start_ns, left_out=lost)
    if is_number and not time_unit and fps is None:
        _refuse_slow_clock(path, scene, time_name)
    return scene


def _refuse_slow_clock(path: Path, scene: Scene, name: str) -> None:
    """Refuse times without a unit whose steps are too long for seconds, such as milliseconds since boot."""
    step = scene.packed.usual_step
    if step > SLOWEST_CLOCK or (step >= 1 and usual_speed(scene) < WALKING[0]):
        raise AlongsideError(
            f"{path}: its times step by {step:g}, which may not be seconds. State the unit, as in --columns "
            f"time_ms={name}, time_ns={name} or time_s={name}, or give --fps if they are frames."
        )


def _missing(found: dict[str, FoundColumn]) -> list[str]:
    return [
        name for name in ("time", "x", "y") if name not in found and (name != "time" or "frame" not in found)
    ]


def _read_rows(table: Table, found: dict[str, FoundColumn], header: list[str]) -> pl.DataFrame:
    columns = {
        name: Column(
            position,
            TEXT if name in ("agent", "date", *LABELS) else NUMBER,
            optional=name != "agent",
            verbatim=name == "agent",
        )
        for name, (position, *_) in found.items()
    }
    columns["time"] = Column(
        found["time"].position, timestamps.cell_type(table.sampled(found["time"].position))
    )
    taken, others = {column.position for column in columns.values()}, {}
    for position, name in enumerate(header):
        if name and position not in taken:
            while name in (*columns, *NAMES.keys() - {"frame"}, "line") or re.fullmatch(POLARS_PATTERN, name):
                name += "_"
            columns[name] = Column(position, TEXT, optional=True, verbatim=True)
            others[name] = position
    rows = table.read(columns)
    return rows.with_columns(table.typed(position, rows[name]) for name, position in others.items())


def _length_unit(
    path: Path,
    found: dict[str, FoundColumn],
    axes: tuple[str, str],
    unit: str | None,
    camera: FloorProjection | None,
) -> str | None:
    stated = {found[name].unit for name in axes if name in found}
    if camera:
        for other in {*stated, unit} - {"px", None}:
            raise AlongsideError(
                f"{path}: --scale and --homography take pixels, but the header or --unit says {other}. "
                "Leave out one of the two."
            )
        return None
    if "px" in stated:
        raise missing_camera(path)
    if len(units := {*stated, unit} - {None}) > 1:
        raise AlongsideError(
            f"{path}: the header and --unit give {' and '.join(sorted(map(str, units)))}. Keep to one unit."
        )
    return next(iter(units), None)


def _radians(path: Path, rows: pl.DataFrame, name: str, unit: str | None) -> pl.Series:
    if unit is None:
        for line, angle in rows.filter(pl.col(name).abs() > math.tau + 0.01).select("line", name)[:1].rows():
            raise AlongsideError(
                f"{path}, line {line}: a {name} of {angle:g} may be in degrees. State the unit, as in "
                f"--columns {name}_deg=NAME or {name}_rad=NAME."
            )
    return rows[name] * math.radians(1) if unit == "deg" else rows[name]
