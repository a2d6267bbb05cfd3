"""NavWareSet's CSV: a robot with one person, or with up to five, at 10 Hz."""

import re
from pathlib import Path
from typing import Any

import polars as pl
import shapely
from pydantic import BaseModel

from alongside.errors import AlongsideError
from alongside.files.columns import WHOLE, Column
from alongside.files.json_file import read_json
from alongside.files.source import Source
from alongside.formats.common.rows import since_start, to_scene, without_lost
from alongside.world.scene import Scene
from alongside.world.workspace import Workspace

ROBOT = {"robot_x": "x", "robot_y": "y", "robot_yaw_rad": "yaw"}
ONE_PERSON = ("x", "y", "column")
CROWD = tuple(f"{axis}{number}" for number in range(1, 6) for axis in "xy")
CELL = 0.05  # m: the spacing of the occupancy points

# The numbers of each scenario's scenes, under these drivers.
DRIVERS = [(robot, manner) for robot in ("HSR", "Jackal") for manner in ("compliant", "non-compliant")]
SCENES = {
    "frontal approach": ((1, 27), (8, 34), (15, 41), (21, 47)),
    "pedestrian obstruction": ((2, 28), (9, 35), (16, 42), (22,)),
    "blind corner": ((3, 29), (10, 36), (17, 43), (23, 49)),
    "perpendicular crossing": ((5, 31), (12, 38), (19, 45), (25, 51)),
    "circular crossing": ((6, 32), (13, 39), (20, 46), (26, 52)),
}
SETTINGS = {
    number: (scenario, *driver)
    for scenario, by_driver in SCENES.items()
    for driver, numbers in zip(DRIVERS, by_driver, strict=True)
    for number in numbers
}


def recognises(source: Source) -> bool:
    found = source.table.locate("timestamp", *ROBOT, "column", "x1") if source.table else {}
    return len(found) > len(ROBOT) + 1


def read(source: Source, *, unit: str = "m") -> Scene:
    """The file's name gives the scene's number, and so its scenario, robot and manner of driving."""
    table = source.required_table()
    indices = table.locate_to_read("timestamp", *ROBOT, *ONE_PERSON, *CROWD)
    people = [number for number in "12345" if f"x{number}" in indices or f"y{number}" in indices]
    needed = ("timestamp", *ROBOT, *([axis + number for number in people for axis in "xy"] or ONE_PERSON))
    for name in (name for name in needed if name not in indices):
        raise AlongsideError(
            f"{source.path} lacks NavWareSet's column {name}. Add it, or give --format table."
        )
    whole = ("timestamp", "column")
    rows = table.read(
        {
            name: Column(indices[name], WHOLE) if name in whole else Column(indices[name], optional=True)
            for name in needed
        }
    )
    time, start_ns = since_start(rows["timestamp"], 1)

    def track(agent: pl.Series | str, names: dict[str, str]) -> pl.DataFrame:
        columns = {ours: rows[theirs] for theirs, ours in names.items()}
        return pl.DataFrame({"line": rows["line"], "time": time, "agent": agent, **columns})

    tracks = [track(number, {f"x{number}": "x", f"y{number}": "y"}) for number in people]
    tracks = tracks or [track(rows["column"].cast(pl.String), {"x": "x", "y": "y"})]
    found, lost = without_lost(pl.concat([*tracks, track("robot", ROBOT)], how="diagonal"))
    number = re.match(r"(?:track_scene)?(\d+)_", source.path.name.lower())
    site, robot_type, condition = SETTINGS.get(int(number[1]) if number else 0, (None, None, None))
    agents = pl.DataFrame(
        {"agent": "robot", "kind": "robot", "robot_type": pl.Series([robot_type], dtype=pl.String)}
    )
    workspace = _occupancy(source.path.with_name(f"{number[1]}_occupancy_xy_points.json")) if number else None
    meta: dict[str, Any] = {"site": site, "condition": condition, "left_out": lost}
    arguments = {"format": "navwareset", "unit": unit}
    return to_scene(source.path, found, arguments, agents, start_ns=start_ns, workspace=workspace, **meta)


class _Point(BaseModel):
    x: float
    y: float


def _occupancy(path: Path) -> Workspace | None:
    if not path.is_file():
        return None
    points = shapely.points([(point.x, point.y) for point in read_json(path, list[_Point])])
    # Wide enough for neighbouring cells to merge, however the map is turned.
    cells = shapely.union_all(shapely.buffer(points, CELL * 0.75, quad_segs=1))
    return Workspace(obstacles=shapely.get_parts(cells.simplify(CELL / 2)))
