"""Vicon and Qualisys. Ada walks along x at 1.2 m/s, with her markers 100 mm to each side of y = 2 m."""

import numpy as np
import pytest

from alongside import read_scene
from alongside.errors import AlongsideError

FRAMES = range(30)


def ada(n, lost=""):
    left = [lost] * 3 if 9 < n < 15 else [12 * n, 2100, 900]
    return [*left, 12 * n, 1900, 900]


def walk(scene, agent):
    return scene.tracks.filter(agent=agent)["time", "x", "y"].to_numpy()


def expected(y, frames=FRAMES):
    return pytest.approx(np.array([(n / 100, 0.012 * n, y) for n in frames]))


def write(path, separator, *rows):
    path.write_text("".join(separator.join(map(str, row)) + "\r\n" for row in rows), "utf-8-sig")
    return path


SEEN = [*range(10), *range(15, 30)]
DEVICES = [["Devices"], [1000], ["", "", "Plate - Force"], ["Frame", "Sub Frame", "Fx"], ["", "", "N"]]
DEVICES += [[n // 10 + 1, n % 10, 0.5] for n in range(300)] + [[]]
TRAJECTORIES = [
    ["Trajectories"],
    [100],
    ["", "", "Ada:LASI", "", "", "Ada:RASI", "", "", "Bot:top", "", "", "*12", "", ""],
    ["Frame", "Sub Frame", *"XYZ" * 4],
    ["", "", *["mm"] * 12],
    *([n + 1, 0, *ada(n), 5, 5, 400, "", "", ""] for n in FRAMES),
    [],
]


@pytest.mark.parametrize("rows", [TRAJECTORIES, DEVICES + TRAJECTORIES, TRAJECTORIES + DEVICES])
def test_vicon_markers_in_any_section(tmp_path, rows):
    path = write(tmp_path / "trial.csv", ",", *rows)
    scene = read_scene(path, point="lasi")
    assert walk(scene, "Ada") == expected(2.1, SEEN)
    assert scene.meta.left_out == {"Bot has no such point": 1, "no position": 5}
    both = read_scene(path, point="?ASI,Bot:*", robot="Bot")
    assert walk(both, "Ada") == expected(2.0)  # the centre holds while one marker is hidden
    assert both.agents["kind"].to_list() == ["person", "robot"]
    with pytest.raises(AlongsideError, match=r"--point.*Ada: LASI, RASI\. Bot: top\.$"):
        read_scene(path)


def test_vicon_names_the_line_of_the_file(tmp_path):
    rows = [*DEVICES, *TRAJECTORIES[:9], [5, 0, "oops", *TRAJECTORIES[9][3:]], *TRAJECTORIES[10:]]
    with pytest.raises(AlongsideError, match=r"line 316: column 3 \(LASI\)"):
        read_scene(write(tmp_path / "trial.csv", ",", *rows), point="LASI")


def test_vicon_trackers_objects_need_no_point(tmp_path):
    header = [["Objects"], [100], ["", "", "Global Angle Ada:Ada", *[""] * 5]]
    header += [
        ["Frame", "Sub Frame", "RX", "RY", "RZ", "TX", "TY", "TZ"],
        ["", "", *["rad"] * 3, *["mm"] * 3],
    ]
    path = write(tmp_path / "trial.csv", ",", *header, *([n + 1, 0, 0, 0, 1, *ada(n)[3:]] for n in FRAMES))
    assert walk(read_scene(path), "Ada") == expected(1.9)


def test_a_real_vicon_export(data):
    scene = read_scene(data / "vicon/markers.csv", point="ASISr")
    assert scene.agents["agent"].to_list() == ["Daphnee"]
    assert walk(scene, "Daphnee")[[0, -1], 0] == pytest.approx((0, 0.99))
    assert walk(scene, "Daphnee")[0, 1:] == pytest.approx((0.66712, 0.305799))


def metadata(kind, *names):
    top = [["NO_OF_FRAMES", 30], ["NO_OF_CAMERAS", 8], ["FREQUENCY", 100], ["DESCRIPTION", "--"]]
    return [
        *top,
        ["TIME_STAMP", "2024-05-06, 10:11:12.500", 8123.5],
        ["EVENT", "go", 3, 0.02],
        [kind, *names],
    ]


@pytest.mark.parametrize("has_time", [True, False])
@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize(
    ("names", "point", "agent"),
    [(("Ada_WaistL", "Ada_WaistR"), "WaistL", "Ada"), (("L_hip", "R_hip"), "l_hip", "trial")],
)
def test_qualisys_markers_in_each_layout(tmp_path, has_time, has_header, names, point, agent):
    header = ["Frame", "Time", *(f"{name} {axis}" for name in names for axis in "XYZ"), ""]
    rows = [header] * has_header + [[n + 1, n / 100, *ada(n, "0.000")] for n in FRAMES]
    rows = [row[0 if has_time else 2 :] for row in rows]
    path = write(tmp_path / "trial.tsv", "\t", *metadata("MARKER_NAMES", *names), *rows)
    assert walk(read_scene(path, point=point), agent) == expected(2.1, SEEN)
    assert walk(read_scene(path, point=names), agent) == expected(2.0)


def test_qualisys_bodies_and_a_cut_file(tmp_path):
    rest = ["Y", "Z", "Roll", "Pitch", "Yaw", "Residual", *(f"Rot[{i}]" for i in range(9)), ""]
    header = ["Frame", "Time", "Ada X", *rest, "Bot X", *rest]
    rows = [[n + 1, n / 100, *ada(n)[3:], *[0.5] * 13, "", 5, 5, 400, *[0.5] * 13, ""] for n in FRAMES]
    top = [*metadata("BODY_NAMES", "Ada", "Bot"), [], header]
    scene = read_scene(write(tmp_path / "trial_6D.tsv", "\t", *top, *rows), robot="Bot")
    assert walk(scene, "Ada") == expected(1.9)
    assert walk(scene, "Bot")[0] == pytest.approx((0, 0.005, 0.005))
    with pytest.raises(AlongsideError, match="after 20 of its 30 frames"):
        read_scene(write(tmp_path / "trial_6D.tsv", "\t", *top, *rows[:20]))
