"""Reading scenes: one reader per format, chosen by what a file holds."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from alongside.checks import check_choice, check_positive
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.layout import describe, find_layout
from alongside.formats import eth, stored
from alongside.formats.frames import UNITS
from alongside.world.scene import Scene


class Format(NamedTuple):
    recognises: Callable[[Path], bool]
    read: Callable[[Path, float | None, str | None], Scene]  # path, fps, unit


FORMATS = {
    "alongside": Format(stored.is_scene, stored.read),
    "eth_ucy": Format(eth.is_eth_ucy, eth.read_eth_ucy),
    "obsmat": Format(eth.is_obsmat, eth.read_obsmat),
}


def read_scene(
    path: PathLike, *, format: str | None = None, fps: float | None = None, unit: str | None = None
) -> Scene:
    """Read one file. Give `fps` (frame numbers per second) and `unit` where it does not settle them."""
    path = Path(path)
    _check_options(format, fps, unit)
    if not path.is_file():
        problem = "is a folder: use read_scenes" if path.is_dir() else "does not exist. Check the path"
        raise AlongsideError(f"{path} {problem}.")
    try:
        name = format or _recognise(path)
        if name is None:
            raise AlongsideError(
                f"{path} is in no format that is known ({', '.join(FORMATS)}): it has "
                f"{describe(find_layout(path))}. Text must be UTF-8, with the columns frame, id, x, y, "
                "or the eight of an obsmat file."
            )
        return FORMATS[name].read(path, fps, unit)
    except OSError as error:
        raise _unreadable(path, error) from error


def read_scenes(
    path: PathLike, *, format: str | None = None, fps: float | None = None, unit: str | None = None
) -> dict[str, Scene]:
    """Read a file, or every file of a known format under a folder, named by its path without the suffix."""
    path = Path(path)
    if not path.is_dir():
        return {_name(path, path.parent): read_scene(path, format=format, fps=fps, unit=unit)}
    _check_options(format, fps, unit)
    files = {
        file: found
        for file in sorted(path.rglob("*"))
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
        if (found := _recognise(file)) and format in (None, found)
    }
    if not files:
        raise AlongsideError(f"{path} holds no file in the format {format or ' or '.join(FORMATS)}.")
    names = [_name(file, path) for file in files]
    if len(set(names)) < len(names):
        names = [file.relative_to(path).as_posix() for file in files]
    return {
        name: read_scene(file, format=found, fps=fps, unit=unit)
        for name, (file, found) in zip(names, files.items(), strict=True)
    }


def _recognise(path: Path) -> str | None:
    try:
        return next((name for name, format in FORMATS.items() if format.recognises(path)), None)
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: OSError) -> AlongsideError:
    return AlongsideError(f"{path} cannot be read: {error.strerror}.")


def _name(file: Path, root: Path) -> str:
    relative = file.relative_to(root).with_suffix("")
    if relative.name.lower() != "obsmat":  # ETH calls every file that, and names the folder
        return relative.as_posix()
    return relative.parent.as_posix() if relative.parent.name else file.resolve().parent.name


def _check_options(format: str | None, fps: float | None, unit: str | None) -> None:
    if format is not None:
        check_choice("format", format, FORMATS)
    if fps is not None:
        check_positive("fps", fps)
    if unit is not None:
        check_choice("unit", unit, UNITS)
