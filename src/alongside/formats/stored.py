"""Our own stored form, as one format among the others."""

from pathlib import Path

from alongside.errors import AlongsideError
from alongside.world.scene import Scene
from alongside.world.stored import KEY, read_metadata, read_stored_scene


def is_scene(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1" and KEY in read_metadata(path)


def read(path: Path, fps: float | None, unit: str | None) -> Scene:
    if fps is not None or unit not in (None, "m"):
        raise AlongsideError(f"{path} is already in seconds and metres. Leave out --fps and --unit.")
    return read_stored_scene(path)
