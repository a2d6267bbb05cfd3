"""Any table of the user's own, with a row per agent and time."""

import math
from pathlib import Path
from typing import Any

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import NUMBER, TEXT, Column
from alongside.files.source import Source
from alongside.files.table import Table
from alongside.formats.common import clock
from alongside.formats.common.labels import agent_labels, label_runs
from alongside.formats.common.names import PEOPLE
from alongside.formats.common.rows import (
    UNITS,
    ask_for_fps,
    once_per_time,
    to_scene,
    usual_speed,
    without_lost,
)
from alongside.formats.readers.own_columns import NAMES, Columns, Found, find_columns
from alongside.world.scene import Scene

LABELS = ("kind", "response", "group", "robot_type", "response_origin", "group_origin")
SLOWEST_CROWD = 0.3  # m/s; below this, steps of a second or more are likely frames or milliseconds


def recognises(source: Source, columns: Columns | None = None) -> bool:
    if source.table is None:
        return False
    try:
        return not _missing(find_columns(source.table, columns)[0])
    except AlongsideError:
        return columns is None  # two columns may be x, and the reader will say so


def read(
    source: Source, *, columns: Columns | None = None, fps: float | None = None, unit: str | None = None
) -> Scene:
    """Columns without a meaning are kept in the tracks."""
    table, path = source.required_table(), source.path
    found, header = find_columns(table, columns)
    if missing := _missing(found):
        has = f"the columns {', '.join(header)}" if header else f"{len(table.span)} columns and no header"
        example = ",".join(f"{name}=NAME" for name in missing) if header else "time,id,x,y"
        raise AlongsideError(
            f"{path} has {has}. Say which is {', '.join(missing)}, as in --columns {example} (columns=)."
        )
    # Of a time and a frame, the frame counts only with a rate.
    clock_name = "frame" if "frame" in found and (fps or "time" not in found) else "time"
    found["time"] = found.pop(clock_name)
    found.pop("frame", None)
    if clock_name == "frame" and fps is None:
        raise ask_for_fps(path)
    rows, lost = without_lost(_read_rows(table, found, header))

    how: dict[str, Any] = {"format": "table", "unit": _length_unit(path, found, unit), "columns": columns}
    if fps is None:
        time, start_ns, time_unit = clock.to_seconds(path, rows, found["time"].unit)
    elif rows.schema["time"] == NUMBER and not found["time"].unit and (rows["time"] % 1 == 0).all():
        time, start_ns, time_unit, how["fps"] = rows["time"] / fps, 0, "frames", fps
    else:
        raise AlongsideError(f"{path} has times, not whole frame numbers. Leave out --fps.")
    angles = (_radians(path, rows, name, found[name].unit) for name in ("yaw", "robot_yaw") if name in found)
    rows = rows.with_columns(time, *angles)
    rows, agents = _with_agents(path, rows)
    scene = to_scene(path, rows, how, agents, start_ns=start_ns, left_out=lost)
    if not time_unit and scene.packed.usual_step >= 1 and usual_speed(scene) < SLOWEST_CROWD:
        name = header[found["time"].position] if header else "NAME"
        raise AlongsideError(
            f"{path}: its times step by {scene.packed.usual_step:g}, which may not be seconds. State the "
            f"unit, as in --columns time_ms={name} or time_s={name}, or give --fps if they are frames."
        )
    return scene


def _missing(found: dict[str, Found]) -> list[str]:
    return [
        name for name in ("time", "x", "y") if name not in found and (name != "time" or "frame" not in found)
    ]


def _read_rows(table: Table, found: dict[str, Found], header: list[str]) -> pl.DataFrame:
    columns = {
        name: Column(position, TEXT if name in ("agent", *LABELS) else NUMBER, optional=name != "agent")
        for name, (position, _) in found.items()
    }
    columns["time"] = Column(found["time"].position, clock.cell_type(table.sampled(found["time"].position)))
    taken, others = {column.position for column in columns.values()}, []
    for position, name in enumerate(header):
        if name and position not in taken:
            while name in (*columns, *NAMES.keys() - {"frame"}, "line"):
                name += "_"
            columns[name] = Column(position, TEXT, optional=True)
            others.append(name)
    rows = table.read(columns)
    return rows.with_columns(_as_numbers(rows[name]) for name in others)


