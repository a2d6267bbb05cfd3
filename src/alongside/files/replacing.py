"""Putting a new result in the place of an earlier one, in a folder that may also hold the user's files."""

import itertools
import json
import logging
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from alongside.errors import AlongsideError

OLD, JOURNAL = "old", "moves.json"  # in a scratch folder
LISTING = ".written"  # in a result with subfolders: the files that were written into them
SET_ASIDE = ".replaced"


def write_listing(result: Path) -> None:
    if names := sorted(name for name in files_in(result) if "/" in name):
        (result / LISTING).write_text(json.dumps(names, indent=0), encoding="ascii")


def files_in(folder: Path, prefix: str = "") -> Iterator[str]:
    """Relative paths, with forward slashes. A symbolic link counts as a file, and is not followed."""
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            yield from files_in(Path(entry.path), f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name


def replace_result(new: Path, scratch: Path, marker: str, earlier: Collection[str] | None = None) -> None:
    """Move the files of `new` up into the folder that holds it and `scratch`, all of them or none.

    The earlier result's files are removed: those in `earlier`, or else in the folder's LISTING. Other files
    stay. Those of a subfolder that no list mentions are moved aside, since they may be the user's, and would
    otherwise look like part of the new result.

    `marker` names the file whose presence shows that the folder holds a complete result.
    """
    folder = scratch.parent
    source = new.resolve().relative_to(folder.resolve()).as_posix()
    arriving = set(files_in(new))
    subfolders = [entry.name for entry in new.iterdir() if entry.is_dir() and (folder / entry.name).is_dir()]
    present = {name for top in subfolders for name in files_in(folder / top, f"{top}/")}
    ours = _listed(folder) & present if earlier is None else set(earlier)
    known = {_top(name) for name in ours} if earlier is None else set(subfolders)
    unknown = {name for name in present if _top(name) not in known}
    replaced = ours | {LISTING} | (unknown & arriving) | {name for name in arriving if "/" not in name}
    leaving = {name for name in replaced if _is_file(folder / name)}
    for name in sorted(arriving - leaving):
        if os.path.lexists(folder / name):
            raise AlongsideError(
                f"{folder / name} is no part of the earlier result. Move it, or choose a new folder."
            )

    places = (f"{SET_ASIDE}-{count}" for count in itertools.count(1))
    aside, doubtful = next(one for one in places if not os.path.lexists(folder / one)), unknown - arriving
    # The marker leaves first and arrives last, so that a mix of two results never passes for one.
    moves = [(name, f"{scratch.name}/{OLD}/{name}") for name in sorted(leaving, key=marker.__ne__)]
    moves += [(name, f"{aside}/{name}") for name in doubtful]
    moves += [(f"{source}/{name}", name) for name in sorted(arriving, key=marker.__eq__)]
    empty = [path.relative_to(new) for path in new.glob("**/") if not any(path.iterdir())]
    try:
        (scratch / JOURNAL).write_text(json.dumps(moves), encoding="ascii")
        for move in moves:
            _move(*(folder / name for name in move))
        _remove_emptied(folder, (leaving | doubtful) - arriving)
        for path in empty:
            (folder / path).mkdir(parents=True, exist_ok=True)
        (scratch / JOURNAL).unlink()
    except BaseException:
        undo_replacement(scratch)
        raise
    if doubtful:
        logging.getLogger("alongside").warning(
            "Note: files that may be your own, such as %s, were moved to %s.", min(doubtful), folder / aside
        )


def undo_replacement(scratch: Path) -> None:
    """Take back the moves of a replacement that did not finish, also after its process was killed."""
    folder, moves = scratch.parent, []
    with suppress(FileNotFoundError, ValueError):  # nothing moves before the journal is whole
        moves = json.loads((scratch / JOURNAL).read_bytes())
    for source, target in reversed(moves):
        is_inside = not any(Path(name).anchor or ".." in Path(name).parts for name in (source, target))
        if is_inside and _is_file(folder / target) and not os.path.lexists(folder / source):
            _move(folder / target, folder / source)
            _remove_emptied(folder, [] if _top(target) == scratch.name else [target])
    (scratch / JOURNAL).unlink(missing_ok=True)


def _listed(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / LISTING).read_bytes()))
    except (OSError, ValueError, TypeError):
        return set()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def _remove_emptied(folder: Path, gone: Collection[str]) -> None:
    """Remove the subfolders that held nothing but the files `gone`, the deepest first."""
    for parent in sorted({one for name in gone for one in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()


def _is_file(path: Path) -> bool:
    return path.is_symlink() or path.is_file()


def _top(name: str) -> str:
    return name.partition("/")[0]
