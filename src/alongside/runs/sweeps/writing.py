"""Adding to a sweep's folder, one sweep at a time."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from alongside.files.atomic import check_new_folder, new_file
from alongside.files.database_file import check_database
from alongside.files.resuming import cannot_resume, exclusive_access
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

CHANGES = {
    "scenario": "its scenario, data or people's model has changed",
    "controller": "its predictor, controller or settings have changed",
    "code": "alongside, NumPy or Numba has changed",
}


class Writer:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database, self._folder = database, folder

    def begin(self, info: SweepInfo, asks_for: Callable[[str, int], bool], force: bool) -> int:
        """Start or resume a sweep, and return the number of stored episodes that it keeps.

        Those for which `asks_for(cell, seed)` is false are deleted with `force`, and are an error without it.
        """
        database, earlier = self._database, stored_info(self._database, self._folder)
        database.create_function("wanted", 2, asks_for)
        unwanted = "SELECT cell, count(*) FROM episodes WHERE NOT wanted(cell, seed) GROUP BY cell"
        if (stale := dict(database.execute(unwanted).fetchall())) and earlier and not force:
            cell = next(cell for cell in earlier.cells if cell.key in stale)
            contents = (
                f"{sum(stale.values()):,} episodes that this sweep would not make, as in the cell "
                f"{cell.name!r}: {_change(cell, info)}"
            )
            raise cannot_resume(self._folder, contents, "drop those episodes and keep the rest")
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
        """The results are on the disk when this returns."""
        with self._database as database:
            for job, result in results:
                if isinstance(result, Failed):
                    database.execute("REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?)", job + result)
                else:
                    *row, scene, cycles = result
                    database.execute("REPLACE INTO episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*job, *row))
                    database.execute("REPLACE INTO logs VALUES (?, ?, ?, ?, ?)", (*job, scene, cycles))

    def drop_summaries(self) -> None:
        """Delete the CSV file and the report, which no longer match the episodes."""
        for name in (RESULTS, REPORT):
            (self._folder / name).unlink(missing_ok=True)


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    """Lock and open a folder that is new, empty, or an earlier sweep's."""
    check_new_folder(folder, DATABASE, force=True)
    with exclusive_access(folder):
        check_database(folder / DATABASE, "sweep", delete="its folder")
        if not (folder / DATABASE).exists():
            # It appears with its tables, so that a file without them is always a damaged one.
            with new_file(folder / DATABASE) as scratch, connect(scratch.parent, "rwc") as database:
                database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        with connect(folder) as database:
            yield Writer(database, folder)


def _change(old: CellInfo, info: SweepInfo) -> str:
    """Why the stored episodes of the cell `old` do not belong to the sweep `info`, in words."""
    if any(cell.key == old.key for cell in info.cells):
        return "it no longer has all their seeds"
    for cell in info.cells:
        if cell.name == old.name:
            return next(text for part, text in CHANGES.items() if cell.digests[part] != old.digests[part])
    return "the file no longer has it"


def _outline(info: SweepInfo) -> object:
    return [(cell.key, cell.name, cell.values, cell.planned) for cell in info.cells]
