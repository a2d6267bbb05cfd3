"""Formats that have no reader, so that a message can name them instead of calling them damaged tables."""

import re
from typing import NamedTuple

from alongside.files.source import Source


class Unsupported(NamedTuple):
    name: str
    remedy: str = "Export a table with time, id, x and y, or install a reader for it."


SCAN = "It holds no tracks. `alongside capture align` takes scans."
MARKERS = "Export the markers from Vicon Nexus as CSV, or from Qualisys Track Manager as TSV."
VIDEO = Unsupported("a video", "Find the people in it with `alongside capture track`.")

# By their first bytes. No built-in format starts so.
SIGNATURES = {
    rb"\s*# vtk DataFile|\s*(<\?xml[^>]*>\s*)?<VTKFile": Unsupported("a VTK file"),
    rb"(\xef\xbb\xbf)?\s*<\?xml": Unsupported("an XML file"),
    rb"\x89HDF": Unsupported("an HDF5 file", "If it is from DeepLabCut or SLEAP, export the tracks as CSV."),
    rb"MATLAB \d": Unsupported("a MATLAB file"),
    rb"\x93NUMPY": Unsupported("a NumPy array"),
    rb"\x80[\x02-\x05]": Unsupported("a Python pickle"),
    rb"[\x01-\x08]\x50[\x00-\xff]\x00": Unsupported("a C3D file", MARKERS),
    rb"PathFileType\s": Unsupported("a TRC file", MARKERS),
    rb"HIERARCHY\s+ROOT": Unsupported("a BVH file"),
    rb"Kaydara FBX|; FBX ": Unsupported("an FBX file"),
    rb"ply\s+format ": Unsupported("a PLY file", SCAN),
    rb"# \.PCD": Unsupported("a PCD file", SCAN),
    rb"%PDF-": Unsupported("a PDF file"),
    rb"(?s:.{4}ftyp|RIFF.{4}AVI )|\x1aE\xdf\xa3": VIDEO,
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd": Unsupported(
        "a compressed file", "Unpack it first."
    ),
}
# Built-in formats come in these too, so they are named only once no reader has recognised the file.
CONTAINERS = {
    rb"SQLite format 3": Unsupported("an SQLite database without JuPedSim's or ROS's tables"),
    rb"PK\x03\x04": Unsupported("a ZIP archive", "Unpack it first."),
    rb"\xd0\xcf\x11\xe0": Unsupported(
        "an old Office file or a Qualisys project", "Save it as xlsx, CSV or TSV."
    ),
}


def by_signature(source: Source) -> Unsupported | None:
    return _first(SIGNATURES, source)


def described(source: Source) -> Unsupported | None:
    """The format of a file that no reader has recognised, if it is a known one."""
    return None if source.is_workbook else _first(SIGNATURES | CONTAINERS, source)


def _first(formats: dict[bytes, Unsupported], source: Source) -> Unsupported | None:
    return next((one for start, one in formats.items() if re.match(start, source.start)), None)
