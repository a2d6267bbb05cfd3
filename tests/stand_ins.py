"""Small made-up files, under the names that the manual's commands give to a user's own."""

import json
import re
import runpy
import shutil
from functools import partial
from pathlib import Path

import filming
import numpy as np
import photographing
import polars as pl
import scanning
import sounding
import wearing
from bag_writing import write_bag
from laser_bags import scans
from vrs_writing import write_vrs

from alongside import Scene, write_scene
from alongside.capture.scans import Cloud, write_cloud
from alongside.formats import export_scene
from alongside.training.networks import eth_ucy
from alongside.world.transforms.matrices import inverse, moved

ROOT = Path(__file__).parents[1]
SCAN_TO_MAP = scanning.anywhere(np.random.default_rng(0))


def walks(seed=0, robot=False, seconds=12):
    """Four people cross a square, past one who stands: tiago."""
    rng, time = np.random.default_rng(seed), np.arange(0, seconds, 0.4)
    tracks = [
        pl.DataFrame({"time": time, "agent": str(n), "x": (-1) ** n * (pace * time - 7), "y": 1.5 * n - 2})
        for n, pace in enumerate(rng.uniform(0.9, 1.4, 4))
    ]
    tracks.append(pl.DataFrame({"time": time, "agent": "tiago", "x": 0.0, "y": 0.2}))
    kind = pl.when((pl.col("agent") == "tiago") & robot).then(pl.lit("robot")).otherwise(pl.lit("person"))
    return Scene(pl.concat(tracks).with_columns(kind=kind))


def tracks(path):
    export_scene(walks(), path)


def recordings(path):
    for seed in range(2):
        write_scene(walks(seed, robot=True), path / f"{seed}.parquet")


def eight_recordings(path):
    for seed, name in enumerate(eth_ucy.FILES):
        export_scene(walks(seed, seconds=44), path / f"{name}.txt")


def navwareset(path):
    for number in (1, 5, 6, 8, 12, 13, 15, 19, 20, 21, 25, 26):
        write_scene(walks(number, robot=True), path / f"selected_tracks/{number:02}_poses/{number}.parquet")


def hall(path):
    runpy.run_path(ROOT / "examples/hall/make_data.py")["main"](path)


def scenario(path):
    shutil.copy(next(ROOT.glob("src/**/corridor.toml")), path)


def point_pairs(path):
    pairs = np.hstack([filming.project(filming.POINTS), filming.POINTS])
    np.savetxt(path, pairs, delimiter=",", header="u,v,x,y", comments="")


def talk(path, start):
    sound = sounding.recorded(sounding.babble(10, seed=0), start, 8)
    sounding.write_video(path, np.arange(240) / 30, sound)


def glasses(path, x):
    wearing.write_mps(path.with_name(f"mps_{path.stem}_vrs"), 100, x, seconds=2)
    write_vrs(path, 100, [np.zeros((1408, 1408, 3), np.uint8)] * 3, clock=("TIMECODE", 1))


def comind_recording(path):
    for role, x in (("leader", 2.0), ("helper", 3.0)):
        wearing.write_mps(path / f"mps_{role}_trimmed_vrs", 100, x)
        wearing.write_video(path / f"mp4s/{role}_trimmed_sync.mp4", np.arange(0.5, 4.5, 1 / 30), x)


def scan(path):
    write_cloud(Cloud(moved(inverse(SCAN_TO_MAP), scanning.kitchen(np.random.default_rng(1), 60))), path)


def map_points(path):
    points = scanning.kitchen(np.random.default_rng(2), 60)
    table = pl.DataFrame(points, ["px_world", "py_world", "pz_world"])
    table.with_columns(inv_dist_std=0.001, dist_std=0.001).write_csv(path, compression="gzip")


def estimates(path):
    path.write_text(json.dumps(scanning.estimates_of(SCAN_TO_MAP, np.random.default_rng(0)).tolist()))


def bag_of_scans(path):
    write_bag(path.parent, [*scans()], "bag").rename(path)


def tiny_qwen(path):
    from intent.tiny import write_qwen  # with PyTorch, which the quick pages do without

    write_qwen(path)


STAND_INS = {
    "examples": partial(shutil.copytree, ROOT / "examples"),
    **dict.fromkeys(("my_tracks.csv", "crowds_zara02.txt"), tracks),
    **dict.fromkeys(("my_recordings", "other_recordings", "eth_original"), recordings),
    "eth_ucy": eight_recordings,
    "navwareset": navwareset,
    "hall": hall,
    "my_hall.toml": scenario,
    "hall.mp4": filming.film,
    "pairs.csv": point_pairs,
    "anna.mp4": partial(talk, start=0),
    "ben.mp4": partial(talk, start=1.5),
    "ann.vrs": partial(glasses, x=2.0),
    "bob.vrs": partial(glasses, x=3.0),
    "recordings/kitchen": comind_recording,
    "drive.bag": bag_of_scans,
    "scan.ply": scan,
    "semidense_points.csv.gz": map_points,
    "estimates.json": estimates,
    "Qwen/Qwen3-VL-8B-Instruct": tiny_qwen,  # a folder comes before the hub
    "scanner": partial(photographing.write_scanner, truth=SCAN_TO_MAP),
    "mps_walk_vrs": photographing.write_glasses,
}


def make_stand_ins(line):
    """Those that `line` reads, if no earlier line has written them."""
    read = re.sub(r"(--out|make_data\.py) \S+", "", line)
    for name, make in STAND_INS.items():
        if re.search(rf" {re.escape(name)}(?![\w.-])", read) and not Path(name).exists():
            make(Path(name))
