import json
import shutil

import numpy as np
import pytest
from filming import CAMERA, POINTS, film, project, truth, write_detections

from alongside import read_scene
from alongside.capture.tracking import score_tracks
from alongside.capture.video import read_frames
from alongside.cli.capture.compiling import compiling_curation


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    film(folder / "hall.mp4")
    write_detections(folder / "det.txt")
    np.savetxt(folder / "pairs.csv", np.hstack([project(POINTS), POINTS]), delimiter=",")
    (folder / "log.csv").write_text("time,x,y\n1,6,0\n2,6,1\n3,6,2\n")
    return folder


@pytest.fixture(autouse=True)
def hall(recorded, tmp_path):
    shutil.copytree(recorded, tmp_path, dirs_exist_ok=True)


def as_json(alongside, line):
    status, output, messages = alongside(f"capture {line} --json")
    assert status == 0, messages
    return json.loads(output)


def test_two_commands_lead_from_video_to_tracks(alongside, recorded, tmp_path):
    assert as_json(alongside, "calibrate hall.mp4 --points pairs.csv")["residual_m"] < 1e-4
    assert as_json(alongside, "track hall.mp4")["people"] == 2
    assert score_tracks(read_scene("hall.parquet"), truth()).mota > 0.95
    new = {path.name for path in tmp_path.iterdir()} - {path.name for path in recorded.iterdir()}
    assert new == {"camera.json", "camera.png", "hall.parquet"}
    assert (tmp_path / "hall.mp4").read_bytes() == (recorded / "hall.mp4").read_bytes()
    assert "exists" in alongside("capture track hall.mp4")[2]


def test_detections_alone_with_a_log(alongside):
    status, output, _ = alongside(
        "capture track det.txt --calibration pairs.csv --fps 10 --robot-log log.csv"
    )
    assert (status, "det.parquet" in output) == (0, True)
    scene = read_scene("det.parquet")
    assert score_tracks(scene, truth()).mota == 1
    assert scene.tracks.filter(kind="robot")["time"].to_list() == [1, 2, 3]


def test_a_damaged_tail_is_reported_and_the_rest_tracked(alongside, tmp_path):
    whole = (tmp_path / "hall.mp4").read_bytes()
    (tmp_path / "hall.mp4").write_bytes(whole[: len(whole) * 2 // 3])
    result = as_json(
        alongside, "track hall.mp4 --calibration pairs.csv --detections det.txt --overlay seen.mp4"
    )
    assert result["people"] == 2
    assert "cut off" in result["notes"][0]
    assert 25 < result["frames"] == len(list(read_frames(tmp_path / "seen.mp4"))) < 50


def test_curation_drops_runners(alongside):
    result = as_json(alongside, "track det.txt --calibration pairs.csv --fps 27 --curate")
    assert (result["people"], result["curated_out"]) == (0, 2)


def test_curation_can_be_compiled_beside_the_tracking():
    with compiling_curation() as process:
        assert process.wait() == 0


def test_a_bare_matrix_is_not_called_mirrored(alongside):
    np.savetxt("h.txt", -CAMERA.homography)
    assert as_json(alongside, "calibrate --matrix h.txt")["mirrored"] is None
    assert as_json(alongside, "calibrate hall.mp4 --matrix h.txt --force")["mirrored"] is False


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("track hall.mp4 --overlay hall.mp4 --force", "never replaced"),
        ("track det.txt --out det.txt --force", "never replaced"),
        ("track hall.mp4 --out hall.xyz", "must end in"),
        ("track hall.mp4 --duration 3", "does not apply"),
        ("track hall.mp4 --marker 3", "--marker-height"),
        ("track hall.mp4 --marker 3 --marker-height 4.9 --marker-family 4x4_5", "family"),
        ("track hall.mp4 --robot-offset 3", "does not apply"),
        ("track hall.mp4 --fps 0", "fps must"),
        ("track hall.mp4 --set jitter=none", "jitter must"),
        ("track det.txt", "--fps"),
        ("track det.txt --fps 10 --rate 5", "does not apply"),
        ("track gone.mp4", "no file"),
        ("calibrate hall.mp4", "Give --points"),
        ("calibrate hall.mp4 --board 9", "such as 9x6"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(alongside, recorded, tmp_path, line, message):
    status, _, messages = alongside(f"capture {line}" + " --calibration pairs.csv" * line.startswith("track"))
    assert (status, message in messages) == (2, True), messages
    assert len(list(tmp_path.iterdir())) == len(list(recorded.iterdir()))
