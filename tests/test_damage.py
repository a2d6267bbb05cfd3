"""Every reader, on damaged files and on files as Windows saves them. Bags and mocap have theirs beside."""

import codecs
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from damage import check_damaged, damages, holding, outcome
from hypothesis import given, settings
from PIL import Image
from ros_messages import ROBOT, TOPICS
from studying import ratings, write_study
from sweeping import HALL

from alongside import load_predictor, read_scene
from alongside.plan.settings_file import load_settings
from alongside.report import score_episodes
from alongside.ros.config import read_config
from alongside.runs import read_run, read_sweep
from alongside.simulate import load_scenario
from alongside.simulate.sweeps.grid import load_grid
from alongside.study import read_study

TESTS = Path(__file__).parent
STEPS = range(8)
SWEPT = ("seed", "name", "outcome", "time_limit", "score")


def lines(row, top=""):
    """Of someone who walks along x: `row` is a format with the step i and x in metres."""
    return top + "".join(row.format(i=i, f=10 * i, x=f"{0.5 * i + 1:.3f}") + "\n" for i in STEPS)


def pose(x):
    return {"position": {"x": x, "y": 0, "z": 0}, "orientation": {"x": 0, "y": 0, "z": 0, "w": 1}}


CLOUDS = {
    f"{i:06}.pcd": [{"label_id": "pedestrian:1", "box": {"cx": i / 9, "cy": 1, "cz": 0}}] for i in STEPS
}
CYCLE = {"robot_state": [0, 0, 0.5], "robot_goal": [1, 2], "turning": False, "predictions": [[[1.5]]]}
PEROI = "Frame_Number,Pedestrian_ID,X_Position,Y_Position,Robot_Presence,Robot_Type,"
PEROI += "Robot_Influence,X_Robot,Y_Robot\n"
MAP = (
    "image: map.png\nresolution: 0.5\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2\n"
)
VICON = "Trajectories\n2\n,,Ada:hip,,\nFrame,Sub Frame,X,Y,Z\n,,m,m,m\n"
QUALISYS = "NO_OF_FRAMES\t8\nMARKER_NAMES\thip\nFrame\tTime\thip X\thip Y\thip Z\n"
# The first file of each is the one that is asked for, and the others lie beside it.
SCENES = {
    "table": {"a.csv": lines("{i}.5,ann,{x},2.500,0.1,person", "time,id,x,y,yaw,kind\n")},
    "dates": {"a.csv": lines("2026-01-31 14:05:0{i};7;{x};2.500", "time;id;x;y\n")},
    "eth_ucy": {"a.txt": lines("{f}\t7\t{x}\t2.500")},
    "vicon": {"a.csv": lines("{i},0,{x},2.500,0.900", VICON)},
    "qualisys": {"a.tsv": lines("{i}\t0.{i}00\t{i}00.000\t2500.000\t900.000", QUALISYS)},
    "obsmat": {
        "obsmat.txt": lines("{f} 7 {x} 0 2.5 1.25 0 0.000"),
        "groups.txt": "7 8\n9 10\n",
        "destinations.txt": "1.5 2\n3 4.5\n",
        "map.xml": '<?xml version="1.0" encoding="utf-8"?>\n<a><Line x1="0" y1="0" x2="5" y2="0"/>\n'
        '<Circle x="1" y="1" radius="0.5"/></a>\n',
    },
    "juelich": {"a.txt": lines("3 {i} {x} 2.0 1.760", "# framerate: 2 fps\n# id frame x/m y/m z/m\n")},
    "atc": {"a.csv": lines("135103830{i}.101,9450100,{i}500,2000,1650.5,1250.0,0.01,-0.500")},
    "peroi": {"a.csv": lines("170000000{i}000,1,{x},2,1,Go1,neutral,3.5,4.000", PEROI)},
    "navwareset": {
        "21_a.csv": lines(
            "173000000{i}123456789,{x},2,3,4,5,0.500", "timestamp,x,y,column,robot_x,robot_y,robot_yaw_rad\n"
        ),
        "21_occupancy_xy_points.json": '[{"x": 1.5, "y": 2},\n{"x": 1.55, "y": 2}]\n',
    },
    "mot": {
        "gt.txt": lines("1{i},4,100,50,20,60,1,{x},3.0,0.000"),
        "seqinfo.ini": "[Sequence]\nframeRate=2\n",
        "labels.txt": "person\ncar\n",
    },
    "sdd": {
        "quad/video0/annotations.txt": lines('0 1{i} 20 2{i} 28 {i} 0 0 0 "Pedestrian"'),
        "estimated_scales.yaml": "quad:\n  video0: {scale: 0.04, certainty: 1.0}\n",
    },
    "vsp": {
        "a.vsp": lines("{f}.0 10.0 {f} -90.000 - (2D point)", "1 - splines\n8 - points\n"),
        "H.txt": "0.02 0 0\n0 0.02 0\n0 0 1\n",
    },
    "edinburgh": {"a.txt": lines("TRACK.R{i}=[[100 20 9];[102 20 10]];")},
    "trajnetpp": {
        "a.ndjson": lines(
            '{{"track": {{"f": {f}, "p": 7, "x": {x}, "y": 0}}}}', '{"scene": {"p": 7, "fps": 2.5}}\n'
        )
    },
    "bi3": {
        "cv.json": json.dumps([CYCLE | {"agent_states": [[i, 1, 0]], "time": i} for i in STEPS], indent=0)
    },
    "jrdb": {
        "train_dataset/labels/labels_3d/a.json": json.dumps({"labels": CLOUDS}, indent=0),
        "processed/odometry/a.json": json.dumps({"odometry": dict.fromkeys(CLOUDS, pose(1.5))}, indent=0),
    },
    "ros_map": {"map.yaml": MAP},
}
OWN_ITEMS = 'title = "T"\npoints = 9\nitems.a = "A"\nitems.b = { label = "B", reversed = true }\n'
OWN_ITEMS += 'subscales.s = { label = "S", items = ["a", "b"], better = "low" }\n'
SETTINGS = {
    "scenario": (
        HALL + "[workspace]\nobstacles = [[[0, 4], [3, 4]]]\n",
        lambda path: load_scenario(path).cases[0],
    ),
    "settings": ('version = 1\npreset = "bi3"\ngoal.weight = 2.5\nspeed_limit = "none"\n', load_settings),
    "ros": (
        ROBOT + TOPICS + '[planner]\npredictor = "cv"\nsamples = 64\n[timeouts]\npose = 0.5\n',
        read_config,
    ),
    "sweep": (
        'scenarios = [{ name = "hall.toml", seeds = [1, 2] }]\npredictors = "cv"\n'
        "settings.goal.weight = [1, 2]\n",
        lambda path: load_grid(path, print),
    ),
}


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    Image.fromarray(np.pad(np.full((4, 6), 254, np.uint8), 1)).save(folder / "map.png")
    return [folder / name for name in files]


