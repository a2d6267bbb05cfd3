"""`run_sweep`: a few episodes under way for each worker, and stored as they come back."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from pathlib import Path
from time import monotonic
from typing import Protocol

import joblib

from alongside.checks import check_workers
from alongside.errors import AlongsideError
from alongside.extras import require
from alongside.files.atomic import PathLike
from alongside.runs.sweeps.form import RESULTS, Failed, Finished, Job
from alongside.runs.sweeps.reading import Failure, Sweep
from alongside.runs.sweeps.writing import Writer, writing
from alongside.simulate.sweeps.grid import Grid, load_grid
from alongside.simulate.sweeps.local import LocalWorkers
from alongside.simulate.sweeps.worker import Result, WorkerPayload, cell_of

DIED = "Its worker died each time that it was tried, as when memory runs out or compiled code crashes."
STORE_EVERY = 0.25  # s; a commit for each short episode would take processor time from the workers
LISTED = 5  # failures in a message

Store = Callable[[Mapping[Job, Finished | Failed]], None]


class Workers(Protocol):
    def capacity(self) -> int:
        """How many episodes may be under way or waiting."""
        ...

    def submit(self, job: Job) -> Future[Result]: ...

    def result(self, future: Future[Result]) -> Result: ...

    def close(self) -> None: ...


class FailedEpisodesError(AlongsideError):
    """Raised at the end, when `sweep` holds all the other episodes."""

    def __init__(self, sweep: Sweep) -> None:
        first = "".join(f"\n  {failure}" for failure in sweep.failures(LISTED))
        super().__init__(
            f"Episodes failed, {sum(sweep.failed().values()):,} in all, and the results leave them out. The "
            f"report has their tracebacks. Fix the cause, and run the sweep again.{first}"
        )
        self.sweep = sweep


def run_sweep(
    file: PathLike,
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
    on_note: Callable[[str], object] = lambda text: None,
) -> Sweep:
    """Run the episodes of the TOML `file` that `out` lacks. By default, that is runs/NAME beside the file.

    Apart from planning times, they depend neither on `workers` nor on `cluster`, a Dask scheduler's address.
    `force` drops stored episodes that the file would no longer make.
    """
    check_workers_or_cluster(workers, cluster)
    file = Path(file)
    grid, folder = load_grid(file, on_note), file.parent / "runs" / file.stem if out is None else Path(out)
    sweep, total = Sweep(folder, grid.info), sum(cell.planned for cell in grid.info.cells)
    with writing(folder) as writer:
        done = writer.begin(grid.info, _asks_for(grid), force)
        if done:
            on_note(f"{folder} already holds {done:,} of the {total:,} episodes.")
        if done < total:
            with closing(start_workers(WorkerPayload.of(grid), workers, cluster, on_note)) as pool:
                writer.drop_summaries()
                on_progress(done, total)
                store = _store_function(grid, writer, on_note, lambda count: on_progress(done + count, total))
                run_jobs(grid, pool, itertools.filterfalse(writer.has, grid.jobs()), store)
            writer.drop_summaries()  # a report may have been made meanwhile
        if not (folder / RESULTS).exists():
            sweep.write_results(folder / RESULTS)
    if sweep.failed():
        raise FailedEpisodesError(sweep)
    return sweep


def check_workers_or_cluster(workers: int | None, cluster: str | None) -> None:
    check_workers(workers)
    if cluster is not None and workers is not None:
        raise AlongsideError("--workers does not apply to a cluster, which has its own. Leave it out.")
    if cluster is not None and not (isinstance(cluster, str) and cluster.strip()):
        raise AlongsideError(f"--cluster must be a scheduler's address, tcp://HOST:PORT, not {cluster!r}.")
    if cluster is not None:
        require("cluster", "--cluster", "distributed")


def start_workers(
    payload: WorkerPayload, count: int | None, cluster: str | None, on_note: Callable[[str], object]
) -> Workers:
    if cluster is None:
        return LocalWorkers(payload, count or joblib.cpu_count())
    from alongside.simulate.sweeps.cluster import ClusterWorkers

    return ClusterWorkers(payload, cluster, on_note)


def run_jobs(grid: Grid, pool: Workers, jobs: Iterator[Job], store: Store) -> None:
    """Keep the workers busy. `store` gets each result once, at most STORE_EVERY after it arrives."""
    pending, finished, stored_at = dict[Future[Result], Job](), dict[Job, Finished | Failed](), -math.inf

    def collect(futures: Iterable[Future[Result]]) -> None:
        for one in futures:
            finished[pending[one]] = pool.result(one) or _worker_died(grid, pending[one])
            del pending[one]

    try:
        while True:
            for job in itertools.islice(jobs, max(pool.capacity() - len(pending), 0)):
                pending[pool.submit(job)] = job
            if finished and (not pending or monotonic() > stored_at + STORE_EVERY):
                ready, finished = finished, {}
                store(ready)
                stored_at = monotonic()
            if not pending:
                return
            collect(wait(pending, STORE_EVERY, FIRST_COMPLETED).done)
    finally:  # what came back while it was being stopped
        collect([one for one in pending if one.done() and not one.cancelled() and not one.exception()])
        if finished:
            store(finished)


def _worker_died(grid: Grid, job: Job) -> Failed:
    return Failed(cell_of(grid.cells, job).source.case_name(job.seed, job.place), DIED)


def _asks_for(grid: Grid) -> Callable[[str, int], bool]:
    sources = {cell.source.label: cell.source.seeds for cell in grid.cells.values()}
    seeds = {label: one if isinstance(one, range) else set(one) for label, one in sources.items()}
    return lambda key, seed: key in grid.cells and seed in seeds[grid.cells[key].source.label]


def _store_function(
    grid: Grid, writer: Writer, on_note: Callable[[str], object], on_count: Callable[[int], object]
) -> Store:
    """Stores results, and reports each cell's first failure at once, since the end may be hours away."""
    counts, reported = itertools.count(1), set[str]()

    def store(results: Mapping[Job, Finished | Failed]) -> None:
        writer.add(results.items())
        for job, result in results.items():
            if isinstance(result, Failed) and job.cell not in reported:
                reported.add(job.cell)
                cell = grid.cells[job.cell].info
                on_note(f"An episode failed. {Failure(cell.scenario, cell.controller, job.seed, *result)}")
            on_count(next(counts))

    return store
