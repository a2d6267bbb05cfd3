"""What motion-capture exports share: rows of metadata, a header, then one wide row for each frame."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.cells import split_line
from alongside.files.columns import Column, key, number_in
from alongside.files.source import Source
from alongside.files.table import Table
from alongside.formats.common.rigid_body import centre
from alongside.formats.common.rows import without_lost
from alongside.world.arrays import Floats

HEADER = re.compile(r"""[\s,;|"']*frame[ "']*([\t,;|])[ "']*time\b""", re.IGNORECASE)
METADATA_LINES = 60


def has_entry(source: Source, name: str) -> bool:
    """Whether a line near the top starts with this key."""
    start = re.compile(rf"""[\s,;|"']*{name}[ "']*[\t,;|]""", re.IGNORECASE)
    return any(map(start.match, source.lines[:METADATA_LINES]))


class MocapExport:
    def __init__(self, source: Source) -> None:
        self.path = source.path
        matches = (HEADER.match(line) for line in source.lines[:METADATA_LINES])
        number, found = next(((at, match) for at, match in enumerate(matches) if match), (0, None))
        if found is None or (table := source.table_from(number + 1)) is None:
            raise AlongsideError(
                f"{self.path} has no rows of numbers under a header that starts with Frame and Time. "
                "Export it again with its header, and without unlabelled markers."
            )
        self._table = table
        *above, self.header = (split_line(line, found[1]) for line in source.lines[: number + 1])
        self.above = [row for row in above if any(row)]
        self._time = next(at for at, cell in enumerate(self.header) if cell) + 1

    def entry(self, name: str) -> list[str]:
        """The cells that follow a key of the metadata."""
        rows = ((row, list(map(key, row))) for row in self.above)
        return next((row[keys.index(key(name)) + 1 :] for row, keys in rows if key(name) in keys), [])

    def value(self, name: str) -> str:
        return next(iter(self.entry(name)), "")

    def read(self, indices: Iterable[int], count: str | None, spare: int = 0) -> "MocapFrames":
        """Read the columns at `indices`. `count` and `spare` are as for `MocapFrames.check_count`."""
        frames = MocapFrames(self._table, self._time, {at: self.header[at] for at in indices})
        if count:
            frames.check_count(count, (number_in(self.value(count)) or 0), spare)
        return frames


class MocapFrames:
    """Some columns of an export, in order of time."""

    def __init__(self, table: Table, clock: int | None, names: Mapping[int, str], rate: float = 1.0) -> None:
        """The time is the column `clock`, or else the row's number, divided by `rate`."""
        self._path, self._names = table.path, {at: f"column {at + 1} ({name})" for at, name in names.items()}
        columns = {name: Column(at, optional=True) for at, name in self._names.items()}
        rows = table.read(columns if clock is None else {"time": Column(clock)} | columns)
        ticks = pl.col("line") - (len(table.above) + 1) if clock is None else pl.col("time")
        self._rows = rows.with_columns(time=ticks / rate).sort("time", maintain_order=True)
        self.time: Floats = self._rows["time"].to_numpy()

    def check_count(self, name: str, promised: float, spare: int = 0) -> None:
        """Refuse a file with fewer frames than its metadata `name` promises, allowing `spare` fewer."""
        if len(self.time) + spare < promised:
            raise AlongsideError(
                f"{self._path} ends at line {self._rows['line'][-1]}, after {len(self.time)} of its "
                f"{promised:.0f} frames. Copy it again or, if it was shortened on purpose, correct {name} at "
                "its top."
            )

    def numbers(self, indices: Iterable[int]) -> Floats:
        """(frames, places), NaN where a cell is empty."""
        return self._rows.select(self._names[at] for at in indices).to_numpy()

    def tracked(self, indices: Iterable[int]) -> Floats:
        """As `numbers`, for a position's columns. A row of zeros means lost, and becomes NaN too."""
        values = self.numbers(indices)
        return np.where(values.any(axis=1, keepdims=True), values, np.nan)

    def track(self, agent: str, x: Floats, y: Floats, yaw: Floats | None = None) -> pl.DataFrame:
        columns = {"x": x, "y": y} | ({} if yaw is None else {"yaw": yaw})
        found = pl.DataFrame(columns, nan_to_null=True)
        return self._rows.select("line", "time", agent=pl.lit(agent)).hstack(found)

    def centre_track(self, agent: str, markers: Iterable[Iterable[int]]) -> pl.DataFrame:
        """The track of the centre of some markers, each given by its columns x, y and z."""
        x, y, _ = np.stack([self.tracked(marker) for marker in markers]).T
        return self.track(agent, *centre(self.time, x, y))


def joined(tracks: list[pl.DataFrame]) -> tuple[pl.DataFrame, dict[str, int]]:
    """The rows that have a position, and the count of the others."""
    return without_lost(pl.concat(tracks, how="diagonal"))