def facts(path):
    scene = read_scene(path)
    return scene.tracks.rows(), scene.agents.rows(), scene.workspace, scene.meta


def check_text(file, read):
    as_on_windows = codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n"
    assert outcome(read, file, as_on_windows) == read()
    check_damaged(file, read)


@pytest.mark.parametrize("name", SCENES)
def test_text_formats(tmp_path, name):
    files = written(tmp_path, SCENES[name])
    assert read_scene(files[0]).meta.steps[0].arguments["format"] == name.replace("dates", "table")
    for file in files:
        check_text(file, lambda: facts(files[0]))


@pytest.mark.parametrize("name", sorted(SCENES.keys() - {"ros_map"}))
def test_a_file_that_is_cut_off_gives_no_point_that_the_whole_lacks(tmp_path, name):
    file, *_ = written(tmp_path, SCENES[name])

    def points():
        return set(read_scene(file).tracks["time", "agent", "x", "y"].rows())

    whole, content = points(), file.read_bytes()
    start, end = (
        content[: len(content) // 2],
        content[len(content) // 2 :],
    )  # a cut shows against the rows before

    @settings(max_examples=8)
    @given(damages(["cut"]))
    def check(damage):
        assert (outcome(points, file, start + damage.done_to(end)) or set()) <= whole

    check()


def test_a_maps_image(tmp_path):
    (file,) = written(tmp_path, SCENES["ros_map"])
    check_damaged(tmp_path / "map.png", lambda: read_scene(file))
    Image.open(tmp_path / "map.png").save(tmp_path / "map.png", "PPM")
    check_damaged(tmp_path / "map.png", lambda: read_scene(file))


def test_parquet_and_workbooks(tmp_path):
    table = pl.read_csv(SCENES["table"]["a.csv"].encode())
    table.write_parquet(parquet := tmp_path / "a.parquet")
    table.write_excel(book := tmp_path / "a.xlsx")
    stored = Path(shutil.copy(TESTS / "world/version_1.parquet", tmp_path))
    for file in (parquet, book, stored):
        check_damaged(file, lambda file=file: read_scene(file))

    with zipfile.ZipFile(book) as archive:
        archive.extractall(parts := tmp_path / "parts")

    def packed_again():
        return read_scene(Path(shutil.make_archive(tmp_path / "b", "zip", parts)).replace(book))

    check_damaged(parts / "xl/worksheets/sheet1.xml", packed_again)


@pytest.mark.parametrize("name", SETTINGS)
def test_settings_files(tmp_path, name):
    text, read = SETTINGS[name]
    file, _ = written(tmp_path, {"a.toml": text, "hall.toml": HALL})
    check_text(file, lambda: bool(read(file)))


@pytest.mark.parametrize("name", ["study.toml", "own.toml", "answers.csv"])
def test_a_study(tmp_path, name):
    (tmp_path / "own.toml").write_text(OWN_ITEMS)
    design = {"top": 'questionnaires.own = { file = "own.toml", starts_at = 1 }', "sessions": 1}
    study = write_study(tmp_path, ratings(tmp_path, ["a", "b"], **design), **design)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"\r", b""))
    check_text(tmp_path / name, lambda: read_study(study).scores.rows())


@pytest.mark.parametrize(
    "name", ["run.json", "episodes.parquet", "episodes/00000-hall-w-full/cycles.parquet"]
)
def test_a_run(tmp_path, name):
    folder = shutil.copytree(TESTS / "runs/version1", tmp_path / "run")
    check_damaged(folder / name, lambda: score_episodes(read_run(folder)))


def test_a_sweep(tmp_path):
    folder = shutil.copytree(TESTS / "runs/sweep_version1", tmp_path / "sweep")

    def read():
        sweep = read_sweep(folder)
        return sweep.results(), sweep.failures(), score_episodes(sweep.run())

    check_damaged(file := folder / "sweep.sqlite", read)
    # Most of its bytes are padding, so its cells are spoilt one by one too.
    for table, column in [("sweep", "info"), ("logs", "scene"), *(("episodes", name) for name in SWEPT)]:
        for value in (None, "{", b"\xff"):
            with holding(file, file.read_bytes()):
                with closing(sqlite3.connect(file)) as database, database:
                    database.execute(f"UPDATE {table} SET {column} = ?", [value])
                outcome(read, file, file.read_bytes())


def test_a_model(tmp_path):
    file = Path(shutil.copy(TESTS / "forces/version1/srfm.safetensors", tmp_path))
    check_damaged(file, lambda: load_predictor(file), examples=40)
