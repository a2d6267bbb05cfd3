"""The ASCII export of Vicon Nexus or Tracker: markers, objects or segments, with Z up.

Each section has five lines above its data: its title, the rate, names, axes and units.
"""

import re

import polars as pl

from alongside.checks import check_positive
from alongside.errors import AlongsideError
from alongside.files.columns import key, number_in
from alongside.files.source import Source
from alongside.files.table import Table
from alongside.formats.common.body_points import BodyPoint, Wanted, choose_points
from alongside.formats.common.mocap import MocapFrames, joined
from alongside.formats.common.rows import UNITS, to_scene
from alongside.world.scene import Scene

AXES_ROW = re.compile(r"\W*frame\W+sub ?frame\b", re.IGNORECASE)
SECTIONS = (b"Trajectories", b"Objects", b"Segments")  # the first that a file has is read
HEADER_LINES = 5


def recognises(source: Source) -> bool:
    return any(map(AXES_ROW.match, source.lines))


def read(source: Source, *, point: Wanted | None = None) -> Scene:
    """Each subject is an agent. Frame 1 is at 0 s."""
    path, table = source.path, _section(source)
    rate, names, axes, units = table.headers[1:HEADER_LINES]
    check_positive(f"{path}: the rate", fps := number_in(next(filter(None, rate), "")) or 0)
    points, name = [], ""
    for at, axis in enumerate(axes):
        name = (names[at:] or [""])[0] or name
        is_position = key("".join(axes[at : at + 3])) in ("xyz", "txtytz") and key(axis) in ("x", "tx")
        # Velocities have other units, and the name of an unlabelled marker starts with *.
        if is_position and (units[at:] or [""])[0].lower() in UNITS and not name.startswith("*"):
            owner, _, own = name.removeprefix("Global Angle ").removeprefix("(Quaternion) ").rpartition(":")
            points.append(BodyPoint(owner or path.stem, own, (at, at + 1, at + 2)))
    if not points:
        raise AlongsideError(f"{path} has no labelled X, Y and Z in mm, cm or m. Export the trajectories.")
    choice, unit = choose_points(path, points, point), units[points[0].columns[0]].lower()
    frames = MocapFrames(table, table.span.start, choice.columns, fps)
    rows, lost = joined(
        [frames.centre_track(owner, (one.columns for one in own)) for owner, own in choice.points.items()]
    )
    arguments = {"format": "vicon", "unit": unit, "point": choice.names}
    return to_scene(
        path, rows.with_columns(pl.col("time") - 1 / fps), arguments, left_out=choice.left_out | lost
    )


def _section(source: Source) -> Table:
    for title in SECTIONS:
        line = re.compile(rb"(?im)^(?:\xef\xbb\xbf)?[ \t,;|\"']*%s[ \t,;|\"']*\r?$" % title)
        if (table := source.section(line, HEADER_LINES)) and len(table.headers) >= HEADER_LINES:
            return table
    raise AlongsideError(
        f"{source.path} has no frames under the title Trajectories, Objects or Segments. Export one of them."
    )
