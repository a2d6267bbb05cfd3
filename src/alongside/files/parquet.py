"""Reading and writing a Parquet file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from alongside.errors import AlongsideError, within
from alongside.files.sizes import check_unpacked

CELL_BYTES = 8


def scan_parquet(path: Path) -> pl.LazyFrame:
    """Collect the result inside `reading_parquet`, since most damage is found only then."""
    with reading_parquet(path):
        frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        cells = frame.select(pl.len()).collect().item() * len(frame.collect_schema())
        with within(path):
            check_unpacked(path, CELL_BYTES * cells)
    return frame


def read_parquet(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    frame = scan_parquet(path)
    with reading_parquet(path):
        return (frame if columns is None else frame.select(columns)).collect()


def write_parquet(table: pl.DataFrame, path: Path, metadata: dict[str, str] | None = None) -> None:
    """Through memory, because Polars can report a full disk as a fault of the format, without the cause."""
    table.write_parquet(content := io.BytesIO(), metadata=metadata)
    path.write_bytes(content.getbuffer())


def read_metadata(path: Path) -> dict[str, str]:
    with reading_parquet(path), path.open("rb") as file:
        return pl.read_parquet_metadata(file)


@contextmanager
def reading_parquet(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise damaged(path, error) from error


def damaged(path: Path, error: BaseException) -> AlongsideError:
    cause = str(error).partition("\n")[0]  # Polars goes on with its query's plan
    return AlongsideError(f"{path} is missing, cut off or damaged ({cause}). Restore it or make it again.")
