"""PeRoI's CSV: a row per person and frame, with the robot's position and the person's response."""

from collections.abc import Mapping

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import NUMBER, TEXT, WHOLE, Column
from alongside.files.source import Source
from alongside.formats.common.labels import agent_labels, label_runs
from alongside.formats.common.rows import ask_for_fps, once_per_time, since_start, to_scene, without_lost
from alongside.world.scene import Scene
from alongside.world.tables import factorised

# Ours, with the file's name, type, and whether it may be empty. Distance_Increment follows from the rest.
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


def recognises(source: Source) -> bool:
    return source.table is not None and len(source.table.locate(*HEADER)) >= len(HEADER) - 2


def read(source: Source, *, fps: float | None = None, unit: str = "m") -> Scene:
    """Frame_Number is Unix time in milliseconds. Each type of robot is one agent, named after it."""
    table = source.required_table()
    places = table.locate(*HEADER, ORIGIN)
    for name in (name for name in HEADER if name not in places):
        raise AlongsideError(f"{source.path} lacks PeRoI's column {name}. Add it, or give --format table.")
    columns = {ours: Column(places[name], kind, empty) for ours, (name, kind, empty) in COLUMNS.items()}
    if ORIGIN in places:
        columns["response_origin"] = Column(places[ORIGIN], TEXT, optional=True)
    people, robots, labels = [], [], []
    for chunk in table.chunks(columns):  # only what differs from row to row is kept
        people.append(chunk.select("line", "time", _as_category(chunk["agent"]), "x", "y"))
        beside = chunk.filter(_presence(source, chunk))
        labels.append(label_runs(beside, *(name for name in columns if name.startswith("response"))))
        names = _as_category(beside["robot_type"].fill_null("robot"), ROBOT_TYPES)
        robots.append(once_per_time(beside.select("line", "time", agent=names, x="robot_x", y="robot_y")))
    rows, lost = without_lost(pl.concat(people))
    robot_rows = once_per_time(pl.concat(robots))
    rows = pl.concat([rows, robot_rows])
    del people, robots

    how: dict[str, object] = {"format": "peroi", "unit": unit}
    if (rows["time"] < EARLIEST_STAMP).all():
        if fps is None:
            raise ask_for_fps(source.path)
        time, start_ns, how = rows["time"] / fps, 0, how | {"fps": fps}
    elif fps is not None:
        raise AlongsideError(f"{source.path} has Unix times as its frame numbers. Leave out --fps.")
    else:
        time, start_ns = since_start(rows["time"], 10**6)
    rows = rows.with_columns(time)
    robot_agents = robot_rows.select(pl.col("agent").unique().cast(TEXT)).with_columns(
        kind=pl.lit("robot"), robot_type=pl.col("agent").replace("robot", None)
    )
    agents = pl.concat([agent_labels(source.path, pl.concat(labels)), robot_agents], how="diagonal")
    return to_scene(source.path, rows, how, agents, start_ns=start_ns, left_out=lost)


def _presence(source: Source, chunk: pl.DataFrame) -> pl.Series:
    words = chunk["present"].drop_nulls().rle().struct.field("value").unique()
    for word in words.filter(~words.str.to_lowercase().is_in(PRESENT + ABSENT))[:1]:
        line = chunk.filter(pl.col("present") == word)["line"][0]
        raise AlongsideError(f"{source.path}, line {line}: Robot_Presence must be 1 or 0, not {word!r}.")
    present = chunk["present"].is_in(words.filter(words.str.to_lowercase().is_in(PRESENT)).to_list())
    return present.fill_null(chunk["robot_x"].is_not_null())


def _as_category(ids: pl.Series, spellings: Mapping[str, str] | None = None) -> pl.Series:
    """Categories take a quarter of the room of text. Only the distinct ids pass through text."""
    distinct, places = factorised(ids)
    names = distinct.cast(TEXT)
    if spellings:
        names = pl.Series([spellings.get(name.lower(), name) for name in names], dtype=TEXT)
    return names.cast(pl.Categorical).gather(places).rename(ids.name)
