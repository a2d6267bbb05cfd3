"""A disk cache for kernels that is keyed by the code that they run.

Numba's own key is the text of the kernel's file. That misses an edit to a function that is inlined from
another file, and makes an edit to a docstring cost a compilation.
"""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile

from alongside.jit.notice import announce_compiling

PACKAGE = __name__.partition(".")[0]
VERSION = 1  # to be raised when `compiler.py` makes other machine code from the same functions


class KernelCache(FunctionCache):  # type: ignore[misc]
    _is_named = False

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._name_file()
        if (compiled := super().load_overload(signature, context)) is None:
            announce_compiling()
        return compiled

    def has_entry(self, context: Any) -> bool:
        self._name_file()
        return any(
            machine == context.codegen().magic_tuple() for _, machine in self._cache_file._load_index()
        )

    def _name_file(self) -> None:
        """Not before the first call, since only then are all the names defined that the function uses."""
        if not self._is_named:
            name, self._is_named = f"{self._py_func.__name__}-{fingerprint(self._py_func)}", True
            self._cache_file = IndexDataCacheFile(self._cache_path, name, source_stamp=VERSION)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return signature, codegen.magic_tuple()


def fingerprint(function: Callable[..., Any]) -> str:
    """A hash of a function's bytecode, and of all the functions and constants that it can reach."""
    return hashlib.sha256("\n".join(_describe(function, set())).encode()).hexdigest()[:20]


def _describe(value: Any, seen: set[object]) -> Iterator[str]:
    options, value = getattr(value, "targetoptions", None), getattr(value, "py_func", value)
    if isinstance(value, FunctionType):
        yield f"{value.__module__}.{value.__qualname__} {options}"
        if options is not None or not seen:  # a kernel, or a piece of one
            yield from _describe_function(value, seen)
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', len(value))}"
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, np.dtype):
        yield str(value.descr)
    elif isinstance(value, int | float | complex | str | np.generic | None):
        yield repr(value)
    elif isinstance(value, type) and not is_dataclass(value):
        yield f"{value.__name__} {getattr(value, '_fields', '')}"


def _describe_function(function: FunctionType, seen: set[object]) -> Iterator[str]:
    if function in seen:
        return
    seen.add(function)
    yield from _describe(tuple(cell.cell_contents for cell in function.__closure__ or ()), seen)
    yield from _describe(function.__defaults__, seen)
    codes = [function.__code__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        constants = [
            None if constant is function.__doc__ or isinstance(constant, CodeType) else constant
            for constant in code.co_consts
        ]
        yield f"{code.co_code.hex()} {constants} {code.co_names}"
        for value in (function.__globals__[name] for name in code.co_names if name in function.__globals__):
            if not isinstance(value, ModuleType):
                yield from _describe(value, seen)
            elif value.__name__.startswith(PACKAGE):
                yield from _describe(tuple(vars(value).get(name) for name in code.co_names), seen)
