"""Pose estimators and trackers in pixels. Everyone walks 4 pixels a frame, which is 1.2 m/s."""

import json

import numpy as np
import pytest

from alongside import read_scene, read_scenes
from alongside.errors import AlongsideError

PIXELS = {"fps": 25, "scale": 0.012}
FRAMES = range(60)


def write(path, *lines):
    path.parent.mkdir(exist_ok=True)
    rows = (line if isinstance(line, str) else ",".join(map(str, line)) for line in lines)
    path.write_text("\n".join(rows) + "\n", encoding="utf-8")
    return path


def walk(scene, agent=None):
    tracks = scene.tracks if agent is None else scene.tracks.filter(agent=agent)
    return tracks["time", "x", "y"].to_numpy()


def expected(u, v, frames=FRAMES):
    return pytest.approx(np.array([(n / 25, 0.012 * (u + 4 * n), -0.012 * v) for n in frames]), abs=1e-4)


def test_any_table_may_be_in_pixels_with_its_robot_and_yaw(tmp_path):
    rows = [(n, 1, 100 + 4 * n, 300, 0.5, 50, 100) for n in FRAMES]
    path = write(tmp_path / "a.csv", "frame,id,x_px,y_px,yaw,robot_x,robot_y", *rows)
    scene = read_scene(path, **PIXELS)
    assert walk(scene, "1") == expected(100, 300)
    assert scene.tracks.filter(agent="1")["yaw"].to_list() == pytest.approx([-0.5] * 60)
    assert walk(scene, "robot")[0] == pytest.approx((0, 0.6, -1.2))
    matrix = write(tmp_path / "H.txt", "0.024 0 0", "0 -0.024 0", "0 0 2")
    assert walk(read_scene(path, fps=25, homography=matrix), "1") == expected(100, 300)
    with pytest.raises(AlongsideError, match=r"in pixels\. Give --scale"):
        read_scene(path, fps=25)
    with pytest.raises(AlongsideError, match="take pixels, but the header or --unit says mm"):
        read_scene(path, unit="mm", **PIXELS)
    with pytest.raises(AlongsideError, match="--scale or --homography if it has pixels"):
        read_scene(write(path, "frame,id,x,y", *(row[:4] for row in rows)), fps=25)
    assert walk(read_scene(path, **PIXELS)) == expected(100, 300)  # though it has the columns of eth_ucy


def test_our_calibration_takes_out_the_lens(tmp_path):
    from alongside.capture.calibration import Calibration, Lens, write_calibration

    lens = Lens(np.array([[500.0, 0, 320], [0, 500, 240], [0, 0, 1]]), np.array([-0.3, 0, 0, 0]))
    write_calibration(Calibration(np.diag([0.012, -0.012, 1]), lens, (640, 480)), tmp_path / "c.json")
    rays = np.array([(100 + 4 * n - 320, 300 - 240) for n in FRAMES]) / 500
    seen = rays * (1 - 0.3 * (rays**2).sum(axis=1, keepdims=True)) * 500 + (320, 240)  # Brown's model
    path = write(tmp_path / "a.csv", "frame,x,y", *((n, *pixel) for n, pixel in enumerate(seen.tolist())))
    assert walk(read_scene(path, fps=25, homography=tmp_path / "c.json")) == expected(100, 300)
    write(tmp_path / "c.json", json.dumps({"H": np.eye(3).tolist()}))
    with pytest.raises(AlongsideError, match="no calibration of the floor"):
        read_scene(path, fps=25, homography=tmp_path / "c.json")


def test_deeplabcut_with_doubtful_points_as_gaps(tmp_path):
    header = "scorer" + ",net" * 6, "bodyparts,head,head,head,hip,hip,hip", "coords" + ",x,y,likelihood" * 2
    rows = [(n, 100 + 4 * n, 200, 0.9, 102 + 4 * n, 260, 0.3 if 9 < n < 20 else 0.9) for n in FRAMES]
    path, sure = write(tmp_path / "dlc.csv", *header, *rows), [*range(10), *range(20, 60)]
    scene = read_scene(path, point="Hip", **PIXELS)
    assert walk(scene) == expected(102, 260, sure)
    assert scene.meta.left_out == {"confidence below 0.6": 10}
    assert walk(read_scene(path, point="head", **PIXELS)) == expected(100, 200)
    assert walk(read_scene(path, point="head,hip", **PIXELS)) == expected(101, 230, sure)
    assert walk(read_scene(path, point=["h*"], confidence=0.2, **PIXELS)) == expected(101, 230)
    added = write(
        tmp_path / "added.csv", *(f"{line},notes" for line in header), *((*row, "ok") for row in rows)
    )
    assert walk(read_scene(added, point="head", **PIXELS)) == expected(100, 200)
    for point, message in ((None, "with --point.*It has head, hip"), ("toe", "no point 'toe'.*head, hip")):
        with pytest.raises(AlongsideError, match=message):
            read_scene(path, point=point, **PIXELS)


