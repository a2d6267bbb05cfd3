"""Reading a text table as people really save one.

The separator may be spaces, a tab, a comma, a semicolon or a bar. Decimal commas, quotes, blank rows,
comments, a title and a header are all understood. Any other row is an error that names its line.
"""

import math
import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.cells import EMPTY, MINUS, PADDING, ROW, cell_pattern, split_line
from alongside.files.columns import NUMBER, TEXT, Column, convert, inferred
from alongside.files.distinct import distinct
from alongside.files.header import split_header
from alongside.files.layout import TextLayout
from alongside.files.sizes import MB
from alongside.files.suspect_lines import refuse_cut_end, refuse_false_comment
from alongside.files.table import Table

TOP_BYTES = 1 << 18  # of a file, in which its data must begin
BLOCK_BYTES = 32 << 20
LONGEST_LINE = MB
DECIMAL_MARK = re.compile(rb"(?<![\w.,:])\d+([.,])\d+(?![\d.,])")

Parsed = TypeVar("Parsed")


class TextTable(Table):
    def __init__(
        self,
        path: Path,
        lines: Sequence[str],
        layout: TextLayout,
        open: Callable[[], BinaryIO],
        skipped: int = 0,
    ) -> None:
        """`open` gives the table's text. If that is a section of a file, `skipped` lines come before it."""
        self.path, self._layout, self._open, self._skipped = path, layout, open, skipped
        self.above, self.span, self.sample = list(lines[: layout.first_line]), layout.span, layout.sample
        self.width = layout.width
        self.headers = [split_header(line, layout.separator) for line in self.above]
        first = lines[layout.first_line]
        if first.startswith('"') and first.count('"') < 2 * layout.width:  # R's row names have no header
            self.headers = [[""] * (len(row) == layout.span.stop - 1) + row for row in self.headers]
        self._widest = max([layout.width, *map(len, self.headers if layout.separator != " " else ())])
        self._first_row = split_line(first, layout.separator)

    def lines_up(self, header: list[str]) -> bool:
        """Rows may leave out their last cells, but between spaces nothing shows which are missing."""
        return (
            len(header) == self._layout.width if self._layout.separator == " " else super().lines_up(header)
        )

    def typed(self, position: int, cells: pl.Series) -> pl.Series:
        return inferred(cells, self._decimal_comma and self._layout.separator != ",")

    @cached_property
    def _decimal_comma(self) -> bool:
        """If the sample has only whole numbers, the first decimal mark in the file decides."""
        if self._layout.decimal_comma is not None or self._layout.separator == ",":
            return bool(self._layout.decimal_comma)
        marks = (DECIMAL_MARK.search(block) for block in self._blocks() if b"," in block)
        return next((mark[1] == b"," for mark in marks if mark), False)

    def chunks(self, columns: Mapping[str, Column]) -> Iterator[pl.DataFrame]:
        line = self._skipped + len(self.above) + 1
        counts_up = self._first_row == [str(index) for index in range(max(len(self._first_row), 3))]
        if counts_up and not any(map(self.lines_up, self.headers)):
            raise AlongsideError(
                f"{self.path}, line {line} looks like a header that numbers the columns, as pandas writes. "
                "Remove the line. If it is data, write its last number with a decimal point."
            )
        for block, regular in _prefetched(partial(self._parse_fast, columns=columns), self._blocks()):
            rows, lines = self._parse(block, line, columns) if regular is None else _numbered(regular, line)
            line += lines
            if not block.endswith(b"\n"):
                refuse_cut_end(self.path, line - 1, block, self._layout.separator)
            yield rows

    def _blocks(self) -> Iterator[bytes]:
        """The data below the header, in blocks that end at a line break."""
        with self._open() as file:
            start = file.read(TOP_BYTES)
            above = re.match(rb"(\xef\xbb\xbf)?(?:[^\r\n]*(?:\r\n|\r(?!\n)|\n)){%d}" % len(self.above), start)
            offset = above.end() if above else 0
            end = file.seek(0, os.SEEK_END)
            while offset < end:
                file.seek(offset + BLOCK_BYTES)
                size = min(BLOCK_BYTES + len(file.readline(LONGEST_LINE)), end - offset)
                file.seek(offset)
                offset += size
                yield _with_hyphens(file.read(size))

    def _parse_fast(self, block: bytes, columns: Mapping[str, Column]) -> pl.DataFrame | None:
        """Parse with Polars' CSV reader. None if any line or cell is irregular, and needs `_parse`."""
        separator, comma, width = self._layout.separator, self._decimal_comma, self._layout.width
        indices = {column.position for column in columns.values()}
        if len(indices) < len(columns) or max(indices) >= width or (comma and b"." in block):
            return None
        if all(column.optional for column in columns.values()):  # a blank row would pass
            return None
        if any(
            block.find(b"\n", at - LONGEST_LINE, at) < 0
            for at in range(LONGEST_LINE, len(block), LONGEST_LINE)
        ):
            return None  # Polars would take gigabytes for such a line
        # A comment or padding could pass for text, or hide in a column that is not read.
        texts = any(column.type == TEXT for column in columns.values())
        if b"#" in block or b"%" in block or (texts and b"'" in block):
            return None
        # Each spelling of "no value" slows the parser, so those at the block's ends are tried first.
        ends = block[:4096] + block[-4096:]
        for empty in ([word for word in EMPTY if word and word.encode() in ends], EMPTY):
            rows = self._read_csv(block, columns, empty)
            if rows is not None and empty:  # Polars applies those spellings to every column
                kept = {name: one for name, one in columns.items() if one.verbatim and rows[name].has_nulls()}
                if kept and (words := self._read_csv(block, kept, [])) is not None:
                    rows = rows.with_columns(words)
            if rows is not None and all(_is_clean(rows[name], column) for name, column in columns.items()):
                return rows if _count(block, separator) == len(rows) * (width - 1) else None
        return None

    def _read_csv(self, block: bytes, columns: Mapping[str, Column], empty: list[str]) -> pl.DataFrame | None:
        types = dict.fromkeys(map(str, range(self._layout.width)), TEXT)
        try:
            rows = pl.read_csv(
                block,
                has_header=False,
                schema=types | {str(column.position): column.type for column in columns.values()},
                columns=sorted(column.position for column in columns.values()),
                separator=self._layout.separator,
                decimal_comma=self._decimal_comma,
                null_values=empty or None,
            )
        except pl.exceptions.PolarsError:
            return None
        return pl.DataFrame({name: rows[str(column.position)] for name, column in columns.items()})

    def _parse(self, block: bytes, line: int, columns: Mapping[str, Column]) -> tuple[pl.DataFrame, int]:
        """The slower parser, which names the line of any fault. Also returns the number of lines."""
        separator, cells = self._layout.separator, pl.col("cells")
        lines = (
            pl.Series("text", [block.decode(errors="replace").removesuffix("\n")]).str.split("\n").explode()
        )
        for row in (lines.str.len_bytes() > LONGEST_LINE).arg_true()[:1]:
            raise AlongsideError(
                f"{self.path}, line {line + row} is over {LONGEST_LINE // MB} MB, the limit for a line. "
                "Fix its line breaks, or remove it."
            )
        split = (pl.col("text") + separator).str.extract_all(cell_pattern(separator))
        rows = self._data_lines(lines.to_frame().with_row_index("line", line)).with_columns(cells=split)
        last_read = max(column.position for column in columns.values())
        fewest = max(self.span.stop, min(last_read + 1, self._layout.width))
        beyond = cells.list.slice(self._widest).list.join("").str.strip_chars(PADDING + separator) != ""
        for number, text, found in rows.filter((cells.list.len() < fewest) | beyond)[:1].rows():
            raise AlongsideError(
                f"{self.path}, line {number}: expected {self._layout.width} cells but found {len(found)} in "
                f"{text.strip()[:80]!r}. Fix or remove the line. "
                "If it is the last one, the file may have been cut off."
            )
        picked = {
            name: cells.list.get(column.position, null_on_oob=True).str.head(-1).pipe(_unquoted)
            for name, column in columns.items()
        }
        return convert(self.path, rows.select("line", **picked), columns, self._decimal_comma), len(lines)

    def _data_lines(self, lines: pl.DataFrame) -> pl.DataFrame:
        """Drop blank rows, comments, and the repeated headers of concatenated files."""
        top = [text.strip() for text in self.above]
        lines = lines.filter(~pl.col("text").str.strip_chars("\ufeff \t\r").is_in(top))
        is_row = lines["text"].str.contains(ROW.pattern)
        for line, text in lines.filter(~is_row).unique("text", keep="first", maintain_order=True).rows():
            refuse_false_comment(self.path, line, text, self._layout, self.headers)
        return lines.filter(is_row)


