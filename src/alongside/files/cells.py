"""Splitting a line of text into cells, and telling which of them are numbers."""

import re

SEPARATORS = ("\t", ";", "|", " ", ",")  # where several fit, the first wins: "1,5;2,5" has two numbers
PADDING = "\"' \t\r"
MINUS = "\N{MINUS SIGN}"  # as Swedish spreadsheets and typeset tables have it; it is read as a hyphen
NUMERAL = re.compile(r"[+-]?(\d+\.?|\d*[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
EMPTY = ["", "N/A", "n/a", "NA", "NaN", "nan", "null", "NULL"]
NO_NUMBER = [*EMPTY, "NAN", "None", "NONE", "-", "#N/A", "#NV"]  # in a column of text, these may be words
# A line that is neither blank nor a comment. A spreadsheet's #N/A or #DIV/0! in the first cell is no comment.
ROW = re.compile(r"""^[\s,;|"']*([^\s,;|"'#%]|#(N/A|NV\b|[A-Z/0]+[!?]|#+["']?[\t,;|]))""")


def cell_pattern(separator: str) -> str:
    """A regular expression for one cell and the separator after it. " " stands for any white space."""
    if separator == " ":
        return r'(?:"[^"]*"|\S)+\s'
    return rf'(?: *"(?:[^"]|"")*"|)[^{separator}]*[{separator}]'


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return [cell.strip(PADDING) for cell in line.split(None if separator == " " else separator)]
    return [cell[:-1].strip(PADDING) for cell in re.findall(cell_pattern(separator), line + separator)]


def count_numbers(cells: list[str]) -> int:
    return len([*filter(NUMERAL.fullmatch, cells)])


def has_number(cells: list[str]) -> bool:
    """Whether any cell is a number. One with more digits than letters, such as a date, counts too."""
    return any(
        NUMERAL.fullmatch(cell) or sum(map(str.isdigit, cell)) > sum(map(str.isalpha, cell)) for cell in cells
    )
