"""What runs and fine-tunings share, as both fill a folder over hours and take it up again."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from alongside.errors import AlongsideError
from alongside.files.atomic import SCRATCH


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """The system frees the lock when a process dies, so a crash leaves none to clear."""
    from filelock import FileLock, Timeout  # scoring is spared the import

    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(lock := folder / f"{SCRATCH}lock", timeout=0))
        except Timeout:
            raise AlongsideError(
                f"Another command is writing to {folder}. Wait for it, or choose another --out."
            ) from None
        except OSError as error:
            raise AlongsideError(
                f"{folder} cannot be written: {error.strerror}. Choose another --out."
            ) from error
        try:
            yield
        finally:
            with suppress(OSError):  # while it is held. Windows refuses, and filelock then does it
                lock.unlink()


def check_same(folder: Path, what: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    for name in (name for name in {**old, **new} if old.get(name) != new.get(name)):
        raise AlongsideError(
            f"{folder} holds {what} with {name.replace('_', ' ')} {old.get(name)}, not {new.get(name)}. "
            "Choose another --out, or start again with --force."
        )


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]
