"""The interface that text, xlsx and Parquet tables share, and finding columns by name."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import NUMBER, Column, fits, key
from alongside.files.header import Names, column_order, find_header


class Table(ABC):
    path: Path
    above: list[str]  # the lines before the data: titles, comments, a header
    headers: list[list[str]]  # those lines as cells
    span: range  # the columns that the data fills
    width: int  # cells in a row, with the empty ones
    sample: list[list[str]]  # some rows from near the top, as text

    @abstractmethod
    def chunks(self, columns: Mapping[str, Column]) -> Iterator[pl.DataFrame]:
        """The `columns`, and each row's `line` in the file, some megabytes at a time."""

    @abstractmethod
    def typed(self, position: int, cells: pl.Series) -> pl.Series:
        """A column that was read as text, in the type that the file gives it."""

    def lines_up(self, header: list[str]) -> bool:
        """Whether `header` has a name for each column, so that names and columns cannot be shifted."""
        return len(header) >= self.span.stop

    def check_header(self, header: list[str]) -> None:
        if not self.lines_up(header):
            raise AlongsideError(
                f"{self.path}, line {self.headers.index(header) + 1}: the header has {len(header)} names "
                f"({', '.join(header)[:80]}), but the rows have {self.span.stop} cells. Give each column one "
                "name, and put quotes around names and numbers that contain the separator."
            )

    def read(self, columns: Mapping[str, Column]) -> pl.DataFrame:
        return pl.concat(self.chunks(columns))

    def header(self, keys: Collection[str]) -> list[str]:
        """The row above the data that has most of `keys`. Units or comments may come after it."""
        rows = self.headers[::-1] or [[]]  # so that a tie goes to the row nearest to the data
        return rows[find_header(rows, keys)]

    def locate(self, *names: str) -> dict[str, int]:
        """The positions of those of `names` that the header has, in any case and punctuation."""
        keys = list(map(key, self.header(list(map(key, names)))))
        return {name: keys.index(key(name)) for name in names if key(name) in keys}

    def locate_to_read(self, *names: str) -> dict[str, int]:
        """As `locate`, but a header that does not line up with the rows is an error."""
        if indices := self.locate(*names):
            self.check_header(self.header(list(map(key, names))))
        return indices

    def sampled(self, position: int) -> list[str]:
        return [row[position] for row in self.sample if position < len(row) and row[position]]

    def read_in_order(self, names: Names, types: Mapping[str, pl.DataType] | None = None) -> pl.DataFrame:
        """Read a format of fixed columns, numbers unless `types` differ. A header may reorder them."""
        return self.read(self.in_order(names, types or {})).select("line", *names)

    def has_only(self, names: Names, types: Mapping[str, pl.DataType] | None = None) -> bool:
        """Whether the table has exactly these columns: by its header, if any, and by most sampled cells."""
        try:
            columns = self.in_order(names, types or {})
        except AlongsideError:
            return False
        samples = ((self.sampled(index), kind) for index, kind, *_ in columns.values())
        return all(2 * sum(fits(cell, kind) for cell in cells) > len(cells) for cells, kind in samples)

    def in_order(self, names: Names, types: Mapping[str, pl.DataType]) -> dict[str, Column]:
        """The columns that `read_in_order` reads."""
        if len(self.span) != len(names):
            raise AlongsideError(
                f"{self.path} has {len(self.span)} columns. Expected the columns {', '.join(names)}."
            )
        indices = zip(column_order(self.path, self.above, names), self.span, strict=True)
        return {name: Column(index, types.get(name, NUMBER)) for name, index in indices}
