"""ROS 1 and ROS 2 bags: poses, odometry, tracked people and tf, brought into one frame."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from alongside.errors import AlongsideError
from alongside.files.source import Source
from alongside.formats.common.ros_fields import is_optical
from alongside.formats.common.rows import since_start, to_scene
from alongside.formats.readers.bags.messages import open_bag
from alongside.formats.readers.bags.naming import is_base
from alongside.formats.readers.bags.selection import AgentSelection
from alongside.formats.readers.bags.tracks import (
    AgentTrack,
    check_one_clock,
    measured_topics,
    track_of,
    without_duplicates,
)
from alongside.world.scene import Scene

MARKS = {".bag": b"#ROSBAG V", ".mcap": b"\x89MCAP", ".db3": b"SQLite format 3"}


def recognises(source: Source) -> bool:
    if source.path.is_dir():
        return b"rosbag2_bagfile_information" in Source(source.path / "metadata.yaml").start
    return _suffix(source) is not None


def read(source: Source, *, topics: Sequence[str] | None = None, frame: str | None = None) -> Scene:
    """`topics` names topics or tf frames. `frame` is by default the root of their tree."""
    path = source.path
    if (suffix := _suffix(source)) and path.suffix != suffix:
        raise AlongsideError(f"{path} is a ROS bag. Rename it to end in {suffix}.")
    with open_bag(path) as bag:
        selection = AgentSelection(bag, topics)
    if not selection.candidates:
        raise selection.nothing_in(None)
    frame, left_out = _common_frame(path, selection, frame), selection.left_out
    measured = measured_topics(selection.candidates)
    tracks = [
        track_of(path, agent, selection.tree, frame, measured, left_out) for agent in selection.candidates
    ]
    placed = {track.agent.origin for track in tracks if len(track.stamps)}
    for agent in selection.candidates:
        is_given = any(np.isfinite(stream.poses.position).any() for stream in agent.streams)
        if agent.origin not in placed and is_given:
            raise AlongsideError(
                f"{path}: no transform to {frame} covers the stamps of {agent.origin}, which may be on "
                f"another clock. Give --frame {agent.streams[0].key.frame} (frame=), "
                "or choose others with --topics."
            )
    if not (tracks := [track for track in tracks if len(track.stamps)]):
        raise selection.nothing_in(None)
    check_one_clock(path, tracks)
    if selection.is_automatic:
        tracks = list(without_duplicates(tracks, left_out))
    rows, agents, start_ns = _tables(tracks)
    arguments = {"format": "rosbag", "topics": topics, "frame": frame}
    return to_scene(path, rows, arguments, agents, start_ns=start_ns, left_out=left_out)


def _suffix(source: Source) -> str | None:
    suffix = next((suffix for suffix, mark in MARKS.items() if source.start.startswith(mark)), None)
    return None if suffix == ".db3" and b"serialization_format" not in source.start else suffix


def _common_frame(path: Path, selection: AgentSelection, asked: str | None) -> str:
    trees: dict[str, dict[str, None]] = defaultdict(dict)  # the origins under each root
    for agent in selection.candidates:
        for stream in agent.streams:
            trees[selection.tree.root(stream.key.frame)][agent.origin] = None
    places = "; ".join(f"{', '.join([*names][:8])} in {root or 'no frame'}" for root, names in trees.items())
    if len(trees) > 1:
        raise AlongsideError(
            f"{path} has poses in frames that no transform connects: {places}. "
            "Choose those of one frame with --topics (topics=), or record the missing transform."
        )
    (root,) = trees
    if asked is None and is_base(root):
        raise AlongsideError(
            f"{path} has {places}, which moves with the robot, and no odometry. "
            f"Record /tf or odometry too, or accept positions relative to the robot with --frame {root}."
        )
    frame = root if asked is None else str(asked).lstrip("/")
    if asked is None and is_optical(root):
        raise AlongsideError(
            f"{path} has {places}, a camera's frame whose z axis points ahead and not up. "
            "Record /tf and /tf_static too."
        )
    if selection.tree.root(frame) != root:
        connected = sorted(
            {root, *(one for one in selection.tree.frames if selection.tree.root(one) == root)}
        )
        raise AlongsideError(
            f"{path}: no transform connects {root or 'its poses'} to {frame}. "
            f"Leave out --frame (frame=), or give one of {', '.join(connected[:40])}."
        )
    return frame


def _tables(tracks: list[AgentTrack]) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    uses = Counter(track.agent.name for track in tracks)
    names = [
        name if uses[name] == 1 or origin.lstrip("/") == name else f"{origin.lstrip('/')}/{name}"
        for (name, _, origin, _), _, _ in tracks
    ]
    agents = pl.DataFrame(
        [(name, track.agent.kind, track.agent.origin) for name, track in zip(names, tracks, strict=True)],
        ["agent", "kind", "topic"],
        orient="row",
    )
    time, start_ns = since_start(pl.Series(np.concatenate([track.stamps for track in tracks])), 1)
    owners = np.arange(len(tracks)).repeat([len(track.stamps) for track in tracks])
    rows = pl.DataFrame(np.concatenate([track.places for track in tracks]), ["x", "y", "yaw"], orient="row")
    return rows.with_columns(time, agents["agent"].gather(owners)), agents, start_ns
