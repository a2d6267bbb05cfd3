"""The layout of the folder that `alongside annotate export` writes, which the scene readers also open."""

from pathlib import Path

EXPORT_MARKER = "export.json"
COMIND_FOLDERS = ("recordings", "annotations", "split")  # these hold no scenes


def without_annotation_files(folder: Path) -> list[Path]:
    """The folder's entries in order, but of an export not the list of labels or CoMind's folders."""
    entries = {path.name: path for path in sorted(folder.iterdir())}
    is_export = entries.keys() >= {EXPORT_MARKER, "scenes", "annotations"}
    left_out = (EXPORT_MARKER, *COMIND_FOLDERS) if is_export else ()
    return [path for name, path in entries.items() if name not in left_out]
