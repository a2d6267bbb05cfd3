"""Working out from the top of a text file how its table is laid out."""

import re
from collections.abc import Sequence
from itertools import takewhile
from statistics import median_low, mode
from typing import NamedTuple

SAMPLE_ROWS = 24
SEPARATORS = ("\t", ";", "|", " ", ",")  # where several fit, the first wins: "1,5;2,5" has two numbers
PADDING = "\"' \t\r"
NUMERAL = re.compile(r"[+-]?(\d+\.?|\d*[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
# Blank rows and comments are skipped, but a spreadsheet's #N/A or #DIV/0! in the first cell is no comment.
ROW = r"""^[\s,;|"']*([^\s,;|"'#%]|#(N/A|NV\b|[A-Z/0]+[!?]|#+["']?[\t,;|]))"""


class Layout(NamedTuple):
    separator: str  # " " stands for any run of white space
    decimal_comma: bool
    first_line: int  # of the data, from 0. Titles, comments and a header lie above
    width: int  # cells in a row
    span: range  # the columns without the empty ones that spreadsheets add on either side
    sample: list[list[str]]  # some rows of data, as cells


def find_layout(lines: Sequence[str]) -> Layout | None:
    """None unless most rows, once the numbers start, hold two or more."""
    filled = [index for index, line in enumerate(lines) if re.match(ROW, line)]
    last = [lines[index] for index in filled[-SAMPLE_ROWS:]]
    present = [separator for separator in SEPARATORS if any(separator in line for line in last)]
    rows_by = {separator: [split_line(line, separator) for line in last] for separator in present}
    separator = max(present, key=lambda one: sum(map(_fit, rows_by[one])), default="")
    counts = [count for row in rows_by.get(separator, ()) if (count := _numbers_in(row)) > 1]
    if not counts:
        return None
    rows, usual = (split_line(lines[index], separator) for index in filled), median_low(counts)
    above = list(takewhile(lambda row: _numbers_in(row) < usual, rows))
    width = mode(len(row) for row in rows_by[separator] if _numbers_in(row) > 1)
    while above and _is_damaged_data(above[-1], usual, width):
        above.pop()
    first = len(above)
    sample = rows_by[separator][first - len(filled) :]
    if 2 * len(counts) <= len(sample):
        return None
    used = [[column for column, cell in enumerate(row) if cell] or [0] for row in sample]
    marks = "".join(cell for row in sample for cell in row if NUMERAL.fullmatch(cell))
    return Layout(
        separator,
        decimal_comma=marks.count(",") > marks.count(".") or (separator == ";" and "." not in marks),
        first_line=filled[first],
        width=width,
        span=range(min(row[0] for row in used), mode(row[-1] for row in used) + 1),
        sample=sample,
    )


def cell_pattern(separator: str) -> str:
    """Of one cell and its separator, in a line that ends in one."""
    if separator == " ":
        return r'(?:"[^"]*"|\S)+\s'
    return rf'(?: *"(?:[^"]|"")*"|)[^{separator}]*[{separator}]'


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return [cell.strip(PADDING) for cell in line.split(None if separator == " " else separator)]
    return [cell[:-1].strip(PADDING) for cell in re.findall(cell_pattern(separator), line + separator)]


def _numbers_in(row: list[str]) -> int:
    return sum(1 for cell in row if NUMERAL.fullmatch(cell))


def _fit(row: list[str]) -> int:
    """How many numbers a separator finds. Those in a text, such as "Group 3", must not favour the space."""
    in_texts = (
        _numbers_in(cell.split()) for cell in row if " " in cell and re.search("[A-DF-Za-df-z]", cell)
    )
    return numbers + sum(in_texts) if (numbers := _numbers_in(row)) > 1 else 0


def _is_damaged_data(row: list[str], usual_numbers: int, width: int) -> bool:
    """Such a first row must count as data, or it would be dropped as a title."""
    mostly_digits = any(sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell)) for cell in row)
    return (
        _numbers_in(row[:1]) == 1
        or _numbers_in(row) >= max(2, usual_numbers / 2)
        or (mostly_digits and len(row) == width)
    )
