"""A scene of people and the robot, from the laser scans in a ROS bag."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from alongside.errors import AlongsideError, within
from alongside.files.atomic import PathLike
from alongside.formats.common.rows import since_start, to_scene
from alongside.formats.readers.bags.messages import Bag, open_bag
from alongside.formats.readers.bags.scans import LASER_SCAN, BagScan, read_scans
from alongside.laser.bag_poses import Placement, ScannerPoses
from alongside.laser.scan import Transform
from alongside.laser.tracker import LaserTracker
from alongside.world.scene import Scene

SHORTEST_TRACK = 0.5  # s


class _Row(NamedTuple):
    time: int  # ns
    agent: str
    x: float
    y: float
    yaw: float | None = None


def track_bag(
    path: PathLike,
    topics: Sequence[str] | None = None,
    frame: str | None = None,
    on_scan: Callable[[], object] = lambda: None,
) -> tuple[Scene, int]:
    """Return the scene, and the number of scans that were used. `topics` is by default every `LaserScan`.

    `frame` is by default the root of the scanners' tf tree. Without odometry in that tree, the robot's motion
    comes from scan matching.
    """
    if not (path := Path(path)).exists():
        raise AlongsideError(f"{path} does not exist. Check the path.")
    with open_bag(path) as bag:
        names = _scan_topics(bag, topics)
        frames, stamps = dict.fromkeys(names, ""), {name: list[int]() for name in names}
        for scan in read_scans(bag, names):
            stamps[scan.topic].append(scan.stamp)
            frames[scan.topic] = scan.frame
        poses = ScannerPoses(bag, frames, frame)
        placements = {name: poses.at(name, np.array(stamps[name])) for name in names}
        tracker, rows, left_out, latest = LaserTracker(), list[_Row](), Counter[str](), dict[str, int]()
        for scan in read_scans(bag, names):
            on_scan()
            if not (placement := next(placements[scan.topic])):
                left_out["scans without a pose"] += 1
            elif scan.stamp <= latest.get(scan.topic, -1):
                left_out["scans out of order"] += 1
            else:
                latest[scan.topic] = scan.stamp
                with within(f"{path}, /{scan.topic}"):
                    found = list(_track(tracker, scan, stamps[names[0]][0], placement, poses.has_odometry))
                rows += found if scan.topic == names[0] else []  # the first scanner gives the scene's times
    if not rows:
        raise AlongsideError(
            f"{path}: no transform to {poses.world} covers the stamps of /{names[0]}, which may be on "
            f"another clock. Give --frame {poses.base} to do without odometry."
        )
    how = {"format": "laser", "topics": names, "frame": poses.world, "odometry": poses.has_odometry}
    return _scene(path, rows, how, left_out), sum(map(len, stamps.values())) - left_out.total()


def _track(
    tracker: LaserTracker, scan: BagScan, start_ns: int, placement: Placement, has_odometry: bool
) -> Iterator[_Row]:
    """Give the tracker one scan, and yield where the robot and everyone else is in the world."""
    robot, mount, upside_down = placement
    people = tracker.update(
        (scan.stamp - start_ns) / 1e9,
        scan.ranges,
        scan.angles,
        robot.pose if has_odometry else None,
        scanner=scan.topic,
        mount=mount.pose,
        upside_down=upside_down,
    )
    if not has_odometry:
        robot = robot.then(Transform.of(*tracker.pose))
    yield _Row(scan.stamp, "robot", *robot.pose)
    for key, position in people.items():
        point = complex(*position) if has_odometry else robot.apply(complex(*position))
        yield _Row(scan.stamp, str(key), point.real, point.imag)


def _scan_topics(bag: Bag, asked: Sequence[str] | None) -> list[str]:
    known = [name for name, topic in bag.topics.items() if topic.type == LASER_SCAN]
    if not known:
        raise AlongsideError(
            f"{bag.path} has no {LASER_SCAN}. For tracks that it already holds, use data convert."
        )
    names = list(dict.fromkeys(name.lstrip("/") for name in asked or known))
    for name in (name for name in names if name not in known):
        raise AlongsideError(f"{bag.path} has no scans called /{name}. Choose from /{', /'.join(known)}.")
    return names


def _scene(path: Path, rows: Sequence[_Row], how: dict[str, Any], left_out: Counter[str]) -> Scene:
    schema = {"time": pl.Int64, "agent": pl.String, "x": pl.Float64, "y": pl.Float64, "yaw": pl.Float64}
    table, is_robot = pl.DataFrame(rows, schema, orient="row"), pl.col("agent") == "robot"
    time, start_ns = since_start(table["time"], 1)
    lasts = (pl.col("time").max() - pl.col("time").min()).over("agent") >= SHORTEST_TRACK
    kept = table.with_columns(time).filter(is_robot | lasts)
    agents = kept.select(pl.col("agent").unique(maintain_order=True)).with_columns(
        kind=pl.when(is_robot).then(pl.lit("robot")).otherwise(pl.lit("person"))
    )
    counts = left_out + Counter({f"points of tracks under {SHORTEST_TRACK:g} s": len(table) - len(kept)})
    return to_scene(path, kept, how, agents, start_ns=start_ns, left_out=counts)
