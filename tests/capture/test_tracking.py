import itertools
import time
from contextlib import suppress

import cv2
import numpy as np
import polars as pl
import pytest
from filming import (
    CAMERA,
    CROSSING,
    SIZE,
    TIMES,
    box_at,
    film,
    picture_of,
    project,
    truth,
    write_detections,
    write_video,
)
from hypothesis import given
from hypothesis import strategies as st

from alongside import Scene, read_scene
from alongside.capture.calibration import Calibration, fit_homography
from alongside.capture.tracking import (
    LiveCamera,
    Marker,
    RobotLog,
    Tracking,
    score_tracks,
    track_detections,
    track_video,
)
from alongside.capture.tracking.ground_plane import POINT
from alongside.capture.tracking.linking import link_probabilities
from alongside.capture.tracking.smoothing import smooth
from alongside.errors import AlongsideError


@pytest.fixture(scope="module")
def crossing(tmp_path_factory):
    return film(tmp_path_factory.mktemp("films") / "crossing.mp4")


def check(scene, expected, mota=0.95, error=0.15):
    scores = score_tracks(scene, expected)
    assert scores.mota >= mota
    assert scores.error < error
    assert (scores.switches, scene.is_a("person").sum()) == (0, len(expected.agents))


def test_scores_of_a_worked_case():
    """Of 20 true points 2 are missed and 1 is false, and one person's track changes its id after 6."""
    walks = (lambda t: (t, 0), lambda t: (t, 5))
    tracks = truth(walks, np.arange(10.0)).tracks.filter((pl.col("agent") == "0") | (pl.col("time") > 1))
    agent = pl.when((pl.col("agent") == "0") & (pl.col("time") > 5)).then(pl.lit("2")).otherwise("agent")
    found = tracks.with_columns(agent=agent, x=pl.col("x") + 0.3)
    found = pl.concat([found, found[:1].with_columns(agent=pl.lit("3"), y=2.5)])
    assert score_tracks(Scene(found), truth(walks, np.arange(10.0))) == pytest.approx(
        (0.8, 28 / 39, 2, 1, 1, 0.3)
    )


def test_links_have_the_probabilities_of_all_matchings():
    before, after, odds = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 2]), np.array([3.0, 8, 5, 0.5])
    choices = [np.array(one, bool) for one in itertools.product((0, 1), repeat=4)]
    valid = np.array([one for one in choices if len({*before[one]}) == len({*after[one]}) == one.sum()])
    weights = np.where(valid, odds, 1).prod(axis=1)
    assert link_probabilities(before, after, odds, 5) == pytest.approx(weights @ valid / weights.sum())


@pytest.mark.parametrize("fps", [2.5, 10, 60])
def test_a_gap_is_joined_and_filled_at_any_rate(tmp_path, fps):
    times = np.arange(0, 5.7, 1 / fps)
    path = write_detections(tmp_path / "det.txt", times=times, is_seen=lambda time: not 2.1 < time < 3.9)
    scene = track_detections(path, CAMERA, fps=fps).scene
    check(scene, truth(times=times), 1, 0.06)
    assert (scene.tracks["filled"] == scene.tracks["time"].is_between(2.101, 3.899)).all()
    assert len(track_detections(path, CAMERA, fps=fps, settings=Tracking(max_hidden=0.5)).scene.agents) == 4
    assert (
        not track_detections(path, CAMERA, fps=fps, settings=Tracking(max_filled=1))
        .scene.tracks["filled"]
        .any()
    )


def test_colour_tells_who_came_out_where(tmp_path):
    """Two people walk abreast, and change sides while nobody sees them."""
    walks = tuple(
        lambda t, side=side: (-2.5 + 1.2 * t, side * np.clip(2.9 - t, -0.5, 0.5)) for side in (1.4, -1.4)
    )
    walks = tuple(lambda t, walk=walk: (1 + walk(t)[1], walk(t)[0]) for walk in walks)
    video = film(tmp_path / "swap.mp4", walks)
    path = write_detections(tmp_path / "det.txt", walks, is_seen=lambda time: not 1.7 < time < 4.1)
    for colour in (True, False):
        scene = track_video(video, CAMERA, path, settings=Tracking(colour=colour)).scene
        assert (score_tracks(scene, truth(walks), 0.7).switches == 0) == colour


def test_false_boxes_and_the_sky_make_no_tracks(tmp_path):
    path = write_detections(tmp_path / "det.txt")
    sky = [f"{frame},-1,100,-200,14,45,0.9,-1,-1,-1\n" for frame in range(1, 20)]
    blips = [f"{frame},-1,{5 * frame % 300},190,20,48,0.8,-1,-1,-1\n" for frame in range(1, 58, 9)]
    path.write_text(path.read_text() + "".join(sky + blips))
    scene = track_detections(path, CAMERA, fps=10).scene
    check(scene, truth(), 1)
    assert scene.meta.left_out == {"above the horizon": 19, "in no lasting track": 7}


