"""The types of a table's columns, and converting cells to those types."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.cells import EMPTY, NO_NUMBER, NUMERAL

NUMBER, WHOLE, TEXT = pl.Float64(), pl.Int64(), pl.String()
EXACT = pl.Decimal(38, 9)  # keeps the nanoseconds of a Unix time, which a float does not
TRUTH = {"true": True, "false": False}


class Column(NamedTuple):
    position: int
    type: pl.DataType = NUMBER
    optional: bool = False  # whether a cell may be empty
    verbatim: bool = False  # whether a text such as NA is kept, rather than taken for an empty cell

    @property
    def blanks(self) -> list[str]:
        """The spellings of an empty cell."""
        return [""] if self.verbatim else EMPTY if self.type == TEXT else NO_NUMBER


@lru_cache(1 << 12)  # every reader asks about the same few names
def key(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if NUMERAL.fullmatch(cell) else None


def fits(cell: str, kind: pl.DataType) -> bool:
    number = number_in(cell)
    return kind == TEXT or (number is not None and (kind != WHOLE or number.is_integer()))


def convert(path: Path, cells: pl.DataFrame, columns: Mapping[str, Column], comma: bool) -> pl.DataFrame:
    """Cast `cells` to the types of `columns`. A cell that does not fit is an error that names its `line`."""
    converted = [cells["line"]]
    for name, column in columns.items():
        wanted, optional = column.type, column.optional
        given = cells[name].fill_nan(None) if cells[name].dtype.is_float() else cells[name]
        if given.dtype == TEXT:
            given = given.replace(column.blanks, None)
            if wanted != TEXT:
                _refuse_other_mark(path, cells["line"], given, comma)
        values = _cast(given, wanted)
        unfit = values.is_null() | ~values.is_finite() if wanted == NUMBER else values.is_null()
        for row in (unfit & given.is_not_null() if optional else unfit).arg_true()[:1]:
            expected = "given" if wanted == TEXT else "a whole number" if wanted == WHOLE else "a number"
            raise AlongsideError(
                f"{path}, line {cells['line'][row]}: {name} must be {expected}, not "
                f"{str(cells[name][row] or '')[:40]!r}. Fix or remove the line."
            )
        converted.append(values)
    return pl.DataFrame(converted)


def inferred(cells: pl.Series, comma: bool) -> pl.Series:
    """Convert text to numbers or Booleans if every cell allows it. A code such as 007 stays text.

    Among numbers, NA is a missing value. Among words it is a word, such as a region or someone's initials.
    """
    values = _as_values(cells.replace(EMPTY, None), comma)
    is_text = values.dtype == TEXT or not (values.count() or cells.str.to_lowercase().eq("nan").all())
    return cells if is_text else values


def _as_values(cells: pl.Series, comma: bool) -> pl.Series:
    readings: tuple[Callable[[pl.Series], pl.Series], ...] = (
        lambda text: text.cast(WHOLE, strict=False),
        lambda text: (text.str.replace(",", ".", literal=True) if comma else text).cast(NUMBER, strict=False),
        lambda text: text.str.to_lowercase().replace_strict(TRUTH, default=None, return_dtype=pl.Boolean),
    )
    top = cells.drop_nulls()[:100]  # a wrong type mostly fails on these already
    for reading in readings:
        if not reading(top).has_nulls() and (values := reading(cells)).null_count() == cells.null_count():
            return cells if cells.str.contains(r"^[+-]?0\d").any() else values
    return cells


def _cast(given: pl.Series, wanted: pl.DataType) -> pl.Series:
    if given.dtype == TEXT and wanted != TEXT:
        given = given.str.replace(",", ".", literal=True)
        given = given.str.replace(r"\.0*$", "") if wanted == WHOLE else given
    values = given.cast(wanted, strict=False)
    if wanted == WHOLE and (given.dtype.is_float() or values.has_nulls()):  # such as 7e0
        floats = given.cast(NUMBER, strict=False)
        rounded = pl.when((floats % 1 == 0) & (floats.abs() < 2**53)).then(floats).cast(WHOLE)
        values = pl.select(rounded if given.dtype.is_float() else pl.coalesce(values, rounded)).to_series()
    return values


def _refuse_other_mark(path: Path, lines: pl.Series, cells: pl.Series, comma: bool) -> None:
    other, mark, usual = ("point", r"\.", "commas") if comma else ("comma", ",", "points")
    for line in lines.filter(cells.str.contains(rf"\d{mark}\d"))[:1]:
        raise AlongsideError(
            f"{path} has a {other} in a number on line {line}, and decimal {usual} elsewhere. "
            "Save it with one decimal mark and without thousands separators."
        )
