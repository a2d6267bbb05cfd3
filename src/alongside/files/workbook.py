"""A workbook's sheets as cells of text. Messages leave out the path, for the caller to add."""

import re
import zipfile
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.sizes import check_unpacked, most_unpacked

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MARKS = (b"PK", b"\xd0\xcf")  # of a zip archive, and of the older xls
CELL_BYTES = 32  # that fastexcel takes for each cell up to the last, even an empty one
DAMAGED = "It is cut off or damaged. Copy or export it again."
SHEET = re.compile(r"worksheets/[^/]*\.xml$")
FAR_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')  # beyond column Z, and not empty
PLACE = re.compile(rb' r="[A-Z]+(\d{1,9})"')


def is_workbook(path: Path, start: bytes) -> bool:
    return path.suffix.lower() in SUFFIXES and start.startswith(MARKS)


def read_sheets(path: Path, only: str | None = None) -> dict[str, pl.DataFrame]:
    """All sheets by name, or `only` that one if it exists. Titles and blank rows are kept."""
    import fastexcel

    check_unpacked(path, _unpacked_size(path))
    try:
        book = fastexcel.read_excel(path)
        return {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
            if only in (None, name)
        }
    except fastexcel.FastExcelError as error:
        raise AlongsideError(DAMAGED) from error


def _unpacked_size(path: Path) -> int:
    """An xls file is no archive, and its sheets end at 256 columns and 65,536 rows."""
    try:
        if not zipfile.is_zipfile(path):
            return 0
        with zipfile.ZipFile(path) as archive:
            parts = archive.infolist()
            if (size := sum(part.file_size for part in parts)) > most_unpacked(path):
                return size
            sheets = (archive.read(part) for part in parts if SHEET.search(part.filename))
            return max(size, CELL_BYTES * sum(map(_cells_of_wide_sheet, sheets)))
    except Exception as error:  # zipfile and each way of packing have their own
        raise AlongsideError(DAMAGED) from error


def _cells_of_wide_sheet(xml: bytes) -> int:
    """The cells up to the last value, which one stray value in a far corner can make billions.

    The sheet's stated dimension is of no use, since it also counts empty cells.
    """
    if not (columns := set(FAR_CELL.findall(xml))):
        return 0
    letters = max(columns, key=lambda name: (len(name), name))
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
    last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"))
    place = PLACE.match(xml, xml.rfind(b' r="', 0, last_value))
    return width * int(place[1]) if place else 0
