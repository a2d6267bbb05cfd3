"""Made-up inputs for commands.py. Each maker takes a path and a scale, where 1 is the usual size."""

import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from functools import cache

import av
import cv2
import numpy as np
import polars as pl
import study_speed
from annotation_load import an_event
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from alongside import Scene, intent, write_scene
from alongside.annotate import Project
from alongside.annotate.store.schema import labels, now, versions
from alongside.annotate.store.versions import id_of
from alongside.formats import export_scene
from alongside.simulate import WithPlanner, crossing, run_experiment
from alongside.simulate.sweeps import run_sweep
from alongside.study import Schedule
from alongside.study.questionnaires import load_instrument
from alongside.training.networks.eth_ucy import FILES

RATE, PEOPLE, EPOCH = 10, 500, 1_700_000_000
SPOKEN = "please pass me the knife and then we cut an onion in this bowl while you stir that pan thank you"
X, Y, FRAME = pl.col("x"), pl.col("y"), pl.col("frame")


@cache
def walks(scale, seed=0):
    """About 100,000 rows. Ten people are in view at a time, each on a gentle curve with 1 cm of jitter."""
    rng, count = np.random.default_rng(seed), round(PEOPLE * scale)
    lengths = rng.integers(100, 300, count)
    agent = np.arange(count).repeat(lengths)
    step = np.arange(len(agent)) - (lengths.cumsum() - lengths)[agent]
    time = (step - lengths[agent] / 2) / RATE
    heading = rng.uniform(0, 7, count)[agent] + rng.normal(0, 0.02, count)[agent] * time
    place = (rng.normal(0, 3, (count, 2)) @ (1, 1j))[agent] + rng.normal(0, 0.01, (len(agent), 2)) @ (1, 1j)
    place += rng.normal(1.2, 0.2, count)[agent] * time * np.exp(1j * heading)
    frame = rng.integers(0, 20 * count, count)[agent] + step
    table = {"frame": frame, "id": agent + 1, "x": place.real.round(4), "y": place.imag.round(4)}
    return pl.DataFrame(table).sort("frame", "id")


@cache
def scene(scale, seed=0):
    """Those walks, around a robot that drives in circles."""
    people = walks(scale, seed).select("frame", agent=pl.col("id").cast(str), kind=pl.lit("person"), x=X, y=Y)
    robot = pl.DataFrame({"frame": range(people["frame"].max() + 1), "agent": "robot", "kind": "robot"})
    robot = robot.with_columns(x=3 * (FRAME / 60).cos(), y=3 * (FRAME / 60).sin())
    return Scene(pl.concat([people, robot]).with_columns(time=FRAME / RATE).drop("frame"))


def text(*columns, top="", separator=","):
    def write(path, scale):
        cells = (pl.lit(one) if isinstance(one, int | float) else one for one in columns)
        table = walks(scale).select(**{str(place): one for place, one in enumerate(cells)})
        path.write_text(top + table.write_csv(include_header=False, separator=separator, quote_style="never"))

    return write


def pixels(column, offset=0):
    return (column * 20 + 1000 + offset).round().cast(int)


def five(scale):
    """The times of 20,000 frames, and five people's x and y."""
    time = np.arange(20_000 * scale) / 100
    return time, (3 * np.sin(time[:, None, None] * np.random.default_rng(0).uniform(0.1, 0.4, (5, 2)))).round(
        4
    )


def wide(path, top, columns, separator=","):
    table = pl.DataFrame({str(place): one for place, one in enumerate(columns)})
    top = "".join(separator.join(map(str, row)) + "\n" for row in top)
    path.write_text(top + table.write_csv(include_header=False, separator=separator, float_precision=4))


def navwareset(path, scale):
    time, places = five(scale)
    names = ["timestamp", "robot_x", "robot_y", "robot_yaw_rad", *(a + n for n in "12345" for a in "xy")]
    stamps = EPOCH * 10**9 + np.arange(len(time)) * 10**7
    wide(path, [names], [stamps, *np.zeros((3, len(time))), *places.reshape(-1, 10).T])


