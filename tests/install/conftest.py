import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
from filming import POINTS, film, project, truth
from installing import PYTHON, ROOT, Environment, uv
from sounding import babble, recorded, write_sound
from vrs_writing import write_vrs
from wearing import write_mps

from alongside.intent import write_example


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from the source archive, so that a file which that lacks is missed too."""
    uv("build", ROOT, "--out-dir", folder := tmp_path_factory.mktemp("dist"))
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """Small files for every command."""
    from formats.test_rosbag import header, pose, write_bag

    folder, voice = tmp_path_factory.mktemp("inputs"), babble(12, 0)
    walks = [lambda time, y=y: (1.2 * time, y) for y in range(6)]
    tracks = truth(walks, np.arange(30) * 0.4).tracks.select("time", "agent", "x", "y")
    tracks.write_csv(folder / "walks.csv")
    tracks.write_excel(folder / "walks.xlsx")
    poses = [header(time, "map") | {"pose": pose(time, 0)} for time in range(5)]
    write_bag(folder, [("/robot", "geometry_msgs/msg/PoseStamped", one) for one in poses], "bag")
    film(folder / "hall.mp4")
    np.savetxt(folder / "points.txt", np.column_stack([project(POINTS), POINTS]))
    write_sound(folder / "a.wav", recorded(voice, 0, 8))
    write_sound(folder / "b.wav", recorded(voice, 2, 8, seed=1))
    write_mps(folder / "mps", 800, 2.0)
    write_vrs(folder / "glasses.vrs", 800, [np.zeros((1408, 1408, 3), np.uint8)] * 3)
    write_example(folder / "kitchens", recordings=3, episodes=4)
    (folder / "cube.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (folder / "grid.toml").write_text('scenarios = "doorway"\npredictors = ["cv"]\nseeds = 1')
    shutil.copytree(ROOT / "examples/study", folder / "study")
    return folder


@pytest.fixture(scope="session")
def fresh(tmp_path_factory, inputs):
    """Makes an empty environment. Those of one name lie at one path, and so share what is compiled."""
    base = tmp_path_factory.getbasetemp()
    caches = {"NUMBA_CACHE_DIR": str(base / "kernels"), "PYTHONPYCACHEPREFIX": str(base / "bytecode")}

    def make(name="newest", python=PYTHON):
        work = Path(shutil.copytree(inputs, tmp_path_factory.mktemp("work"), dirs_exist_ok=True))
        return Environment(base / name, work, python, **caches)

    return make


@pytest.fixture
def port():
    """Ours, and it refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
