"""Lines of a text table that could be read or skipped without an error, and must not be."""

import re
from collections.abc import Sequence
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.columns import key, number_in
from alongside.files.layout import ROW, Layout, split_header, split_line

TAIL_BYTES, TAIL_ROWS = 1 << 14, 20


def refuse_false_comment(
    path: Path, line: int, text: str, layout: Layout, headers: Sequence[list[str]]
) -> None:
    """A comment among the data may be a row whose id starts with #, or the header of a second file."""
    if layout.hides_row(text):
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
    """A last line without its end is whole only if it looks like those before it."""
    tail = block[-TAIL_BYTES:].decode(errors="replace").split("\n")[len(block) > TAIL_BYTES :][-TAIL_ROWS:]
    rows = [split_line(text, separator) for text in tail if re.match(ROW, text)]
    if len(rows) > 2 and re.match(ROW, tail[-1]):
        *before, last = (row[-1] for row in rows)
        lacks_cells = len(rows) > 5 and len(rows[-1]) < min(map(len, rows[:-1]))
        if lacks_cells or _lacks_decimals(last, before) or _lacks_digits(last, before):
            raise AlongsideError(
                f"{path}, line {line}: the file seems to have been cut off within this line. "
                "Copy it again, remove the line or, if it is whole, end it with a line break."
            )


def _lacks_decimals(last: str, before: list[str]) -> bool:
    """People type as many as they need, so a few rows are evidence only if they look like a program's."""
    own, *others = (len(re.split("[.,]", cell + ".")[1]) for cell in (last, *before))
    return own < min(*others, 6) and (len(others) >= 5 or min(others) >= 3)


def _lacks_digits(last: str, before: list[str]) -> bool:
    """A digit cut from a whole number leaves a tenth of it, which stands out in a steady column."""
    own, *others = (abs(number_in(cell) or 0) for cell in (last, *before))
    is_shorter = last.lstrip("+-").isdigit() and len(last) < min(map(len, before))
    return is_shorter and 0 < 5 * own < min(others) and max(others[-2:]) < 2 * min(others[-2:])
