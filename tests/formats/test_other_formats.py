"""Formats without a built-in reader."""

import gzip
import sys

import pytest

from alongside import read_scene, read_scenes
from alongside.errors import AlongsideError
from alongside.formats.registry import installed_formats

CELLS = "".join(f"3 {n} {n + 1} {n + 2}\n" for n in range(50))
FILES = {
    "a VTK file": f"# vtk DataFile Version 3.0\nwalk\nASCII\nPOLYGONS 50 200\n{CELLS}".encode(),
    "an HDF5 file.*export the tracks as CSV": b"\x89HDF\r\n\x1a\n" + bytes(99),
    "a C3D file": b"\x02\x50\x33\x00" + bytes(99),
    "a video.*capture track": b"\0\0\0\x20ftypisom" + bytes(99),
    "a compressed file.*Unpack": gzip.compress(b"time,x,y\n0,1,2\n"),
    "an SQLite database": b"SQLite format 3\0" + bytes(999),
    "an XML file": f'<?xml version="1.0"?>\n<mesh a="1">\n{CELLS[:40]}\n</mesh>\n'.encode(),
}
READER = """
import polars as pl
from alongside import Scene

def recognises(source):
    return source.start.startswith(b"# vtk")

def read(source, *, fps=1.0):
    return Scene(pl.DataFrame({"time": [0.0, 1 / fps], "agent": "a", "x": [0.0, 1 / fps], "y": 0.0}))
"""


@pytest.mark.parametrize("name", FILES)
def test_a_format_that_is_not_read_is_named(tmp_path, name):
    (tmp_path / "data").write_bytes(FILES[name])
    with pytest.raises(AlongsideError, match=f"data is {name}"):
        read_scene(tmp_path / "data")


@pytest.fixture
def install(tmp_path, monkeypatch):
    def package(entry):
        (info := tmp_path / "site/vtk_tracks-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Name: vtk-tracks\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[alongside.formats]\n{entry}\n")
        (info.parent / "vtk_tracks.py").write_text(READER)
        monkeypatch.syspath_prepend(info.parent)
        installed_formats.cache_clear()

    (tmp_path / "data").mkdir()
    (tmp_path / "data/walk.vtk").write_bytes(FILES["a VTK file"])
    yield package
    installed_formats.cache_clear()
    sys.modules.pop("vtk_tracks", None)


def test_an_entry_point_adds_a_reader_with_its_options(tmp_path, install):
    install("vtk = vtk_tracks")
    assert read_scenes(tmp_path / "data", fps=2)["walk"].tracks["time"].to_list() == [0, 0.5]
    assert read_scene(tmp_path / "data/walk.vtk", format="vtk", robot="a").agents["kind"][0] == "robot"
    with pytest.raises(AlongsideError, match="format vtk, which has no use for --unit"):
        read_scene(tmp_path / "data/walk.vtk", unit="mm")


@pytest.mark.parametrize(
    ("entry", "message"), [("vtk = absent", "cannot be loaded"), ("mot = x", "built-in")]
)
def test_a_faulty_entry_point_is_named(tmp_path, install, entry, message):
    install(entry)
    with pytest.raises(AlongsideError, match=message):
        read_scenes(tmp_path / "data")
