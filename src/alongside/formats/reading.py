"""Finding the scenes in a file or folder, and handing each to its reader."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from typing_extensions import Unpack

from alongside.checks import check_choice, check_number, check_positive
from alongside.errors import AlongsideError
from alongside.files.annotation_export import without_annotation_files
from alongside.files.atomic import PathLike
from alongside.files.source import Source
from alongside.formats import unsupported
from alongside.formats.common.plausibility import PLAIN_TABLES, SPEEDS, refuse_implausible_speed
from alongside.formats.common.rows import UNITS
from alongside.formats.readers import mot, ros_map, ultralytics
from alongside.formats.readers.table import reader as own_table
from alongside.formats.readers.ucy_cameras import PIXELS
from alongside.formats.registry import Options, all_formats, installed_formats
from alongside.formats.robots_and_walls import with_robots_and_walls, with_stated_robots
from alongside.world.scene import Scene

NAMELESS = {"obsmat", "annotation", "annotations", "gt"}  # data sets call every file so, and name the folder
CHOICES: dict[str, Any] = {"unit": UNITS, "predictions": (True, False), "pixels": PIXELS, "speeds": SPEEDS}


def read_scene(path: PathLike, *, format: str | None = None, **options: Unpack[Options]) -> Scene:
    """Read one file or bag. Give `fps` (frame numbers per second) and `unit` unless the file states them."""
    return next(iter(_read(Path(path), format, options, on_other_file=None).values()))


def read_scenes(
    path: PathLike,
    *,
    format: str | None = None,
    on_other_file: Callable[[Path], object] = lambda path: None,
    **options: Unpack[Options],
) -> dict[str, Scene]:
    """Read a file, or every file of a known format under a folder, named by its path without the suffix."""
    return _read(Path(path), format, options, on_other_file)


def _read(
    path: Path, format: str | None, options: Mapping[str, Any], on_other_file: Callable[[Path], object] | None
) -> dict[str, Scene]:
    given = _checked(format, options)
    if not path.exists():
        raise AlongsideError(f"{path} does not exist. Check the path.")
    scenes, to_check, used = {}, [], {"robot", "workspace", "speeds"}
    for source, name in _find(path, format, given, on_other_file):
        reader = all_formats()[name]
        taken = reader.options & given.keys()
        used |= taken | ({"sheet"} if source.is_workbook else set())
        if source.path == path:
            _refuse_unused(f"{path} is in the format {name}, which", given.keys() - used)
        with _reporting_os_errors(source.path):
            scene = reader.read(source, **{key: given[key] for key in taken})
        scenes[source.path] = with_stated_robots(source, scene)
        if name != "alongside" and given.get("speeds") != "any":  # a stored scene always opens
            to_check.append(source.path)
    if not scenes:
        raise AlongsideError(
            f"{path} holds no file in {f'the format {format}' if format else 'a known format'}."
        )
    _refuse_unused(f"{path} holds data that", given.keys() - used)
    scenes = with_robots_and_walls(path, scenes, given.get("robot"), given.get("workspace"))
    for file in to_check:
        refuse_implausible_speed(file, scenes[file])
    return dict(zip(_names(list(scenes), path), scenes.values(), strict=True))


def _find(
    path: Path,
    format: str | None,
    given: dict[str, Any],
    on_other_file: Callable[[Path], object] | None,
    is_named: bool = True,
) -> Iterator[tuple[Source, str]]:
    with _reporting_os_errors(path):
        source = Source(path, given.get("sheet"))
        found = format if format and is_named and path.is_file() else _recognise(source, format, given)
        entries = without_annotation_files(path) if path.is_dir() and not found else []
    if found in PLAIN_TABLES and not format and given.keys() & {"scale", "homography"}:
        found = "table" if is_named or own_table.recognises(source) else found
    if found:
        yield source, found
    elif path.is_dir():
        if on_other_file is None:
            raise AlongsideError(f"{path} is a folder: use read_scenes.")
        for entry in entries:
            is_loop = entry.is_symlink() and path.resolve().is_relative_to(entry.resolve())
            if not entry.name.startswith((".", "~$", "__MACOSX")) and not is_loop:
                yield from _find(entry, format, given, on_other_file, is_named=False)
    elif not is_named and on_other_file:
        on_other_file(path)
    elif other := unsupported.described(source):
        raise AlongsideError(f"{path} is {other.name}, which alongside does not read. {other.remedy}")
    elif ultralytics.is_frame(source):
        raise AlongsideError(f"{path} is one frame of Ultralytics' tracks. Give its folder.")
    elif ros_map.is_map(source):
        yield source, "ros_map"
    elif source.table is not None:
        yield source, "mot" if mot.has_detections(source) else "table"  # whose reader says what it misses
    else:
        raise AlongsideError(
            f"{path} is in no format that is known, and has no table of numbers. It may be empty, cut off, "
            f"only a header, or JSON that is not UTF-8. The formats: {', '.join(all_formats())}."
        )


def _recognise(source: Source, format: str | None, given: dict[str, Any]) -> str | None:
    if "columns" in given and format in (None, "table"):
        return "table" if own_table.recognises(source, given["columns"]) else None
    # The numbers in a VTK file or a point cloud could pass for tracks.
    formats = installed_formats() if unsupported.by_signature(source) else all_formats()
    return next(
        (name for name, one in formats.items() if format in (None, name) and one.recognises(source)), None
    )


@contextmanager
def _reporting_os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AlongsideError(
            f"{error.filename or path} cannot be read: {error.strerror or error}."
        ) from error


def name_of(path: Path, root: Path | None = None) -> str:
    """Its path under `root`, or else its own name, without the suffix."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (`resolve` would give a link its target's name)
    parts = [*whole.parent.parts, whole.stem if path.is_file() else whole.name]
    kept = len(path.relative_to(root).parts) if root else 0
    while parts[-1].lower() in NAMELESS:
        parts, kept = parts[:-1], kept - 1
    return "/".join(parts[-max(kept, 1) :])


def _names(files: list[Path], root: Path) -> list[str]:
    """A scene's name keeps its file's suffix only if two names would otherwise be equal."""
    short = [name_of(file, root) for file in files]
    counts = Counter(short)
    pairs = zip(short, files, strict=True)
    return [name if counts[name] == 1 else file.relative_to(root).as_posix() for name, file in pairs]


def _checked(format: str | None, options: Mapping[str, Any]) -> dict[str, Any]:
    if format is not None:
        check_choice("format", format, all_formats())
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        check_choice("An option", name, Options.__annotations__)
        if name in ("fps", "scale"):
            check_positive(name, value)
        elif name == "confidence":
            check_number(name, value, 0, 1)
        elif name in CHOICES:
            check_choice(name, value, CHOICES[name])
        elif name in ("topics", "robot"):
            given[name] = [str(value)] if isinstance(value, str | int) else list(map(str, value))
    return given


def _refuse_unused(subject: str, unused: set[str]) -> None:
    for name in sorted(unused):
        raise AlongsideError(f"{subject} has no use for --{name.replace('_', '-')} ({name}=). Leave it out.")
