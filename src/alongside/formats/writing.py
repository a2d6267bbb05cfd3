"""Writing a scene in another format, and saying what that format could not hold."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.write_errors import UnwritableError
from alongside.formats.writers import benchmarks, peroi, plain_csv
from alongside.world.scene import Scene
from alongside.world.stored import write_scene


class SceneWriter(NamedTuple):
    suffix: str
    write: Callable[[Scene, Path], list[str]]


def _write_stored(scene: Scene, path: Path) -> list[str]:
    write_scene(scene, path)
    return []


# Of two with one suffix, the first is the default.
WRITERS = {
    "alongside": SceneWriter(".parquet", _write_stored),
    "csv": SceneWriter(".csv", plain_csv.write),
    "peroi": SceneWriter(".csv", peroi.write),
    "eth_ucy": SceneWriter(".txt", benchmarks.write_eth_ucy),
    "trajnetpp": SceneWriter(".ndjson", benchmarks.write_trajnetpp),
}


def format_of(path: Path) -> str:
    for name, writer in WRITERS.items():
        if writer.suffix == path.suffix.lower():
            return name
    suffixes = ", ".join(dict.fromkeys(writer.suffix for writer in WRITERS.values()))
    raise AlongsideError(f"{path} must end in one of {suffixes}, or a format must be named.")


def export_scene(scene: Scene, path: PathLike, format: str | None = None, force: bool = False) -> list[str]:
    """Write `scene` in `format`, or as the suffix says. Returns a note on each thing lost or changed."""
    path = Path(path)
    format = format_of(path) if format is None else format
    check_choice("format", format, WRITERS)
    with new_file(path, force=force) as scratch:
        try:
            return WRITERS[format].write(scene, scratch)
        except UnwritableError:
            raise  # new_file puts `path` in the place of the scratch file's name
        except AlongsideError as error:
            raise AlongsideError(f"{path} is not written. {error}") from None
