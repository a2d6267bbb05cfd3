"""Writing results whole or not at all, and over nothing unless asked."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alongside.errors import AlongsideError

PathLike = str | os.PathLike[str]
SCRATCH = ".unfinished-"


@contextmanager
def new_file(path: PathLike, *, force: bool = False) -> Iterator[Path]:
    """Yield a place to write to. It becomes `path` once the block has finished."""
    path = Path(path)
    try:
        check_new_file(path, force=force)
        with _beside(path) as scratch:
            yield scratch / path.name
            check_new_file(path, force=force)
            (scratch / path.name).replace(path)
    except OSError as error:
        raise _unwritable(path, error) from error


def check_new_file(path: Path, *, force: bool) -> None:
    if path.is_dir():
        raise AlongsideError(f"{path} is a folder. Give a file name.")
    _refuse_to_replace(path, path.exists() and not force)


@contextmanager
def new_folder(path: PathLike, *, marker: str, force: bool = False) -> Iterator[Path]:
    """Yield a folder to fill. Its entries move into `path` once the block has finished.

    `force` replaces only an earlier result, known by its file `marker`, and keeps the user's files in it.
    """
    path = Path(path)
    _check_folder(path, marker, force)
    with _beside(path) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        yield new
        _check_folder(path, marker, force)
        if not path.exists():
            new.rename(path)
            return
        # The marker leaves first and arrives last, so that a mix of two results never passes for one.
        names = sorted((entry.name for entry in new.iterdir()), key=lambda name: name == marker)
        old.mkdir()
        for name in reversed(names):
            if (path / name).exists():
                shutil.move(path / name, old / name)
        for name in names:
            shutil.move(new / name, path / name)


def _check_folder(path: Path, marker: str, force: bool) -> None:
    if (path / marker).is_file():
        _refuse_to_replace(path, not force)
    elif path.exists() and not _is_empty_folder(path):
        raise AlongsideError(f"{path} holds something other than an earlier result. Choose a new folder.")


def _is_empty_folder(path: Path) -> bool:
    """Scratch folders do not count: ours is in there, and a killed process leaves its own behind."""
    return path.is_dir() and all(entry.name.startswith(SCRATCH) for entry in path.iterdir())


def _unwritable(path: Path, error: OSError) -> AlongsideError:
    return AlongsideError(f"{path} cannot be written: {error.strerror or error}. Choose another place.")


def _refuse_to_replace(path: Path, refuse: bool) -> None:
    if refuse:
        raise AlongsideError(f"{path} exists. Choose another name, or replace it with --force (force=True).")


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    """A scratch folder on the same file system as `path`, where renaming is atomic."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        parent = path if path.is_dir() else path.parent
        scratch = tempfile.TemporaryDirectory(prefix=SCRATCH, dir=parent, ignore_cleanup_errors=True)
    except OSError as error:
        raise _unwritable(path, error) from error
    with scratch as name:
        yield Path(name)