def test_a_second_box_on_a_person_makes_no_second_person(tmp_path):
    path = write_detections(tmp_path / "det.txt")
    again = write_detections(tmp_path / "again.txt", CROSSING[:1], is_seen=lambda time: 1 < time < 3, noise=1)
    path.write_text(path.read_text() + again.read_text())
    check(track_detections(path, CAMERA, fps=10).scene, truth(), 1)
    abreast = (CROSSING[0], lambda t: np.add(CROSSING[0](t), (0, 0.6)))
    check(track_detections(write_detections(path, abreast), CAMERA, fps=10).scene, truth(abreast), 1)


def test_from_above_a_person_is_at_the_middle_of_the_box(tmp_path):
    (tmp_path / "det.txt").write_text(
        "".join(f"{n + 1},-1,{12 * n},170,60,60,1,-1,-1,-1\n" for n in range(30))
    )
    tracked = track_detections(tmp_path / "det.txt", Calibration(np.diag([0.01, 0.01, 1])), fps=10)
    check(tracked.scene, truth([lambda t: (0.3 + 1.2 * t, 2)], TIMES[:30]), 1, 0.001)
    assert "mirrored" in tracked.notes[0]


@pytest.mark.parametrize(
    "matrix", [np.diag([100, 100, 1]) @ CAMERA.homography, np.linalg.inv(CAMERA.homography)]
)
def test_a_calibration_in_centimetres_or_backwards_is_refused(tmp_path, matrix):
    with pytest.raises(AlongsideError, match="direction, unit and resolution"):
        track_detections(write_detections(tmp_path / "det.txt"), Calibration(matrix), fps=10)


@given(at=st.floats(0, 1), cut=st.integers(0, 700), noise=st.text("0123456789,.-e\n x", max_size=4))
def test_damaged_detections_are_tracked_or_refused(tmp_path_factory, at, cut, noise):
    path = write_detections(tmp_path_factory.mktemp("damaged") / "det.txt", times=TIMES[:9])
    whole = path.read_text()
    path.write_text(whole[: int(at * len(whole))] + noise + whole[int(at * len(whole)) + cut :])
    with suppress(AlongsideError):
        assert len(track_detections(path, CAMERA, fps=10).scene.agents) <= 2


def test_the_background_detector_needs_nothing_but_the_video(crossing):
    check(track_video(crossing, CAMERA).scene, truth())
    check(track_video(crossing, CAMERA, rate=5).scene, truth(times=TIMES[::2]))


def test_an_uneven_turned_video_at_another_resolution(tmp_path):
    times = np.r_[0, np.random.default_rng(0).choice([0.04, 0.07, 0.2], 50).cumsum()].round(3)
    video = film(tmp_path / "phone.mp4", times=times, turns=1)
    check(track_video(video, CAMERA.for_size((640, 480))).scene, truth(times=times))


def test_a_clock_that_starts_again_needs_a_rate(tmp_path):
    video = film(tmp_path / "twice.ts", (), TIMES[:20])
    video.write_bytes(2 * video.read_bytes())
    with pytest.raises(AlongsideError, match="goes back in time"):
        track_video(video, CAMERA, lambda frame: [])
    assert track_video(video, CAMERA, lambda frame: [], fps=10).frames >= 39


def test_an_empty_scene_has_no_tracks(tmp_path):
    tracked = track_video(film(tmp_path / "empty.mp4", (), TIMES[:5]), CAMERA)
    assert (len(tracked.scene.agents), tracked.frames) == (0, 5)
    assert "Nobody" in tracked.notes[0]


def test_a_resumed_run_gives_the_same_tracks(crossing, tmp_path):
    def stop(done):
        if done == 25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        track_video(crossing, CAMERA, resume_in=tmp_path, on_frame=stop)
    resumed = track_video(crossing, CAMERA, resume_in=tmp_path)
    assert resumed.notes == ["Resumed after 2.4 s."]
    assert resumed.scene.tracks.equals(track_video(crossing, CAMERA).scene.tracks)
    assert track_video(crossing, CAMERA, resume_in=tmp_path, fps=12).notes == []


def test_a_raised_marker_gives_the_robot_and_no_person(tmp_path):
    drive, yaw = (lambda t: (0.4 * t, -3.5)), 0.5
    tag = cv2.aruco.generateImageMarker(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50), 7, 60)
    tag = cv2.cvtColor(np.pad(tag, 10, constant_values=255), cv2.COLOR_GRAY2RGB)
    corners, pictures = 0.4 * np.exp(1j * yaw) * np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]), []
    for now in TIMES[:20]:
        shown = 2 * project(np.column_stack([corners.real, corners.imag]) + drive(now), 0.6)
        warp = cv2.getPerspectiveTransform(
            np.float32([(0, 0), (79, 0), (79, 79), (0, 79)]), np.float32(shown)
        )
        picture = cv2.resize(picture_of([CROSSING[1](now)]), (640, 480))
        pictures.append(
            cv2.warpPerspective(tag, warp, (640, 480), picture, borderMode=cv2.BORDER_TRANSPARENT)
        )
    video = write_video(tmp_path / "robot.mp4", pictures, TIMES[:20])

    def both(frame):
        return [[*2 * box_at(walk(frame.time)), 1] for walk in (drive, CROSSING[1])]

    scene = track_video(video, CAMERA, both, robot=Marker(7, 0.6)).scene
    check(scene, truth(CROSSING[1:], TIMES[:20]))
    robot = scene.tracks.filter(kind="robot").select("x", "y", "yaw").to_numpy()
    assert robot == pytest.approx(np.array([(*drive(now), yaw) for now in TIMES[:20]]), abs=0.05)


