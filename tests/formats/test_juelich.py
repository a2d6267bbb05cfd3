import numpy as np
import polars as pl
import pytest

from alongside import AlongsideError, read_scene


@pytest.fixture
def read(tmp_path):
    def read(header, size=1, z=1.76, more="", **options):
        rows = "".join(f"3 {i} {i / 16 * size} {2 * size} {z * size}{more}\n" for i in range(8, 12))
        (tmp_path / "run.txt").write_text(f"{header}\n{rows}")
        return read_scene(tmp_path / "run.txt", **options)

    return read


@pytest.mark.parametrize(
    ("header", "how"),
    [
        ("# framerate: 16 fps\n# id frame x/m y/m z/m", {"z": 0}),
        ("# PeTrack project: a.pet\n# framerate: 16 fps\n# id frame x/cm y/cm z/cm", {"size": 100, "z": 0}),
        ("#framerate: \n#framerate: 16e0\n#ID frame x[in cm] y[in cm] z[in cm]", {"size": 100, "z": 0}),
        ("# Frame rate = 16,0\n# id frame x/m y/m z/m\n markerID", {"more": " 77"}),
        (
            "#framerate: 16.\n#X,Y,Z: the coordinates (in metres)\n#ID\tFR\tX\tY\tZ\tA",
            {"z": 0, "more": " 0.2"},
        ),
        ("# framerate: 16.00\n\n# PersID\tFrame\tX\tY\tZ", {}),
        ("# framerate: 16.00\n\n# PersID\tFrame\tX\tY\tZ", {"size": 100}),
        ("# framerate: 16\n# Pers ID\tFrame\tX\tY\tZ", {}),
        ("# framerate: 16\n# columns: id frame x y z", {}),
        ("# framerate: 16", {"size": 100, "z": 0, "unit": "cm"}),
        ("# framerate: 25\n# id frame x/m y/m z/m", {"fps": 16}),
        ("", {"size": 100, "fps": 16}),
    ],
)
def test_every_spelling_gives_seconds_and_metres(read, header, how):
    scene = read(header, **how)
    assert scene.meta.steps[0].arguments["format"] == "juelich"
    np.testing.assert_allclose(
        scene.tracks.select("time", "x", "y"), [(i / 16, i / 16, 2) for i in range(8, 12)]
    )
    assert scene.agents["agent"].to_list() == ["3"]


def test_a_header_may_reorder_the_columns(read):
    assert read("# framerate: 16\n# id frame y/m x/m z/m").tracks["x"].to_list() == [2] * 4


def test_another_header_is_not_claimed(read):
    assert read("# framerate: 16\nid t_ms x y z", size=0.001).meta.steps[0].arguments["format"] == "table"


@pytest.mark.parametrize(
    ("header", "how", "message"),
    [
        ("", {"size": 100}, "Give --fps"),
        ("# framerate: 16", {"z": 0}, "does not state its unit"),
        ("# framerate: 16\n# it has frame, id, x, y and z", {"format": "juelich"}, "Give --columns"),
        ("# framerate: 0", {}, "line 1: the frame rate must be"),
        ("# framerate: -8", {}, "line 1: the frame rate must be"),
        ("# framerate: 16", {"unit": "cm"}, "0.01 m/s.*--unit"),
        ("# framerate: 16\n# id frame x/m y/m z/m", {"unit": "cm"}, "cm and m"),
        ("# framerate: 16\n# id frame x/m y/m z/m", {"size": 100}, "100 m/s"),
        ("# framerate: 16\n3 9 0 0 1.76", {}, "lines 2 and 4"),
    ],
)
def test_it_asks_rather_than_guesses(read, header, how, message):
    with pytest.raises(AlongsideError, match=f"run.txt.*{message}"):
        read(header, **how)


@pytest.mark.parametrize("name", ["040_c_56_h-.txt", "traj_UNI_CORR_500_01.txt"])
def test_real_files_agree_with_numpy(data, name):
    tracks = read_scene(data / "juelich" / name).tracks
    found = tracks.select(pl.col("agent").cast(int), "time", "x", "y").sort("agent", "time")
    np.testing.assert_allclose(found, np.loadtxt(data / "juelich" / name)[:, :4] / [1, 25, 1, 1], rtol=1e-14)
