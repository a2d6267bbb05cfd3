"""What motion-capture exports share: rows of metadata, a header, then one wide row for each frame."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import Column, key, number_in
from alongside.files.layout import split_line
from alongside.files.source import Source
from alongside.formats.common.rows import without_lost
from alongside.world.arrays import Floats

HEADER = re.compile(r"""[\s,;|"']*frame[ "']*([\t,;|])[ "']*time\b""", re.IGNORECASE)
METADATA_LINES = 60


def has_entry(source: Source, name: str) -> bool:
    """Whether a line near the top starts with this key."""
    start = re.compile(rf"""[\s,;|"']*{name}[ "']*[\t,;|]""", re.IGNORECASE)
    return any(map(start.match, source.lines[:METADATA_LINES]))


class Export:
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

    def read(self, places: Iterable[int], count: str | None, spare: int = 0) -> "Frames":
        """The columns at `places`. Under the key `count` stands the number of frames, or `spare` more."""
        names = {at: f"column {at + 1} ({self.header[at]})" for at in places}
        columns = {name: Column(at, optional=True) for at, name in names.items()}
        rows = self._table.read({"time": Column(self._time)} | columns)
        if count and len(rows) + spare < (promised := number_in(self.value(count)) or 0):
            raise AlongsideError(
                f"{self.path} ends at line {rows['line'][-1]}, after {len(rows)} of its {promised:.0f} "
                f"frames. Copy it again or, if it was shortened on purpose, correct {count} at its top."
            )
        return Frames(rows.sort("time", maintain_order=True), names)


class Frames:
    """Some columns of an export, in order of time."""

    def __init__(self, rows: pl.DataFrame, names: Mapping[int, str]) -> None:
        self._rows, self._names = rows, names
        self.time: Floats = rows["time"].to_numpy()

    def numbers(self, places: Iterable[int]) -> Floats:
        """(frames, places), NaN where a cell is empty."""
        return self._rows.select(self._names[at] for at in places).to_numpy()

    def tracked(self, places: Iterable[int]) -> Floats:
        """As `numbers`, of a position: all zeros is another way to say that it is lost."""
        values = self.numbers(places)
        return np.where(values.any(axis=1, keepdims=True), values, np.nan)

    def track(self, agent: str, x: Floats, y: Floats, yaw: Floats | None = None) -> pl.DataFrame:
        columns = {"x": x, "y": y} | ({} if yaw is None else {"yaw": yaw})
        found = pl.DataFrame(columns, nan_to_null=True)
        return self._rows.select("line", "time", agent=pl.lit(agent)).hstack(found)


def joined(tracks: list[pl.DataFrame]) -> tuple[pl.DataFrame, dict[str, int]]:
    """The rows that have a position, and the count of the others."""
    return without_lost(pl.concat(tracks, how="diagonal"))
