"""Reading a text table as people really save one.

The separator may be spaces, a tab, a comma, a semicolon or a bar. Decimal commas, quotes, blank rows,
comments, a title and a header are all understood. Any other row is an error that names its line.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import EMPTY, NUMBER, TEXT, Column, convert
from alongside.files.layout import PADDING, ROW, Layout, cell_pattern, split_line
from alongside.files.table import Table

TOP_BYTES = 1 << 18  # of a file, in which its data must begin
BLOCK_BYTES = 16 << 20
LONGEST_LINE = 1 << 20  # bytes

Parsed = TypeVar("Parsed")


class TextTable(Table):
    def __init__(
        self, path: Path, lines: Sequence[str], layout: Layout, open: Callable[[], BinaryIO]
    ) -> None:
        self.path, self._layout, self._open = path, layout, open
        self.above, self.span, self.sample = list(lines[: layout.first_line]), layout.span, layout.sample
        self.headers = [split_line(line.lstrip("#%"), layout.separator) for line in self.above]
        self._widest = max([layout.width, *map(len, self.headers if layout.separator != " " else ())])
        self._first_row = split_line(lines[layout.first_line], layout.separator)

    def chunks(self, columns: Mapping[str, Column]) -> Iterator[pl.DataFrame]:
        line = len(self.above) + 1
        if self._first_row == [str(index) for index in range(max(len(self._first_row), 3))]:
            raise AlongsideError(
                f"{self.path}, line {line} looks like a header that numbers the columns, as pandas writes. "
                "Remove the line. If it is data, write its last number with a decimal point."
            )
        for block, regular in _one_ahead(partial(self._parse_regular, columns=columns), self._blocks()):
            rows, lines = self._parse(block, line, columns) if regular is None else _numbered(regular, line)
            line += lines
            if not block.endswith(b"\n"):
                self._refuse_cut_end(block, line - 1)
            yield rows

    def _blocks(self) -> Iterator[bytes]:
        """Whole lines of the data."""
        with self._open() as file:
            start = file.read(TOP_BYTES)
            above = re.match(rb"(\xef\xbb\xbf)?(?:[^\r\n]*+(?:\r\n?+|\n)){%d}" % len(self.above), start)
            place = above.end() if above else 0
            if b"\n" not in start:  # lines end as on an old Mac
                file.seek(place)
                yield file.read().replace(b"\r", b"\n")
                return
            while True:
                file.seek(place + BLOCK_BYTES)
                size = BLOCK_BYTES + len(file.readline(LONGEST_LINE))
                file.seek(place)
                if not (block := file.read(size)):
                    return
                place += len(block)
                yield block

    def _parse_regular(self, block: bytes, columns: Mapping[str, Column]) -> pl.DataFrame | None:
        """At the full speed of Polars, if every line is a whole row of clean cells."""
        separator, comma, _, width, _, _ = self._layout
        wanted = {column.position: name for name, column in columns.items()}
        if len(wanted) < len(columns) or max(wanted) >= width or (comma and b"." in block):
            return None
        # A comment or padding could pass for text, or hide in a column that is not read.
        texts = any(column.type == TEXT for column in columns.values())
        if b"#" in block or b"%" in block or (texts and b"'" in block):
            return None
        types = {
            f"{place}": columns[wanted[place]].type if place in wanted else TEXT for place in range(width)
        }
        try:
            rows = pl.read_csv(
                block,
                has_header=False,
                schema=types,
                columns=sorted(wanted),
                separator=separator,
                decimal_comma=comma,
                null_values=EMPTY if any(column.optional for column in columns.values()) else None,
            )
        except pl.exceptions.PolarsError:
            return None
        rows.columns = [wanted[place] for place in sorted(wanted)]
        if _count(block, separator) != len(rows) * (width - 1):
            return None
        has_spaces = texts and any(space in block for space in {b" ", b"\t"} - {separator.encode()})
        for name, (_, kind, optional) in columns.items():
            cells = rows[name]
            if cells.has_nulls() and not optional:
                return None
            if kind == NUMBER and not math.isfinite(cells.sum()):
                return None
            if kind == TEXT and has_spaces and _is_padded(cells):
                return None
        if all(column.optional for column in columns.values()):  # a blank row would pass
            return None
        return rows[list(columns)]

    def _parse(self, block: bytes, line: int, columns: Mapping[str, Column]) -> tuple[pl.DataFrame, int]:
        separator, cells = self._layout.separator, pl.col("cells")
        lines = (
            pl.Series("text", [block.decode(errors="replace").removesuffix("\n")]).str.split("\n").explode()
        )
        split = (pl.col("text") + separator).str.extract_all(cell_pattern(separator))
        rows = (
            lines.to_frame()
            .with_row_index("line", line)
            .filter(pl.col("text").str.contains(ROW))
            .with_columns(cells=split)
        )
        beyond = cells.list.slice(self._widest).list.join("").str.strip_chars(PADDING + separator) != ""
        for number, text, found in rows.filter((cells.list.len() < self.span.stop) | beyond)[:1].rows():
            raise AlongsideError(
                f"{self.path}, line {number}: expected {self._layout.width} cells but found {len(found)} in "
                f"{text.strip()[:80]!r}. Mend or remove the line. "
                "If it is the last one, the file may have been cut off."
            )
        picked = {
            name: cells.list.get(column.position, null_on_oob=True).str.head(-1).pipe(_unquoted)
            for name, column in columns.items()
        }
        return convert(self.path, rows.select("line", **picked), columns, self._layout.decimal_comma), len(
            lines
        )

    def _refuse_cut_end(self, block: bytes, line: int) -> None:
        """A last line without its end is whole only if it looks like those before it."""
        tail = block[-1 << 14 :].decode(errors="replace").split("\n")[1:][-20:]
        rows = [split_line(text, self._layout.separator) for text in tail if re.match(ROW, text)]
        if len(rows) > 5 and re.match(ROW, tail[-1]):
            *before, last = ((len(row), len(re.split("[.,]", row[-1] + ".")[1])) for row in rows)
            if last < min(before) and last[1] < 6:  # cells, and decimals of the last
                raise AlongsideError(
                    f"{self.path}, line {line}: the file seems to have been cut off within this line. "
                    "Copy it again, remove the line or, if it is whole, end it with a line break."
                )


def _one_ahead(parse: Callable[[bytes], Parsed], blocks: Iterator[bytes]) -> Iterator[tuple[bytes, Parsed]]:
    """The next block is parsed while the caller works on this one."""
    block = next(blocks, b"")
    parsed = parse(block)
    with ThreadPoolExecutor(1) as pool:
        for following in blocks:
            job = pool.submit(parse, following)
            yield block, parsed
            block, parsed = following, job.result()
    yield block, parsed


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


def _is_padded(cells: pl.Series) -> bool:
    return cells.rle().struct.field("value").str.contains(r"^\s|\s$").any()
