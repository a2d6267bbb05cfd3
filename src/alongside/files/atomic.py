"""Atomic writes: a result is written completely or not at all, and overwrites nothing without `force`."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.replacing import replace_result, write_listing
from alongside.files.scratch import NEW, clear_abandoned, scratch_for
from alongside.files.scratch import SCRATCH as SCRATCH
from alongside.files.write_errors import writing_to

PathLike = str | os.PathLike[str]


@contextmanager
def new_file(path: PathLike, *, force: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write to. It is renamed to `path` once the block has finished."""
    path = Path(path)
    check_new_file(path, force=force)
    with scratch_for(path) as scratch, writing_to(path):
        yield scratch / NEW / path.name
        check_new_file(path, force=force)
        (scratch / NEW / path.name).replace(path)


def check_new_file(path: Path, *, force: bool) -> None:
    with writing_to(path):
        if path.is_dir():
            raise AlongsideError(f"{path} is a folder. Give a file name.")
        _refuse_to_replace(path, path.exists() and not force)


@contextmanager
def new_folder(
    path: PathLike, *, marker: str, force: bool = False, earlier: Collection[str] | None = None
) -> Iterator[Path]:
    """Yield a folder to fill. Its entries move into `path` once the block has finished.

    `force` replaces only an earlier result, known by its file `marker`, and keeps the user's files in it
    and in its subfolders. To tell the two apart, a result with subfolders lists its files. If files were
    added to it later, `earlier` names those that are the result's, by their relative paths.
    """
    path = Path(path)
    check_new_folder(path, marker, force)
    with scratch_for(path) as scratch:
        with writing_to(path, only_lack_of_room=True):
            yield scratch / NEW
        check_new_folder(path, marker, force)
        with writing_to(path):
            write_listing(scratch / NEW)
            if not path.exists():
                (scratch / NEW).rename(path)
                return
            with scratch_for(path) as inside:  # the first lies beside `path` if that has appeared meanwhile
                replace_result((scratch / NEW).rename(inside / "whole"), inside, marker, earlier)


def check_new_folder(path: Path, marker: str, force: bool, *, besides: str = "") -> None:
    """Require a folder that is new, empty but for the entry `besides`, or with `force` an earlier result."""
    with writing_to(path):
        clear_abandoned(path.parent)
        clear_abandoned(path)
        if (path / marker).is_file():
            _refuse_to_replace(path, not force)
        elif path.exists() and not _is_empty_folder(path, besides):
            raise AlongsideError(f"{path} holds something other than an earlier result. Choose a new folder.")


def _is_empty_folder(path: Path, besides: str) -> bool:
    """Scratch folders do not count, since ours is in there."""
    return path.is_dir() and all(
        one.name.startswith(SCRATCH) or one.name == besides for one in path.iterdir()
    )


def _refuse_to_replace(path: Path, refuse: bool) -> None:
    if refuse:
        raise AlongsideError(f"{path} exists. Choose another name, or replace it with --force (force=True).")
