"""`LaserTracker` on real scans, and its speed. See docs/laser.md.

python benchmarks/laser.py --data LASER_PEOPLE

The folder holds leg_tracker's `rosbags`, and general_tracking_moving_1.bag.zip from leg_tracker_benchmarks.
Choose no setting on that bag. For the closed loop, run benchmarks/field.py with --set sensing=laser.
"""

import argparse
import math
import os
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import polars as pl

from alongside import LaserTracker, Scene, Workspace
from alongside.capture.tracking.scoring import score_tracks
from alongside.formats.readers.bags.frames import IDENTITY, Tree
from alongside.formats.readers.bags.messages import open_bag
from alongside.formats.readers.bags.scans import read_scans
from alongside.laser.scan import Transform
from alongside.simulate.sensing.scanner import Scanner
from alongside.simulate.sensing.settings import LASER
from alongside.training.laser.recordings import read_recordings, split
from alongside.world.transforms.matrices import yaw_of

DATA = Path(os.environ.get("ALONGSIDE_TEST_DATA", "../shared/data"), "laser_people")
RADIUS, LABEL_DELAY = 0.75, 0.07e9  # m; ns from the logging of a scan to that of its labels


def labelled_bag(folder):
    """Its map cannot be used: the bag has no transform to it."""
    with tempfile.TemporaryDirectory() as scratch:
        zipfile.ZipFile(folder / "general_tracking_moving_1.bag.zip").extractall(scratch)
        with open_bag(next(Path(scratch).rglob("*.bag"))) as bag:
            scans, tree = list(read_scans(bag, ["scan"])), Tree(bag.path, bag.streams(["tf"]))
            logged = np.array([when for _, when, _ in bag.messages(["scan"])])
            labels = [
                (abs(when - logged - LABEL_DELAY).argmin(), one.id, one.pose.position.x, one.pose.position.y)
                for _, when, one in bag.messages(["ground_truth_people_tracks"])
            ]
    bearings = [math.atan2(y, x) for *_, x, y in labels]
    print(f"The labels lie from {math.degrees(min(bearings)):.0f}° to {math.degrees(max(bearings)):.0f}°.\n")
    print("| Given | Recall | False people per scan | Of those, at labelled bearings | Id switches | MOTA |")
    print("|---" * 6 + "|")
    for name, frame in [("Scans alone", None), ("Odometry", "odom")]:
        tracker, found = LaserTracker(), []
        for index, (scan, pose) in enumerate(zip(scans, poses_of(scans, tree, frame), strict=True)):
            people = tracker.update(scan.stamp / 1e9, scan.ranges, scan.angles, pose)
            back = Transform() if pose is None else Transform.of(*pose).inverse()
            places = {key: back.apply(complex(*at)) for key, at in people.items()}
            found += [(index, key, at.real, at.imag) for key, at in places.items()]
        ahead = [row for row in found if min(bearings) <= math.atan2(row[3], row[2]) <= max(bearings)]
        scores, in_sector = (
            score_tracks(as_scene(rows), as_scene(labels), RADIUS) for rows in (found, ahead)
        )
        false = " | ".join(f"{one.false_positives / len(scans):.3f}" for one in (scores, in_sector))
        recall = 1 - scores.misses / len(labels)
        print(f"| {name} | {recall:.3f} | {false} | {scores.switches} | {scores.mota:.2f} |")


def poses_of(scans, tree, frame):
    """The scanner's, held over the few scans at either end that no transform covers."""
    if frame is None:
        return [None] * len(scans)
    poses = tree.carry(IDENTITY, np.array([scan.stamp for scan in scans]), scans[0].frame, frame)
    table = pl.DataFrame(np.column_stack([poses[:, :2, 3], yaw_of(poses)])).fill_nan(None)
    return table.fill_null(strategy="forward").fill_null(strategy="backward").rows()


def as_scene(rows):
    table = pl.DataFrame(rows, {"time": pl.Float64, "agent": pl.Int64, "x": float, "y": float}, orient="row")
    return Scene(table.with_columns(pl.col("agent").cast(str), pl.col("time") / 7.5))


def empty_rooms(folder):
    counts = []
    for clip in split(read_recordings(folder)[0])[1]:
        tracker = LaserTracker()
        counts += [
            len(tracker.update(*scan, clip.angles)) for scan in zip(clip.times, clip.ranges, strict=True)
        ]
    print(f"\nEmpty rooms, held out: {np.mean(counts):.3f} false people in each of {len(counts)} scans")


def speed():
    """Of `update` and `obstacles` together, in a hall with 20 pillars, in processor time."""
    print("\n| Beams | People | Pose | Median, ms | 99th percentile, ms |\n" + "|---" * 5 + "|")
    random = np.random.default_rng(0)
    pillars = [at + 0.4 * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) for at in random.uniform(-9, 9, (20, 2))]
    walls = Workspace.box(-10, -10, 10, 10, pillars).edges
    for beams, count, has_pose in [
        (360, 5, True),
        (1000, 5, True),
        (1000, 5, False),
        (1000, 50, True),
        (3600, 5, True),
    ]:
        scanner = Scanner(LASER.changed({"beam_spacing": math.tau / beams}), count, walls, 0)
        (radii, phases), tracker, times = random.uniform(2, 9, (2, count)), LaserTracker(), []
        for now in np.arange(1020) / 10:
            pose, people = (
                (math.cos(now / 2), math.sin(now / 2), now / 2),
                radii * np.exp(1j * (phases - now / radii)),
            )
            scan, started = (
                scanner.scan(now, pose, np.column_stack([people.real, people.imag])),
                time.thread_time(),
            )
            tracker.update(now, *scan, pose if has_pose else None)
            _ = tracker.obstacles
            times.append(time.thread_time() - started)
        median, worst = 1e3 * np.percentile(times[20:], [50, 99])
        print(f"| {beams:,} | {count} | {'Given' if has_pose else 'None'} | {median:.2f} | {worst:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    data = parser.parse_args().data
    labelled_bag(data)
    empty_rooms(data)
    speed()
