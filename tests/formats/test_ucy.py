import numpy as np
import polars as pl
import pytest

from alongside import AlongsideError, read_scene, read_scenes

VSP = """2 - the number of splines
2 - Num of control points
-40.000000 10.000000 5 -90.000000 - (2D point, m_id)
20.000000 10.000000 35 -90.000000 - (2D point, m_id)
2 - Num of control points
0.000000 0.000000 0 170.000000 - (2D point, m_id)
0.000000 -40.000000 20 -170.000000 - (2D point, m_id)
"""
BENCHMARK = {
    **{f"zara0{number}": f"crowds_zara0{number}" for number in (1, 2, 3)},
    "students01": "students001",
    "students03": "students003",
    "uni_examples": "uni_examples",
}


@pytest.fixture
def read(tmp_path):
    def read(text=VSP, matrix=None, **options):
        (tmp_path / "walk.vsp").write_text(text, encoding="utf-8")
        if matrix is not None:
            np.savetxt(tmp_path / "H.txt", matrix)
        return read_scene(tmp_path / "walk.vsp", **options)

    return read


@pytest.mark.parametrize(
    "text", [VSP, "\ufeff" + VSP.replace("\n", "\r\n\r\n"), VSP + "1 - number of line obstacles\n1 2 3 4 0\n"]
)
def test_splines_are_sampled_at_every_tenth_frame(read, text):
    tracks = read(text, scale=0.02).tracks
    assert tracks["agent"].to_list() == ["1"] * 3 + ["2"] * 3
    expected = [
        (0.4, -0.6, 0.2),
        (0.8, -0.2, 0.2),
        (1.2, 0.2, 0.2),
        (0, 0, 0),
        (0.4, 0, -0.4),
        (0.8, 0, -0.8),
    ]
    np.testing.assert_allclose(tracks.select("time", "x", "y"), expected, atol=1e-12)
    np.testing.assert_allclose(np.degrees(tracks["yaw"]), [0, 0, 0, -100, -90, -80], atol=1e-9)


def test_gaze_along_the_path_stays_so_under_a_mirroring_perspective(read):
    matrix = np.array([[-0.02, 0.01, 3], [0.003, 0.03, 1], [0.001, 0.002, 1]])
    first = read(matrix=matrix, pixels="centred").tracks.filter(agent="1")
    x, y, w = matrix @ [[-30, -10, 10], [10, 10, 10], [1, 1, 1]]
    np.testing.assert_allclose(first.select("x", "y"), np.transpose([x / w, y / w]))
    np.testing.assert_allclose(first["yaw"][1:], np.arctan2(np.diff(y / w), np.diff(x / w)))


def test_a_copy_in_metres_is_not_scaled_and_loses_a_gaze_that_was_not_turned(read):
    scene = read("1\n2\n0.25 1.5 0 90\n1.25 1.5 20 90\n")
    assert scene.tracks.select("x", "y").rows() == [(0.25, 1.5), (0.75, 1.5), (1.25, 1.5)]
    assert "yaw" not in scene.tracks
    assert scene.meta.left_out == {"gaze in another frame than the positions": 2}


def test_a_spline_that_no_sample_meets_is_counted(read):
    scene = read(VSP.replace(" 5 -90", " 31 -90"), scale=0.02)
    assert scene.meta.left_out == {"spline between two sampled frames": 1}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (VSP, {}, "walk.vsp has positions in pixels, and no H.txt"),
        (VSP, {"scale": 1}, "50 m/s.*--scale"),
        (VSP, {"scale": 1, "homography": "H.txt"}, "not both"),
        (VSP, {"homography": "nowhere.txt"}, "nowhere.txt is not a file"),
        (VSP, {"matrix": np.ones((3, 3))}, "H.txt is no homography"),
        (VSP, {"matrix": np.eye(4)}, "H.txt is no homography"),
        (VSP[:-40], {"scale": 0.02}, "line 7: expected x, y, frame and gaze"),
        ("3" + VSP[1:], {"scale": 0.02}, "cut off.*spline 3"),
        ("1" + VSP[1:], {"scale": 0.02}, "line 5 follows the last"),
        (VSP.replace(" 35 ", " 5 "), {"scale": 0.02}, "line 4: the frame must be"),
        (VSP.replace("20.000000", "2o"), {"scale": 0.02}, "line 4: x must be a number"),
    ],
)
def test_mistakes_are_named(read, text, options, message):
    with pytest.raises(AlongsideError, match=message):
        read(text, **options)


def test_the_real_splines_give_the_benchmark(data):
    scenes = read_scenes(data / "ucy_original", homography=data / "ucy_original/students03/H.txt")
    assert len(scenes) == 10  # seven of splines and three obsmat files, and no side file
    for folder, name in BENCHMARK.items():
        tracks = scenes.get(folder, scenes.get(f"{folder}/annotation.vsp")).tracks
        expected = {(frame, agent): (x, y) for frame, agent, x, y in np.loadtxt(data / f"eth_ucy/{name}.txt")}
        keys = tracks.select((pl.col("time") * 25).round(), pl.col("agent").cast(float)).rows()
        np.testing.assert_allclose(
            tracks.select("x", "y"), [expected[key] for key in keys], atol=2e-4, rtol=0
        )
        assert (
            len(expected) - len(keys) <= tracks["agent"].n_unique()
        )  # it has one row past some splines' ends


@pytest.mark.parametrize("folder", ["zara01", "zara02", "zara03", "students03"])
def test_real_people_walk_and_look_ahead_by_their_own_homography(data, folder):
    tracks = read_scene(data / "ucy_original" / folder / "annotation.vsp").tracks
    dx, dy, yaw = tracks.select(pl.col("x", "y").diff().over("agent"), "yaw").drop_nulls().to_numpy().T
    assert 0.6 < np.median(np.hypot(dx, dy)) / 0.4 < 1.5
    assert (dx * np.cos(yaw) + dy * np.sin(yaw)).sum() > 0.95 * np.hypot(dx, dy).sum()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_matrix_that_may_take_row_and_column_is_not_guessed_at(read, sign):
    walk, matrix = "1\n2\n-100 0 0 -90\n100 0 100 -90\n", [[sign * 0.03, 0, 8], [0, 0.02, 5], [0, 0, 1]]
    with pytest.raises(AlongsideError, match=r"\(row, column\).*--pixels"):
        read(walk, matrix)
    ends = read(walk, matrix, pixels="row-column").tracks["x", "y"][[0, -1]]
    np.testing.assert_allclose(ends, [(8 + sign * 8.64, 10.2), (8 + sign * 8.64, 14.2)])
    assert read(walk, np.diag([sign * 0.02, 0.02, 1])).tracks["x"][-1] == pytest.approx(sign * 2)


def test_the_zara_matrix_gives_the_positions_of_the_obsmat_beside_it(data):
    splines, rows = (
        read_scene(data / "ucy_original/zara01" / name) for name in ("annotation.vsp", "obsmat.txt")
    )
    assert np.median(abs(splines.tracks["x", "y"].to_numpy() - rows.tracks["x", "y"].to_numpy())) < 0.01
