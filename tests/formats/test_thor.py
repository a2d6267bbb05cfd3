import csv

import numpy as np
import polars as pl
import pytest
from damage import check_damaged

from alongside import AlongsideError, read_scene, read_scenes
from alongside.formats.common.rigid_body import centre

TIME = np.arange(200) / 100
WALK = 1000 * TIME + 2000j  # mm, as x + iy
LAYOUT = np.array([100 + 20j, -60 + 90j, -80 - 70j, 40 - 40j])  # about their mean
MARKERS = WALK[:, None] + np.exp(2j * TIME + 2j)[:, None] * LAYOUT


def write(path, rows, delimiter=","):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def with_dropouts():
    markers = MARKERS.copy()
    markers[20:60, 0] = markers[40:90, 1] = markers[50:55, 2] = markers[120:130] = np.nan
    return markers


def thor(lost=0.0):
    names = [*(f"Helmet_2 - {n}" for n in range(1, 5)), "Citi_1 - 1", "Velodyne - 1", "Helmet_3 - 1"]
    rows = [["NO_OF_FRAMES", 200], ["FREQUENCY", 100], ["DATA_INCLUDED", "3D"], ["MARKER_NAMES", *names]]
    rows.append(["Frame", "Time", *(f"{name} {axis}" for name in names for axis in "XYZ")])
    for i, helmet in enumerate(with_dropouts()):
        points = [*helmet, 500 + 3j * i, 100 + 100j, np.nan]
        cells = ([lost] * 3 if np.isnan(p) else [round(p.real, 3), round(p.imag, 3), 1700.0] for p in points)
        rows.append([i + 1, TIME[i], *(cell for point in cells for cell in point)])
    return rows


@pytest.mark.parametrize("lost", [0.0, "", "NULL"])
def test_a_turning_helmet_does_not_jump_as_markers_drop_out(tmp_path, lost):
    scene = read_scene(write(tmp_path / "Exp_2_run_1.tsv", thor(lost), "\t"))
    time = np.delete(TIME, range(120, 130))
    helmet = scene.tracks.filter(agent="Helmet_2")["time", "x", "y"]
    np.testing.assert_allclose(helmet, [(t, t, 2) for t in time], atol=1e-5)
    kinds = [("Citi_1", "robot"), ("Helmet_2", "person"), ("Velodyne", "other")]
    assert scene.agents["agent", "kind"].rows() == kinds
    assert (scene.meta.condition, scene.meta.left_out) == ("experiment 2", {"no position": 210})


def test_markers_that_are_never_all_in_view():
    markers = MARKERS.copy()
    markers[:100, 0] = markers[100:, 1] = np.nan
    x, y = centre(TIME, markers.real, markers.imag)
    np.testing.assert_allclose(x + 1j * y, WALK)


def test_rigid_bodies_and_a_shortened_file(tmp_path):
    header = ["Frame", "Time", "Helmet_2 X", "Y", "Z", "Roll", "", "Citi_1 X", "Y", "Z", "Roll", ""]
    cells = [[i + 1, i / 2, 500.0 * i, 9.0, 1700.0, 5.0, "", 0.0, 0.0, 0.0, 0.0, ""] for i in range(3)]
    rows = [["NO_OF_FRAMES", 3], header, *cells]
    assert read_scene(write(tmp_path / "6D.tsv", rows, "\t")).tracks["x"].to_list() == [0, 0.5, 1]
    with pytest.raises(AlongsideError, match="ends at line 4, after 2 of its 3 frames"):
        read_scene(write(tmp_path / "6D.tsv", rows[:-1], "\t"))


def magni():
    roles = {
        "DARKO_Robot": "Differential-Teleoperated",
        "Helmet_1": "Visitors-Group 2",
        "Helmet_10": "Visitors-Group 2",
        "Helmet_4": "Visitors-Group 3",
        "LO1": "Carried",
    }
    quantities = ["- 1 X", *(f"Centroid_{axis}" for axis in "XYZ"), *(f"R{n}" for n in range(9))]
    rows = [
        ["FILE_ID", "120522_SC3A_R1"],
        ["N_FRAMES_QTM", 7],
        ["CONTIGUOUS_ROTATION_MATRIX", "[['R0', 'R3', 'R6'], ['R1', 'R4', 'R7'], ['R2', 'R5', 'R8']]"],
        ["BODY_NAMES", *roles],
        ["BODY_ROLES", *roles.values()],
        ["BODY_NR_MARKERS", *[4] * 5],
        ["Frame", "Time", *(f"{name} {q}" for name in roles for q in quantities), "Helmet_1 TB2_Movement"],
    ]
    left = [0.0, 1.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 1.0]  # a quarter turn, column by column
    for i in range(1, 7):
        bodies = [[7.5, 10.0 * i, 1000.0 * n, 1700.0, *left] for n in range(5)]
        bodies[1] = ["N/A"] * 13 if i == 1 else bodies[1]
        rows.append([i, i / 100, *(cell for body in bodies for cell in body), "Fixation"])
    return rows


