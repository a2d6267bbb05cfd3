"""Refusing lines of a text table that would otherwise be skipped or misread without an error."""

from collections.abc import Sequence
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.cells import ROW, count_numbers, split_line
from alongside.files.columns import key
from alongside.files.header import split_header
from alongside.files.layout import TextLayout

TAIL_BYTES, TAIL_ROWS = 1 << 14, 20
FEWEST_ROWS = 5  # that show what a whole row looks like
ENOUGH_DIGITS = 8  # characters; programs that print more do not always print as many


def refuse_false_comment(
    path: Path, line: int, text: str, layout: TextLayout, headers: Sequence[list[str]]
) -> None:
    """Refuse a comment among the data that looks like a row with an id such as #3, or another header."""
    if layout.is_commented_row(text):
        raise AlongsideError(
            f"{path}, line {line}: {text.strip()[:80]!r} starts as a comment, but has the cells of a row. "
            "Remove the line or, if it is data, its # or %."
        )
    names = [key(cell) for cell in split_header(text, layout.separator)]
    known = [[key(cell) for cell in row] for row in headers if len(row) == len(names) >= len(layout.span)]
    if names not in known and any(2 * len({*names} & {*row} - {""}) >= len(names) for row in known):
        raise AlongsideError(
            f"{path}, line {line}: the header {text.strip()[:80]!r} differs from the one at the top. "
            "Keep the two tables in files of their own."
        )


def refuse_cut_end(path: Path, line: int, block: bytes, separator: str) -> None:
    """Refuse a last line, one without a line break, that looks cut off.

    It does if it has fewer cells, or a shorter last number, than each of the rows just before it.
    """
    tail = block[-TAIL_BYTES:].decode(errors="replace").split("\n")[len(block) > TAIL_BYTES :][-TAIL_ROWS:]
    rows = [split_line(text, separator) for text in tail if ROW.match(text)]
    if len(rows) <= FEWEST_ROWS or not ROW.match(tail[-1]):
        return
    *before, last = (row[-1].lstrip("+-") for row in rows)
    # A number that counts down, or falls to 0, gets shorter too, but then starts with another digit.
    is_start = count_numbers([last]) and any(cell[:1] == last[:1] for cell in before)
    lacks_digits = is_start and len(last) < min(*map(len, before), ENOUGH_DIGITS)
    if lacks_digits or len(rows[-1]) < min(map(len, rows[:-1])):
        raise AlongsideError(
            f"{path}, line {line}: the file seems to have been cut off within this line. "
            "Copy it again, remove the line or, if it is whole, end it with a line break."
        )