def thor(path, scale):
    time, places = five(scale)
    names = [f"Helmet_{person} - {marker}" for person in range(2, 7) for marker in range(1, 5)]
    top = [["NO_OF_FRAMES", len(time)], ["FREQUENCY", 100], ["DATA_INCLUDED", "3D"], ["MARKER_NAMES", *names]]
    top.append(["Frame", "Time", *(f"{name} {axis}" for name in names for axis in "XYZ")])
    heads = np.dstack([1000 * places, np.full((len(time), 5), 1700)])
    markers = heads[:, :, None] + [(100, 20, 0), (-60, 90, 0), (-80, -70, 0), (40, -40, 0)]
    wide(path, top, [np.arange(len(time)) + 1, time, *markers.reshape(-1, 60).T], "\t")


def optitrack(path, scale):
    time, places = five(scale)
    top = [["Format Version", 1.23, "Rotation Type", "Quaternion", "Length Units", "Meters"], []]
    top += [["", "Type", *["Rigid Body"] * 35], ["", "Name", *np.repeat([*"ABCDE"], 7)]]
    top += [["", "ID", *np.repeat(range(5), 7)], ["", "", *(["Rotation"] * 4 + ["Position"] * 3) * 5]]
    poses = np.tile([0, 0, 0, 1, 0, 1.7, 0], (len(time), 5, 1))
    poses[:, :, [4, 6]] = places
    top.append(["Frame", "Time (Seconds)", *"XYZWXYZ" * 5])
    wide(path, top, [np.arange(len(time)), time, *poses.reshape(-1, 35).T])


def markers(scale):
    """The times, and three markers in mm for each of five people."""
    time, places = five(scale)
    hips = np.dstack([1000 * places, np.full((len(time), 5), 900)])
    return time, (hips[:, :, None] + [(100, 20, 0), (-60, 90, 0), (-40, -110, 0)]).reshape(-1, 45)


def vicon(path, scale):
    time, columns = markers(scale)
    names = [cell for person in "ABCDE" for n in range(3) for cell in (f"{person}:hip{n}", "", "")]
    top = [
        ["Trajectories"],
        [100],
        ["", "", *names],
        ["Frame", "Sub Frame", *"XYZ" * 15],
        ["", "", *["mm"] * 45],
    ]
    wide(path, top, [np.arange(len(time)) + 1, np.zeros(len(time), int), *columns.T])


def qualisys(path, scale):
    time, columns = markers(scale)
    names = [f"{person}:hip{n}" for person in "ABCDE" for n in range(3)]
    top = [["NO_OF_FRAMES", len(time)], ["FREQUENCY", 100], ["MARKER_NAMES", *names]]
    wide(path, top, [np.arange(len(time)) + 1, time, *columns.T], "\t")


def deeplabcut(path, scale):
    time, columns = markers(scale)
    top = [["scorer", *["net"] * 45], ["individuals", *np.repeat([*"ABCDE"], 9)]]
    top += [["bodyparts", *np.tile(np.repeat(["hip0", "hip1", "hip2"], 3), 5)]]
    top += [["coords", *["x", "y", "likelihood"] * 15]]
    wide(path, top, [np.arange(len(time)), *(columns * np.tile([0.1, 0.1, 0.001], 15)).T])


def ultralytics(path, scale):
    """A file for each of about 1,000 frames."""
    path.mkdir()
    for frame, rows in walks(scale / 10).rows_by_key("frame").items():
        lines = (f"0 {0.5 + x / 100:.6f} {0.5 + y / 100:.6f} 0.01 0.02 {agent}\n" for agent, x, y in rows)
        (path / f"hall_{frame + 1}.txt").write_text("".join(lines))


def jupedsim(path, scale):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE trajectory_data (frame INTEGER, id INTEGER, pos_x REAL, pos_y REAL)")
        database.executemany("INSERT INTO trajectory_data VALUES (?, ?, ?, ?)", walks(scale).iter_rows())
        database.execute("CREATE TABLE metadata (key TEXT, value TEXT)")
        database.executemany("INSERT INTO metadata VALUES (?, ?)", [("version", 3), ("fps", RATE)])
        database.execute("CREATE TABLE geometry (wkt TEXT)")


def each_walk(scale):
    return walks(scale).select("id", pixels(X), pixels(Y), "frame").rows_by_key("id").values()


