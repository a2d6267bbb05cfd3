"""A made-up recording with the quirks that a user reports of a real one of CoMind's."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from annotating import Client, event, serving
from scanning import anywhere
from wearing import POT, write_mps, write_video

from alongside.annotate import Project
from alongside.capture.aria.mps import read_trajectory
from alongside.capture.aria.session import read_session
from alongside.capture.aria.static_geometry import scans_of
from alongside.capture.named_columns import members_of, unpacking
from alongside.capture.scans import Cloud, write_cloud
from alongside.intent import Samples
from alongside.intent.recordings import Recording
from alongside.world.transforms.matrices import moved

STARTS = {"helper": 920.25, "leader": 800}
SHOWN = {  # the moments that the frames show. One is repeated and one skipped, and the helper's end in copies
    "helper": np.r_[0:50, 49:90, 91:150, [149] * 76] / 30,
    "leader": np.r_[0:70, 71:120, 119:226] / 30,
}


class Pipe(io.BytesIO):
    """An archive that is written to a pipe has each member's sizes after its data."""

    def seek(self, *_):
        raise OSError


def write_cut_zip(path, members, file=io.BytesIO, compression=zipfile.ZIP_DEFLATED, zip64=False):
    with zipfile.ZipFile(content := file(), "w", compression) as archive:
        for name, data in (members | {"observations.csv.gz": np.random.default_rng(0).bytes(9000)}).items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(data)
    path.write_bytes(content.getvalue()[:-5000])


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("lab") / "recordings/kitchen", np.random.default_rng(0)
    worlds = {role: anywhere(rng) for role in STARTS}
    for number, (role, x, seconds) in enumerate((("helper", 3.0, 5), ("leader", 2.0, 6))):
        own = folder / f"mps_{role}_trimmed_vrs"
        write_mps(own, STARTS[role], x, graph=role, world=worlds[role], seconds=seconds)
        joint = write_mps(folder / f"multislam_output/{number}", STARTS[role], x, seconds=seconds)
        for path in (place / "slam/closed_loop_trajectory.csv" for place in (own, joint)):
            pl.read_csv(path).with_columns(pl.col("utc_timestamp_ns").cast(int) // 10**9 * 10**9).write_csv(
                path
            )
        calibration = json.loads((path := own / "slam/online_calibration.jsonl").read_text())
        path.write_text(json.dumps(calibration | {"utc_timestamp_ns": -1}) + "\n")
        hands = pl.read_csv(path := own / "hand_tracking/wrist_and_palm_poses.csv")
        hands.with_columns(right_tracking_confidence=0).write_csv(path)
        description = str([round(STARTS[role] * 1e9)])
        write_video(folder / f"mp4s/{role}_trimmed_sync.mp4", SHOWN[role], x, description=description)
    slam = folder / "multislam_output/0/slam"
    write_cut_zip(slam.with_suffix(".zip"), {path.name: path.read_bytes() for path in slam.iterdir()})
    shutil.rmtree(slam)
    listing = {f"kitchen/trimmed_vrs/{role}_trimmed.vrs": str(number) for number, role in enumerate(STARTS)}
    (folder / "multislam_output/vrs_to_multi_slam.json").write_text(json.dumps(listing))
    write_cloud(Cloud(moved(worlds["leader"], POT[None])), folder / "scan/blk_scan_aria_aligned.ply")
    np.savetxt(folder / "scan/T_ariaWorld_from_blkWorld.txt", anywhere(rng))
    return folder


def test_it_goes_through_capture_annotation_and_intent(recording, alongside):
    folder = Path(shutil.copytree(recording, "lab/recordings/kitchen"))
    status, output, message = alongside(f"capture aria {folder} --json")
    assert status == 0, message
    result = json.loads(output)
    starts = [result["wearers"][role]["start_s"] - STARTS[role] for role in STARTS]
    assert starts == pytest.approx([SHOWN[role][0] for role in STARTS], abs=0.04)
    assert "slam.zip is cut off or damaged. Its whole files are used" in result["notes"][0]
    np.testing.assert_allclose(Recording(folder).shared_gaze(), [[2, 4]], atol=0.11)
    hands = pl.read_csv(folder / "aria/helper_hands.csv")
    assert hands["right_5_x", "right_5_y", "right_5_z"].row(3) == pytest.approx(POT, abs=1e-4)
    assert hands["left_5_x"].is_null().all()

    with Project("lab") as project, serving(project):
        ada = Client(project.link("ada", "labeller"), "ada")
        shown = ada.read("recording", kind="joint-attention", item="kitchen")
        assert [len(video["times"]) for video in shown["videos"]] == [226, 226]
        assert shown["gaze"]["helper"][-1][0] == pytest.approx(5, abs=0.11)
        for start in (2.0, 7.0):  # the second is among the copies
            ada.mark(event(start, start + 0.4, noun="pot"))
        ada.close()
    Path("lab/split").mkdir()
    Path("lab/split/train.txt").write_text("kitchen")
    assert alongside("annotate export lab")[0] == 0
    status, _, message = alongside(
        "intent run lab/export --task joint-attention --model most-frequent --split train --out said"
    )
    assert status == 0, message
    assert json.loads(alongside("intent score --answers said --json")[1])["strict"]["category"] == 1
    assert [len(sample.moment.stills) for sample in Samples("lab/export", "joint-attention", "all")] == [1, 1]


def test_utc_in_steps_and_a_scan_that_is_aligned_already(recording):
    track = read_trajectory(recording / "mps_leader_trimmed_vrs/slam/closed_loop_trajectory.csv")
    assert track.utc + STARTS["leader"] == pytest.approx(1.7e9, abs=0.011)
    assert scans_of(read_session(recording, starts=STARTS), [])["room"].points[0] == pytest.approx(
        POT, abs=1e-4
    )


def test_an_archive_that_is_cut_before_the_trajectory_leaves_the_gaze(recording, alongside):
    archive = Path(shutil.copytree(recording, "kitchen"), "multislam_output/0/slam.zip")
    archive.write_bytes(archive.read_bytes()[:200])
    result = json.loads(alongside("capture aria kitchen --start helper=920 --start leader=800 --json")[1])
    assert result["files"] == ["kitchen/gaze/leader.csv", "kitchen/gaze/helper.csv"]
    assert "The helper's own trajectory is used" in result["notes"][0]


@pytest.mark.parametrize(
    "how",
    [{}, {"compression": zipfile.ZIP_STORED}, {"zip64": True}, {"file": Pipe}, {"file": Pipe, "zip64": True}],
)
def test_the_whole_members_of_a_cut_archive_are_read(tmp_path, how):
    write_cut_zip(tmp_path / "a.zip", members := {"slam/a.csv": b"1,2\n" * 99, "b.csv": b"3"}, **how)
    assert members_of(tmp_path / "a.zip") == [tmp_path / "a.zip" / name for name in members]
    for name, content in members.items():
        with unpacking(tmp_path / "a.zip" / name) as file:
            assert file.read() == content