def test_raw_magni(tmp_path):
    scene = read_scene(write(tmp_path / "run.csv", [*magni(), magni()[-1]]))
    expected = [(i / 100, i / 100, 1, np.pi / 2) for i in range(2, 7)]
    np.testing.assert_allclose(scene.tracks.filter(agent="Helmet_1")["time", "x", "y", "yaw"], expected)
    assert scene.agents["kind"].to_list() == ["robot", "person", "person", "person", "other"]
    assert scene.agents["group"].to_list() == [None, "Visitors-Group 2", "Visitors-Group 2", None, None]
    assert scene.agents["role"][-1] == "Carried"
    assert (scene.meta.condition, scene.meta.left_out) == ("scenario 3A", {"no position": 1, "repeated": 5})
    with pytest.raises(AlongsideError, match="after 4 of its 7 frames"):
        read_scene(write(tmp_path / "run.csv", magni()[:-2]))


def test_a_helmet_in_the_next_recording_is_another_person(tmp_path):
    times = [0.01, 0.41, 0.81, 0.82, 1.22, 2.02]
    cells = [[time, "Helmet_1", time, 0.5, "Visitors-Alone"] for time in times]
    header = ["Time", "ag_id", "x", "y", "data_label"]
    scene = read_scene(write(tmp_path / "A.csv", [header, *cells[::-1]]))
    assert scene.tracks["agent"].to_list() == ["Helmet_1.1"] * 3 + ["Helmet_1.2"] * 3
    assert scene.tracks["time"].to_list() == times


def test_a_processed_table_needs_helmets_but_no_roles(tmp_path):
    for body, found in (("Helmet_1", "thor_magni"), ("Ann", "table")):
        path = write(tmp_path / "A.csv", [["Time", "ag_id", "x", "y"], [0.5, body, 1, 2], [1.5, body, 2, 2]])
        assert read_scene(path).meta.steps[0].arguments["format"] == found


def test_tracklets_take_turns(tmp_path):
    cells = [[t, f"Helmet_{n}", t, n, "Visitors-Alone", n] for n in (0.0, 1.0) for t in (5.01, 5.41)]
    header = ["Time", "ag_id", "x", "y", "data_label", "tracklet_id"]
    tracks = read_scene(write(tmp_path / "Scenario_1.csv", [header, *cells])).tracks
    expected = [("0", 0, 5.01), ("0", 0.4, 5.41), ("1", 2, 5.01), ("1", 2.4, 5.41)]
    assert tracks["agent", "time", "recorded_time"].rows() == expected


def test_the_real_processed_files(data):
    scenes = read_scenes(data / "thor_magni")
    assert set(scenes) == {"Scenario_5", "combined/A"}
    for name, time in (("Scenario_5", "recorded_time"), ("combined/A", "time")):
        with (data / f"thor_magni/{name}.csv").open() as file:
            rows = [(*(float(r[k]) for k in ("Time", "x", "y")), r["ag_id"]) for r in csv.DictReader(file)]
        read = scenes[name].tracks.join(scenes[name].agents, on="agent")
        assert sorted(read[time, "x", "y", "body"].rows()) == sorted(rows)
    assert len(scenes["Scenario_5"].agents) == 502
    assert scenes["Scenario_5"].tracks["time"].is_unique().all()
    joined = scenes["combined/A"]
    assert joined.agents["recording"].n_unique() == 8
    lives = joined.tracks.group_by("agent").agg(pl.col("time").max() - pl.col("time").min())
    assert lives["time"].max() < 250  # a recording lasts four minutes


def test_damaged_files(tmp_path):
    markers = [["NO_OF_FRAMES", 8], *thor()[1:13]]
    for file in (write(tmp_path / "Exp_2_run_1.tsv", markers, "\t"), write(tmp_path / "run.csv", magni())):
        check_damaged(file, lambda file=file: read_scene(file))
