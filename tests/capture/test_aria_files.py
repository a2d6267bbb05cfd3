import gzip

import numpy as np
import polars as pl
import pytest
from damage import check_damaged
from vrs_writing import write_vrs
from wearing import write_mps

from alongside.capture.aria import mps
from alongside.capture.aria.camera import read_online_camera
from alongside.capture.aria.vrs import Vrs
from alongside.capture.gaze_files import read_image_gaze, read_intervals
from alongside.errors import AlongsideError

POINTS = b"uid,graph_uid,px_world,py_world,pz_world,inv_dist_std,dist_std\n"
POINTS += b"1,a,1,2,3,0.001,0.001\n2,a,4,5,6,0.001,0.5\n3,b,7,8,9,0.001,0.001\n"


def written(folder, content, name="table.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        "time,x,y\n0,0.5,0.25\n1.5,0.75,1\n",
        "\ufeffExport\r\n\r\nY;Time;X\r\n1;1,5;0,75\r\n0,25;0;0,5\r\n",
        "time,x,y\n0,0.5,0.25\n0.5,,\n1,1.2,0.5\n1.5,0.75,1\n",
    ],
    ids=["plain", "a spreadsheet's", "a blink and a look aside"],
)
def test_gaze_tables_as_people_save_them(tmp_path, text):
    assert read_image_gaze(written(tmp_path, text)).tolist() == [[0, 0.5, 0.25], [1.5, 0.75, 1]]


def test_a_header_alone_is_no_intervals(tmp_path):
    assert read_intervals(written(tmp_path, "start,end,x,y,z,wearers\n")).shape == (0, 2)


@pytest.mark.parametrize(
    ("read", "content", "problem"),
    [
        (read_image_gaze, "time,x,y\n0,700,300\n1,710,320\n", "line 2: x and y must be fractions"),
        (read_image_gaze, "time,u,v\n0,0.1,0.2\n", "no column x, y"),
        (read_intervals, "start,end\n1,2\n5,4\n", "line 3: the end is before"),
        (mps.read_gaze, "tracking_timestamp_us,yaw_rads_cpf,pitch_rads_cpf\n1,12.5,3\n", "radians"),
        (mps.read_points, POINTS, "world frames .graph_uid. a, b"),
        (read_image_gaze, "time,x,y\n" + "".join(f"{33 * n},0.5,0.5\n" for n in range(9)), "in seconds"),
        (read_intervals, "start,end\n1700000000,1700000002\n", "line 2: the time is beyond a day"),
        (Vrs, b"", "no VRS file"),
    ],
)
def test_mistakes_are_named(tmp_path, read, content, problem):
    with pytest.raises(AlongsideError, match=problem):
        read(written(tmp_path, content))


def test_points_are_those_of_one_world_that_are_certain(tmp_path):
    path = written(tmp_path, gzip.compress(POINTS), "points.csv.gz")
    assert mps.read_points(path, graph="a").tolist() == [[1, 2, 3]]


def test_no_pose_is_made_up_in_a_gap_or_beyond_the_ends(tmp_path):
    path = write_mps(tmp_path, 10, 2.0) / "slam/closed_loop_trajectory.csv"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:102] + lines[201:]))
    poses = mps.read_trajectory(path).at(np.array([9.9, 10, 10.995, 11.5, 12, 16, 16.1]))
    assert np.isfinite(poses[:, 0, 0]).tolist() == [False, True, True, False, True, True, False]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = write_mps(tmp_path_factory.mktemp("mps"), 10, 2.0, seconds=1)
    for name, indexed in (("closed.vrs", True), ("open.vrs", False)):
        pictures = [np.zeros((16, 16, 3), np.uint8)] * 3
        write_vrs(folder / name, 10, pictures, sound=np.ones((50, 7)), clock=("TIMECODE", 1), indexed=indexed)
    written(folder, gzip.compress(POINTS.replace(b",b,", b",a,")), "points.csv.gz")
    written(folder, "time,x,y,start,end\n0,0.5,0.25,1,2\n1.5,0.75,1,3,4\n")
    return folder


def test_a_recording_that_was_not_closed_is_read_whole(samples):
    assert Vrs(samples / "open.vrs").frame_times.tolist() == [10, 10.1, 10.2]


@pytest.mark.parametrize("name", ["closed.vrs", "open.vrs"])
def test_a_recording_that_is_cut_off_is_refused(samples, tmp_path, name):
    with pytest.raises(AlongsideError, match="cut off"):
        Vrs(written(tmp_path, (samples / name).read_bytes()[:-500], name))


def test_a_record_that_is_not_where_the_index_says_is_refused(samples, tmp_path):
    whole = (samples / "closed.vrs").read_bytes()
    at = whole.index(b"JFIF")
    slipped = whole[:at] + whole[at + 1 : at + 900] + b"0" + whole[at + 900 :]
    with pytest.raises(AlongsideError, match="not the one that its index lists"):
        Vrs(written(tmp_path, slipped, "a.vrs")).sound()


@pytest.mark.parametrize("factor", [1e-3, 1e3])
@pytest.mark.parametrize(
    ("read", "name"),
    [
        (mps.read_trajectory, "slam/closed_loop_trajectory.csv"),
        (mps.read_gaze, "eye_gaze/general_eye_gaze.csv"),
        (mps.read_hands, "hand_tracking/wrist_and_palm_poses.csv"),
    ],
)
def test_times_in_another_unit_are_refused(samples, tmp_path, read, name, factor):
    with pytest.raises(AlongsideError, match="in microseconds"):
        read(
            written(tmp_path, pl.read_csv(samples / name).with_columns(pl.col(mps.TIME) * factor).write_csv())
        )


def whole_vrs(path):
    vrs = Vrs(path)
    return vrs.picture(0), vrs.sound(), vrs.shared_clock()


@pytest.mark.parametrize(
    ("read", "name"),
    [
        (whole_vrs, "closed.vrs"),
        (whole_vrs, "open.vrs"),
        (mps.read_trajectory, "slam/closed_loop_trajectory.csv"),
        (mps.read_gaze, "eye_gaze/general_eye_gaze.csv"),
        (mps.read_hands, "hand_tracking/wrist_and_palm_poses.csv"),
        (mps.read_points, "points.csv.gz"),
        (read_online_camera, "slam/online_calibration.jsonl"),
        (read_image_gaze, "table.csv"),
        (read_intervals, "table.csv"),
    ],
)
def test_damage_gives_a_result_or_a_message(samples, read, name):
    check_damaged(samples / name, lambda: read(samples / name))
