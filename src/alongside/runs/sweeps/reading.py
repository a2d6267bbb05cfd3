"""A stored sweep, finished or not."""

import json
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.formats.writers.cells import inert
from alongside.runs.scores import TYPES
from alongside.runs.store import SCENE, ControllerInfo, Episode, Run, checked_episodes
from alongside.runs.sweeps.form import DATABASE, CellInfo, SweepInfo, connect, damaged, stored_info

PAGE = 1000  # episodes read at a time. This bounds the memory, and how long a running sweep is locked out
ROW = {"seed": int, "case": str, "outcome": str}
SCORES = pl.Schema(TYPES)


class Failure(NamedTuple):
    scenario: str
    controller: str
    seed: int
    case: str
    message: str
    traceback: str

    def __str__(self) -> str:
        case = "" if self.case == str(self.seed) else f", case {self.case}"
        return f"{self.scenario}: {self.controller}, seed {self.seed}{case}: {self.message}"


@dataclass(frozen=True)
class Sweep:
    """A stored sweep. `results()` has a row for each episode, and `run(scenario)` gives its replays."""

    path: Path
    info: SweepInfo

    @cached_property
    def scenarios(self) -> dict[str, list[CellInfo]]:
        scenarios = dict[str, list[CellInfo]]()
        for cell in self.info.cells:
            scenarios.setdefault(cell.scenario, []).append(cell)
        return scenarios

    def results(self, scenario: str | None = None) -> pl.DataFrame:
        """One row per finished episode: its cell's place in the grid, its seed, outcome and metrics."""
        return pl.concat(self._results(self.info.cells if scenario is None else self._cells_of(scenario)))

    def write_results(self, path: PathLike, *, force: bool = False) -> None:
        """`results` as CSV."""
        with new_file(path, force=force) as scratch, scratch.open("wb") as file:
            for place, rows in enumerate(self._results(self.info.cells)):
                texts = (inert(column) for column in rows if column.dtype == pl.String)
                rows.with_columns(texts).write_csv(file, include_header=not place)

    def pages(self, cell: CellInfo) -> Iterator[pl.DataFrame]:
        """A cell's seeds, cases, outcomes and metrics, in one page or more."""
        for rows in self._pages(cell, "name, outcome, score"):
            try:  # SQLite keeps whatever a cell holds, and has no checksums
                names = pl.DataFrame([(seed, *rest) for seed, _, *rest, _ in rows], ROW, orient="row")
                scores = "\n".join(row[-1] for row in rows).encode()
                page = names.hstack(
                    pl.read_ndjson(scores, schema=SCORES) if rows else pl.DataFrame(schema=SCORES)
                )
            except (TypeError, pl.exceptions.PolarsError) as error:
                raise damaged(self.path, error) from error
            yield page

    def failed(self) -> dict[str, int]:
        """How many episodes raised an error, by the cell's key."""
        return dict(_query(self.path, "SELECT cell, count(*) FROM failures GROUP BY cell"))

    def failures(self, most: int = 100) -> list[Failure]:
        """Each cell's first failure, then each cell's second, and so on."""
        turn = "row_number() OVER (PARTITION BY cell ORDER BY seed, place)"
        first = f"SELECT rowid AS id, {turn} AS turn FROM failures ORDER BY turn, cell LIMIT ?"
        query = (
            f"SELECT cell, seed, name, message, traceback FROM ({first}) JOIN failures AS f ON f.rowid = id"
        )
        names = {cell.key: (cell.scenario, cell.controller) for cell in self.info.cells}
        rows = _query(self.path, f"{query} ORDER BY turn, cell", most)
        return [Failure(*names[key], *rest) for key, *rest in rows if key in names]

    def run(self, scenario: str | None = None, cases: Collection[str] | None = None) -> Run:
        """One scenario's cells as an ordinary run, with scenes and cycles: all of it, or some `cases`."""
        cells = self._cells_of(scenario)
        episodes = [
            (cell.controller, *fields, json.dumps([cell.key, seed, place], default=str))
            for cell in cells
            for rows in self._pages(cell, "name, outcome, time_limit, planner_seed")
            for seed, place, *fields in rows
            if cases is None or fields[0] in cases
        ]
        if not episodes:
            raise AlongsideError(f"{self.path} has no episode of {cells[0].scenario} yet. Resume the sweep.")
        controllers = [
            ControllerInfo(name=cell.controller, settings=one.settings)
            for cell in cells
            for one in cell.run.controllers
            if not cell.skipped
        ]
        info = cells[0].run.model_copy(update={"controllers": controllers})
        return _SweepRun(self.path, info, checked_episodes(episodes, self.path / DATABASE))

    def _cells_of(self, scenario: str | None) -> list[CellInfo]:
        if scenario is None and len(self.scenarios) == 1:
            return self.info.cells
        if scenario not in self.scenarios:
            known = ", ".join(map(repr, self.scenarios))
            raise AlongsideError(f"Name one of the scenarios of {self.path} with --scenario: {known}.")
        return self.scenarios[scenario]

    def _results(self, cells: list[CellInfo]) -> Iterator[pl.DataFrame]:
        places = [{"scenario": one.scenario, "controller": one.controller} | one.values for one in cells]
        names = dict.fromkeys(name for place in places for name in place)
        grid = pl.DataFrame({name: [place.get(name) for place in places] for name in names}, strict=False)
        for row, cell in enumerate(cells):
            yield from (grid[[row] * len(rows), :].hstack(rows) for rows in self.pages(cell))

    def _pages(self, cell: CellInfo, columns: str) -> Iterator[list[Any]]:
        query = (
            f"SELECT seed, place, {columns} FROM episodes WHERE cell = ? AND (seed, place) > (?, ?) "
            f"ORDER BY seed, place LIMIT {PAGE}"
        )
        yield (rows := _query(self.path, query, cell.key, -1, -1))
        while len(rows) == PAGE:
            yield (rows := _query(self.path, query, cell.key, *rows[-1][:2]))


class _SweepRun(Run):
    """A run that is stored in a sweep. An episode's `folder` says where in the database its files are."""

    @contextmanager
    def _file(self, episode: Episode, name: str) -> Iterator[Path]:
        query = (
            f"SELECT {'scene' if name == SCENE else 'cycles'} FROM logs WHERE (cell, seed, place) = (?, ?, ?)"
        )
        with tempfile.TemporaryDirectory() as folder:
            for (content,) in _query(self.path, query, *json.loads(episode.folder)):
                Path(folder, name).write_bytes(content if isinstance(content, bytes) else b"")
            yield Path(folder, name)


def is_sweep(path: PathLike) -> bool:
    return Path(path, DATABASE).is_file()


def read_sweep(path: PathLike) -> Sweep:
    """Open a sweep's folder, even if it is unfinished or still running."""
    path = Path(path)
    if is_sweep(path):
        with connect(path) as database:
            if info := stored_info(database, path):
                return Sweep(path, info)
    raise AlongsideError(f"{path} holds no sweep. Give a folder that `alongside sweep` made.")


def _query(folder: Path, query: str, *values: object) -> list[Any]:
    with connect(folder) as database:
        return database.execute(query, values).fetchall()
