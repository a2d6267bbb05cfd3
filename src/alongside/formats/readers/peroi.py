"""PeRoI's CSV: a row per person and frame, with the robot's position and the person's response."""

from collections import Counter
from collections.abc import Mapping

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import NUMBER, TEXT, WHOLE, Column, key
from alongside.files.distinct import distinct, factorised
from alongside.files.source import Source
from alongside.formats.common.labels import agent_labels, count_labels
from alongside.formats.common.names import RESPONSE_WORDS
from alongside.formats.common.rows import (
    missing_fps,
    robot_rows,
    since_start,
    to_scene,
    without_lost,
    without_repeats,
)
from alongside.world.scene import Scene

# Each column's name here, then its name in the file, type, and whether it may be empty.
# Distance_Increment follows from the rest.
COLUMNS = {
    "time": ("Frame_Number", WHOLE, False),
    "agent": ("Pedestrian_ID", WHOLE, False),
    "x": ("X_Position", NUMBER, True),
    "y": ("Y_Position", NUMBER, True),
    "present": ("Robot_Presence", TEXT, True),
    "robot_type": ("Robot_Type", TEXT, True),
    "response": ("Robot_Influence", TEXT, True),
    "robot_x": ("X_Robot", NUMBER, True),
    "robot_y": ("Y_Robot", NUMBER, True),
}
HEADER = [name for name, _, _ in COLUMNS.values()]
ORIGIN = "Influence_Origin"  # our own addition, where a response is the heuristic's
PRESENT, ABSENT = ("1", "1.0", "1,0", "true", "yes"), ("0", "0.0", "0,0", "false", "no")
ROBOT_TYPES = {name.lower(): name for name in ("HSR", "Go1", "MPO700")}
EARLIEST_STAMP = 10**11  # ms; a smaller Frame_Number is an index
LATEST_STAMP = 9 * 10**12  # ms; in 2255


def recognises(source: Source) -> bool:
    return source.table is not None and len(source.table.locate(*HEADER)) >= len(HEADER) - 2


def read(source: Source, *, fps: float | None = None, unit: str = "m") -> Scene:
    """Frame_Number is Unix time in milliseconds. Each type of robot is one agent, named after it."""
    table = source.required_table()
    indices = table.locate_to_read(*HEADER, ORIGIN)
    for name in (name for name in HEADER if name not in indices):
        raise AlongsideError(f"{source.path} lacks PeRoI's column {name}. Add it, or give --format table.")
    columns = {name: Column(indices[name], kind, empty) for name, kind, empty in COLUMNS.values()}
    ours = dict(zip(HEADER, COLUMNS, strict=True))
    if ORIGIN in indices:
        columns[ORIGIN], ours[ORIGIN] = Column(indices[ORIGIN], TEXT, optional=True), "response_origin"
    people, robots, labels, unused = [], [], [], Counter[str]()
    for cells in table.chunks(columns):  # only what differs from row to row is kept
        chunk = cells.rename(ours)
        people.append(chunk.select("line", "time", _as_category(chunk["agent"]), "x", "y"))
        beside = chunk.filter(_presence(source, chunk))
        labels.append(count_labels(beside, *(name for name in ours.values() if name.startswith("response"))))
        robots.append(robot_rows(beside, _as_category(beside["robot_type"].fill_null("robot"), ROBOT_TYPES)))
        unused.update(_unused(chunk, beside))
    known = {"", *map(key, (*columns, "Distance_Increment"))}
    for name in (name for name in table.header(known) if key(name) not in known):
        unused[f"cell of the column {name}"] = sum(map(len, people))
    rows, lost = without_lost(pl.concat(people))
    robot_track = without_repeats(pl.concat(robots))
    rows = pl.concat([rows, robot_track])
    del people, robots

    arguments: dict[str, object] = {"format": "peroi", "unit": unit}
    if (rows["time"] < EARLIEST_STAMP).all():
        if fps is None:
            raise missing_fps(source.path)
        time, start_ns, arguments = rows["time"] / fps, 0, arguments | {"fps": fps}
    elif fps is not None:
        raise AlongsideError(f"{source.path} has Unix times as its frame numbers. Leave out --fps.")
    else:
        _check_stamps(source, rows)
        time, start_ns = since_start(rows["time"], 10**6)
    rows = rows.with_columns(time)
    robot_agents = robot_track.select(pl.col("agent").unique().cast(TEXT)).with_columns(
        kind=pl.lit("robot"), robot_type=pl.col("agent").replace("robot", None)
    )
    agents = pl.concat([agent_labels(source.path, pl.concat(labels)), robot_agents], how="diagonal")
    return to_scene(source.path, rows, arguments, agents, start_ns=start_ns, left_out=lost | unused)


def _unused(chunk: pl.DataFrame, beside: pl.DataFrame) -> dict[str, int]:
    """Count the values that cannot be used. `beside` are the rows that have a robot."""

    def responses(rows: pl.DataFrame) -> int:
        return int(rows["response"].drop_nulls().str.to_lowercase().is_in(list(RESPONSE_WORDS)).sum())

    has_others = chunk["response"].count() > beside["response"].count()
    return {
        "response without a robot": responses(chunk) - responses(beside) if has_others else 0,
        "no position of the robot": int((beside["robot_x"].is_null() | beside["robot_y"].is_null()).sum()),
    }


def _check_stamps(source: Source, rows: pl.DataFrame) -> None:
    """A stamp that has lost a digit is a tenth of the others."""
    earliest, latest = rows.select(pl.min("time"), latest=pl.max("time")).row(0)
    if latest > min(5 * earliest, LATEST_STAMP):
        stamp = latest if latest > LATEST_STAMP else earliest
        line = rows.filter(pl.col("time") == stamp)["line"][0]
        raise AlongsideError(
            f"{source.path}, line {line}: Frame_Number must be Unix time in milliseconds, such as "
            f"1769868309000, not {stamp}. Fix the line, or convert the column."
        )


def _presence(source: Source, chunk: pl.DataFrame) -> pl.Series:
    words = distinct(chunk["present"].drop_nulls())
    for word in (word for word in words if word.lower() not in PRESENT + ABSENT):
        line = chunk.filter(pl.col("present") == word)["line"][0]
        raise AlongsideError(f"{source.path}, line {line}: Robot_Presence must be 1 or 0, not {word!r}.")
    present = chunk["present"].is_in([word for word in words if word.lower() in PRESENT])
    return present.fill_null(chunk["robot_x"].is_not_null())


def _as_category(ids: pl.Series, spellings: Mapping[str, str] | None = None) -> pl.Series:
    """Categories take a quarter of the room of text. Only the distinct ids pass through text."""
    found, codes = factorised(ids)
    names = found.cast(TEXT)
    if spellings:
        names = pl.Series([spellings.get(name.lower(), name) for name in names], dtype=TEXT)
    return names.cast(pl.Categorical).gather(codes).rename(ids.name)
