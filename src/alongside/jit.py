"""How functions are compiled, and run on several cores."""

import functools
import gc
import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from threadpoolctl import ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")
Record = Any  # one element of a structured array, whose fields a kernel reads as attributes

CORES, ITEMS_PER_THREAD = numba.config.NUMBA_NUM_THREADS, 1000
# The files whose functions and constants other packages' kernels use.
SHARED = ("world/*.py", "forces/*.py", "predict/forecast.py", "predict/history.py")


class _NoCollecting(event.Listener):  # type: ignore[misc]
    """Looking for garbage among the compiler's many objects would take a tenth of its time."""

    def __init__(self) -> None:
        self._was_on = list[bool]()  # compilations nest, and Numba's lock keeps them to one thread

    def on_start(self, _: object) -> None:
        self._was_on.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: object) -> None:
        if self._was_on.pop():
            gc.enable()


event.register("numba:compile", _NoCollecting())


def inline(function: Function) -> Function:
    """Compile a piece of a kernel. Its arithmetic may be reordered, and must never meet NaN or infinity."""
    options = {"fastmath": True, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def routine(function: Function) -> Function:
    """Compile a part of a kernel that allocates nothing, and that only compiled code may call.

    It and the pieces in it then count no references to arrays, which can take longer than the arithmetic.
    """
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(_nrt=False, **options)(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, with strict arithmetic, and cache it on disk.

    Even so, keep NaN out of a complex product, quotient or `abs`. Numba compiles each of those once in a
    process, with the arithmetic of whichever function needs it first. And assign arrays cell by cell: with
    `row[i] = x, y` or `a[:] = b`, Numba takes seconds to compile its message about unequal shapes.
    """
    return _cached(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so, like a routine, counts no references."""
    return _cached(function, _nrt=False)


def _cached(function: Function, **options: bool) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        stamped(function)
    )
    with suppress(RuntimeError):  # where no folder can be written, each process compiles for itself
        compiled.enable_caching()
    return cast(Function, compiled)


def stamped(function: Function) -> Function:
    """Numba's cache watches only the kernel's own file, so an edit or an upgrade elsewhere would leave it
    running stale code. The cache file is named after the function, so the name carries the rest.
    """
    function.__qualname__ += "_" + _digest(function.__module__.split(".")[1])
    return function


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


def one_blas_thread() -> AbstractContextManager[object]:
    """For small matrix products. BLAS's threads wait for each other, ten times as long on a busy machine."""
    return cast(AbstractContextManager[object], _blas().limit(limits=1))


@functools.cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """By process, since a fork's child has none of its parent's threads."""
    return ThreadPoolExecutor(CORES)


@functools.cache
def _digest(package: str) -> str:
    """Of every file in which a kernel of `package` could find code or constants."""
    root = Path(__file__).parent
    files = {Path(__file__), *(file for name in (f"{package}/**/*.py", *SHARED) for file in root.glob(name))}
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]
