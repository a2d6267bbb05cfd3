import math
import sqlite3
from contextlib import closing

import pytest

from alongside import read_scene
from alongside.errors import AlongsideError

ROOM = "POLYGON ((0 0, 8 0, 8 4, 0 4, 0 0), (3 2, 4 2, 4 3, 3 3, 3 2))"


def simulation(path, version, *areas):
    """The schema of each version, with one walker at 1.2 m/s."""
    facing = ", ori_x REAL, ori_y REAL" if version < 3 else ""
    rows = [(n, 7, 1 + 0.12 * n, 1.0, 0.0, float(n > 0))[: 6 if facing else 4] for n in range(40)]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE trajectory_data (frame INTEGER, id INTEGER, pos_x, pos_y{facing})")
        database.executemany(f"INSERT INTO trajectory_data VALUES ({','.join('?' * len(rows[0]))})", rows)
        database.execute("CREATE TABLE metadata (key TEXT, value TEXT)")
        database.executemany("INSERT INTO metadata VALUES (?, ?)", [("version", version), ("fps", 10.0)])
        database.execute(f"CREATE TABLE geometry ({'hash INTEGER, ' * (version > 1)}wkt TEXT)")
        database.executemany("INSERT INTO geometry (wkt) VALUES (?)", [[area] for area in areas])
    return path


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_version_with_its_geometry(tmp_path, version):
    area = f"GEOMETRYCOLLECTION ({ROOM})" if version == 1 else ROOM
    scene = read_scene(simulation(tmp_path / "run #1.sqlite", version, area))
    assert scene.tracks["time", "agent", "x", "y"].row(-1) == (
        pytest.approx(3.9),
        "7",
        pytest.approx(5.68),
        1.0,
    )
    assert scene.workspace.clearance([(3.5, 1.5), (3.5, 2.5)]) == pytest.approx([0.5, 0])
    yaws = scene.tracks["yaw"][:2].to_list() if "yaw" in scene.tracks else None
    assert yaws == ([None, math.pi / 2] if version < 3 else None)


def test_a_changing_geometry_is_joined(tmp_path):
    path = simulation(tmp_path / "a.sqlite", 2, ROOM, "POLYGON ((6 0, 10 0, 10 4, 6 4, 6 0))")
    assert read_scene(path).workspace.boundary.area == pytest.approx(39)


def test_a_newer_or_damaged_file_is_named(tmp_path):
    with pytest.raises(AlongsideError, match="format version 4"):
        read_scene(simulation(tmp_path / "a.sqlite", 4, ROOM))
    with pytest.raises(AlongsideError, match="damaged"):
        read_scene(simulation(tmp_path / "b.sqlite", 2, "POLYGON ((0"))


def test_pedpys_sample(data):
    scene = read_scene(data / "jupedsim/trajectories.sqlite")
    assert scene.tracks["time", "x", "y"].row(0) == pytest.approx((0, -2.335349, 8.286937))
    assert (scene.packed.usual_step, scene.workspace.boundary.area) == pytest.approx((0.04, 104))
    assert scene.workspace.clearance(scene.tracks["x", "y"].to_numpy()).min() > 0
