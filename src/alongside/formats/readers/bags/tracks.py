"""From the chosen agents' poses to tracks on one floor and one clock."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.errors import AlongsideError
from alongside.formats.common.lost_bodies import RECENT, froze
from alongside.formats.common.ros_types import source_of
from alongside.formats.common.timestamps import UNIX_SECONDS
from alongside.formats.readers.bags.frames import BagFrameTree
from alongside.formats.readers.bags.selection import Candidate
from alongside.world.arrays import Floats, Ints
from alongside.world.transforms.matrices import yaw_of

SAME_PLACE = 0.25  # m; the centres of two bodies do not stay this close
FROZEN_NS = 500_000_000  # for which a measured pose may repeat, as in the ROS node
UNIX_NS = int(UNIX_SECONDS[0] * 1e9)


class AgentTrack(NamedTuple):
    agent: Candidate
    stamps: Ints  # ns, ascending
    places: Floats  # (points, 3): x, y, yaw


def measured_topics(agents: list[Candidate]) -> set[str]:
    """The topics whose poses are measured and not simulated. In a 2D simulator, the height never varies."""
    streams = (stream for agent in agents for stream in agent.streams)
    return {stream.key.topic for stream in streams if _varies_in_height(stream.poses.position)}


def track_of(
    path: Path, agent: Candidate, tree: BagFrameTree, frame: str, measured: set[str], left_out: Counter[str]
) -> AgentTrack:
    parts = []
    for key, stamps, own in agent.streams:
        poses = tree.transform(own, stamps, key.frame, frame)
        positions = poses[:, :3, 3]
        given = np.broadcast_to(np.isfinite(own.position).all(axis=1), len(stamps))
        stamped = (stamps > 0) | (stamps.max(initial=0) < UNIX_NS)  # a simulator's clock does start at 0
        kept = given & stamped & np.isfinite(positions).all(axis=1)
        left_out["no position"] += int((~given).sum())
        left_out["no stamp"] += int((given & ~stamped).sum())
        left_out[f"no transform to {frame} at that time"] += int((given & stamped & ~kept).sum())
        source, frozen = source_of(key.type), np.zeros(kept.sum(), bool)
        if source == "capture":
            frozen = _frozen(stamps[kept], own.position[kept], own.rotation[kept], key.topic in measured)
        elif source is None and agent.kind == "person" and _varies_in_height(positions):
            frozen = _frozen(stamps[kept], positions[kept], poses[kept, :3, :3].reshape(-1, 9), False)
        left_out["frozen pose of a lost body"] += int(frozen.sum())
        kept[np.flatnonzero(kept)[frozen]] = False
        parts.append((stamps[kept], np.column_stack([positions[:, :2], yaw_of(poses)])[kept]))
    stamps, places = map(np.concatenate, zip(*parts, strict=True))
    order = stamps.argsort(kind="stable")
    stamps, places = stamps[order], places[order]
    again = np.flatnonzero(np.diff(stamps) == 0) + 1
    for stamp in stamps[again[(places[again, :2] != places[again - 1, :2]).any(axis=1)]][:1]:
        raise AlongsideError(
            f"{path}, {agent.origin}: {agent.name} has two positions with the stamp {{}}.{{:09}}. ".format(
                *divmod(stamp, 10**9)
            )
            + "Its publisher must give each message a stamp and each body an id. "
            "To do without it, name the others in --topics (topics=)."
        )
    left_out["repeated message"] += len(again)
    return AgentTrack(agent, np.delete(stamps, again), np.delete(places, again, axis=0))


def _varies_in_height(positions: Floats) -> bool:
    heights = positions[:, 2]
    return bool(np.diff(heights[np.isfinite(heights)]).any())


def _frozen(stamps: Ints, positions: Floats, rotations: Floats, is_measured: bool) -> NDArray[np.bool_]:
    """Which poses repeat the last one of a lost body. If `is_measured`, it may be lost from the start."""
    frozen = np.zeros(len(stamps), bool)
    if len(stamps):
        poses = np.nan_to_num(np.hstack([positions, rotations]))
        starts = np.flatnonzero(np.r_[True, np.diff(poses, axis=0).any(axis=1)])
        ends = np.r_[starts[1:], len(stamps)]
        for run in np.flatnonzero(stamps[ends - 1] - stamps[starts] > FROZEN_NS).tolist():
            recent = starts[max(run - RECENT, 0) : run + 1]
            if froze((stamps[recent] - stamps[0]) / 1e9, positions[recent]) if run else is_measured:
                frozen[starts[run] + (run > 0) : ends[run]] = True
    return frozen


def check_one_clock(path: Path, tracks: list[AgentTrack]) -> None:
    by_clock = {
        bool(stamp >= UNIX_NS): track.agent.origin for track in tracks for stamp in track.stamps[[0, -1]]
    }
    if len(by_clock) > 1:
        raise AlongsideError(
            f"{path}: {by_clock[True]} is stamped with Unix time, and {by_clock[False]} with another clock "
            "or not at all. Choose topics on one clock with --topics (topics=)."
        )


def without_duplicates(tracks: list[AgentTrack], left_out: Counter[str]) -> Iterator[AgentTrack]:
    """Skip a track that mostly coincides with one from an earlier topic or frame: it is the same body."""
    first, last = (np.array([track.stamps[end] for track in tracks]) for end in (0, -1))
    origins = np.unique([track.agent.origin for track in tracks], return_inverse=True)[1]
    is_kept = np.zeros(len(tracks), bool)
    for index, track in enumerate(tracks):
        earlier = is_kept & (origins != origins[index]) & (first <= last[index]) & (last >= first[index])
        near = np.array([_is_near(track, tracks[other]) for other in np.flatnonzero(earlier)])
        if len(near) and near.any(axis=0).mean() > 0.5:
            same = tracks[np.flatnonzero(earlier)[near.sum(axis=1).argmax()]].agent.origin
            left_out[f"{track.agent.origin}: the same body as {same}"] += len(track.stamps)
        else:
            is_kept[index] = True
            yield track


def _is_near(track: AgentTrack, other: AgentTrack) -> Floats:
    times, known = track.stamps - other.stamps[0], other.stamps - other.stamps[0]
    x, y = (np.interp(times, known, other.places[:, axis], np.nan, np.nan) for axis in range(2))
    return np.asarray(np.hypot(track.places[:, 0] - x, track.places[:, 1] - y) < SAME_PLACE)