def _prefetched(parse: Callable[[bytes], Parsed], blocks: Iterator[bytes]) -> Iterator[tuple[bytes, Parsed]]:
    """The next blocks are parsed while the caller works on this one."""
    first = list(islice(blocks, 2))
    if len(first) < 2:
        yield from ((block, parse(block)) for block in first)
        return
    with ThreadPoolExecutor(2) as pool:
        jobs = deque((block, pool.submit(parse, block)) for block in first)
        while jobs:
            block, job = jobs.popleft()
            jobs.extend((following, pool.submit(parse, following)) for following in islice(blocks, 1))
            yield block, job.result()


def _with_hyphens(block: bytes) -> bytes:
    minus = MINUS.encode()
    return block.replace(minus, b"-") if minus[:1] in block else block  # one byte is found far sooner


def _numbered(rows: pl.DataFrame, line: int) -> tuple[pl.DataFrame, int]:
    return rows.with_row_index("line", line), len(rows)


def _unquoted(cell: pl.Expr) -> pl.Expr:
    inside = cell.str.replace(r'^\s*"(.*)"\s*$', "${1}").str.replace_all('""', '"', literal=True)
    return inside.str.strip_chars(PADDING.replace('"', ""))


def _count(block: bytes, character: str) -> int:
    """Several times faster than `bytes.count`, in pieces that stay in the cache."""
    codes, size = np.frombuffer(block, np.uint8), 1 << 18
    return sum(
        int(np.count_nonzero(codes[at : at + size] == ord(character))) for at in range(0, len(codes), size)
    )


def _is_clean(cells: pl.Series, column: Column) -> bool:
    if cells.has_nulls() and not column.optional:
        return False
    if column.type == TEXT:
        blanks = {*column.blanks}
        return not any(text in blanks or text != text.strip() for text in distinct(cells) if text is not None)
    return column.type != NUMBER or math.isfinite(cells.sum())
