import csv

import numpy as np
import pytest
import xlsxwriter
from damage import check_damaged
from scipy.spatial.transform import Rotation

from alongside import AlongsideError, read_scene

YAWS = np.linspace(-3, 3, 7)


def take(rotation="Quaternion", unit="Millimeters", scale=1000, up=1, parent=False):
    """Ann walks along -Z with her head turning, and is lost in frame 3. The cart has no rotation."""
    turns = Rotation.from_euler("YZX", [(yaw, -0.4, 0.2) for yaw in YAWS])
    is_euler = rotation != "Quaternion"
    angles = (
        turns.as_euler(rotation, degrees=True)[:, np.argsort([*rotation])] if is_euler else turns.as_quat()
    )
    axes = [*("XYZ" if is_euler else "XYZW")]
    width = len(axes) + 3
    about = [
        "Format Version",
        1.23,
        "Total Exported Frames",
        7,
        "Rotation Type",
        rotation,
        "Length Units",
        unit,
    ]
    rows = [
        about,
        [],
        ["", "Type", *["Rigid Body"] * (width + 3), *["Marker"] * 3],
        ["", "Name", *["Ann"] * width, *["cart"] * 3, *["Ann:1"] * 3],
        ["", "ID", *[1] * width, *[2] * 3, *[3] * 3],
        *[["", "Parent"] + [""] * (width + 6)] * parent,
        ["", "", *["Rotation"] * len(axes), *["Position"] * 9],
        ["Frame", "Time (Seconds)", *axes, *"XYZ" * 3],
    ]
    for i, turn in enumerate(angles):
        place = np.array([1, 1.7, -0.5 * i] if up == 1 else [1, 0.5 * i, 1.7]) * scale
        ann = [""] * width if i == 3 else [*turn, *place]
        rows.append([i, i / 2, *ann, 2.0 * scale, 0.0, 1.0 * scale, 7.5, 7.5, 7.5])
    return rows


@pytest.fixture
def read(tmp_path):
    def read(rows, **options):
        with (tmp_path / "take.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return read_scene(tmp_path / "take.csv", **options)

    return read


@pytest.mark.parametrize(
    "rows", [take(), take("XYZ", "Meters", 1), take("ZXY", "Centimeters", 100), take(parent=True)]
)
def test_the_floor_is_right_handed(read, rows):
    scene = read(rows, robot="cart")
    expected = [(i / 2, 1, i / 2, yaw) for i, yaw in enumerate(YAWS) if i != 3]
    np.testing.assert_allclose(scene.tracks.filter(agent="Ann")["time", "x", "y", "yaw"], expected, atol=1e-9)
    assert scene.tracks.filter(kind="robot")["agent", "x", "y", "yaw"].rows() == [("cart", 2, -1, None)] * 7
    assert (len(scene.agents), scene.meta.left_out) == (2, {"no position": 1})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (take()[:-2], "ends at line 12, after 5 of its 7 frames"),
        (take(up=2), "Y is not up"),
        (take(unit="Meters"), "walk at 1000 m/s. Give the unit"),
        (take(unit="Feet"), "no known unit"),
        ([*take(), take()[-1]], "lines 14 and 15"),
        ([["Marker" if cell == "Rigid Body" else cell for cell in row] for row in take()], "no rigid bodies"),
        (
            [["Ann" if cell == "cart" else cell for cell in row] for row in take()],
            "two rigid bodies named 'Ann'",
        ),
        (take()[:7], "no rows of numbers"),
    ],
)
def test_mistakes(read, rows, message):
    with pytest.raises(AlongsideError, match=message):
        read(rows)


def test_a_real_take(data):
    path = data / "optitrack/sample_optitrack_take.csv"
    cells = np.genfromtxt(path, delimiter=",", skip_header=7, usecols=range(9))
    yaw = Rotation.from_quat(cells[:, 2:6]).as_euler("YZX")[:, 0]
    scene = read_scene(path)
    expected = np.column_stack([cells[:, 1], cells[:, 6], -cells[:, 8], yaw])
    np.testing.assert_allclose(scene.tracks["time", "x", "y", "yaw"], expected, atol=1e-9)
    assert scene.meta.steps[0].arguments["captured"] == "2016-01-05 03.49.50.755 PM"


def test_a_take_saved_as_a_workbook(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "take.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(take()):
            sheet.write_row(number, 0, row)
    saved, original = read_scene(tmp_path / "take.xlsx"), read(take())
    np.testing.assert_allclose(saved.points, original.points, atol=1e-8)


def test_damaged_files(read, tmp_path):
    read(take())
    check_damaged(tmp_path / "take.csv", lambda: read_scene(tmp_path / "take.csv"))
