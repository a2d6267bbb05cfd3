"""THÖR's Qualisys TSV, of single markers or of rigid bodies (the files that end in _6D), in millimetres."""

import re
from collections import defaultdict

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.source import Source
from alongside.files.text import decoded
from alongside.formats.common.mocap import MocapExport, has_entry, joined
from alongside.formats.common.rows import to_scene
from alongside.world.scene import Scene

# "Helmet_2 - 3 X" starts a marker's three columns, and "Helmet_2 X" a body's.
FIRST_COLUMN = re.compile(r"(.+?)(?: ?- ?\d+|(?<=\d)[ _]+\d+)?[ _]X", re.IGNORECASE)
ROBOTS = {"citi": "CitiTruck", "darko": "DARKO"}  # by the start of a body's name


def recognises(source: Source) -> bool:
    return has_entry(source, "no_of_frames") and "helmet_" in decoded(source.start).lower()


def read(source: Source, *, unit: str = "mm") -> Scene:
    export = MocapExport(source)
    bodies = defaultdict(list)
    for at, cells in enumerate(zip(export.header, export.header[1:], export.header[2:], strict=False)):
        if (found := FIRST_COLUMN.fullmatch(cells[0])) and [cell[-1:].lower() for cell in cells] == [*"xyz"]:
            bodies[found[1]].append(range(at, at + 3))
    if not bodies:
        raise AlongsideError(f"{source.path} has no column such as 'Helmet_2 - 1 X'. Export 3D or 6D data.")
    frames = export.read((at for body in bodies.values() for marker in body for at in marker), "NO_OF_FRAMES")
    rows, left_out = joined([frames.centre_track(name, markers) for name, markers in bodies.items()])
    experiment = re.match(r"exp_(\d)_run", source.path.name.lower())
    return to_scene(
        source.path,
        rows,
        {"format": "thor", "unit": unit},
        with_kinds(rows.select("agent").unique(), "agent"),
        condition=f"experiment {experiment[1]}" if experiment else None,
        left_out=left_out,
    )


def with_kinds(agents: pl.DataFrame, body: str) -> pl.DataFrame:
    """People wear helmets. What is neither a helmet nor a robot is a sensor, or a thing that is carried."""
    name = pl.col(body).str.to_lowercase()
    robot_type = name.str.extract(f"^({'|'.join(ROBOTS)})").replace(ROBOTS)
    other = pl.when(name.str.starts_with("helmet")).then(pl.lit("person")).otherwise(pl.lit("other"))
    kind = pl.when(robot_type.is_not_null()).then(pl.lit("robot")).otherwise(other)
    return agents.with_columns(kind=kind, robot_type=robot_type)
