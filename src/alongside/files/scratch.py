"""Scratch folders, in which a result is made before it takes its place.

Each is locked while it is in use. The system frees the lock when a process dies, even by `kill -9`, so the
next command that writes in the same folder can tell an abandoned one, and removes it.
"""

import functools
import os
import platform
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from alongside.files.replacing import undo_replacement
from alongside.files.write_errors import UnwritableError, writing_to

SCRATCH, NEW = ".unfinished-", "new"
RANDOM_NAME = re.compile(re.escape(SCRATCH) + "[a-z0-9_]{8}")  # as tempfile makes them
# Some network file systems do not share locks between machines, so each machine has its own lock file.
LOCK = f"lock-{zlib.crc32(os.fsencode(platform.node())):08x}"
TAKEN = "taken"  # made once the lock is held, since its file exists a moment earlier
STALE_AFTER = 30 * 24 * 3600  # s, for a scratch folder without such a lock


@contextmanager
def scratch_for(path: Path) -> Iterator[Path]:
    """Yield a locked scratch folder, which holds an empty subfolder NEW and is removed afterwards.

    It is on the same file system as `path`, so that renaming into place is atomic.
    """
    with ExitStack() as stack:
        with writing_to(path):
            parent = path if path.is_dir() else path.parent
            parent.mkdir(parents=True, exist_ok=True)
            _clear_throttled(parent, int(time.monotonic()))
            scratch = Path(tempfile.mkdtemp(prefix=SCRATCH, dir=parent))
            stack.callback(_remove, scratch)
            stack.enter_context(locked(scratch / LOCK))
            (scratch / TAKEN).touch()
            (scratch / NEW).mkdir()
        with naming_result(path, scratch):
            yield scratch


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Lock `file`, or raise `filelock.Timeout` if it is held. Does nothing on a file system without locks."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(file, timeout=0))
        except Timeout:
            raise
        except (OSError, NotImplementedError):
            file.unlink(missing_ok=True)
        yield


@contextmanager
def naming_result(path: Path, scratch: Path) -> Iterator[None]:
    """Make write errors name the result, and not a temporary file in its scratch folder."""
    try:
        yield
    except UnwritableError as error:
        if not error.path.resolve().is_relative_to(scratch.resolve()):
            raise
        raise UnwritableError(path, error.reason, error.number) from error.__cause__


def clear_abandoned(folder: Path) -> None:
    """Remove the scratch folders that killed processes have left in `folder`."""
    with suppress(OSError):
        for name in filter(RANDOM_NAME.fullmatch, os.listdir(folder)):  # noqa: PTH208, a Path for each is slow
            with suppress(OSError, NotImplementedError):  # a lock that is held raises an OSError too
                if _is_abandoned(folder / name):
                    _remove(folder / name)


@functools.lru_cache(maxsize=16)
def _clear_throttled(folder: Path, second: int) -> None:
    """At most once a second, or writing many files into one folder would take quadratic time.

    `second` serves only as the cache's key.
    """
    clear_abandoned(folder)


def _is_abandoned(scratch: Path) -> bool:
    if scratch.is_symlink():
        return False
    if (scratch / LOCK).exists() and (scratch / TAKEN).exists():
        with FileLock(scratch / LOCK, timeout=0):
            return True
    return scratch.stat().st_mtime < time.time() - STALE_AFTER


def _remove(scratch: Path) -> None:
    with suppress(OSError):  # it stays if it holds files of an earlier result that cannot be put back
        undo_replacement(scratch)
        shutil.rmtree(scratch, ignore_errors=True)
