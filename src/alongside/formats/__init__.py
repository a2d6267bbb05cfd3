"""Reading and writing scenes: one reader per format, chosen by what a file holds."""

from alongside.files.source import Source
from alongside.formats.download import get_dataset
from alongside.formats.folder_export import export_scenes
from alongside.formats.readers.ros_map import read_map
from alongside.formats.reading import read_scene, read_scenes
from alongside.formats.registry import Format
from alongside.formats.writing import export_scene

__all__ = [
    "Format",
    "Source",
    "export_scene",
    "export_scenes",
    "get_dataset",
    "read_map",
    "read_scene",
    "read_scenes",
]
