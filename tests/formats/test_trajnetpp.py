import json

import numpy as np
import polars as pl
import pytest

from alongside import AlongsideError, read_scene


def window(fps=2.5):
    return json.dumps({"scene": {"id": 0, "p": 7, "s": 0, "e": 12, "fps": fps, "tag": [3, [2]]}})


def track(f, x, **more):
    return json.dumps({"track": {"f": f, "p": 7, "x": x, "y": 0, **more}})


TRACKS = [track(0, 0), track(6, 0.5), track(12, 1.0)]


@pytest.fixture
def read(tmp_path):
    def read(*lines, **options):
        (tmp_path / "walk.ndjson").write_text("\n".join(lines), encoding="utf-8")
        return read_scene(tmp_path / "walk.ndjson", **options)

    return read


def test_only_observations_are_kept_and_each_once(read):
    predicted = [track(12, 9, prediction_number=0, scene_id=0), track(18, 9, pred_number=1)]
    scene = read("\ufeff" + window(), window(), *TRACKS, "", TRACKS[1], *predicted, track(18, float("nan")))
    assert scene.tracks.select("time", "agent", "x", "y").rows() == [
        (0.4 * i, "7", i / 2, 0) for i in range(3)
    ]
    assert scene.meta.left_out == {"prediction": 2, "repeated row": 1, "no position": 1}


def test_a_given_rate_counts_frame_numbers(read):
    assert read(*TRACKS, fps=6).tracks["time"].to_list() == [0, 1, 2]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (TRACKS, "Give --fps"),
        ([window(None), *TRACKS], "Give --fps"),
        ([window(), window(5), *TRACKS], "Give --fps"),
        ([window()], "holds no position"),
        ([window(), *TRACKS, track(6, 0.7)], "lines 3 and 5"),
        ([window(), *TRACKS, TRACKS[0][:20]], "line 5.*cut off"),
        ([window(), *TRACKS, "[1]"], "line 5"),
        ([window(), *TRACKS, track(18, "far")], "line 5: x must be a number"),
        ([window(), *TRACKS, track(18, [])], "line 5: x must be a number"),
    ],
)
def test_mistakes_are_named(read, lines, message):
    with pytest.raises(AlongsideError, match=f"walk.ndjson.*{message}"):
        read(*lines)


@pytest.mark.parametrize("name", ["biwi_hotel", "crowds_zara01"])
def test_real_files_agree_with_a_plain_parse(data, name):
    path = data / f"trajnetpp/{name}.ndjson"
    rows = [json.loads(line)["track"] for line in path.read_text().splitlines() if "track" in line]
    found = read_scene(path).tracks.select("time", pl.col("agent").cast(int), "x", "y").sort("time", "agent")
    np.testing.assert_allclose(found, sorted((row["f"] / 25, row["p"], row["x"], row["y"]) for row in rows))
