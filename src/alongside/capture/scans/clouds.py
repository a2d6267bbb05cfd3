"""Point clouds from the files that scanners, glasses and their software write."""

import codecs
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import ArrayLike, NDArray

from alongside.capture.aria.mps import POINT, points_in
from alongside.capture.named_columns import read_named, source_at
from alongside.capture.scans.vertices import pcd_vertices, ply_vertices
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.files.atomic import PathLike, new_file
from alongside.files.columns import Column
from alongside.files.source import Source
from alongside.world.arrays import Floats, as_array

MESHES = (".obj", ".stl", ".glb", ".gltf", ".off")
XYZ, RGB = ["x", "y", "z"], ["red", "green", "blue"]
Points = NDArray[np.floating[Any]]  # (n, 3)


class Cloud(NamedTuple):
    """Points in space, (n, 3), with their colours if the file has any."""

    points: Points  # as stored, with any that are not finite. A large binary file is mapped, not loaded
    colours: NDArray[Any] | None = None  # (n, 3) from 0 to 255


def read_cloud(path: PathLike) -> Cloud:
    """PLY, PCD, LAS, LAZ, .npy, a mesh's vertices, a table of x, y and z, or MPS's confident points."""
    source = source_at(Path(path))
    try:
        cloud = _read(source) if source.start else Cloud(np.empty((0, 3)))
    except AlongsideError:
        raise
    except Exception as error:  # each format's library has errors of its own
        raise source.damaged(str(error)[:200]) from error
    if not len(cloud.points):
        raise AlongsideError(f"{path} has no points. Export the cloud again.")
    return cloud


def write_cloud(cloud: Cloud, path: PathLike, *, force: bool = False) -> None:
    """As binary PLY, in doubles, which stay exact far from the origin."""
    fields = [(name, "double", "<f8") for name in XYZ]
    fields += [] if cloud.colours is None else [(name, "uchar", "u1") for name in RGB]
    columns = [*cloud.points.T, *(() if cloud.colours is None else cloud.colours.T)]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(cloud.points)}"]
    header += [*(f"property {kind} {name}" for name, kind, _ in fields), "end_header\n"]
    with new_file(path, force=force) as scratch, scratch.open("wb") as file:
        file.write("\n".join(header).encode())
        np.rec.fromarrays(columns, dtype=[(name, code) for name, _, code in fields]).tofile(file)


def subsample(count: int, most: int) -> NDArray[np.intp]:
    """Choose at most `most` of `count` row indices, in order: one at random from each equal stretch."""
    if count <= most:
        return np.arange(count)
    return ((np.arange(most) + np.random.default_rng(0).random(most)) * (count / most)).astype(np.intp)


def usable_points(name: str, cloud: Cloud | ArrayLike, most: int) -> Floats:
    """Return at most `most` points, without those that a scanner marks as missed (not finite, or zero)."""
    points = cloud.points if isinstance(cloud, Cloud) else cloud
    if isinstance(points, np.ndarray) and points.ndim == 2 and len(points) > most:
        points = points[subsample(len(points), most)]
    with np.errstate(invalid="ignore", over="ignore"):
        points = as_array(f"The {name}", points, ("points", 3))
        size = np.abs(points) @ np.ones(3)
    return np.compress((size > 0) & (size < 1e12), points, axis=0)


def _read(source: Source) -> Cloud:
    path, start = source.path, source.start
    if path.suffix.lower() == ".e57":
        raise AlongsideError(f"{path} is an E57 file, which is not read. Export it as PLY or LAS.")
    if start.removeprefix(codecs.BOM_UTF8)[:3].lower() == b"ply":
        return _named(path, ply_vertices(path, start))
    if re.search(rb"(?m)^FIELDS ", start[:1024]):
        return _named(path, pcd_vertices(path, start))
    if start.startswith(b"\x93NUMPY"):
        array = np.load(path, mmap_mode="r")
        if array.ndim != 2 or array.shape[1] < 3 or array.dtype.kind not in "fiu":
            raise AlongsideError(f"{path} has the shape {array.shape}. Save a row of x, y, z for each point.")
        return Cloud(array[:, :3])
    if start.startswith(b"LASF"):
        with needing("capture", "Reading LAS files"):
            import laspy
        return Cloud(laspy.read(path).xyz)
    if path.suffix.lower() in MESHES:
        with needing("capture", "Reading meshes"):
            import trimesh
        return Cloud(np.asarray(trimesh.load_scene(path).to_geometry().vertices))  # type: ignore[attr-defined]
    return _from_table(source)


def _named(path: Path, records: NDArray[np.void]) -> Cloud:
    names = set(records.dtype.names or ())
    if not names >= {*XYZ}:
        raise AlongsideError(f"{path} has points without x, y and z. Export it with those names.")
    colours = structured_to_unstructured(records[RGB]) if names >= {*RGB} else None
    return Cloud(structured_to_unstructured(records[XYZ]), colours)


def _from_table(source: Source) -> Cloud:
    table = source.table_from(1) if source.path.suffix.lower() == ".pts" else source.table  # below its count
    if table is None or len(table.span) < 3:
        raise AlongsideError(f"{source.path} has no points that can be read. Export the cloud as PLY.")
    if table.locate(*POINT):
        return Cloud(points_in(table))
    if table.locate(*XYZ):
        rows = read_named(table, XYZ, gaps=("y", "z"))
    else:
        rows = table.read({name: Column(place) for name, place in zip(XYZ, table.span, strict=False)})
    return Cloud(rows.select(XYZ).to_numpy())
