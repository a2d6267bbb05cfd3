import re

import numpy as np
import pytest

from alongside import AlongsideError, read_scene

TRACKS = """% Total number of trajectories in file are  2

Properties.R1=[4 9 11 454.92 24.49 29.25 ];
 TRACK.R1=[[100 20 9];[102 20 10];[108 24 10];[110 20 11]];
Properties.R2=[1 18 18 360.93 21.17 25.43 ];
 TRACK.R2=[[300 400 18]];
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "tracks.txt").write_text(text, encoding="utf-8")
        return read_scene(tmp_path / "tracks.txt")

    return read


@pytest.mark.parametrize("text", [TRACKS, "\ufeff" + TRACKS.replace("\n", "\r\n")])
def test_two_points_in_a_frame_are_averaged(read, text):
    scene = read(text)
    expected = np.array([(9, 100, 20), (10, 105, 22), (11, 110, 20), (18, 300, 400)]) * [
        1 / 9,
        0.0247,
        -0.0247,
    ]
    np.testing.assert_allclose(scene.tracks.select("time", "x", "y"), expected)
    assert scene.agents["agent"].to_list() == ["R1", "R2"]
    assert list(scene.meta.left_out.values()) == [1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TRACKS[:-6], "line 6.*cut off"),
        (TRACKS[: TRACKS.index(" TRACK.R2")], "has 1 tracks, but its first line says 2"),
        (TRACKS.replace("102 20", "102"), "line 4: expected a track"),
        (TRACKS.replace("300", "?"), "line 6: x must be a number"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(AlongsideError, match=f"tracks.txt.*{message}"):
        read(text)


def test_the_real_file_agrees_with_numpy(data):
    path = data / "edinburgh/tracks.01Aug.txt"
    scene = read_scene(path)
    assert len(scene.tracks) + sum(scene.meta.left_out.values()) == 22195  # as the data set's page says
    tracks = scene.tracks.partition_by("agent", as_dict=True)
    for name, body in re.findall(r"TRACK\.(\w+)=(.*)", path.read_text()):
        x, y, frame = np.array(re.findall(r"\d+", body), float).reshape(-1, 3).T
        frames, index, count = np.unique(frame, return_inverse=True, return_counts=True)
        expected = [
            frames / 9,
            np.bincount(index, x) / count * 0.0247,
            np.bincount(index, y) / count * -0.0247,
        ]
        np.testing.assert_allclose(tracks.pop((name,)).select("time", "x", "y"), np.transpose(expected))
    assert not tracks
