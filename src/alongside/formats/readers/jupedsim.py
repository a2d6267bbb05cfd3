"""JuPedSim's SQLite output, with its walkable area.

Version 1 has one geometry. Version 2 lets it change from frame to frame, and 3 drops the orientation.
"""

import sqlite3
from contextlib import closing
from itertools import chain

import polars as pl
import shapely

from alongside.checks import check_positive
from alongside.errors import AlongsideError, within
from alongside.files.columns import NUMBER, WHOLE, number_in
from alongside.files.source import Source
from alongside.formats.common.rows import to_scene
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

VERSIONS = ("1", "2", "3")
COLUMNS = {"frame": NUMBER, "id": WHOLE, "pos_x": NUMBER, "pos_y": NUMBER, "ori_x": NUMBER, "ori_y": NUMBER}
BATCH = 200_000  # rows held as Python objects at once


def recognises(source: Source) -> bool:
    """By the schema, which lies on the file's first pages."""
    return source.start.startswith(b"SQLite format 3") and b"trajectory_data" in source.start


def read(source: Source) -> Scene:
    path = source.path
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            about = {name: str(value) for name, value in database.execute("SELECT key, value FROM metadata")}
            if (version := about.get("version")) not in VERSIONS:
                raise AlongsideError(
                    f"{path} has JuPedSim's format version {version}, and {', '.join(VERSIONS)} are known. "
                    "Upgrade alongside, or export a table with time, id, x and y."
                )
            rows = _rows(database, list(COLUMNS)[: 4 if version == "3" else 6])
            areas = [shapely.from_wkt(text) for (text,) in database.execute("SELECT wkt FROM geometry")]
            floor = shapely.union_all(areas) if areas else None  # wherever people could walk at some time
    except (sqlite3.Error, shapely.errors.ShapelyError, pl.exceptions.PolarsError, TypeError) as error:
        raise source.damaged(error) from error
    check_positive(f"{path}: fps", fps := number_in(about.get("fps", "")) or 0)
    tracks = rows.select(time=pl.col("frame") / fps, agent="id", x="pos_x", y="pos_y")
    if "ori_x" in rows:  # it is (0, 0) until the agent has moved
        is_known = (pl.col("ori_x") != 0) | (pl.col("ori_y") != 0)
        tracks = tracks.hstack(rows.select(yaw=pl.when(is_known).then(pl.arctan2("ori_y", "ori_x"))))
    with within(path):
        workspace = None if floor is None else Workspace(floor)
    return to_scene(path, tracks, {"format": "jupedsim", "version": int(version)}, workspace=workspace)


def _rows(database: sqlite3.Connection, names: list[str]) -> pl.DataFrame:
    cursor = database.execute(f"SELECT {', '.join(names)} FROM trajectory_data")
    schema = {name: COLUMNS[name] for name in names}
    batches = iter(lambda: cursor.fetchmany(BATCH), [])
    return pl.concat(pl.DataFrame(batch, schema, orient="row") for batch in chain([[]], batches))
