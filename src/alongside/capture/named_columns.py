"""Reading a table's columns by name, from a plain file, a .gz file or a member of a .zip file."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO, cast

import numpy as np
import polars as pl

from alongside.capture.truncated_zip import open_member, whole_members
from alongside.errors import AlongsideError, damaged
from alongside.files.columns import NUMBER, TEXT, Column
from alongside.files.sizes import MB, most_unpacked
from alongside.files.source import Source
from alongside.files.table import Table
from alongside.files.text_table import TOP_BYTES
from alongside.world.arrays import Floats

QUICKEST = 1 / 4000  # s between the samples of any sensor here
FEWEST_STEPS = 5  # needed to judge the sample rate


@contextmanager
def unpacking(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """A member of an archive is written as if that were a folder: slam.zip/points.csv.gz."""
    archive = _archive_of(path)
    try:
        with (archive or path).open("rb") as whole:
            file = _member(whole, path.relative_to(archive).as_posix()) if archive else whole
            yield gzip.GzipFile(fileobj=file) if path.suffix.lower() == ".gz" else file
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise damaged(path, error) from error
    except OSError as error:
        raise AlongsideError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def _member(archive: BinaryIO, name: str) -> IO[bytes]:
    if zipfile.is_zipfile(archive):
        return zipfile.Path(archive, name).open("rb")
    return cast(IO[bytes], open_member(archive, name))


def _archive_of(path: Path) -> Path | None:
    return next((parent for parent in path.parents if parent.is_file()), None)


def members_of(archive: Path) -> list[Path]:
    """List an archive's members. If it was cut off, only those that are whole."""
    with unpacking(archive) as opened:
        file = cast(BinaryIO, opened)
        members = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else whole_members(file)
        return [archive / one.filename for one in members if not one.filename.startswith("/")]


class _Unpacked(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._content = io.BytesIO()
        with unpacking(path) as file:
            most = most_unpacked(_archive_of(path) or path)
            while block := file.read(1 << 24):
                self._content.write(block)
                if self._content.tell() > most:
                    raise AlongsideError(f"{path} holds over {most // MB:,} MB, the limit. Unpack it first.")
        self.start = self._content.getvalue()[:TOP_BYTES]

    def _open(self) -> BinaryIO:
        return io.BytesIO(self._content.getvalue())  # shares the bytes


def source_at(path: Path) -> Source:
    if path.is_file() and path.suffix.lower() != ".gz":
        with unpacking(path):  # for its message, should the file not open
            return Source(path)
    return _Unpacked(path)


class NoRowsError(AlongsideError):
    """A file with its header and nothing else, as is written where nothing was found."""


def table_at(path: Path, name: str) -> Table:
    """Open a table. `name` is one of its columns, by which a file with only a header is recognised."""
    source = source_at(path)
    if source.table is not None:
        return source.table
    last = next((line for line in reversed(source.lines) if re.search(r"\w", line)), "")
    if name in re.findall(r"\w+", last.lower()):
        raise NoRowsError(f"{path} has a header and no rows. Export it again.")
    raise AlongsideError(
        f"{path} has no table of numbers. Check that each row has its numbers, and that it is saved as UTF-8."
    )


def read_named(
    table: Table, needed: Collection[str], optional: Collection[str] = (), *, gaps: Collection[str] = ()
) -> pl.DataFrame:
    """Read columns by name, with each row's `line`. Cells may be empty in `optional` and in `gaps`."""
    places = table.locate_to_read(*needed, *optional)
    if missing := [name for name in needed if name not in places]:
        raise AlongsideError(
            f"{table.path} has no column {', '.join(missing[:4])}. Check the file and its header."
        )
    return table.read(
        {
            name: Column(place, TEXT if name.endswith("_uid") else NUMBER, name in optional or name in gaps)
            for name, place in places.items()
        }
    )


def refuse_rows(path: Path, rows: pl.DataFrame, wrong: pl.Expr, problem: str) -> None:
    for line in rows.filter(wrong)["line"][:1]:
        raise AlongsideError(f"{path}, line {line}: {problem}.")


def refuse_bad_quaternions(path: Path, rows: pl.DataFrame, quaternion: list[str]) -> None:
    length = pl.sum_horizontal(pl.col(quaternion) ** 2)
    refuse_rows(path, rows, (length - 1).abs() > 0.02, "the rotation is not of length 1. Fix the line")


def check_sample_rate(path: Path, seconds: Floats, slowest: float, remedy: str) -> None:
    """Refuse times in a wrong unit, by their median step. `slowest` is the longest step, in seconds."""
    steps = np.diff(seconds)
    if len(steps := steps[steps > 0]) >= FEWEST_STEPS and not QUICKEST <= np.median(steps) <= slowest:
        raise AlongsideError(f"{path} would have a sample every {np.median(steps):.3g} s. {remedy}.")