def test_a_log_is_moved_to_the_floor_and_the_video_clock(tmp_path):
    path, times = write_detections(tmp_path / "det.txt"), np.arange(0, 9, 0.5)
    log = Scene(
        pl.DataFrame({"agent": "r", "time": times, "x": times, "y": 0.0, "yaw": 0.0}), start_ns=17 * 10**17
    )
    with pytest.raises(AlongsideError, match="--robot-offset"):
        track_detections(path, CAMERA, fps=10, robot=RobotLog(log))
    scene = track_detections(path, CAMERA, fps=10, robot=RobotLog(log, -1, (6, 2, np.pi / 2))).scene
    robot = scene.tracks.filter(kind="robot").select("time", "x", "y", "yaw")
    assert [*robot.row(0), *robot.row(-1)] == pytest.approx([0, 6, 3, np.pi / 2, 5.5, 6, 8.5, np.pi / 2])


class Webcam:
    """Number 9 is not connected."""

    def __init__(self, address, back_end):
        self.frames = 0 if address == 9 else 1000

    def read(self):
        time.sleep(0.01)
        self.frames -= 1
        return self.frames > 0, np.zeros((SIZE[1], SIZE[0], 3), np.uint8)

    def release(self):
        self.frames = 0


def test_a_live_camera_is_tracked_until_it_is_stopped(monkeypatch, tmp_path):
    def stop(done):
        if done == 20:
            raise KeyboardInterrupt

    def walker(frame):
        return [[*box_at((frame.time, 0)), 1]]

    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    camera, before = LiveCamera("rtsp://me:secret@127.0.0.1/path?token=secret"), time.time_ns()
    scene = track_video(
        camera, CAMERA, walker, settings=Tracking(min_seen=0.1), on_frame=stop, resume_in=tmp_path
    ).scene
    assert len(scene.points) >= 10
    assert scene.points["x"].to_numpy() == pytest.approx(scene.points["time"].to_numpy(), abs=0.01)
    assert before <= scene.start_ns <= time.time_ns()
    assert "secret" not in scene.meta.model_dump_json() + (tmp_path / "job.json").read_text()
    with pytest.raises(AlongsideError, match="did not finish"):
        track_video(LiveCamera("0"), CAMERA, resume_in=tmp_path)
    assert track_video(LiveCamera("0", duration=0.1), CAMERA).frames <= 11
    with pytest.raises(AlongsideError, match="gives no picture"):
        track_video(LiveCamera("9"), CAMERA)


def test_pets_meets_its_target(data):
    """The homography is fitted to the truth's own feet and places, as a survey would give them."""
    path = data / "mot15/PETS09-S2L1/gt/gt.txt"
    rows = np.loadtxt(path, delimiter=",")[::50]
    camera = fit_homography(np.hstack([rows[:, 2:4] + rows[:, 4:6] * (0.5, 1), rows[:, 7:9]]))
    scene = track_video(data / "pets09_s2l1/vtest.avi", camera, data / "pets09_s2l1/det.txt", fps=7).scene
    scores = score_tracks(scene, read_scene(path, fps=7))
    assert scores.mota >= 0.8
    assert scores.idf1 >= 0.7


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("rtsp://me:secret@cam.invalid:554/a", "rtsp://cam.invalid:554"),
        ("rtsp://cam.invalid/a?user=me@lab&password=secret", "rtsp://"),
        ("rtsp://me:se@secret/t@cam.invalid", "rtsp://"),
    ],
)
def test_a_cameras_name_holds_no_secret(address, name):
    assert str(LiveCamera(address)) == f"camera {name}"


@pytest.mark.parametrize(("seen_of_30", "people"), [(5, 0), (20, 1)])
def test_what_stands_still_and_is_mostly_missed_is_no_person(tmp_path, seen_of_30, people):
    times = np.arange(200) / 10
    path = write_detections(
        tmp_path / "det.txt", [lambda t: (1, 1)], times, lambda time: round(10 * time) % 30 < seen_of_30
    )
    assert len(track_detections(path, CAMERA, fps=10).scene.agents) == people


def test_a_glimpse_fills_no_long_gap():
    points = np.zeros(50, POINT)
    points["time"], points["confidence"], points["noise"] = np.r_[:24, 30:53, 90:93] / 10, 1, 0.01 * np.eye(2)
    walk = smooth(points, np.arange(93) / 10, Tracking(), 0.1)
    assert (10 * walk.time).round().tolist() == [*range(53), 90, 91, 92]