def edinburgh(path, scale):
    lines = [f"% Total number of trajectories in file are  {PEOPLE * scale}\n"]
    for number, rows in enumerate(each_walk(scale), 1):
        points = ";".join(f"[{x} {y} {frame}]" for x, y, frame in rows)
        lines += [f"Properties.R{number}=[{len(rows)} 0 0 1 1 1 ];", f" TRACK.R{number}=[{points}];"]
    path.write_text("\n".join([*lines, ""]))


def vsp(path, scale):
    lines = [f"{PEOPLE * scale} - the number of splines"]
    for rows in each_walk(scale):
        lines.append(f"{len(rows[::20])} - Num of control points")
        lines += [f"{x} {y} {3 * frame} 0.0 - (2D point, m_id)" for x, y, frame in rows[::20]]
    path.write_text("\n".join([*lines, ""]))


def bi3(path, scale):
    time, places = five(scale)
    states = np.dstack([places, np.zeros((len(time), 5))])[::2].tolist()
    cycles = zip(time[::2] + EPOCH, states, strict=True)
    path.write_text(json.dumps([{"time": t, "robot_state": s[0], "agent_states": s[1:3]} for t, s in cycles]))


def jrdb(path, scale):
    clouds = {
        f"{frame:06}.pcd": [
            {"label_id": f"pedestrian:{agent}", "box": {"cx": x, "cy": y, "cz": 0}} for agent, x, y in rows
        ]
        for frame, rows in walks(scale / 5).rows_by_key("frame").items()
    }
    path.write_text(json.dumps({"labels": clouds}))


def bag(path, scale):
    """10,000 poses, on five topics."""
    is_old, kind = path.suffix == ".bag", "geometry_msgs/msg/PoseStamped"
    store = get_typestore(Stores.ROS1_NOETIC if is_old else Stores.ROS2_HUMBLE)
    make = {name.rpartition("/")[2]: one for name, one in store.types.items() if "geometry_msgs" in name}
    header, stamp = store.types["std_msgs/msg/Header"], store.types["builtin_interfaces/msg/Time"]
    mcap = {"version": 9, "storage_plugin": rosbag2.StoragePlugin.MCAP}
    with rosbag1.Writer(path) if is_old else rosbag2.Writer(path, **mcap) as writer:
        topics = [writer.add_connection(f"/person_{n}/pose", kind, typestore=store) for n in range(5)]
        for tick, places in enumerate(five(scale)[1][::10]):
            time = EPOCH * 10**9 + tick * 10**8
            top = header(*[tick] * is_old, stamp(*divmod(time, 10**9)), "map")
            for topic, (x, y) in zip(topics, places, strict=True):
                pose = make["PoseStamped"](
                    top, make["Pose"](make["Point"](x, y, 0), make["Quaternion"](0, 0, 0, 1))
                )
                writer.write(
                    topic, time, (store.serialize_ros1 if is_old else store.serialize_cdr)(pose, kind)
                )


def ros_map(path, scale):
    """A million cells of 5 cm, with 200 pieces of furniture."""
    rng, side = np.random.default_rng(0), round(1000 * scale**0.5)
    cells = np.pad(np.full((side, side), 254, np.uint8), 2)
    for x, y, radius in zip(
        *rng.integers(0, side, (2, 200 * scale)), rng.integers(3, 15, 200 * scale), strict=True
    ):
        cv2.circle(cells, (int(x), int(y)), int(radius), 0, -1)
    cv2.imwrite(str(path.with_suffix(".pgm")), cells)
    keys = "resolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    path.write_text(f"image: {path.stem}.pgm\n{keys}")


def many_files(path, scale):
    path.mkdir()
    for seed in range(20 * scale):
        walks(0.01, seed).select("id", X, Y, time=FRAME / RATE).write_csv(path / f"{seed}.csv")


def eth_ucy(path, scale):
    for seed, name in enumerate(FILES):
        export_scene(scene(scale / 25, seed), path / f"{name}.txt")


