"""Running a sweep's episodes in a local or cluster worker. Inputs and results travel as messages."""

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
from alongside.simulate.sweeps.grid import Cell, Grid, message_of
from alongside.simulate.sweeps.grid_controllers import add_to_import_path

Result = Finished | Failed | None  # None if its worker died at every attempt

_state = threading.local()  # a Dask worker's threads share no cell


class WorkerPayload(NamedTuple):
    """All that a worker needs to run a grid's jobs. It is never stored."""

    code: str  # the digest of the sender's code
    folder: str
    modules: dict[str, str]
    cells: bytes  # a pickle, to be opened only by the same code
    keeps_logs: bool = True  # or else only the scores come back, which is quicker

    @classmethod
    def of(cls, grid: Grid, *, keeps_logs: bool = True) -> Self:
        return cls(digests.of_code(), str(grid.folder), grid.modules, pickle.dumps(grid.cells), keeps_logs)

    def open(self) -> dict[str, Cell]:
        """Check that this worker has the same code as the sender, and unpickle the cells."""
        if self.code != digests.of_code():
            raise _mismatch("has another version of alongside, NumPy or Numba")
        for name, digest in self.modules.items():
            add_to_import_path(Path(self.folder))
            try:
                if digests.of_module(name) != digest:
                    raise _mismatch(f"has another version of the module {name}")
            except ImportError as error:
                raise _mismatch(f"cannot import {name} ({error})") from None
        cells: dict[str, Cell] = pickle.loads(self.cells)
        return cells


def with_changes(cell: str, changes: Mapping[str, Any]) -> str:
    """A cell's key with changed settings appended, so that a tuning's trials need no new payload."""
    return f"{cell} {json.dumps(changes)}"


def cell_of(cells: Mapping[str, Cell], job: Job) -> Cell:
    key, _, changes = job.cell.partition(" ")
    if not changes:
        return cells[key]
    controller, values = cells[key].controller, json.loads(changes)
    if isinstance(controller, WithController):
        return replace(cells[key], controller=controller.changed(values))
    assert isinstance(controller, WithPlanner)
    return replace(cells[key], controller=replace(controller, settings=controller.settings.changed(values)))


def set_payload(payload: WorkerPayload) -> None:
    if payload != getattr(_state, "payload", None):
        _state.cells = None
    _state.payload = payload  # since the same object compares at once


def run_job(job: Job, payload: WorkerPayload | None = None) -> Finished | Failed:
    """Run and score one episode. Without a `payload`, it uses the last one that this thread was given."""
    set_payload(payload or _state.payload)
    _state.cells = _state.cells or _state.payload.open()
    cell = cell_of(_state.cells, job)
    try:
        return run_episode(cell, job, _state.payload.keeps_logs)
    except (Exception, SystemExit, PanicException) as error:
        return Failed(cell.source.case_name(job.seed, job.place), message_of(error), traceback.format_exc())


def run_episode(cell: Cell, job: Job, keeps_logs: bool) -> Finished:
    case, info = cell.source.case(job.seed, job.place), cell.info
    if isinstance(case, Unsteered):
        played = watch(case)
    else:
        assert cell.controller is not None
        played = play(case, cell.controller.start(case))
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


def _mismatch(problem: str) -> AlongsideError:
    return AlongsideError(
        f"A worker {problem}. Install the same there as here, and restart both the workers and the sweep."
    )
