"""Workers of a Dask cluster, which may come and go."""

import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any, cast

from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.runs.sweeps.form import Job
from alongside.simulate.sweeps.worker import Result, WorkerPayload

with needing("cluster", "--cluster"):
    from distributed import Client, KilledWorker

CONNECT_TIMEOUT, RECOUNT_EVERY = 10, 2  # s to wait for the scheduler, and between counts of its workers
MIN_CAPACITY = 16  # an adaptive cluster grows only if it sees tasks waiting


class ClusterWorkers:
    def __init__(self, payload: WorkerPayload, address: str, on_note: Callable[[str], object]) -> None:
        self._address, self._threads, self._counted = address, 0, 0.0
        try:
            self._client = cast(Any, Client)(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise AlongsideError(
                f"No Dask scheduler can be used at {address} ({error}). Give its address as tcp://HOST:PORT."
            ) from error
        self._executor, self._task = self._client.get_executor(pure=False), _task()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # A task, since scattered data would be lost with the workers that hold it.
            self._payload = self._client.submit(list, list(payload), pure=False)
        self.capacity()
        if not self._threads:
            on_note(f"{address} has no workers yet. Waiting for them.")

    def capacity(self) -> int:
        if time.monotonic() > self._counted + RECOUNT_EVERY:
            try:
                self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
            except Exception as error:  # of several kinds, by how far the client has got with closing
                raise self._lost() from error
        return max(4 * self._threads, MIN_CAPACITY)

    def submit(self, job: Job) -> Future[Result]:
        try:
            future: Future[Result] = self._executor.submit(self._task, self._payload, *job)
        except Exception as error:
            raise self._lost() from error
        return future

    def result(self, future: Future[Result]) -> Result:
        try:
            return future.result()
        except KilledWorker:
            return None
        except CancelledError as error:
            raise self._lost() from error
        except AlongsideError:
            raise
        except Exception as error:  # not an episode's, which come back as results
            raise AlongsideError(
                f"The cluster at {self._address} cannot run episodes ({error!r}). Install the same versions "
                "of Python, alongside and Dask for its workers as here."
            ) from error

    def close(self) -> None:
        self._client.close()

    def _lost(self) -> AlongsideError:
        return AlongsideError(
            f"The scheduler at {self._address} is gone. Finished episodes are kept: run the command again."
        )


def _task() -> Callable[..., object]:
    """A nested function is pickled by value. A worker that cannot import a task would never answer."""

    def episode(payload: list[Any], *job: Any) -> object:  # the annotations are pickled too
        from alongside.runs.sweeps.form import Job
        from alongside.simulate.sweeps.worker import WorkerPayload, run_job

        return run_job(Job(*job), WorkerPayload(*payload))

    return episode