def study(path, scale):
    """Six sessions of five trials, each of 40 s at 50 Hz."""
    path.mkdir()
    sites = f"sites = {{hall = {{sessions = {6 * scale}, scenario = 'towers'}}}}"
    lines = [sites if line.startswith("sites") else line for line in study_speed.STUDY.splitlines()]
    (path / "study.toml").write_text("\n".join(lines))
    rng, schedule = np.random.default_rng(0), Schedule(path / "study.toml")
    slots = schedule.slots()
    forms = (load_instrument(*entry, schedule.path) for entry in schedule.file.questionnaires.items())
    answers = {item: rng.choice(form.answers, len(slots)) for form in forms for item in form.items}
    slots.with_columns(**answers).write_csv(path / "answers.csv")
    for session, condition in slots["session", "condition"].unique(maintain_order=True).rows():
        tracks = study_speed.scene(study_speed.poses(rng)).tracks.filter(pl.col("time") < 40)
        goals = {f"goal_{axis}": pl.col(axis).last().over("agent", pl.col("time") // 10) for axis in "xy"}
        write_scene(Scene(tracks.with_columns(**goals)), path / session / f"{condition}.parquet")


def run(path, scale):
    contenders = {name: WithPlanner(name) for name in ("static", "cv")}
    return run_experiment(crossing(episodes=5 * scale, seed=0), contenders, path, workers=1)


def one_case(path, scale):
    run_experiment(crossing(people=2 * scale, episodes=1, seed=0), {"cv": WithPlanner("cv")}, path)


def sweep(path, scale):
    margins = np.linspace(0.05, 0.3, 2 * scale).round(3).tolist()
    file = path.with_suffix(".toml")
    file.write_text(
        f"seeds = 5\nscenarios = 'crossing'\npredictors = 'cv'\nsettings.collision.margin = {margins}"
    )
    run_sweep(file, path, workers=1)


def board(path, scale):
    """One second of a checkerboard in 720p, seen by a pinhole from a new side in each frame."""
    rng, matrix = np.random.default_rng(0), np.array([[900, 0, 640], [0, 900, 360], [0, 0, 1]])
    squares = np.kron(np.indices((7, 10)).sum(0) % 2 * 210 + 20, np.ones((50, 50))).astype(np.uint8)
    centred = np.array([[0.02, 0, -5], [0, 0.02, -3.5], [0, 0, 1]])
    with av.open(path, "w") as file:
        stream = file.add_stream("h264", 30, {"preset": "ultrafast"}, width=1280, height=720)
        for _ in range(30 * scale):
            turn = cv2.Rodrigues(rng.uniform(-0.5, 0.5, 3))[0]
            view = matrix @ np.column_stack([turn[:, :2], [*rng.uniform(-1, 1, 2), 18]]) @ centred
            picture = cv2.warpPerspective(squares, view, (1280, 720), borderValue=230)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
        file.mux(stream.encode())


def points(path, scale):
    floor = np.random.default_rng(0).uniform(0, 7, (8 * scale, 2))
    np.savetxt(path, np.hstack([(floor * (150, -80) + (100, 650)).round(), floor]))


def participants(path, scale):
    rng = random.Random(0)
    rows = (f"r{n},p{2 * n},p{rng.randrange(800 * scale)}\n" for n in range(80 * scale))
    path.write_text("recording,leader,helper\n" + "".join(rows))


def kitchens(path, scale):
    intent.write_example(path, recordings=2, episodes=3 * scale)


def ask(data, out):
    model = intent.load_model("random", training=intent.Samples(data, "handover", "train"))
    return intent.run(model, intent.Samples(data, "handover", "all"), out)


def via(path, scale):
    attributes = {"1": {"aname": "Object"}, "2": {"aname": "cue_types"}}
    entries = {}
    for n in range(200 * scale):
        entries[f"s{n}"] = {"vid": "1", "z": [3 * n, 3 * n + 2], "av": {"2": "gaze"}}
        entries[f"b{n}"] = {"vid": "1", "z": [3 * n + 1], "xy": [2, 32, 24, 64, 48], "av": {"1": "Knife"}}
    files = {"file": {"1": {"fname": "kitchen.mp4"}}, "view": {"1": {"fid_list": [1]}}}
    path.write_text(json.dumps({"attribute": attributes, **files, "metadata": entries}))


def project(path, scale):
    """2,000 labels: two people's responses for each person of a scene, and as many handovers."""
    write_scene(scene(scale), path / "hall.parquet")
    rng, rows = random.Random(0), []
    for number in range(4 * PEOPLE * scale):
        place, turn = divmod(number, 4)
        label = {
            "kind": "response",
            "item": "hall",
            "agent": str(place + 1),
            "value": {"response": "neutral"},
        }
        if turn > 1:
            event = an_event("handover", 5.0 * (place % 100), rng)
            label = {"kind": "handover", "item": f"r{place // 100}", "agent": "", "value": event}
        label |= {"id": id_of(number), "edit": id_of(number), "owner": f"p{turn % 2}", "changed": now()}
        rows.append(label | {"status": "submitted", "version": 1, "own_version": 1})
    made = {"action": "edit", "suggestion_shown": False, "time": now()}
    with Project(path) as opened, opened.database.writing() as connection:
        connection.execute(labels.insert(), rows)
        connection.execute(
            versions.insert(), [row | made | {"label": row["id"], "author": row["owner"]} for row in rows]
        )


def speech(path, scale):
    words = np.random.default_rng(0).choice(SPOKEN.split(), 50 * scale)
    subprocess.run(["espeak-ng", "-w", path, " ".join(words)], check=True)


BOX = pixels(X, -10), pixels(Y, -10), pixels(X, 10), pixels(Y, 10)
MAKERS = {
    "scene.parquet": lambda path, scale: write_scene(scene(scale), path),
    "other.parquet": lambda path, scale: write_scene(scene(scale, 1), path),
    "short.parquet": lambda path, scale: write_scene(scene(scale / 20), path),
    "table.csv": text(FRAME / RATE, "id", X, Y, top="time,id,x,y\n"),
    "table.xlsx": lambda path, scale: scene(scale / 10).tracks.write_excel(path),
    "peroi.csv": lambda path, scale: export_scene(scene(scale), path, "peroi"),
    "trajnetpp.ndjson": lambda path, scale: export_scene(scene(scale), path),
    "eth.txt": text(10 * FRAME, "id", X, Y, separator="\t"),
    "juelich.txt": text(
        "id", FRAME, X, Y, 1.7, top="# framerate: 10\n# id frame x/m y/m z/m\n", separator="\t"
    ),
    "atc.csv": text(EPOCH + FRAME / RATE, "id", (1000 * X).round(), (1000 * Y).round(), 1650, 1200, 0.1, 0.1),
    "sdd.txt": text("id", *BOX, FRAME, 0, 0, 0, pl.lit('"Pedestrian"'), separator=" "),
    "mot.txt": text(FRAME + 1, "id", *BOX[:2], 20, 20, 1, X, Y, 0),
    "navwareset.csv": navwareset,
    "thor.tsv": thor,
    "optitrack.csv": optitrack,
    "vicon.csv": vicon,
    "qualisys.tsv": qualisys,
    "deeplabcut.csv": deeplabcut,
    "sleap.csv": text(
        "id",
        FRAME,
        1,
        pixels(X),
        pixels(Y),
        0.9,
        top="track,frame_idx,instance.score,hip.x,hip.y,hip.score\n",
    ),
    "ultralytics": ultralytics,
    "jupedsim.sqlite": jupedsim,
    "edinburgh.txt": edinburgh,
    "ucy.vsp": vsp,
    "bi3.json": bi3,
    "jrdb.json": jrdb,
    "ros1.bag": bag,
    "ros2": bag,
    "map.yaml": ros_map,
    "files": many_files,
    "eth-ucy": eth_ucy,
    "study": study,
    "run": run,
    "case": one_case,
    "sweep": sweep,
    "board.mp4": board,
    "points.txt": points,
    "speech.wav": speech,
    "people.csv": participants,
    "kitchens": kitchens,
    "answers": lambda path, scale: ask(made(path.parent, "kitchens", scale), path),
    "via.json": via,
    "project": project,
}


def made(folder, name, scale):
    """The input of that name, made if it is not yet whole."""
    path, mark = folder / name, folder / f".{name}.whole"
    if not mark.exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        MAKERS[name](path, scale)
        mark.touch()
    return path
