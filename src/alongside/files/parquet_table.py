"""A Parquet file as a table."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl

from alongside.files.columns import Column, convert
from alongside.files.layout import SAMPLE_ROWS
from alongside.files.parquet import reading_parquet, scan_parquet
from alongside.files.table import Table


class ParquetTable(Table):
    """Its columns have names and types already. A row's `line` is its number, from 1."""

    def __init__(self, path: Path) -> None:
        self.path, self._given = path, scan_parquet(path)
        schema = self._given.collect_schema()
        blanks = (name for name, kind in schema.items() if kind.is_nested() or kind == pl.Binary)
        self._frame = self._given.with_columns(
            *(pl.lit(None, pl.String).alias(name) for name in blanks),
            pl.selectors.duration().dt.total_seconds(fractional=True),
            (pl.selectors.temporal() - pl.selectors.duration()).dt.to_string(),
            pl.selectors.categorical().cast(pl.String),
            pl.selectors.enum().cast(pl.String),
        )
        top = self._collected(self._frame.head(SAMPLE_ROWS))
        self.span, self.width = range(top.width), top.width
        self.above, self.headers = ["\t".join(top.columns)], [top.columns]
        self.sample = list(map(list, top.cast(pl.String).fill_null("").rows()))

    def chunks(self, columns: Mapping[str, Column]) -> Iterator[pl.DataFrame]:
        cells = self._frame.select(**{name: pl.nth(column.position) for name, column in columns.items()})
        yield convert(self.path, self._collected(cells.with_row_index("line", 1)), columns, comma=False)

    def typed(self, position: int, cells: pl.Series) -> pl.Series:
        return self._collected(self._given.select(pl.nth(position).alias(cells.name))).to_series()

    def _collected(self, query: pl.LazyFrame) -> pl.DataFrame:
        with reading_parquet(self.path):
            return query.collect()
