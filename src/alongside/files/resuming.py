"""Folders that a command fills over hours and can resume: runs, sweeps, tunings, answers and adapters.

One command at a time writes to such a folder, and it resumes only work that has the same settings.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import Timeout

from alongside.errors import AlongsideError
from alongside.files.scratch import SCRATCH, locked
from alongside.files.write_errors import writing_to

LOCK = f"{SCRATCH}lock"  # with this prefix, a folder that holds nothing else counts as empty


@contextmanager
def exclusive_access(folder: Path) -> Iterator[None]:
    """Create and lock `folder`. The system frees the lock when a process dies, so a crash never blocks it."""
    with ExitStack() as stack:
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(locked(folder / LOCK))
            except Timeout:
                raise AlongsideError(
                    f"Another command is writing to {folder}. Wait for it, or choose another --out."
                ) from None
        try:
            yield
        finally:
            with suppress(OSError):  # Windows cannot delete a locked file. There, filelock does it later
                (folder / LOCK).unlink()


def cannot_resume(folder: Path, contents: str, force_does: str = "start again") -> AlongsideError:
    """The error for a folder whose `contents` were made with other settings."""
    return AlongsideError(
        f"{folder} holds {contents}. Choose another --out, or {force_does} with --force (force=True)."
    )


def check_same(folder: Path, what: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """Refuse to resume if any setting differs, and name the first that does."""
    for name in (name for name in {**old, **new} if old.get(name) != new.get(name)):
        label = name.replace("_", " ")
        raise cannot_resume(folder, f"{what} with {label} {old.get(name)}, not {new.get(name)}")


def digest(texts: Iterable[str]) -> str:
    """A short hash, which is stored among the settings in place of long inputs."""
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]
