"""Reading a text table of numbers as people really save one.

The separator may be spaces, a tab, a comma, a semicolon or a bar. Decimal commas, quotes, blank rows,
comments, a title and a header are all understood. Any other row is an error that names its line.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.layout import ROW, SEPARATORS, Layout, describe, find_layout, split_line

MAX_BYTES = 2 << 30


def read_numbers(path: Path, columns: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Read finite numbers into `columns`, and each row's `line` in the file.

    `columns` gives the usual order, and the other names under which a header may list each column.
    """
    if path.stat().st_size > MAX_BYTES:
        raise AlongsideError(f"{path} is over the limit of {MAX_BYTES >> 30} GiB. Split it by time.")
    layout = find_layout(path)
    if layout is None or layout.width != len(columns):
        raise AlongsideError(
            f"{path} has {describe(layout)}. Expected UTF-8 text with the columns {', '.join(columns)}."
        )
    names = _column_order(path, layout, columns)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    rows = (
        pl.DataFrame({"text": pl.Series([text]).str.split("\n").explode()})
        .with_row_index("line", offset=1)
        .slice(len(layout.above))
        .filter(pl.col("text").str.contains(ROW))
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
    _refuse_ambiguity(path, rows)
    return table.select("line", *columns)


def _cells(line: pl.Expr, separator: str) -> pl.Expr:
    if separator == " ":
        return line.str.extract_all(r"\S+")
    line = line.str.strip_chars(f" \t{separator}")
    if separator == ",":
        line = line.str.replace_all(r'"([^",]*),([^",]+)"', "${1}.${2}")  # a quoted decimal comma
    return line.str.split(separator)


def _as_number(cell: pl.Expr) -> pl.Expr:
    return cell.str.strip_chars("\"' \t").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def _refuse_ambiguity(path: Path, rows: pl.DataFrame) -> None:
    """Stop at what would parse as numbers but may mean others."""
    line, cells = rows.select("line", "cells").row(0)
    if list(cells) == [str(index) for index in range(len(cells))]:
        raise AlongsideError(
            f"{path}, line {line} looks like a header that numbers the columns, as pandas writes. "
            "Remove the line. If it is data, write its last number with a decimal point."
        )
    commas, points = (rows.filter(pl.col("cells").list.join(" ").str.contains(mark)) for mark in (",", r"\."))
    if len(commas) and len(points):
        raise AlongsideError(
            f"{path} has a comma in a number on line {commas['line'][0]} and a point on line "
            f"{points['line'][0]}. Save it with one decimal mark and without thousands separators."
        )


def _column_order(path: Path, layout: Layout, columns: Mapping[str, Sequence[str]]) -> list[str]:
    """Any line above the numbers may be the header: units or comments can come between."""
    meanings = {alias: name for name, aliases in columns.items() for alias in (name, *aliases)}

    def known(cells: list[str]) -> list[str]:
        keys = (re.sub(r"[^a-z0-9]", "", cell.lower()) for cell in cells)
        return [meanings[key] for key in keys if key in meanings]

    unclear = None
    for number, line in reversed(list(enumerate(layout.above, 1))):
        for separator in SEPARATORS:
            cells = split_line(line.strip().lstrip("#%"), separator)
            named = known(cells)
            if len(cells) == len(columns) and set(named) == set(columns):
                return named
            # Between spaces, a single known name is more likely a word of a title.
            if len(cells) == len(columns) and len(set(named)) > (separator == " "):
                unclear = unclear or (number, line)
        mentioned = list(dict.fromkeys(known(re.findall(r"\w+", line))))
        if len(mentioned) == len(columns) and mentioned != list(columns):
            unclear = unclear or (number, line)
    if unclear:
        raise AlongsideError(
            f"{path}, line {unclear[0]} has the header {unclear[1].strip()[:80]!r}. "
            f"Name the columns {', '.join(columns)} in the order that they have, and nothing else."
        )
    return list(columns)
