"""Running kernels on several cores, and keeping BLAS on one."""

import functools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from typing import Any, TypeVar

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

CORES: int = numba.config.NUMBA_NUM_THREADS
ITEMS_PER_THREAD = 1000


def in_parts(job: Callable[[Any], Result], items: Any) -> list[Result]:
    """Call a kernel on consecutive slices of `items`, on all cores if there are enough to pay for that."""
    parts = min(CORES, len(items) // ITEMS_PER_THREAD)
    if parts < 2:
        return [job(items)]
    return list(_pool(os.getpid()).map(job, np.array_split(items, 4 * parts)))


def side_by_side(jobs: Sequence[Callable[[], object]]) -> None:
    """Run the first job here and the others on threads that are kept, since starting one takes 0.1 ms."""
    others = [_pool(os.getpid()).submit(job) for job in jobs[1:]]
    try:
        jobs[0]()
    finally:
        for other in others:
            other.result()


def one_blas_thread() -> AbstractContextManager[None]:
    """For small matrix products. BLAS's threads wait for each other, ten times as long on a busy machine."""
    return _blas_limit(os.getpid())


class _BlasLimit(AbstractContextManager[None]):
    """The limit is the whole process's, so the first thread to enter sets it and the last restores it."""

    def __init__(self) -> None:
        self._blas = ThreadpoolController().select(user_api="blas")
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(self._blas.limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


_limits = dict[int, _BlasLimit]()


def _blas_limit(process: int) -> _BlasLimit:
    """`functools.cache` could give two threads one each."""
    return _limits.get(process) or _limits.setdefault(process, _BlasLimit())


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """By process, since a fork's child has none of its parent's threads."""
    return ThreadPoolExecutor(CORES)
