"""Workers on this machine. Each is its own pool, so that one crash does not stop the others."""

import os
import pickle
import signal
import threading
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor

from joblib.externals.loky import ProcessPoolExecutor  # type: ignore[import-untyped]

from alongside.files.workers import end_with
from alongside.runs.sweeps.form import Job
from alongside.simulate.sweeps.worker import Result, WorkerPayload, run_job

ATTEMPTS = 3  # of an episode whose worker dies
ONE_THREAD = {
    f"{name}_THREADS": "1" for name in ("POLARS_MAX", "OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM")
}


class LocalWorkers:
    def __init__(self, payload: WorkerPayload, count: int) -> None:
        self._payload, self._count, self._threads = pickle.dumps(payload), count, ThreadPoolExecutor(count)
        self._processes = dict[int, ProcessPoolExecutor]()  # by the thread that feeds each
        self._lock, self._closed = threading.Lock(), False

    def capacity(self) -> int:
        return 4 * self._count

    def submit(self, job: Job) -> Future[Result]:
        return self._threads.submit(self._work, job)

    def result(self, future: Future[Result]) -> Result:
        return future.result()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._threads.shutdown(wait=False, cancel_futures=True)
            for process in self._processes.values():
                process.shutdown(kill_workers=True)

    def _work(self, job: Job) -> Result:
        for attempt in range(ATTEMPTS):
            try:
                return self._send(job, restart=attempt > 0).result()
            except BrokenExecutor:
                continue
        with self._lock:
            del self._processes[threading.get_ident()]
        return None

    def _send(self, job: Job, restart: bool) -> Future[Result]:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise RuntimeError("The sweep has stopped.")
            if restart or thread not in self._processes:
                self._processes[thread] = _start(self._payload)
            future: Future[Result] = self._processes[thread].submit(run_job, job)
        return future


def _start(payload: bytes) -> ProcessPoolExecutor:
    sweep = os.getpid()

    # A nested function is pickled by value, so it can run before the slow import of this package.
    def prepare() -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and is the sweep's
        os.dup2(2, 1)  # what a user's code prints is no part of --json
        end_with(sweep)
        from alongside.simulate.sweeps.worker import set_payload

        set_payload(pickle.loads(payload))

    return ProcessPoolExecutor(1, initializer=prepare, env=ONE_THREAD)
