import json
import shutil
import socket
import zipfile
from pathlib import Path

import av
import numpy as np
import polars as pl
import pytest
import trimesh
from rerun.chunk import RrdReader
from scanning import anywhere
from vrs_writing import write_vrs
from wearing import POT, head, write_mps, write_video

from alongside import read_scene
from alongside.capture.aria.session import read_session
from alongside.capture.audio import read_sound
from alongside.capture.scans import Cloud, write_cloud
from alongside.capture.video import read_frames
from alongside.errors import AlongsideError
from alongside.intent.recordings import Recording
from alongside.world.transforms.matrices import moved

OWN_WORLD = anywhere(np.random.default_rng(0))
BLACK = np.zeros((1408, 1408, 3), np.uint8)


@pytest.fixture(scope="module")
def comind(tmp_path_factory):
    """Each wearer has a clock and a world of their own, and the videos start half a second in."""
    folder = tmp_path_factory.mktemp("recordings") / "kitchen"
    for number, (role, start, x) in enumerate((("leader", 800, 2.0), ("helper", 920.25, 3.0))):
        write_mps(folder / f"mps_{role}_trimmed_vrs", start, x, graph=role, world=OWN_WORLD)
        joint = write_mps(folder / f"multislam_output/{number}", start, x)
        write_video(folder / f"mp4s/{role}_trimmed_sync.mp4", np.arange(0.5, 4.5, 1 / 30), x)
    with zipfile.ZipFile(joint / "slam.zip", "w") as archive:
        archive.write(joint / "slam/closed_loop_trajectory.csv", "closed_loop_trajectory.csv")
    shutil.rmtree(joint / "slam")
    listing = {"x/trimmed_vrs/helper_trimmed.vrs": "1", "x/trimmed_vrs/leader_trimmed.vrs": "0"}
    (folder / "multislam_output/vrs_to_multi_slam.json").write_text(json.dumps(listing))
    write_cloud(Cloud(moved(OWN_WORLD, POT[None])), folder / "scan/blk_scan_aria_aligned.ply")
    (folder / "transcripts").mkdir()
    speech = {"segments": [{"start": 1.5, "end": 2, "text": " That pot"}]}
    (folder / "transcripts/leader_trimmed_sync_transcript.json").write_text(json.dumps(speech))
    return folder


@pytest.fixture
def pair(tmp_path):
    return write_mps(tmp_path / "mps_ann_vrs", 100, 2.0), write_mps(tmp_path / "mps_bob_vrs", 103, 3.0)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_comind_recording_gets_its_gaze_and_paths(comind, alongside):
    recording = Recording(shutil.copytree(comind, Path("kitchen")))
    before = contents(recording.folder)
    status, output, _ = alongside("capture aria kitchen --json")
    assert status == 0
    starts = [one["start_s"] for one in json.loads(output)["wearers"].values()]
    assert starts == pytest.approx([800.5, 920.75], abs=0.02)
    np.testing.assert_allclose(recording.shared_gaze(), [[1.5, 3.5]], atol=0.11)
    assert [json.loads(output)["shared_gaze"][0][axis] for axis in "xyz"] == pytest.approx(POT, abs=0.02)
    time, x, _ = recording.gaze("leader").T
    assert x[(time > 1.6) & (time < 2.4)] == pytest.approx(0.5, abs=0.12)
    assert x[time < 1.4].mean() < 0.35  # the wall is to the left of the pot
    helper = read_scene("kitchen/aria/paths.parquet").tracks.filter(agent="helper")
    eyes = head(helper["time"].to_numpy() + 0.5, 3.0)
    np.testing.assert_allclose(helper["x", "y", "z"], eyes[:, :3, 3], atol=0.005)
    np.testing.assert_allclose(helper["yaw"], np.arctan2(eyes[:, 1, 2], eyes[:, 0, 2]), atol=0.03)
    hands = pl.read_csv("kitchen/aria/helper_hands.csv")
    assert hands["right_5_x", "right_5_y", "right_5_z"].row(3) == pytest.approx(POT, abs=1e-4)
    assert hands["left_5_x"].is_null().all()
    assert before.items() <= contents(recording.folder).items()
    assert "--force" in alongside("capture aria kitchen")[2]


