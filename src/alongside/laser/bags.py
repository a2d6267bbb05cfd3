"""A scene of people and the robot, from the laser scans in a ROS bag."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from alongside.errors import AlongsideError, within
from alongside.formats.common.rows import since_start, to_scene
from alongside.formats.readers.bags.messages import Bag, open_bag
from alongside.formats.readers.bags.naming import is_base
from alongside.formats.readers.bags.scans import LASER_SCAN, read_scans
from alongside.laser.bag_poses import place_scanner, read_tree, world_frame
from alongside.laser.scan import Transform
from alongside.laser.tracker import LaserTracker
from alongside.world.scene import Scene

SHORTEST_TRACK = 0.5  # s


def track_bag(
    path: Path,
    topics: Sequence[str] | None = None,
    frame: str | None = None,
    on_scan: Callable[[], object] = lambda: None,
) -> tuple[Scene, int]:
    """The scene, and the number of scans in it. By default, of every `LaserScan` topic.

    `frame` is by default the root of the scanners' tree. If nothing moves in that tree, the robot's motion
    comes from scan matching, and the origin is where it began.
    """
    if not path.exists():
        raise AlongsideError(f"{path} does not exist. Check the path.")
    with open_bag(path) as bag:
        names, tree, stamps, frames = _scan_topics(bag, topics), read_tree(bag), defaultdict(list), {}
        for scan in read_scans(bag, names):
            stamps[scan.topic].append(scan.stamp)
            frames[scan.topic] = scan.frame
        world, chain = world_frame(path, tree, frames, frame), tree.chain(frames[names[0]])
        moves = any(not tree.links[name].is_constant for name in chain[:-1] if name not in tree.chain(world))
        base = next(filter(is_base, chain), chain[0])
        placed = {
            name: place_scanner(
                path, tree, np.array(stamps[name]), frames[name], base, world if moves else base
            )
            for name in names
        }
        tracker, rows, left_out = (
            LaserTracker(),
            list[tuple[int, str, float, float, float | None]](),
            Counter[str](),
        )
        places, last, first = (
            {name: iter(placed[name]) for name in names},
            dict[str, int](),
            stamps[names[0]][0],
        )
        for scan in read_scans(bag, names):
            on_scan()
            place = next(places[scan.topic])
            if not np.isfinite(place).all() or scan.stamp <= last.get(scan.topic, -1):
                left_out["scans out of order" if np.isfinite(place).all() else "scans without a pose"] += 1
                continue
            last[scan.topic], (pose, mount, (up,)) = scan.stamp, np.split(place, [3, 6])
            with within(f"{path}, /{scan.topic}"):
                people = tracker.update(
                    (scan.stamp - first) / 1e9,
                    scan.ranges,
                    scan.angles,
                    pose if moves else None,
                    scanner=scan.topic,
                    mount=mount,
                    upside_down=up < 0,
                )
            if scan.topic == names[0]:  # one clock for the scene, however many scanners there are
                to_world = Transform() if moves else Transform.of(*tracker.pose)
                points = {str(key): to_world.apply(complex(*at)) for key, at in people.items()}
                rows += [(scan.stamp, key, at.real, at.imag, None) for key, at in points.items()]
                rows.append((scan.stamp, "robot", *tracker.pose))
    if not rows:
        raise AlongsideError(
            f"{path}: no transform to {world} covers the stamps of /{names[0]}, which may be on another "
            f"clock. Give --frame {base} to do without odometry."
        )
    how = {"format": "laser", "topics": names, "frame": world if moves else "scan matching"}
    return _scene(path, rows, how, left_out), sum(map(len, stamps.values())) - left_out.total()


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


def _scene(path: Path, rows: Sequence[object], how: dict[str, Any], left_out: Counter[str]) -> Scene:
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
