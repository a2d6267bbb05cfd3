"""Working out from the top of a text file how its numbers are laid out."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

HEAD_LINES, HEAD_BYTES = 200, 1 << 16  # what the layout is worked out from
SEPARATORS = ("\t", ";", "|", " ", ",")  # where several fit, the first wins: "1,5;2,5" has two numbers
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
# Blank rows and comments are skipped, but a spreadsheet's #N/A or #DIV/0! in the first cell is no comment.
ROW = r"""^[\s,;|"']*([^\s,;|"'#%]|#(N/A|NV\b|[A-Z/0]+[!?]|#+["']?[\t,;|]))"""


@dataclass(frozen=True)
class Layout:
    separator: str  # " " stands for any run of white space
    width: int  # columns
    above: tuple[str, ...]  # the lines before the data: titles, comments, a header


def find_layout(path: Path) -> Layout | None:
    """How the numbers at the top of the file are laid out, or None if it is no table of numbers."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(islice(io.StringIO(file.read(HEAD_BYTES)), HEAD_LINES))
    rows_by_separator = {
        separator: [split_line(line, separator) for line in lines] for separator in SEPARATORS
    }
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
    filled = [index for index, line in enumerate(lines) if re.match(ROW, line)]
    first = next((index for index in filled if _is_data(rows[index])), None)
    if first is None or shapes[separator, width] <= sum(index >= first for index in filled) / 2:
        return None
    return Layout(separator, width, tuple(lines[:first]))


def describe(layout: Layout | None) -> str:
    return "no table of numbers" if layout is None else f"{layout.width} columns"


def split_line(line: str, separator: str) -> list[str]:
    """A line's cells, without the empty ones that spreadsheets add at its ends."""
    line = line.replace("\0", "?").strip().strip(separator).strip()
    cells = line.split() if separator == " " else next(csv.reader([line], delimiter=separator), [])
    return [cell.strip("\"' \t") for cell in cells] if line.strip(",;|\"' \t") else []


def _numbers_in(row: list[str]) -> int:
    return sum(NUMBER.fullmatch(cell) is not None for cell in row)


def _is_data(row: list[str]) -> bool:
    """A damaged first row must count as data, or it would be dropped as a title."""
    return _numbers_in(row[:1]) == 1 or _numbers_in(row) >= max(2, len(row) / 2)


def _clean_rows(rows_by_separator: Mapping[str, list[list[str]]], shape: tuple[str, int]) -> int:
    return sum(_numbers_in(row) == len(row) == shape[1] for row in rows_by_separator[shape[0]])
