"""Adding to a sweep's folder, one sweep at a time."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.atomic import new_file
from alongside.files.database_file import check_database
from alongside.runs.store import REPORT
from alongside.runs.sweeps.form import (
    DATABASE,
    RESULTS,
    SCHEMA,
    CellInfo,
    Failed,
    Finished,
    Job,
    SweepInfo,
    connect,
    stored_info,
)

LOCK = ".lock"
CHANGES = {
    "scenario": "its scenario, data or people's model has changed",
    "controller": "its predictor, controller or settings have changed",
    "code": "alongside, NumPy or Numba has changed",
}


class Writer:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database, self._folder = database, folder

    def begin(self, info: SweepInfo, asks_for: Callable[[str, int], bool], force: bool) -> int:
        """Keep the episodes whose cell and seed the sweep `asks_for`, and count them. Others need `force`."""
        database, earlier = self._database, stored_info(self._database, self._folder)
        database.create_function("wanted", 2, asks_for)
        unwanted = "SELECT cell, count(*) FROM episodes WHERE NOT wanted(cell, seed) GROUP BY cell"
        if (stale := dict(database.execute(unwanted).fetchall())) and earlier and not force:
            cell = next(cell for cell in earlier.cells if cell.key in stale)
            raise AlongsideError(
                f"{self._folder} holds {sum(stale.values()):,} episodes that this sweep would not make, as "
                f"in the cell {cell.name!r}: {_change(cell, info)}. Choose another folder with --out, or "
                "drop those episodes and keep the rest with --force (force=True)."
            )
        with database:
            for table in ("episodes", "logs") if stale else ():
                database.execute(f"DELETE FROM {table} WHERE NOT wanted(cell, seed)")
            database.execute("DELETE FROM failures")  # they are tried again
            database.execute("REPLACE INTO sweep VALUES (0, ?)", [info.model_dump_json()])
            # Last, so that they stay if a full disk stops the statements above.
            if stale or earlier is None or _outline(earlier) != _outline(info):
                self.drop_summaries()
        return int(database.execute("SELECT count(*) FROM episodes").fetchone()[0])

    def has(self, job: Job) -> bool:
        query = "SELECT 1 FROM episodes WHERE (cell, seed, place) = (?, ?, ?)"
        return bool(self._database.execute(query, job).fetchall())

    def add(self, results: Iterable[tuple[Job, Finished | Failed]]) -> None:
        """On the disk when this returns."""
        with self._database as database:
            for job, result in results:
                if isinstance(result, Failed):
                    database.execute("REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?)", job + result)
                else:
                    database.execute(
                        "REPLACE INTO episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", job + result[:-2]
                    )
                    database.execute("REPLACE INTO logs VALUES (?, ?, ?, ?, ?)", job + result[-2:])

    def drop_summaries(self) -> None:
        """So that one of fewer or other episodes never passes for the present one."""
        for name in (RESULTS, REPORT):
            (self._folder / name).unlink(missing_ok=True)


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    """For a folder that is new, empty, or an earlier sweep's."""
    with _locked(folder):
        check_database(folder / DATABASE, "sweep")
        if not (folder / DATABASE).exists():
            # It appears with its tables, so that a file without them is always a damaged one.
            with new_file(folder / DATABASE) as scratch, connect(scratch.parent, "rwc") as database:
                database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        with connect(folder) as database:
            yield Writer(database, folder)


def _locked(folder: Path) -> closing[sqlite3.Connection]:
    """An open transaction is a lock on every system, and one that ends with its process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = {entry.name for entry in folder.iterdir()}
        if names and not names & {LOCK, DATABASE}:
            raise AlongsideError(
                f"{folder} holds something other than an earlier sweep. Choose a new folder."
            )
        lock = sqlite3.connect(folder / LOCK, timeout=1)
        try:
            lock.execute("PRAGMA journal_mode = MEMORY")
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.Error:
            lock.close()
            raise
    except (OSError, sqlite3.Error) as error:
        if str(error) == "database is locked":
            raise AlongsideError(
                f"Another sweep is writing to {folder}. Wait for it, or choose another folder with --out."
            ) from None
        raise AlongsideError(f"{folder} cannot be written: {error}. Choose another place.") from error
    return closing(lock)


def _change(old: CellInfo, info: SweepInfo) -> str:
    if any(cell.key == old.key for cell in info.cells):
        return "it no longer has all their seeds"
    for cell in info.cells:
        if cell.name == old.name:
            return next(text for part, text in CHANGES.items() if cell.digests[part] != old.digests[part])
    return "the file no longer has it"


def _outline(info: SweepInfo) -> object:
    return [(cell.key, cell.name, cell.values, cell.planned) for cell in info.cells]
