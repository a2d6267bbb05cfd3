"""Adding splits and links to the recordings to an export, so that `intent run` can read it."""

import os
import shutil
from pathlib import Path

from alongside.annotate.media import files_of
from alongside.annotate.project import Project


def add_recordings(project: Project, recordings: set[str], scratch: Path, folder: Path) -> list[str]:
    """Write into `scratch`, which is later renamed to `folder`. Return notes for the user.

    Each file has a link of its own, since deleting within a linked folder would delete the originals.
    """
    for path in project.folder.glob("split/*.txt"):
        (scratch / "split").mkdir(exist_ok=True)
        shutil.copyfile(path, scratch / "split" / path.name)
    before = folder / "recordings"
    if before.is_symlink() or any(path.is_file() and not path.is_symlink() for path in before.rglob("*")):
        return [f"{before} holds files of your own, and is left as it is."]
    if project.media.recordings:
        (scratch / "recordings").mkdir()
    try:
        for name in recordings & project.media.recordings.keys():
            for path in files_of(project.media.recording(name)):
                place = path.relative_to(project.folder)
                (scratch / place).parent.mkdir(parents=True, exist_ok=True)
                target = os.path.relpath(project.folder.resolve() / place, folder.resolve() / place.parent)
                (scratch / place).symlink_to(target)
    except (OSError, ValueError):  # as on exFAT, or on Windows without the right or across drives
        shutil.rmtree(scratch / "recordings")
        return [f"{folder} cannot hold symbolic links. For `intent run`, copy recordings/ into it."]
    return []
