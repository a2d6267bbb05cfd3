"""The decorators that compile. A kernel is called from Python, and is made of inline pieces and routines.

This package uses Numba's internals, which is why its minor version is pinned.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from alongside.jit.cache import KernelCache
from alongside.jit.pipeline import KernelCompiler, PieceCompiler

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array, whose fields a kernel reads as attributes

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_NO_WRAPPER = {"no_cpython_wrapper": True}


def inline(function: Function) -> Function:
    """A small piece of a kernel. Its arithmetic may be reordered, and must never meet NaN or infinity."""
    return _piece(function, fastmath=True, forceinline=True)


def routine(function: Function) -> Function:
    """A part of a kernel with strict arithmetic, that allocates nothing.

    It and the pieces in it then count no references to arrays, which can take longer than the arithmetic.
    """
    return _piece(function, fastmath=False, _nrt=False)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, with strict arithmetic, and cache it on disk.

    Even so, keep NaN out of a complex product, quotient or `abs`. Numba compiles each of those once in a
    process, with the arithmetic of whichever function needs it first. And assign arrays cell by cell: with
    `row[i] = x, y` or `a[:] = b`, Numba takes seconds to compile its message about unequal shapes.
    """
    return _kernel(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so, like a routine, counts no references."""
    return _kernel(function, _nrt=False)


def is_cached(compiled: Any) -> bool | None:
    """Whether a kernel need not be compiled. None if it must be, but cannot be stored for other processes."""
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


def _piece(function: Function, **options: bool) -> Function:
    return cast(Function, _Piece(function, {}, _OPTIONS | _NO_WRAPPER | options, PieceCompiler))


class _Piece(CPUDispatcher):  # type: ignore[misc]
    """Kernels call it compiled. From Python it runs as the plain function that it is."""

    __call__ = property(attrgetter("py_func"))  # a method would add a call of its own to each

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile it again for each literal that it is called with."""
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)
