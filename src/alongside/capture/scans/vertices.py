"""Reading the points of PLY and PCD files: a text header that names the fields, and then the records.

trimesh 5.2 also reads PLY, but it silently accepts a text file that is cut off, and rounds a text file's
`float` coordinates to 32 bits, which is up to 0.25 m in a national grid. Drawing a million of ten million
binary points took it 6 times as long, and 300 MB against 65 MB with the memory map used here.
"""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.errors import AlongsideError

PLY_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
PLY_TYPES |= {"float": "f4", "double": "f8"}
PLY_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}


def ply_vertices(path: Path, start: bytes) -> NDArray[np.void]:
    lines, offset = _header(start, rb"end_header")
    form = next((words[1] for words in lines if words[0] == "format"), "")
    elements: dict[str, tuple[int, list[list[str]]]] = {}
    properties: list[list[str]] = []
    for keyword, *words in lines:
        if keyword == "element":
            elements[words[0]] = int(words[1]), (properties := [])
        elif keyword == "property":
            properties.append(words)
    rows_before = 0
    for name, (count, properties) in elements.items():
        if name == "vertex":
            return _records(path, _ply_record(properties, form), count, offset, form == "ascii", rows_before)
        rows_before += count
        if form != "ascii" and count:
            offset += count * _ply_record(properties, form).itemsize
    raise ValueError("no vertices")


def pcd_vertices(path: Path, start: bytes) -> NDArray[np.void]:
    lines, offset = _header(start, rb"DATA \w+")
    header = {keyword: words for keyword, *words in lines}
    if (form := header["data"][0]) not in ("ascii", "binary"):
        raise AlongsideError(f"{path} is a compressed PCD file. Save it without compression, or as PLY.")
    counts = header.get("count", ["1"] * len(header["fields"]))
    fields = zip(header["fields"], header["type"], header["size"], map(int, counts), strict=True)
    record = [
        (name if name != "_" else f"_{place}", f"<{kind}{size}", (count,) if count > 1 else ())
        for place, (name, kind, size, count) in enumerate(fields)
    ]
    return _records(path, np.dtype(record), int(header["points"][0]), offset, form == "ascii")


def _header(start: bytes, last: bytes) -> tuple[list[list[str]], int]:
    """Return the header's lines, split into words, and its length in bytes."""
    if not (end := re.search(rb"(?m)^%b[ \t]*\r?(\n|\Z)" % last, start)):
        raise ValueError("its header has no end")
    lines = start[: end.end()].decode(errors="replace").lower().split("\n")
    return list(filter(None, map(str.split, lines))), end.end()


def _ply_record(properties: list[list[str]], form: str) -> np.dtype[np.void]:
    if any(words[0] == "list" for words in properties):
        raise ValueError("lists among or before the vertices are not read")
    fields = [(name, np.dtype(PLY_TYPES.get(kind, kind)).str[1:]) for kind, name in properties]
    return np.dtype([(name, PLY_ORDERS[form] + code) for name, code in fields])


def _records(
    path: Path, record: np.dtype[np.void], count: int, offset: int, is_text: bool, rows_before: int = 0
) -> NDArray[Any]:
    if not 0 <= count * (2 if is_text else record.itemsize) <= path.stat().st_size - offset:
        raise ValueError(f"too short for {count} points")
    if not count:
        return np.empty(0, record)
    if not is_text:
        return np.memmap(path, record, "r", offset, count)
    # Text may have more digits than its declared type holds, as far from the origin.
    exact = [(name, "f8", record[name].shape) for name in record.names or ()]
    with path.open(encoding="latin-1") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of blank lines
        file.seek(offset)
        records = np.loadtxt(file, exact, skiprows=rows_before, max_rows=count, ndmin=1)
    if len(records) < count:
        raise ValueError(f"{len(records)} of {count} points")
    return records
