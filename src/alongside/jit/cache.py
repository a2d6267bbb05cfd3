"""A disk cache for kernels that is keyed by the code that they run.

Numba's own key is the text of the kernel's file. That misses an edit to a function that is inlined from
another file, and makes an edit to a docstring cost a compilation. Here each compiled kernel is one file whose
name is its key. There is no index, in which two processes that compile at once could mix up their entries.
"""

import pickle
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, serialize
from numba.core.compiler import CompileResult

from alongside.jit.fingerprint import fingerprint
from alongside.jit.notice import announce_compiling

VERSION = 2  # to be raised when `pipeline.py` makes other machine code from the same functions
_TOOLS = VERSION, sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
_LOCATORS = caching.UserProvidedCacheLocator, caching.InTreeCacheLocator, caching.UserWideCacheLocator


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """It reads from folders that it cannot write to. If it can write nowhere, each process compiles anew."""

    def __init__(self, kernel: Any) -> None:
        self._kernel, self._function = kernel, kernel.py_func

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for folder in self._folders():
            # A power cut can leave a file empty or cut short.
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                stored = pickle.loads((folder / self._name(signature)).read_bytes())
                return CompileResult._rebuild(context, *stored)
        announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Dynamic globals are addresses, which hold only in this process.
        if not compiled.library.has_dynamic_globals and (folder := self.writable_folder()):
            scratch = folder / f"{uuid.uuid4().hex}.tmp"
            with suppress(OSError):  # a full disk
                try:
                    scratch.write_bytes(serialize.dumps(compiled._reduce()))
                    scratch.replace(folder / self._name(signature))
                finally:
                    scratch.unlink(missing_ok=True)

    @property
    def cache_path(self) -> str:
        """For Numba's `stats`: where the kernel is stored, or else where it would be."""
        return str(self.folder_with_entry() or self.writable_folder())

    def folder_with_entry(self) -> Path | None:
        """The first folder that holds this kernel, compiled for any argument types."""
        for folder in self._folders():
            with suppress(OSError):
                if any(folder.glob(f"{self._prefix}-*.nbc")):
                    return folder
        return None

    def writable_folder(self) -> Path | None:
        return next(filter(_can_write, self._folders()), None)

    def _folders(self) -> Iterator[Path]:
        """NUMBA_CACHE_DIR, beside the source, and the user's cache, up to the first that can be written."""
        for kind in _LOCATORS if numba.config.CACHE_DIR else _LOCATORS[1:]:
            folder = Path(kind(self._function, self._function.__code__.co_filename).get_cache_path())
            yield folder
            if _can_write(folder):
                return

    @cached_property
    def _prefix(self) -> str:
        """Computed at the first call, since only then are all the function's global names defined."""
        machine = self._kernel.targetctx.codegen().magic_tuple(), numba.config.BOUNDSCHECK
        return f"{self._function.__name__}-{fingerprint((self._kernel, _TOOLS, machine))}"

    def _name(self, signature: Any) -> str:
        return f"{self._prefix}-{fingerprint(tuple(signature))}.nbc"


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
