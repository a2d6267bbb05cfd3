"""A file or folder that may hold data. Its first bytes are read once, for all readers to look at."""

import io
import json
import re
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import polars as pl

from alongside.errors import AlongsideError, damaged, within
from alongside.files.cells import MINUS
from alongside.files.layout import find_layout
from alongside.files.parquet_table import ParquetTable
from alongside.files.table import Table
from alongside.files.text import decoded
from alongside.files.text_table import TOP_BYTES, TextTable
from alongside.files.workbook import is_workbook, read_sheets

TOP_LINES = 200
NEXT_TITLE = re.compile(rb"""\n[ \t,;|"']*[A-Za-z]""")


class Source:
    def __init__(self, path: Path, sheet: str | None = None) -> None:
        self.path, self._sheet = path, sheet
        self.start = b""  # the first bytes; none of a folder
        if path.is_file():
            with path.open("rb") as file:
                self.start = file.read(TOP_BYTES)
        self.is_workbook = is_workbook(path, self.start)

    @property
    def encoding(self) -> str:
        return json.detect_encoding(self.start)

    @cached_property
    def lines(self) -> list[str]:
        """The first lines of a text file or of a workbook's table. Empty for any other file."""
        return _top_lines(self._worksheet[:TOP_BYTES] if self.is_workbook else self.start)

    @cached_property
    def table(self) -> Table | None:
        """The table of numbers that it holds, if any."""
        if self.start.startswith(b"PAR1"):
            return ParquetTable(self.path)
        return self.table_from(None)

    def table_from(self, first_line: int | None) -> Table | None:
        """The table whose data starts at `first_line`, from 0. For formats with numbers in the header."""
        layout = find_layout([""] * (first_line or 0) + self.lines[first_line:])
        return layout and TextTable(self.path, self.lines, layout, self._open)

    def section(self, title: re.Pattern[bytes], header_lines: int) -> Table | None:
        """Of several tables in a file, the one under `title`, up to the next line that starts with a word."""
        with self._open() as file:
            text = file.read()
        if not (found := title.search(text)):
            return None
        header = re.compile(rb"(?:.*\n){0,%d}" % header_lines).match(text, found.start())
        following = NEXT_TITLE.search(text, header.end() if header else 0)
        part, skipped = (
            text[found.start() : following and following.start() + 1],
            text.count(b"\n", 0, found.start()),
        )
        lines = _top_lines(part[:TOP_BYTES])
        layout = find_layout([""] * header_lines + lines[header_lines:])
        return layout and TextTable(self.path, lines, layout, lambda: io.BytesIO(part), skipped)

    def required_table(self) -> Table:
        if self.table is None:
            raise AlongsideError(f"{self.path} has no table of numbers. Check that it is the right file.")
        return self.table

    def damaged(self, error: object) -> AlongsideError:
        return damaged(self.path, error)

    def _open(self) -> BinaryIO:
        """The text as UTF-8, the only encoding that Polars parses. Others are converted in memory."""
        if self.is_workbook:
            return io.BytesIO(self._worksheet)
        if self.encoding.startswith("utf-8") and b"\n" in self.start:  # or lines end as on an old Mac
            return self.path.open("rb")
        return io.BytesIO(decoded(self.path.read_bytes()).encode())

    @cached_property
    def _worksheet(self) -> bytes:
        """A sheet is read as the text that it would be saved as, with its titles and blank rows."""
        with within(self.path):
            sheets = read_sheets(self.path, self._sheet)
            if not sheets:
                raise AlongsideError(f"It has only the sheets {', '.join(read_sheets(self.path))}.")
        tables = {}
        for name, cells in sheets.items():
            text = (
                cells.select(pl.all().str.replace_all(r"\s+", " ")).write_csv(include_header=False).encode()
            )
            if find_layout(_top_lines(text[:TOP_BYTES])):
                tables[name] = text
        if len(tables) > 1:
            raise AlongsideError(
                f"{self.path} has tables on the sheets {', '.join(tables)}. Choose one with --sheet (sheet=)."
            )
        return next(iter(tables.values()), b"")


def _top_lines(start: bytes) -> list[str]:
    """The first complete lines. All of `start` is decoded only if its first 16 kB have too few."""
    if "\0" in (text := decoded(start[: 1 << 14])):
        return []
    lines = (
        (text if text.count("\n") > TOP_LINES else decoded(start)).replace(MINUS, "-").split("\n", TOP_LINES)
    )
    is_whole = len(lines) <= TOP_LINES and len(start) < TOP_BYTES and (lines[-1] or len(lines) == 1)
    return lines if is_whole else lines[:-1] or [""]
