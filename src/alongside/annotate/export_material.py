"""What makes an export a data set for `intent run`: the splits, and links to the recordings' files."""

import os
import shutil
from pathlib import Path

from alongside.annotate.footage import files_of
from alongside.annotate.project import Project


def add_material(project: Project, recordings: set[str], scratch: Path, folder: Path) -> list[str]:
    """Into `scratch`, which becomes `folder`. Returns notes.

    Each file has a link of its own, since deleting within a linked folder would delete the originals.
    """
    for path in project.folder.glob("split/*.txt"):
        (scratch / "split").mkdir(exist_ok=True)
        shutil.copyfile(path, scratch / "split" / path.name)
    before = folder / "recordings"
    if before.is_symlink() or any(path.is_file() and not path.is_symlink() for path in before.rglob("*")):
        return [f"{before} holds files of your own, and is left as it is."]
    if project.footage.recordings:
        (scratch / "recordings").mkdir()
    try:
        for name in recordings & project.footage.recordings.keys():
            for path in files_of(project.footage.recording(name)):
                place = path.relative_to(project.folder)
                (scratch / place).parent.mkdir(parents=True, exist_ok=True)
                target = os.path.relpath(project.folder.resolve() / place, folder.resolve() / place.parent)
                (scratch / place).symlink_to(target)
    except (OSError, ValueError):  # as on exFAT, or on Windows without the right or across drives
        shutil.rmtree(scratch / "recordings")
        return [f"{folder} cannot hold symbolic links. For `intent run`, copy recordings/ into it."]
    return []
