"""The layout of a sweep's folder, and the schema of its database. A *cell* is one controller in one scenario.

sweep.sqlite     the cells, and each episode's scores, scene.parquet and cycles.parquet
results.csv      made from the above: one row per episode
report.html      likewise
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from alongside.errors import AlongsideError
from alongside.files.versioned import Versioned
from alongside.runs.store import Outcome, RunInfo

DATABASE, RESULTS = "sweep.sqlite", "results.csv"
VERSION = 1
LOCK_TIMEOUT = 120  # s for which a reader and the writer wait for each other

# The logs have a table of their own, so that reading the scores does not load them.
SCHEMA = """
CREATE TABLE IF NOT EXISTS sweep (id INTEGER PRIMARY KEY, info TEXT);
CREATE TABLE IF NOT EXISTS episodes (
    cell TEXT, seed INTEGER, place INTEGER, name TEXT, outcome TEXT, time_limit REAL, planner_seed INTEGER,
    score TEXT, PRIMARY KEY (cell, seed, place)
);
CREATE TABLE IF NOT EXISTS logs (
    cell TEXT, seed INTEGER, place INTEGER, scene BLOB, cycles BLOB, PRIMARY KEY (cell, seed, place)
);
CREATE TABLE IF NOT EXISTS failures (
    cell TEXT, seed INTEGER, place INTEGER, name TEXT, message TEXT, traceback TEXT,
    PRIMARY KEY (cell, seed, place)
);
"""


class Job(NamedTuple):
    """One episode to run."""

    cell: str  # the cell's key
    seed: int
    place: int  # the index among the seed's cases. Only a replay has several


class Finished(NamedTuple):
    case: str
    outcome: Outcome
    time_limit: float  # s
    planner_seed: int
    score: str  # JSON
    scene: bytes  # the Parquet files of a run's episode
    cycles: bytes | None


class Failed(NamedTuple):
    case: str
    message: str
    traceback: str = ""


class CellInfo(BaseModel):
    """One controller in one scenario."""

    key: str  # a digest of `digests`
    digests: dict[str, str]  # of everything that determines an episode, apart from its seed
    scenario: str
    controller: str
    values: dict[str, Any]  # its coordinates in the grid: predictor, preset and the file's settings
    planned: int  # episodes
    run: RunInfo
    skipped: str = ""  # why the controller does not fit the scenario, if so. No episode is then planned

    @property
    def name(self) -> str:
        return f"{self.scenario}: {self.controller}"


class SweepInfo(Versioned):
    version: int = VERSION
    name: str
    text: str  # of the sweep's file
    cells: list[CellInfo]


@contextmanager
def connect(folder: Path, mode: str = "rw") -> Iterator[sqlite3.Connection]:
    """Open the database with a rollback journal, as write-ahead logging fails on network file systems."""
    path = folder / DATABASE
    try:
        with closing(
            sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", timeout=LOCK_TIMEOUT, uri=True)
        ) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise AlongsideError(
            f"{path} cannot be used: {error}. Check its permissions and the free space, and try again."
        ) from error
    except sqlite3.DatabaseError as error:
        raise damaged(folder, error) from error


def damaged(folder: Path, error: Exception) -> AlongsideError:
    return AlongsideError(
        f"{folder / DATABASE} is damaged ({error}). Restore it, or sweep into a new folder."
    )


def stored_info(database: sqlite3.Connection, folder: Path) -> SweepInfo | None:
    """Read the sweep's description, or None if the sweep was stopped before it had written one."""
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'sweep'").fetchall():
        for (text,) in database.execute("SELECT info FROM sweep").fetchall():
            return SweepInfo.parse(text, folder / DATABASE, VERSION)
    return None
