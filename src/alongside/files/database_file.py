"""Checking an SQLite file before it is opened for writing."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from alongside.errors import AlongsideError

SMALLEST = 512  # bytes of one page


def check_database(path: Path, table: str, delete: str = "it") -> None:
    """Refuse a file that lacks `table`. SQLite would take an emptied file for a new database."""
    if not path.is_file():
        return
    # The size comes first, since opening an empty file deletes the log beside it, which may hold the data.
    is_ours = path.stat().st_size >= SMALLEST
    if is_ours:
        # Other faults are reported by the code that goes on to open it.
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as database:
            is_ours = bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchall())
    if not is_ours:
        raise AlongsideError(
            f"{path} is empty, damaged or another program's database. "
            f"Restore it, or delete {delete} to start anew."
        )
