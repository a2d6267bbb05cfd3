"""Finding a text table's separator, decimal mark and first row from the first lines of its file.

The last of those lines are taken as typical rows, since titles and headers come before them.
"""

import re
from collections.abc import Sequence
from itertools import islice, takewhile
from statistics import median_low, mode
from typing import NamedTuple

from alongside.files.cells import NO_NUMBER, NUMERAL, ROW, SEPARATORS, count_numbers, has_number, split_line
from alongside.files.header import split_header

SAMPLE_ROWS = 24


class TextLayout(NamedTuple):
    separator: str  # " " stands for any run of white space
    decimal_comma: bool | None  # None if the sample has only whole numbers
    first_line: int  # of the data, from 0. Titles, comments and a header lie above
    width: int  # cells in a row
    span: range  # the columns without the empty ones that spreadsheets add on either side
    sample: list[list[str]]  # some rows of data, as cells
    numbers: int  # in a typical row

    def is_commented_row(self, comment: str) -> bool:
        cells = split_line(comment.lstrip("#%"), self.separator)
        return len(cells) == self.width and count_numbers(cells) >= max(2, self.numbers - 1)


def find_layout(lines: Sequence[str]) -> TextLayout | None:
    """None if the lines are no table: most rows must have two numbers, or a time with no position."""
    filled = [index for index, line in enumerate(lines) if ROW.match(line)]
    separator, typical = _typical_rows([lines[index] for index in filled])
    if not typical:
        return None
    numbers, width = median_low(map(count_numbers, typical)), mode(map(len, typical))
    rows = (split_line(lines[index], separator) for index in filled)
    above = list(takewhile(lambda row: count_numbers(row) < numbers or _has_names(row, typical[-1]), rows))
    while above and _is_damaged_row(above[-1], width) and not _has_names(above[-1], typical[-1]):
        above.pop()
    last = [split_line(lines[index], separator) for index in filled[len(above) :][-SAMPLE_ROWS:]]
    is_full = [count_numbers(row) > 1 for row in last]
    sample = [row for row, full in zip(last, is_full, strict=True) if full or not _is_lost(row, width)]
    if 2 * (len(sample) - sum(is_full)) >= len(last):
        return None
    sample = sample or typical
    used = [[column for column, cell in enumerate(row) if cell] or [0] for row in sample]
    marks = "".join(cell for row in sample for cell in filter(NUMERAL.fullmatch, row))
    layout = TextLayout(
        separator,
        decimal_comma=marks.count(",") > marks.count(".") if {",", "."} & {*marks} else None,
        first_line=filled[len(above)],
        width=width,
        span=range(min(row[0] for row in used), mode(row[-1] for row in used) + 1),
        sample=sample,
        numbers=numbers,
    )
    return layout._replace(first_line=_first_below_header(lines, layout))


def _typical_rows(lines: Sequence[str]) -> tuple[str, list[list[str]]]:
    """Return the separator that finds most numbers, and the last rows that have several numbers.

    If no row has, return those in which the position is missing.
    """
    numeric = (line for line in reversed(lines) if len(NUMERAL.findall(line.replace(",", " "))) > 1)
    last = list(islice(numeric, SAMPLE_ROWS))[::-1] or lines[-SAMPLE_ROWS:]
    text = "".join(last)
    split = {one: [split_line(line, one) for line in last] for one in SEPARATORS if one in text}

    def lost(separator: str) -> list[list[str]]:
        return [row for row in split.get(separator, ()) if _is_lost(row, len(row))]

    def score(separator: str) -> tuple[int, int]:
        return sum(map(_numbers_found, split[separator])), len(lost(separator))

    best = max(split, key=score) if len(split) > 1 else next(iter(split), "")
    return best, [row for row in split.get(best, ()) if count_numbers(row) > 1] or lost(best)


def _numbers_found(row: list[str]) -> int:
    """Count a row's numbers, also in cells such as "Group 3", or splitting at spaces would always win."""
    words = (cell.split() for cell in row if " " in cell and re.search("[A-DF-Za-df-z]", cell))  # not 1e3
    return numbers + sum(map(count_numbers, words)) if (numbers := count_numbers(row)) > 1 else 0


def _first_below_header(lines: Sequence[str], layout: TextLayout) -> int:
    """The first line of data. Below a header, any line with a number is data, however damaged."""
    first = layout.first_line
    for index in reversed(range(first)):
        cells = split_header(lines[index], layout.separator)
        if not has_number(cells):
            is_wide = len(cells) == layout.width or (layout.separator != " " and len(cells) > layout.width)
            if is_wide and 2 * sum(map(bool, cells)) > len(layout.span):
                return first
        elif ROW.match(lines[index]) or layout.is_commented_row(lines[index]):
            first = index
    return layout.first_line


def _has_names(row: list[str], data: list[str]) -> bool:
    """Whether `row` is a header: it has several different words where `data` has numbers."""
    pairs = zip(row, data, strict=False)
    words = {name for name, cell in pairs if name[:1].isalpha() and NUMERAL.fullmatch(cell)} - {*NO_NUMBER}
    return len(row) == len(data) and len(words) > 1 and not has_number(row[:1])


def _is_lost(row: list[str], width: int) -> bool:
    """Whether it looks like a row where tracking was lost: a number, such as a time, and 2+ missing cells."""
    return len(row) == width and sum(cell in NO_NUMBER for cell in row) > 1 and has_number(row)


def _is_damaged_row(row: list[str], width: int) -> bool:
    """A first row that lacks some numbers must count as data, or it would be dropped as a title."""
    return count_numbers(row[:1]) == 1 or (has_number(row) and len(row) == width)
