"""What a worker does, here or on a cluster. It is sent all it needs, and sends back all it makes."""

import json
import pickle
import tempfile
import threading
import traceback
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from polars.exceptions import PanicException
from pydantic_core import to_json
from typing_extensions import Self

from alongside.errors import AlongsideError
from alongside.runs.scores import score
from alongside.runs.store import CYCLES, SCENE, write_logs
from alongside.runs.sweeps.form import Failed, Finished, Job
from alongside.simulate.controllers import WithController, WithPlanner
from alongside.simulate.episode import play, watch
from alongside.simulate.experiment import as_episode
from alongside.simulate.scenario import Unsteered
from alongside.simulate.sweeps import digests
from alongside.simulate.sweeps.entrants import look_in
from alongside.simulate.sweeps.grid import Cell, Grid, message_of

Result = Finished | Failed | None  # None if its worker died at every attempt

_held = threading.local()  # a Dask worker's threads share no cell


class Kit(NamedTuple):
    """A grid on its way to the workers. It is never stored."""

    code: str
    folder: str
    modules: dict[str, str]
    cells: bytes  # a pickle, to be opened only by the same code
    keeps_logs: bool = True  # or else only the scores come back, which is quicker

    @classmethod
    def of(cls, grid: Grid, *, keeps_logs: bool = True) -> Self:
        return cls(digests.of_code(), str(grid.folder), grid.modules, pickle.dumps(grid.cells), keeps_logs)

    def open(self) -> dict[str, Cell]:
        if self.code != digests.of_code():
            raise _unfit("has another version of alongside, NumPy or Numba")
        for name, digest in self.modules.items():
            look_in(Path(self.folder))
            try:
                if digests.of_module(name) != digest:
                    raise _unfit(f"has another version of the module {name}")
            except ImportError as error:
                raise _unfit(f"cannot import {name} ({error})") from None
        cells: dict[str, Cell] = pickle.loads(self.cells)
        return cells


def with_changes(cell: str, changes: Mapping[str, Any]) -> str:
    """A job's name for a cell with other settings or parameters. Workers thus need no new kit for those."""
    return f"{cell} {json.dumps(changes)}"


def cell_of(cells: Mapping[str, Cell], job: Job) -> Cell:
    key, _, changes = job.cell.partition(" ")
    if not changes:
        return cells[key]
    contender, values = cells[key].contender, json.loads(changes)
    if isinstance(contender, WithController):
        return replace(cells[key], contender=contender.changed(values))
    assert isinstance(contender, WithPlanner)
    return replace(cells[key], contender=replace(contender, settings=contender.settings.changed(values)))


def hold(kit: Kit) -> None:
    if kit != getattr(_held, "kit", None):
        _held.cells = None
    _held.kit = kit  # since the same object compares at once


def work(job: Job, kit: Kit | None = None) -> Finished | Failed:
    """With the kit that this thread holds, unless one is given."""
    hold(kit or _held.kit)
    _held.cells = _held.cells or _held.kit.open()
    cell = cell_of(_held.cells, job)
    try:
        return _episode(cell, job, _held.kit.keeps_logs)
    except (Exception, SystemExit, PanicException) as error:
        return Failed(cell.source.case_name(job.seed, job.place), message_of(error), traceback.format_exc())


def _episode(cell: Cell, job: Job, keeps_logs: bool) -> Finished:
    case, info = cell.source.case(job.seed, job.place), cell.info
    if isinstance(case, Unsteered):
        played = watch(case)
    else:
        assert cell.contender is not None
        played = play(case, cell.contender.start(case))
    episode, scene = as_episode(info.run.scenario, info.controller, case, played, folder="")
    logs: tuple[bytes, bytes | None] = b"", None
    if keeps_logs:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_logs(folder, scene, played.cycles)
            logs = (folder / SCENE).read_bytes(), (folder / CYCLES).read_bytes() if played.cycles else None
    metrics = score(info.run, episode, scene, [cycle.planning_s for cycle in played.cycles])
    name, text = cell.source.case_name(job.seed, job.place), to_json(metrics, inf_nan_mode="null").decode()
    return Finished(name, episode.outcome, episode.time_limit, episode.seed, text, *logs)


def _unfit(problem: str) -> AlongsideError:
    return AlongsideError(
        f"A worker {problem}. Install the same there as here, and start both the workers and the sweep anew."
    )
