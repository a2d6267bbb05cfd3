"""Running kernels on several cores, and keeping BLAS on one."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

CORES: int = numba.config.NUMBA_NUM_THREADS
ITEMS_PER_THREAD = 1000

_limiting = threading.Lock()


def in_parts(job: Callable[[Any], Result], items: Any) -> list[Result]:
    """Call a kernel on consecutive slices of `items`, on all cores if there are enough to pay for that."""
    parts = min(CORES, len(items) // ITEMS_PER_THREAD)
    if parts < 2:
        return [job(items)]
    return list(_pool(os.getpid()).map(job, np.array_split(items, 4 * parts)))


def side_by_side(jobs: Sequence[Callable[[], object]]) -> None:
    """Run the jobs in parallel: the first on this thread, the rest in a pool, as new threads take 0.1 ms."""
    others = [_pool(os.getpid()).submit(job) for job in jobs[1:]]
    try:
        jobs[0]()
    finally:
        for other in others:
            other.result()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread. On a busy machine, its threads make small products ten times as slow.

    The limit applies to the whole process, and threadpoolctl lets only the thread that set it restore it. So
    a second thread that enters meanwhile changes nothing.
    """
    with ExitStack() as leaving:
        if _limiting.acquire(blocking=False):
            leaving.callback(_limiting.release)
            for library in _blas().lib_controllers:  # `limit` would first gather all that is known of each
                leaving.callback(library.set_num_threads, library.num_threads)
                library.set_num_threads(1)
        yield


@functools.cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """By process, since a fork's child has none of its parent's threads."""
    return ThreadPoolExecutor(CORES)