def test_deeplabcut_with_individuals_who_come_late(tmp_path):
    header = (
        "scorer" + ",net" * 9,
        "individuals,1,1,1,2,2,2,single,single,single",
        "bodyparts,hip,hip,hip,hip,hip,hip,door,door,door",
        "coords" + ",x,y,likelihood" * 3,
    )
    rows = [
        (
            n,
            *((4 * n, 50, 1.0) if n > 4 else [""] * 3),
            *((4 * n, 90, 1.0) if n > 29 else [""] * 3),
            "",
            "",
            "",
        )
        for n in FRAMES
    ]
    scene = read_scene(write(tmp_path / "dlc.csv", *header, *rows), point="hip", **PIXELS)
    assert walk(scene, "1") == expected(0, 50, range(5, 60))
    assert walk(scene, "2") == expected(0, 90, range(30, 60))
    assert scene.meta.left_out == {"single has no such point": 1, "no position": 35}


def test_sleap_with_tracks_and_without(tmp_path):
    header = "track,frame_idx,instance.score,head.x,head.y,head.score,hip.x,hip.y,hip.score"
    ada = [("ada", n, 0.9, "", "", "", 4 * n, 50, {7: 0.1, 8: ""}.get(n, 1.02)) for n in FRAMES]
    others = [(track, n, 0.9, 1, 1, 0.9, 4 * n, 90, 0.8) for n in FRAMES for track in ("bo", "")]
    scene = read_scene(write(tmp_path / "a.csv", header, *ada, *others), point="hip", **PIXELS)
    assert walk(scene, "ada") == expected(0, 50, [n for n in FRAMES if n != 7])
    assert walk(scene, "bo") == expected(0, 90)
    assert scene.meta.left_out == {"confidence below 0.6": 1, "detection without an id": 60}
    alone = read_scene(write(tmp_path / "cy.csv", header, *others[1::2]), point="hip", **PIXELS)
    assert walk(alone, "cy") == expected(0, 90)


def yolo(folder, middle=""):
    """A person 100 pixels tall with their feet at v = 300, a chair, and a box that has no id yet."""
    for n in FRAMES:
        boxes = f"0 {(100 + 4 * n) / 800:g} 0.5 0.05 0.2", "56 0.9 0.9 0.1 0.1", "0 0.1 0.1 0.1 0.1"
        ends = (f"{middle.format(u=(90 + 4 * n) / 800)}{end}" for end in (" 3", " 8", ""))
        write(folder / f"hall_2_{n + 1}.txt", *list(map(str.__add__, boxes, ends))[: 2 + (n == 0)])
    return folder


@pytest.mark.parametrize("middle", ["", " 0.87"])
def test_ultralytics_boxes(tmp_path, middle):
    yolo(tmp_path / "labels", middle)
    (scene,) = read_scenes(tmp_path, image_size="800x500", **PIXELS).values()
    assert walk(scene, "3") == expected(100, 300)
    assert scene.agents["agent", "kind", "class"].rows() == [("3", "person", "0"), ("8", "other", "56")]
    assert scene.meta.left_out == {"detection without an id": 1}


def test_ultralytics_poses_and_mistakes(tmp_path):
    folder = yolo(tmp_path / "labels", " 0 0 0.1" * 15 + " {u:g} 0.6 0.9 {u:g} 0.64 0.9")
    options = {"image_size": (800, 500), **PIXELS}
    assert walk(read_scene(folder, point="*_ankle", **options), "3") == expected(90, 310)
    with pytest.raises(AlongsideError, match="--image-size 1920x1080"):
        read_scene(folder, **PIXELS)
    with pytest.raises(AlongsideError, match="Give its folder"):
        read_scene(folder / "hall_2_9.txt", **options)
    write(folder / "hall_2_61.txt", "0 0.5 0.5 0.1")
    with pytest.raises(AlongsideError, match=r"hall_2_61\.txt has the line"):
        read_scene(folder, **options)
    write(folder / "yard_1.txt", "0 0.5 0.5 0.1 0.1 1")
    with pytest.raises(AlongsideError, match="2 videos, such as hall_2 and yard"):
        read_scene(folder, **options)


@pytest.mark.parametrize("separator", [",", ";", " "])
def test_a_unicode_minus_reads(tmp_path, separator):
    lines = ["time,id,x,y", *(f"{n / 10},1,{-0.12 * n:.2f},-2e-1" for n in FRAMES)]
    text = "\n".join(lines).replace("-", "\N{MINUS SIGN}").replace(",", separator)
    scene = read_scene(write(tmp_path / "a.txt", text.replace(".", ",") if separator == ";" else text))
    assert walk(scene)[-1] == pytest.approx((5.9, -7.08, -0.2))
