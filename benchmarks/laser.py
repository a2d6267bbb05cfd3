"""`LaserTracker` on real scans, and its speed. See docs/benchmarks/laser.md.

python benchmarks/laser.py --data LASER_PEOPLE [--tuning]

The folder holds leg_tracker's `rosbags`, and general_tracking_moving_1.bag.zip from leg_tracker_benchmarks.
Choose no setting on that bag. For the closed loop, run benchmarks/field.py --rows crowds-laser.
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
from alongside.formats.readers.bags.frames import IDENTITY, BagFrameTree
from alongside.formats.readers.bags.messages import open_bag
from alongside.formats.readers.bags.scans import read_scans
from alongside.laser.scan import Transform
from alongside.laser.segments import MAX_RANGE
from alongside.simulate.sensing.scanner import Scanner
from alongside.simulate.sensing.settings import LASER
from alongside.training.laser.clips import UNKNOWN
from alongside.training.laser.faults import darken
from alongside.training.laser.recordings import read_recordings, split, vary
from alongside.training.laser.synthetic import synthetic_clip, with_movers
from alongside.world.transforms.matrices import yaw_of

DATA = Path(os.environ.get("ALONGSIDE_TEST_DATA", "../shared/data"), "laser_people")
RADIUS, LABEL_DELAY = 0.75, 0.07e9  # m; ns from the logging of a scan to that of its labels


def labelled_bag(folder):
    """Its map cannot be used: the bag has no transform to it."""
    with tempfile.TemporaryDirectory() as scratch:
        zipfile.ZipFile(folder / "general_tracking_moving_1.bag.zip").extractall(scratch)
        with open_bag(next(Path(scratch).rglob("*.bag"))) as bag:
            scans, tree = list(read_scans(bag, ["scan"])), BagFrameTree(bag.path, bag.streams(["tf"]))
            logged = np.array([when for _, when, _ in bag.messages(["scan"])])
            labels = [
                (abs(when - logged - LABEL_DELAY).argmin(), one.id, one.pose.position.x, one.pose.position.y)
                for _, when, one in bag.messages(["ground_truth_people_tracks"])
            ]
    # People beside and behind the scanner have no labels.
    labelled = [math.atan2(y, x) for _, _, x, y in labels]
    views = {"All round": (-math.pi, math.pi), "The labels' bearings": (min(labelled), max(labelled))}
    print("| Given | Scored | Recall | False people per scan | Id switches | MOTA |\n" + "|---" * 6 + "|")
    for name, frame in [("Scans alone", None), ("Odometry", "odom")]:
        poses = poses_of(scans, tree, frame)
        found = track([(one.stamp / 1e9, one.ranges, one.angles) for one in scans], poses)
        for view, (low, high) in views.items():
            ours, theirs = (
                [row for row in rows if low <= math.atan2(row[3], row[2]) <= high] for rows in (found, labels)
            )
            scores = score_tracks(as_scene(ours), as_scene(theirs), RADIUS)
            rates = f"{1 - scores.misses / len(theirs):.2f} | {scores.false_positives / len(scans):.3f}"
            print(f"| {name} | {view} | {rates} | {scores.switches} | {scores.mota:.2f} |")


def track(scans, poses):
    """Rows of the scan's number, an id, and x and y in the scanner's frame."""
    tracker, found = LaserTracker(), []
    for index, (scan, pose) in enumerate(zip(scans, poses, strict=True)):
        back = Transform() if pose is None else Transform.of(*pose).inverse()
        places = {key: back.apply(complex(*at)) for key, at in tracker.update(*scan, pose).items()}
        found += [(index, key, at.real, at.imag) for key, at in places.items()]
    return found


def poses_of(scans, tree, frame):
    """The scanner's, held over the few scans at either end that no transform covers."""
    if frame is None:
        return [None] * len(scans)
    poses = tree.transform(IDENTITY, np.array([scan.stamp for scan in scans]), scans[0].frame, frame)
    table = pl.DataFrame(np.column_stack([poses[:, :2, 3], yaw_of(poses)])).fill_nan(None)
    return table.fill_null(strategy="forward").fill_null(strategy="backward").rows()


def as_scene(rows):
    table = pl.DataFrame(rows, {"time": pl.Float64, "agent": pl.Int64, "x": float, "y": float}, orient="row")
    return Scene(table.with_columns(pl.col("agent").cast(str), pl.col("time") / 7.5))


def tuning_sets(folder, count=60):
    """Clips that the network was not trained on: the ends of the training bags, and new simulated ones."""
    (empty, people), random = (split(some)[1] for some in read_recordings(folder)), np.random.default_rng(1)
    marked = [clip for clip in people if np.isfinite(clip.centres).any()]
    filled = [with_movers(vary(empty[n % len(empty)], random, 1.0), random) for n in range(count)]
    simulated = [synthetic_clip(random) for _ in range(2 * count)]
    return {
        "Real empty rooms": empty,
        "Real legs": marked,
        "Real legs, with dropouts": [darken(clip, random) for clip in 3 * marked],
        "Simulated people in real rooms": filled,
        "The same, with dropouts": [darken(clip, random) for clip in filled],
        "Simulated, with odometry": [clip for clip in simulated if clip.poses is not None],
        "Simulated, without": [clip for clip in simulated if clip.poses is None],
        "Simulated following outdoors, without": [
            synthetic_clip(random, 100, following=True)._replace(poses=None) for _ in range(count)
        ],
    }


def score_clips(clips):
    """Recall of the people whom a beam hits, and the reports per scan that are near nobody."""
    hits, false = [], 0
    for clip in clips:
        scans = [(time, ranges, clip.angles) for time, ranges in zip(clip.times, clip.ranges, strict=True)]
        found = track(scans, [None] * len(scans) if clip.poses is None else clip.poses)
        is_found = np.zeros(clip.centres.shape, bool)
        for index, _, x, y in found:
            distances = np.where(is_found[index], np.nan, abs(clip.centres[index] - complex(x, y)))
            if (distances < RADIUS).any():
                is_found[index, np.nanargmin(distances)] = True
            else:
                false += 1
        owners = np.where(clip.ranges <= MAX_RANGE, clip.owners, -1)
        in_view = (owners[..., None] == np.arange(clip.centres.shape[1])).any(axis=1)
        hits += is_found[in_view & np.isfinite(clip.centres)].tolist()
    recall = f"{np.mean(hits):.2f}" if hits else ""
    is_all_labelled = not any((clip.owners == UNKNOWN).any() for clip in clips)
    return recall, f"{false / sum(len(clip.times) for clip in clips):.3f}" if is_all_labelled else ""


def tuning(folder):
    print("\n| Tuning set | Recall | False people per scan |\n" + "|---" * 3 + "|")
    for name, clips in tuning_sets(folder).items():
        print(f"| {name} | {' | '.join(score_clips(clips))} |")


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
    parser.add_argument("--tuning", action="store_true", help="only the sets to choose settings on")
    asked = parser.parse_args()
    if not asked.tuning:
        labelled_bag(asked.data)
        speed()
    tuning(asked.data)
