"""The decorators that compile. Python calls a kernel, which calls subfunctions: `inline` or `routine`.

This package uses Numba's internals, which is why its minor version is pinned.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from alongside.jit.cache import KernelCache
from alongside.jit.pipeline import KernelCompiler, SubfunctionCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array, whose fields a kernel reads as attributes

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_NO_WRAPPER = {"no_cpython_wrapper": True}


def inline(function: Function) -> Function:
    """A small subfunction that is always inlined. It uses fast math, so it must never see NaN or infinity."""
    return _subfunction(function, fastmath=True, forceinline=True)


def routine(function: Function) -> Function:
    """A subfunction with strict IEEE arithmetic, that allocates nothing.

    It is compiled without reference counting of arrays, which can take longer than the arithmetic.
    """
    return _subfunction(function, fastmath=False, _nrt=False)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, with strict arithmetic, and cache it on disk.

    Even so, keep NaN out of a complex product, quotient or `abs`. Numba compiles each of those once in a
    process, with the arithmetic of whichever function needs it first. And assign arrays cell by cell: with
    `row[i] = x, y` or `a[:] = b`, Numba takes seconds to compile its message about unequal shapes.
    """
    return _kernel(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so, like a routine, needs no reference counting."""
    return _kernel(function, _nrt=False)


def is_cached(compiled: Any) -> bool | None:
    """Whether a kernel is in memory or on disk. None if it is not, and cannot be cached either."""
    cache = getattr(compiled, "_cache", None)
    if not isinstance(cache, KernelCache):
        return None
    if compiled.overloads or cache.folder_with_entry():
        return True
    return False if cache.writable_folder() else None


def _kernel(function: Function, **options: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    compiled = CPUDispatcher(function, {}, _OPTIONS | options | {"nogil": True}, KernelCompiler)
    compiled._cache = KernelCache(compiled)
    return cast(Function, compiled)


def _subfunction(function: Function, **options: bool) -> Function:
    return cast(Function, _Subfunction(function, {}, _OPTIONS | _NO_WRAPPER | options, SubfunctionCompiler))


class _Subfunction(CPUDispatcher):  # type: ignore[misc]
    """Kernels call it compiled. From Python it runs as the plain function that it is."""

    __call__ = property(attrgetter("py_func"))  # a method would add a call of its own to each

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Drop literal types, or Numba would compile the function again for each constant argument."""
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)