def as_lists(batch):
    """Without Rerun's own time of logging, whose nanoseconds only pandas can hold."""
    return batch.select([name for name in batch.schema.names if name != "log_time"]).to_pydict()


def test_the_rerun_file_has_everything_on_one_timeline(comind, alongside, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    for name in ("pan.ply", "pot.obj"):
        trimesh.creation.box().export(name)
    np.savetxt("pot.txt", np.eye(4))
    assert alongside(f"capture aria {comind} --out out --rerun --mesh pan.ply --mesh pot.obj")[0] == 0
    logged = {}
    for chunk in RrdReader("out/aria/recording.rrd").stream():
        for name, values in as_lists(chunk.to_record_batch()).items():
            logged.setdefault((chunk.entity_path, name.split(":")[-1]), []).extend(values)

    def times(entity):
        return sorted(time.total_seconds() for time in logged[entity, "time"])

    assert times("/speech/leader") == [1.5]
    assert logged["/speech/leader", "text"] == [["That pot"]]
    assert times("/views/helper/video") == pytest.approx(np.arange(40) / 10, abs=1e-3)
    for entity in (
        "/views/helper/gaze",
        "/world/leader/gaze",
        "/world/helper/head",
        "/world/helper/right_hand",
    ):
        assert times(entity)[0] == pytest.approx(-0.5, abs=0.02)
    assert logged["/world/helper/right_hand", "positions"][9][0] == pytest.approx(POT, abs=1e-4)
    assert logged["/world/scans/room", "positions"][0][0] == pytest.approx(POT, abs=1e-4)
    assert {("/objects/pan.ply", "blob"), ("/world/objects/pot.obj", "blob")} <= set(logged)


def test_without_multi_slam_only_the_gaze_in_each_picture_is_written(comind, alongside):
    shutil.copytree(comind, "kitchen", ignore=shutil.ignore_patterns("multislam_output"))
    starts = "--start leader=800 --start helper=920"
    result = json.loads(alongside(f"capture aria kitchen {starts} --json")[1])
    assert result["files"] == ["kitchen/gaze/leader.csv", "kitchen/gaze/helper.csv"]
    assert "different world frames" in result["notes"][0]
    assert "different world frames" in alongside(f"capture aria kitchen {starts} --rerun --force")[2]


def test_a_video_that_cannot_be_placed_is_refused(tmp_path):
    write_mps(tmp_path / "mps_leader_trimmed_vrs", 800, 2.0)
    write_video(tmp_path / "mp4s/leader_trimmed_sync.mp4", np.arange(40, 42, 1 / 30), 0.7, side=48)
    with pytest.raises(AlongsideError, match="--start leader=SECONDS"):
        read_session(tmp_path)


@pytest.mark.parametrize("options", ["--start ann=100 --start bob=103", "--clock utc"])
def test_clocks_are_tied_by_hand(pair, alongside, options):
    result = json.loads(alongside(f"capture aria {pair[0]} {pair[1]} {options} --json")[1])
    assert [(one["start"], one["end"]) for one in result["shared_gaze"]] == [pytest.approx((2, 4), abs=0.11)]


def ticsync(mode, session="a"):
    return {"metadata": {"ticsync_mode": mode, "shared_session_id": session}}


@pytest.mark.parametrize(
    ("ann", "bob", "problem"),
    [
        (ticsync("server"), ticsync("client") | {"clock": ("TIC_SYNC", -3)}, None),
        ({"clock": ("TIMECODE", 7003)}, {"clock": ("TIMECODE", 7000)}, None),
        (ticsync("server"), ticsync("client", "b") | {"clock": ("TIC_SYNC", -3)}, "different clocks"),
        ({"clock": ("APP", 7003)}, {"clock": ("APP", 7000)}, "different clocks"),
        ({"clock": ("TIMECODE", 0)}, {"clock": ("TIMECODE", 7000)}, "share no time"),
    ],
)
def test_clocks_are_tied_by_the_recordings(pair, tmp_path, ann, bob, problem):
    write_vrs(tmp_path / "ann.vrs", 100, [BLACK], **ann)
    write_vrs(tmp_path / "bob.vrs", 103, [BLACK], **bob)
    if problem:
        with pytest.raises(AlongsideError, match=problem):
            read_session(*pair)
    else:
        assert read_session(*pair).shared_gaze().row(0)[:2] == pytest.approx((2, 4), abs=0.11)


def test_a_table_without_rows_is_left_out_with_a_note(pair):
    hands = pair[0] / "hand_tracking/wrist_and_palm_poses.csv"
    hands.write_text(hands.read_text().splitlines()[0])
    assert read_session(pair[0]).notes == (f"{hands} has no samples, and is left out.",)


def test_only_the_world_that_both_share_is_kept(pair):
    write_mps(pair[1], 103, 3.0, graph=np.where(np.arange(601) < 270, "one", "two"))
    session = read_session(*pair, clock="utc")
    assert session.shared_gaze().row(0)[:2] == pytest.approx((2, 2.6), abs=0.11)
    assert "3.3 s of bob's path" in session.notes[0]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("mps_ann_vrs mps_bob_vrs", "different clocks"),
        ("mps_ann_vrs other --clock device", "different world frames"),
        ("mps_ann_vrs mps_bob_vrs --start ann=100", "bob has neither"),
        ("mps_ann_vrs --start eve=1", "must be one of ann"),
        ("mps_ann_vrs --start ann=1 --start ann=2", "twice"),
        ("mps_ann_vrs mps_bob_vrs --clock utc --box 1,0.4,0.4,0.1,0.1", "whose picture"),
        ("mps_ann_vrs --start ann=soon", "NAME=SECONDS"),
        ("mps_ann_vrs --name ../up", "a name of its own"),
        ("mps_ann_vrs mps_ann_vrs", "a name of its own"),
        ("mps_ann_vrs --video", "No VRS file"),
        ("mps_ann_vrs --scan a.ply", "--rerun"),
        ("mps_ann_vrs --rerun --mesh missing.obj", "missing.obj is no file"),
        ("mps_ann_vrs --box 1,500,500,90,90", "in fractions"),
        ("mps_ann_vrs --box 60,0.4,0.4,0.1,0.1", "not tracked"),
        ("mps_ann_vrs late.vrs", "of another recording"),
        (".", "several recordings"),
        ("nowhere", "does not exist"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(pair, alongside, line, problem):
    write_mps(Path("other"), 100, 3.0, graph="two")
    if "late.vrs" in line:
        write_vrs(Path("late.vrs"), 500, [BLACK])
    status, _, message = alongside(f"capture aria {line} --out out")
    assert (status, problem in message) == (2, True), message
    assert not contents(Path("out"))


def test_the_video_is_upright_and_has_its_sound_in_time(alongside):
    marked = BLACK.copy()
    marked[:200, :400] = 255
    sound = np.zeros((24000, 7))
    sound[9600:9700] = 1e6 * np.sin(np.arange(100) / 3)[:, None]
    write_vrs(Path("trimmed_vrs/leader_trimmed.vrs"), 50, [BLACK, BLACK, marked, BLACK], sound=sound)
    assert alongside("capture aria . --video --start leader=50.1")[0] == 0
    video = Recording(Path()).video("leader")
    corners = [(frame.time, frame.pixels()[100, 300, 0] > 200) for frame in read_frames(video)]
    assert corners == [(0, False), (pytest.approx(0.1), True), (pytest.approx(0.2), False)]
    assert np.argmax(np.abs(read_sound(video, 48000, 0, 0.3)) > 0.4) / 48000 == pytest.approx(0.1, abs=0.001)
    assert read_session(".").wearers["leader"].clock.own[0] == pytest.approx(50.1)
    with av.open(str(video)) as movie:
        assert movie.streams.video[0].codec_context.name == "h264"


def test_a_folder_of_several_recordings_files_uses_those_that_fit(data, alongside):
    result = json.loads(alongside(f"capture aria {data}/aria_mps_sample --name a --json")[1])
    assert Path(result["wearers"]["a"]["sources"]["gaze"]).name == "generalized_eye_gaze.csv"
    assert len(result["notes"]) == 3
    assert read_scene("a_aria/aria/paths.parquet").start_ns / 1e9 == pytest.approx(1686767221.3, abs=0.1)


def test_a_world_whose_up_is_y_is_levelled(data):
    first = read_session(data / "aria_adt_clip").scene().tracks.row(0, named=True)
    assert (first["x"], first["y"], first["z"]) == pytest.approx((0.093, -2.41, 1.556), abs=0.08)
