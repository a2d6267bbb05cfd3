"""Reading scenes: one reader per format, chosen by what a file holds."""

from alongside.formats.reading import read_scene, read_scenes
from alongside.formats.registry import FORMATS

__all__ = ["FORMATS", "read_scene", "read_scenes"]
