import numpy as np
import polars as pl
import pytest

from alongside import AlongsideError, read_scenes

BOXES = """0 10 20 14 28 0 0 0 0 "Pedestrian"
0 11 20 15 28 1 0 1 1 "Pedestrian"
0 11 20 15 28 2 1 0 1 "Pedestrian"
1 50 60 70 80 0 0 0 0 "Biker"
2 50 60 70 80 0 1 0 0 "Car"
"""


@pytest.fixture
def read(tmp_path):
    def read(scales=None, text=BOXES, **options):
        (tmp_path / "quad/video0").mkdir(parents=True)
        (tmp_path / "quad/video0/annotations.txt").write_text(text)
        if scales:
            (tmp_path / "estimated_scales.yaml").write_text(scales)
        return read_scenes(tmp_path, **options)["quad/video0"]

    return read


@pytest.mark.parametrize(("listed", "options"), [(0.05, {}), (9, {"scale": 0.05})])
def test_centres_of_boxes_in_view_with_y_up(read, listed, options):
    scene = read(f"quad: {{video0: {{scale: {listed}, certainty: 1.0}}}}", **options)
    expected = [(0, 0.6, -1.2), (1 / 30, 0.65, -1.2), (0, 3, -3.5)]
    np.testing.assert_allclose(scene.tracks.select("time", "x", "y"), expected)
    assert scene.tracks["occluded"].to_list() == [False, True, False]
    assert scene.agents.select("kind", "class").rows() == [("person", "Pedestrian"), ("other", "Biker")]
    assert scene.meta.left_out == {"out of view": 2}


@pytest.mark.parametrize(
    ("scales", "message"),
    [
        (None, "no estimated_scales.yaml.*--scale"),
        ("gates: {video0: {scale: 0.05}}", "no scale for quad/video0"),
        ("quad: {video0: {scale: 0.05, certainty: 0.0}}", "only a guess"),
        ("quad: {video0: {scale: wide}}", "must be a finite number"),
        ("quad: {", "not valid YAML"),
    ],
)
def test_it_asks_for_the_scale(read, scales, message):
    with pytest.raises(AlongsideError, match=message):
        read(scales)


def test_a_cut_file_is_named(read):
    with pytest.raises(AlongsideError, match=r"line 5.*cut off"):
        read(text=BOXES[:-12], scale=0.05)


def test_the_real_file_agrees_with_numpy(data):
    [(name, scene)] = read_scenes(data / "sdd").items()
    rows = np.loadtxt(data / "sdd" / name / "annotations.txt", usecols=range(7))
    agent, left, top, right, bottom, frame, _ = rows[rows[:, 6] == 0].T
    expected = np.transpose([agent, frame / 30, left + right, -top - bottom]) * [1, 1, *[0.043606807 / 2] * 2]
    found = scene.tracks.select(pl.col("agent").cast(int), "time", "x", "y").sort("agent", "time")
    np.testing.assert_allclose(found, expected)
    assert scene.meta.left_out == {"out of view": rows[:, 6].sum()}
