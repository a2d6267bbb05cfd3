"""Writing several scenes as a folder."""

import shutil
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file, new_folder
from alongside.formats.writers.losses import NothingToWriteError
from alongside.formats.writing import WRITERS
from alongside.world.scene import Scene

LISTING = ".scenes"  # the files that were written, so that `force` replaces those and no others


def export_scenes(
    scenes: Mapping[str, Scene], folder: PathLike, format: str = "alongside", *, force: bool = False
) -> list[str]:
    """Write a file per scene, named after it. Returns a note on each thing lost, changed or skipped."""
    check_choice("format", format, WRITERS)
    folder, notes = Path(folder), Counter[str]()
    files = [name + WRITERS[format].suffix for name in scenes]
    for name in (name for name in files if Path(name).is_absolute() or ".." in Path(name).parts):
        raise AlongsideError(f"{name} would lie outside {folder}. Write that scene by itself.")
    with new_folder(folder, marker=LISTING, force=force) as scratch:
        earlier = _earlier_entries(folder, files)
        written, skipped = [], []
        for file, scene in zip(files, scenes.values(), strict=True):
            try:
                with new_file(scratch / file) as place:
                    notes.update(WRITERS[format].write(scene, place))
                written.append(file)
            except NothingToWriteError as error:
                skipped.append(f"{folder / file} is not written. {error}")
        if skipped and not written:
            raise AlongsideError(skipped[0])
        (scratch / LISTING).write_text("\n".join(written), encoding="utf-8")
    for stale in earlier - _tops(written):
        shutil.rmtree(folder / stale) if (folder / stale).is_dir() else (folder / stale).unlink()
    return skipped + [
        note if len(scenes) == 1 else f"{count} of {len(scenes)} scenes: {note}"
        for note, count in notes.items()
    ]


def _earlier_entries(folder: Path, files: list[str]) -> set[str]:
    """The files and folders of an earlier export. It is an error if a user's file would be lost with them."""
    if not (folder / LISTING).is_file():
        return set()
    listed = set((folder / LISTING).read_text(encoding="utf-8").splitlines())
    entries = {entry.name for entry in folder.iterdir()} & _tops([*listed, *files])
    for path in (path for name in entries for path in (folder / name, *(folder / name).rglob("*"))):
        if not path.is_dir() and path.relative_to(folder).as_posix() not in listed:
            raise AlongsideError(f"{path} is no part of the earlier result. Move it, or choose a new folder.")
    return entries


def _tops(files: list[str]) -> set[str]:
    return {file.partition("/")[0] for file in files}
