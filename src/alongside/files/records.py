"""Reading a small table with text in it, such as a survey's export, from CSV or a workbook.

`files.source` reads tables of numbers, with one row on each line. Here a quoted cell may span several lines.
Messages leave out the path, for the caller to add.
"""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.files.header import count_known, find_header
from alongside.files.sizes import LARGEST_TEXT, MB
from alongside.files.text import decoded
from alongside.files.workbook import is_workbook, read_sheets

TOP = 30  # rows, among which the header is


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: dict[int, str]  # those that are not empty, by column


def read_records(path: Path, sheet: str | None = None, keys: Collection[str] = ()) -> list[Row]:
    """The header and the rows below it. `keys` are names that the header may have, if any are known."""
    try:
        if path.stat().st_size > LARGEST_TEXT:
            raise AlongsideError(f"It is over {LARGEST_TEXT // MB} MB, the limit for such a table.")
        content = path.read_bytes()
        if is_workbook(path, content):
            rows = _filled(_from_workbook(path, sheet))
        elif sheet is not None:
            raise AlongsideError("It is no workbook, so sheet does not apply. Leave it out.")
        else:
            rows = _filled(_from_text(decoded(content, "strict"), keys))
    except OSError as error:
        raise AlongsideError(f"It cannot be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise AlongsideError(
            "It is neither a workbook nor UTF-8 or UTF-16 text. Save it as xlsx or CSV UTF-8."
        ) from None
    if not rows:
        raise AlongsideError("It is empty. Export it again.")
    return rows[find_header([row.cells.values() for row in rows[:TOP]], keys) :]


def _filled(records: Iterable[Iterable[str | None]]) -> list[Row]:
    rows = (
        Row(number, {column: text for column, cell in enumerate(record) if (text := (cell or "").strip())})
        for number, record in enumerate(records, 1)
    )
    return [row for row in rows if row.cells]


def _from_text(text: str, keys: Collection[str]) -> Iterator[list[str]]:
    def score(separator: str) -> tuple[int, int]:
        """The known names that it finds in one row, and then the cells in rows of equal width."""
        reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
        top = [record for record in islice(reader, TOP) if len(record) > 1] or [[]]
        widths = list(map(len, top))
        return max(count_known(record, keys) for record in top), mode(widths) * widths.count(mode(widths))

    separator = max(",;\t|", key=score)
    if keys and score(" ")[0] > score(separator)[0]:  # only names can tell a table from sentences
        separator = " "
    record, count, width = list[str](), 0, 0
    try:
        for record in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True):
            count, width = count + 1, max(width, len(record))
            yield record
    except csv.Error as error:
        raise AlongsideError(
            f"Row {count + 1} is damaged ({error}). Fix its quotes, or export it again."
        ) from None
    if 1 < len(record) < width and not text.endswith("\n"):
        raise AlongsideError(f"Row {count} is short, so the file may be cut off. Export it again.")


def _from_workbook(path: Path, sheet: str | None) -> list[tuple[str | None, ...]]:
    if len(tables := [cells for cells in read_sheets(path, sheet).values() if cells.width > 1]) != 1:
        raise AlongsideError(f'It has {len(tables)} such sheets with a table. Name one with sheet = "…".')
    return tables[0].rows()
