"""The TSV export of Qualisys Track Manager: 3D markers or 6DOF bodies, in millimetres, with Z up.

Its metadata is always needed. The row of column names, and the columns Frame and Time, are optional.
"""

import re

from alongside.errors import AlongsideError
from alongside.files.columns import key, number_in
from alongside.files.source import Source
from alongside.files.table import Table
from alongside.formats.common.body_points import BodyPoint, Wanted, choose_points
from alongside.formats.common.mocap import MocapFrames, has_entry, joined
from alongside.formats.common.plausibility import vertical_axis
from alongside.formats.common.rows import to_scene
from alongside.world.scene import Scene

ABOVE_DATA = re.compile(
    r"\W*(?:[A-Z]+_[A-Z_]+|FREQUENCY|DESCRIPTION|EVENT|FRAME)\b|.*\bX\b.*\bY\b", re.IGNORECASE
)
SIDES = {"l", "r", "left", "right"}  # a prefix that is no person's name


def recognises(source: Source) -> bool:
    return has_entry(source, "no_of_frames") and has_entry(source, "(?:marker|body)_names")


def read(source: Source, *, point: Wanted | None = None, unit: str = "mm") -> Scene:
    """Each rigid body is an agent, and so is each prefix of the markers' names."""
    path = source.path
    below = max((number for number, line in enumerate(source.lines, 1) if ABOVE_DATA.match(line)), default=0)
    if (table := source.table_from(below)) is None:
        raise AlongsideError(f"{path} has no rows of numbers below its header. Export it again.")
    filled = (list(filter(None, row)) for row in table.headers)
    entries = {key(row[0]): row[1:] for row in filled if row}
    names = entries.get("bodynames") or entries.get("markernames", [])
    owners = [(name, name) for name in names] if "bodynames" in entries else _owners(names, path.stem)
    clock, starts = _columns(table, table.headers[below - 1], len(names), "bodynames" in entries)
    points = [BodyPoint(*name, (at, at + 1, at + 2)) for name, at in zip(owners, starts, strict=True)]
    choice = choose_points(path, points, point)

    rate = number_in(next(iter(entries.get("frequency", ())), "")) if clock is None else 1.0
    if not rate:
        raise AlongsideError(f"{path} has neither times nor a FREQUENCY. Export it with time data.")
    frames = MocapFrames(table, clock, choice.columns, rate)
    if clock is not None:  # else a frame in which nothing is seen may be an empty line
        frames.check_count("NO_OF_FRAMES", number_in(next(iter(entries.get("noofframes", ())), "")) or 0)
    tracks = [
        frames.centre_track(owner, (one.columns for one in own)).with_columns(
            z=frames.tracked(own[0].columns)[:, 2]
        )
        for owner, own in choice.points.items()
    ]
    rows, lost = joined(tracks)
    if up := vertical_axis(rows.fill_nan(None), unit):
        raise AlongsideError(f"{path}: {up.upper()} seems to be the vertical axis. Export it with Z up.")
    arguments = {"format": "qualisys", "unit": unit, "point": choice.names}
    return to_scene(path, rows.drop("z"), arguments, left_out=choice.left_out | lost)


def _columns(table: Table, header: list[str], count: int, are_bodies: bool) -> tuple[int | None, list[int]]:
    """The column of the time, if any, and the first column of each marker or body."""
    axes = [re.split(r"[ _]", cell)[-1].lower() for cell in header]
    if starts := [at for at in range(len(axes)) if axes[at : at + 3] == ["x", "y", "z"]]:
        clock = next((at for at, cell in enumerate(header) if key(cell) == "time"), None)
    elif not are_bodies and (before := table.width - 3 * count) in range(4):  # a row may end in a tab
        clock, first = (1, 2) if before >= 2 else (None, 0)
        starts = list(range(first, first + 3 * count, 3))
    if len(starts) != count or not count:
        raise AlongsideError(
            f"{table.path}: its columns do not match the {count} names in its header. Export 3D or 6D data "
            "again, with column headers and without unidentified trajectories."
        )
    return clock, starts


def _owners(names: list[str], otherwise: str) -> list[tuple[str, str]]:
    """Each marker's owner and own name, from "Robot - 2", "Ada:Head" or, if all have a prefix, "Ada_Head"."""
    marked = [re.fullmatch(r"(.+?)(?::| - )(.+)", name) for name in names]
    prefixed = [name.partition("_") for name, found in zip(names, marked, strict=True) if not found]
    prefixes = [prefix for prefix, _, own in prefixed if own and prefix.lower() not in SIDES]
    # A person has several markers, so a prefix that stands alone is part of a marker's name.
    has_owners = len(prefixes) == len(prefixed) and all(prefixes.count(one) > 1 for one in prefixes)
    owners = []
    for name, found in zip(names, marked, strict=True):
        prefix, _, own = name.partition("_")
        owners.append((found[1], found[2]) if found else (prefix, own) if has_owners else (otherwise, name))
    return owners
