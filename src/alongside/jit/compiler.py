"""The decorators that compile. A kernel is called from Python, and is made of inline pieces and routines.

This file and `cache.py` use Numba's internals, which is why its minor version is pinned.
"""

from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

from alongside.jit.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array, whose fields a kernel reads as attributes

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def inline(function: Function) -> Function:
    """A small piece of a kernel. Its arithmetic may be reordered, and must never meet NaN or infinity."""
    return _piece(function, fastmath=True, forceinline=True)


def routine(function: Function) -> Function:
    """A part of a kernel with strict arithmetic, that allocates nothing.

    It and the pieces in it then count no references to arrays, which can take longer than the arithmetic.
    """
    return _piece(function, _nrt=False)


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
    """Whether a kernel need not be compiled. None if it has no disk cache."""
    cache = getattr(compiled, "_cache", None)
    return (
        bool(compiled.overloads or cache.has_entry(compiled.targetctx))
        if isinstance(cache, KernelCache)
        else None
    )


def _kernel(function: Function, **options: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    compiled = CPUDispatcher(function, {}, _OPTIONS | options | {"nogil": True}, _KernelCompiler)
    with suppress(RuntimeError):  # where no folder can be written, each process compiles for itself
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def _piece(function: Function, **options: bool) -> Function:
    return cast(
        Function, _Piece(function, {}, _OPTIONS | options | {"no_cpython_wrapper": True}, _PieceCompiler)
    )


class _Piece(CPUDispatcher):  # type: ignore[misc]
    """Kernels call it compiled. From Python it runs as the plain function that it is."""

    def __call__(self, *arguments: Any) -> Any:
        return self.py_func(*arguments)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The LLVM module of a kernel, with those of its pieces linked in."""

    def _optimize_functions(self, module: Any) -> None:
        """Only tidy up: the whole module is optimised in the end, which repeats Numba's passes here."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class _PieceLibrary(_KernelLibrary):
    """Numba would optimise each piece and make machine code of it, and do so again in each of its callers.

    That took most of the time of a compilation, and only the kernel's own machine code is ever run.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Numba registers a function's Python objects with its machine code, and here there is none."""
        return SimpleNamespace(set_env=lambda *_: None)


class _KernelCompiler(Compiler):  # type: ignore[misc]
    library = _KernelLibrary

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _PieceCompiler(_KernelCompiler):
    library = _PieceLibrary
