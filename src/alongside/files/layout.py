"""Working out from the top of a text file how its table is laid out."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile
from statistics import median_low, mode
from typing import NamedTuple

SAMPLE_ROWS = 24
SEPARATORS = ("\t", ";", "|", " ", ",")  # where several fit, the first wins: "1,5;2,5" has two numbers
PADDING = "\"' \t\r"
MINUS = "\N{MINUS SIGN}"  # as Swedish spreadsheets and typeset tables have it; it is read as a hyphen
NUMERAL = re.compile(r"[+-]?(\d+\.?|\d*[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
EMPTY = ["", "N/A", "n/a", "NA", "NaN", "nan", "null", "NULL"]
NO_NUMBER = [*EMPTY, "NAN", "None", "NONE", "-", "#N/A", "#NV"]  # as text, these may mean something
# Blank rows and comments are skipped, but a spreadsheet's #N/A or #DIV/0! in the first cell is no comment.
ROW = r"""^[\s,;|"']*([^\s,;|"'#%]|#(N/A|NV\b|[A-Z/0]+[!?]|#+["']?[\t,;|]))"""

# Between spaces, these two words are the name of one column. `frame id` is so only beside a second id.
TWO_WORDS = re.compile(
    r"(?<!\S)(?:(?:track|pers|person|ped|pedestrian|agent|human|object|body|participant|subject|walker|user)"
    r" (?:id|no|nr|number)|frame (?:no|nr|number|index)|(?:frame|group) id(?=.* id\b)"
    r"|(?<= id )(?:frame|group) id|time (?:stamp|step|s|ms|us|ns|sec)"
    r"|(?:pos|position) [xyz]|[xyz] (?:pos|position|coord|coordinate))\.?(?!\S)",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    separator: str  # " " stands for any run of white space
    decimal_comma: bool | None  # None if the sample has only whole numbers
    first_line: int  # of the data, from 0. Titles, comments and a header lie above
    width: int  # cells in a row
    span: range  # the columns without the empty ones that spreadsheets add on either side
    sample: list[list[str]]  # some rows of data, as cells
    numbers: int  # in a usual row

    def hides_row(self, comment: str) -> bool:
        cells = split_line(comment.lstrip("#%"), self.separator)
        return len(cells) == self.width and _numbers_in(cells) >= max(2, self.numbers - 1)


def find_layout(lines: Sequence[str]) -> Layout | None:
    """None unless most rows, once the numbers start, hold two or more or have lost them."""
    filled = [index for index, line in enumerate(lines) if re.match(ROW, line)]
    separator, whole = _whole_rows([lines[index] for index in filled])
    if not whole:
        return None
    usual, width = median_low(map(_numbers_in, whole)), mode(map(len, whole))
    rows = (split_line(lines[index], separator) for index in filled)
    above = list(takewhile(lambda row: _numbers_in(row) < usual or _is_header(row, whole[-1]), rows))
    while above and _is_damaged_data(above[-1], usual, width) and not _is_header(above[-1], whole[-1]):
        above.pop()
    last = [split_line(lines[index], separator) for index in filled[len(above) :][-SAMPLE_ROWS:]]
    if 2 * sum(_numbers_in(row) > 1 or _is_lost(row, width) for row in last) <= len(last):
        return None
    sample = [row for row in last if _numbers_in(row) > 1 or not _is_lost(row, width)] or whole
    used = [[column for column, cell in enumerate(row) if cell] or [0] for row in sample]
    marks = "".join(cell for row in sample for cell in row if NUMERAL.fullmatch(cell))
    layout = Layout(
        separator,
        decimal_comma=marks.count(",") > marks.count(".") if {",", "."} & {*marks} else None,
        first_line=filled[len(above)],
        width=width,
        span=range(min(row[0] for row in used), mode(row[-1] for row in used) + 1),
        sample=sample,
        numbers=usual,
    )
    return layout._replace(first_line=_first_below_header(lines, layout))


def _whole_rows(lines: Sequence[str]) -> tuple[str, list[list[str]]]:
    """The separator, and the last rows with several numbers. Failing those, the ones that lost theirs."""
    numeric = (line for line in reversed(lines) if len(NUMERAL.findall(line.replace(",", " "))) > 1)
    last = list(islice(numeric, SAMPLE_ROWS))[::-1] or lines[-SAMPLE_ROWS:]
    present = [separator for separator in SEPARATORS if any(separator in line for line in last)]
    rows_by = {separator: [split_line(line, separator) for line in last] for separator in present}
    lost_by = {one: [row for row in rows if _is_lost(row, len(row))] for one, rows in rows_by.items()}
    best = max(present, key=lambda one: (sum(map(_fit, rows_by[one])), len(lost_by[one])), default="")
    return best, [row for row in rows_by.get(best, ()) if _numbers_in(row) > 1] or lost_by.get(best, [])


def _first_below_header(lines: Sequence[str], layout: Layout) -> int:
    """Titles stand above a header. Below it, a line with a number is data, however damaged."""
    first = layout.first_line
    for index in reversed(range(first)):
        cells = split_header(lines[index], layout.separator)
        if not _has_number(cells):
            is_wide = len(cells) == layout.width or (layout.separator != " " and len(cells) > layout.width)
            if is_wide and 2 * sum(map(bool, cells)) > len(layout.span):
                return first
        elif re.match(ROW, lines[index]) or layout.hides_row(lines[index]):
            first = index
    return layout.first_line


def cell_pattern(separator: str) -> str:
    """Of one cell and its separator, in a line that ends in one."""
    if separator == " ":
        return r'(?:"[^"]*"|\S)+\s'
    return rf'(?: *"(?:[^"]|"")*"|)[^{separator}]*[{separator}]'


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return [cell.strip(PADDING) for cell in line.split(None if separator == " " else separator)]
    return [cell[:-1].strip(PADDING) for cell in re.findall(cell_pattern(separator), line + separator)]


def split_header(line: str, separator: str) -> list[str]:
    """Between spaces, a unit in brackets belongs to the name before it, except in a row of units."""
    line = line.lstrip("#%")
    cells = split_line(
        TWO_WORDS.sub(r'"\g<0>"', line) if separator == " " and '"' not in line else line, separator
    )
    if separator != " " or 2 * sum(cell.startswith(("(", "[")) for cell in cells) > len(cells):
        return cells
    return re.sub(r"\n(?=[(\[])", " ", "\n".join(cells)).splitlines()


def _has_number(row: list[str]) -> bool:
    """Or a date, or numbers that another separator joins."""
    return any(
        NUMERAL.fullmatch(cell) or sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell)) for cell in row
    )


def _is_header(row: list[str], data: list[str]) -> bool:
    """Even if some names are numbers, a header has several different words where the data has numbers."""
    pairs = zip(row, data, strict=False)
    words = {name for name, cell in pairs if NUMERAL.fullmatch(cell) and name[:1].isalpha()} - {*NO_NUMBER}
    return len(row) == len(data) and len(words) > 1 and not _has_number(row[:1])


def _is_lost(row: list[str], width: int) -> bool:
    """A time, with no x and y."""
    return len(row) == width and sum(cell in NO_NUMBER for cell in row) > 1 and _has_number(row)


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
    return (
        _numbers_in(row[:1]) == 1
        or _numbers_in(row) >= max(2, usual_numbers / 2)
        or (_has_number(row) and len(row) == width)
    )
