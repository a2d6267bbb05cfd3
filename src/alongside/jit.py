"""The two ways in which functions are compiled."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

SHARED = ("world", "predict")  # the packages whose functions and constants other packages' kernels use


def inline(function: Function) -> Function:
    """Compile a piece of a kernel. Its arithmetic may be reordered, and must never meet NaN or infinity."""
    options = {"fastmath": True, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, with strict arithmetic, and cache it on disk."""
    # Numba's cache watches only the kernel's own file, so an edit or an upgrade elsewhere would leave it
    # running stale code. The cache file is named after the function, so the name carries the rest.
    function.__qualname__ += "_" + _digest(function.__module__.split(".")[1])
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@functools.cache
def _digest(package: str) -> str:
    """Of every file in which a kernel of `package` could find code or constants."""
    root = Path(__file__).parent
    files = {Path(__file__), *(file for name in (package, *SHARED) for file in (root / name).rglob("*.py"))}
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]
