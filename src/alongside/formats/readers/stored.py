"""Our own stored form, as one format among the others."""

from alongside.files.parquet import read_metadata
from alongside.files.source import Source
from alongside.world.scene import Scene
from alongside.world.stored import KEY, read_stored_scene


def is_scene(source: Source) -> bool:
    return source.start.startswith(b"PAR1") and KEY in read_metadata(source.path)


def read(source: Source) -> Scene:
    return read_stored_scene(source.path)