def _as_numbers(cells: pl.Series) -> pl.Series:
    """A column of the user's as numbers, if all of its cells are."""
    for kind in (pl.Int64, NUMBER):
        for part in (cells.drop_nulls()[:100], cells):  # most fail at once
            numbers = (part if kind == pl.Int64 else part.str.replace(",", ".", literal=True)).cast(
                kind, strict=False
            )
            if numbers.null_count() > part.null_count():
                break
        else:
            return numbers
    return cells


def _length_unit(path: Path, found: dict[str, Found], unit: str | None) -> str:
    stated = {found[name].unit for name in ("x", "y", "robot_x", "robot_y") if name in found} - {None}
    if "px" in stated:
        raise AlongsideError(f"{path} has positions in pixels. Convert them to {', '.join(UNITS)} first.")
    if len(units := stated | {unit} - {None}) > 1:
        raise AlongsideError(
            f"{path}: the header and --unit give {' and '.join(sorted(map(str, units)))}. Keep to one unit."
        )
    return next(iter(units), None) or "m"


def _radians(path: Path, rows: pl.DataFrame, name: str, unit: str | None) -> pl.Series:
    if unit is None:
        for line, angle in rows.filter(pl.col(name).abs() > math.tau + 0.01).select("line", name)[:1].rows():
            raise AlongsideError(
                f"{path}, line {line}: a {name} of {angle:g} may be in degrees. State the unit, as in "
                f"--columns {name}_deg=NAME or {name}_rad=NAME."
            )
    return rows[name] * math.radians(1) if unit == "deg" else rows[name]


def _with_agents(path: Path, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows without what is the same for all of an agent's, and the agents."""
    if "agent" not in rows:
        if rows["time"].is_duplicated().mean() > 0.5:  # type: ignore[operator]
            raise AlongsideError(
                f"{path} has several rows per time. Say whose they are: --columns agent=NAME."
            )
        rows = rows.with_columns(agent=pl.lit(path.stem))
    ids = [
        name
        for name in ("agent", "group")
        if name in rows and rows[name][:100].str.contains(r"[.,]0+$").any()
    ]
    rows = rows.with_columns(pl.col(ids).str.replace(r"^(-?\d+)[.,]0+$", "${1}"))
    labels = [name for name in LABELS if name in rows]
    agents = agent_labels(path, label_runs(rows, *labels))
    rows = rows.drop(labels)
    if "robot_x" in rows and "robot_y" in rows:
        ours = {
            name.removeprefix("robot_"): name for name in ("robot_x", "robot_y", "robot_yaw") if name in rows
        }
        robot = once_per_time(rows.select("line", "time", agent=pl.lit("robot"), **ours))
        rows = pl.concat([rows.drop(ours.values()), robot], how="diagonal")
        types = agents["robot_type"].drop_nulls().unique().to_list() if "robot_type" in agents else []
        added = pl.DataFrame({"agent": "robot", "robot_type": types[0] if len(types) == 1 else None})
        agents = pl.concat([agents, added], how="diagonal_relaxed") if len(robot) else agents
    return rows, _with_kinds(agents)


def _with_kinds(agents: pl.DataFrame) -> pl.DataFrame:
    """Where the table calls nobody a person, its classes are roles, and all but robots are people."""
    given = agents["kind"] if "kind" in agents else pl.repeat(None, len(agents), dtype=TEXT, eager=True)
    word = given.str.to_lowercase()
    is_robot = word.fill_null(agents["agent"].str.to_lowercase()).str.contains("robot")
    is_other = (word == "other") | (~word.is_in(PEOPLE) & word.is_in(PEOPLE).any())
    kind = (
        pl.when(is_robot)
        .then(pl.lit("robot"))
        .when(is_other)
        .then(pl.lit("other"))
        .otherwise(pl.lit("person"))
    )
    agents = agents.with_columns(kind=kind)
    return agents if (word == agents["kind"]).all() else agents.with_columns(given.alias("class"))
