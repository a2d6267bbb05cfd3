"""Reading a text table of numbers as people really save one.

The separator may be spaces, a tab, a comma, a semicolon or a bar. Decimal commas, quotes, blank rows,
comments, a title and a header are all understood. Any other row is an error that names its line.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError

MAX_BYTES = 2 << 30
HEAD_LINES, HEAD_BYTES = 200, 1 << 16  # what the layout is worked out from
SEPARATORS = ("\t", ";", "|", " ", ",")  # where several fit, the first wins: "1,5;2,5" has two numbers
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    separator: str  # " " stands for any run of white space
    width: int  # columns
    first_line: int  # of the data, from 0
    header: tuple[str, ...] | None


def find_layout(path: Path) -> Layout | None:
    """How the numbers at the top of the file are laid out, or None if it is no table of numbers."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(islice(io.StringIO(file.read(HEAD_BYTES)), HEAD_LINES))
    rows_by_separator = {separator: [_split(line, separator) for line in lines] for separator in SEPARATORS}
    shapes = Counter(
        (separator, len(row))
        for separator, rows in rows_by_separator.items()
        for row in rows
        if len(row) > 1 and _numbers_in(row) > len(row) / 2
    )
    if not shapes:
        return None
    # "1,2, 3,4" could be split at the space too, but then its cells are not all numbers.
    separator, width = max(shapes, key=lambda shape: (shapes[shape], _clean_rows(rows_by_separator, shape)))
    rows = rows_by_separator[separator]
    first = next(index for index, row in enumerate(rows) if _is_data(row))
    if shapes[separator, width] <= sum(map(bool, rows[first:])) / 2:
        return None
    above = [row for row in rows[:first] if row]
    names = [cell for cell in (above[-1] if above else []) if cell not in ("#", "%")]
    return Layout(separator, width, first, tuple(names) if len(names) == width else None)


def read_numbers(path: Path, columns: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Read finite numbers into `columns`, and each row's `line` in the file.

    `columns` gives the usual order, and the other names under which a header may list each column.
    """
    if path.stat().st_size > MAX_BYTES:
        raise AlongsideError(f"{path} is over the limit of {MAX_BYTES >> 30} GiB. Split it by time.")
    layout = find_layout(path)
    if layout is None or layout.width != len(columns):
        found = "no table of numbers" if layout is None else f"{layout.width} columns"
        raise AlongsideError(
            f"{path} has {found}. Expected UTF-8 text with the columns {', '.join(columns)}."
        )
    names = _column_order(path, layout, columns)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    rows = (
        pl.DataFrame({"text": pl.Series([text]).str.split("\n").explode()})
        .with_row_index("line", offset=1)
        .slice(layout.first_line)
        .filter(pl.col("text").str.contains(r"""^[\s,;|"']*[^\s,;|"'#]"""))
        .with_columns(cells=_cells(pl.col("text"), layout.separator))
    )
    cells = [pl.col("cells").list.get(index, null_on_oob=True) for index in range(len(names))]
    table = rows.select("line", **{name: _as_number(cell) for name, cell in zip(names, cells, strict=True)})
    whole = table.select(pl.all_horizontal(pl.col(names).is_finite().fill_null(False))).to_series()
    wrong = rows.filter(~whole | (rows["cells"].list.len() != len(names)))
    if len(wrong):
        raise AlongsideError(
            f"{path}, line {wrong['line'][0]}: expected {len(names)} numbers ({', '.join(names)}) but found "
            f"{wrong['text'][0].strip()[:80]!r}. Mend or remove the line. "
            "If it is the last one, the file may have been cut off."
        )
    return table.select("line", *columns)


def _split(line: str, separator: str) -> list[str]:
    """A line's cells, without the empty ones that spreadsheets add at its ends."""
    line = line.replace("\0", "?").strip().strip(separator).strip()
    cells = line.split() if separator == " " else next(csv.reader([line], delimiter=separator), [])
    return [cell.strip("\"' \t") for cell in cells] if line.strip(",;|\"' \t") else []


def _numbers_in(row: list[str]) -> int:
    return sum(NUMBER.fullmatch(cell) is not None for cell in row)


def _is_data(row: list[str]) -> bool:
    """A damaged first row must count as data, or it would be dropped as a title."""
    return len(row) > 1 and not row[0].startswith("#") and _numbers_in(row) >= max(2, len(row) / 2)


def _clean_rows(rows_by_separator: Mapping[str, list[list[str]]], shape: tuple[str, int]) -> int:
    return sum(_numbers_in(row) == len(row) == shape[1] for row in rows_by_separator[shape[0]])


def _cells(line: pl.Expr, separator: str) -> pl.Expr:
    if separator == " ":
        return line.str.extract_all(r"\S+")
    line = line.str.strip_chars(f" \t{separator}")
    if separator == ",":
        line = line.str.replace_all(r'"([^",]*),([^",]+)"', "${1}.${2}")  # a quoted decimal comma
    return line.str.split(separator)


def _as_number(cell: pl.Expr) -> pl.Expr:
    return cell.str.strip_chars("\"' \t").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _column_order(path: Path, layout: Layout, columns: Mapping[str, Sequence[str]]) -> list[str]:
    if layout.header is None:
        return list(columns)
    meanings = {alias: name for name, aliases in columns.items() for alias in (name, *aliases)}
    named = [meanings.get(re.sub(r"[^a-z0-9]", "", cell.lower())) for cell in layout.header]
    if not any(named):  # a title that happens to have as many words as there are columns
        return list(columns)
    if set(named) != set(columns):
        raise AlongsideError(
            f"{path} has the header {', '.join(layout.header)}. Name its columns {', '.join(columns)}."
        )
    return [name for name in named if name]
