"""From a recording's observations to people's tracks."""

from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.capture.calibration import Calibration
from alongside.capture.tracking.colours import CHANNELS
from alongside.capture.tracking.false_tracks import FEWEST, are_people, stays_near
from alongside.capture.tracking.frame_tracker import FrameTracker
from alongside.capture.tracking.ground_plane import GroundPlane, Points
from alongside.capture.tracking.linking import join
from alongside.capture.tracking.observations import Observations
from alongside.capture.tracking.settings import DEFAULTS, Tracking
from alongside.capture.tracking.smoothing import merge_duplicates, smooth
from alongside.world.arrays import Floats

SCHEMA = pl.Schema(
    {"time": pl.Float64, "agent": pl.UInt32, "x": pl.Float64, "y": pl.Float64, "filled": pl.Boolean}
)
LONGEST_SKIP = 0.5  # s


class TrackedPeople(NamedTuple):
    tracks: pl.DataFrame  # of SCHEMA
    left_out: Counter[str]  # boxes, by reason
    ground: GroundPlane | None  # None if there was no box


def track_people(
    parts: Iterable[Observations],
    calibration: Calibration,
    settings: Tracking = DEFAULTS,
    robot: pl.DataFrame | None = None,
) -> TrackedPeople:
    """`parts` is iterated several times. `robot` has the columns time, x and y."""
    frames = np.concatenate([part.times for part in parts])
    occupied = np.concatenate([np.unique(part.boxes[:, 0]) for part in parts])
    if len(occupied) < FEWEST:
        return TrackedPeople(SCHEMA.to_frame(), Counter(), None)
    # A detector may have skipped frames, but the rare boxes of an empty scene are no such case.
    step = float(min(np.median(np.diff(occupied)), max(np.median(np.diff(frames)), LONGEST_SKIP)))
    ground = GroundPlane(parts, calibration, settings)
    points, colours = _tracklets(parts, ground, FrameTracker(settings, step), settings.colour)
    if robot is not None and len(robot) and len(points):
        is_robot = stays_near(points, robot, settings.robot_reach)
        ground.left_out["on the robot"] = int(is_robot[points["tracklet"]].sum())
        points, colours = points[~is_robot[points["tracklet"]]], colours[~is_robot]
        points["tracklet"] = (np.cumsum(~is_robot) - 1)[points["tracklet"]]
    if not len(points):
        return TrackedPeople(SCHEMA.to_frame(), +ground.left_out, ground)

    track = join(points, colours, settings, step)
    counts, is_person = np.bincount(track), are_people(points, track, settings.min_seen, step)
    ground.left_out["in no lasting track"] = int(counts[~is_person].sum())
    rows = list(compress(np.split(np.argsort(track, kind="stable"), counts.cumsum()[:-1]), is_person))
    walks = [smooth(points[own], frames, settings, step) for own in rows]
    tracks, unused = [SCHEMA.to_frame()], sum(map(len, rows))
    for agent, own in enumerate(merge_duplicates(walks), 1):
        joined = np.sort(np.concatenate([rows[one] for one in own]))
        time, place, filled, _ = smooth(points[joined], frames, settings, step) if own[1:] else walks[own[0]]
        tracks.append(pl.DataFrame([time, np.full(len(time), agent, np.uint32), *place.T, filled], SCHEMA))
        unused -= len(joined)
    ground.left_out["on someone tracked already"] = unused
    return TrackedPeople(pl.concat(tracks), +ground.left_out, ground)


def _tracklets(
    parts: Iterable[Observations], ground: GroundPlane, tracker: FrameTracker, by_colour: bool
) -> tuple[Points, Floats]:
    """The points in order of time, and for each tracklet the sums of its known colours and their count."""
    placed, sums = [], []
    for part in parts:
        points, kept = ground.place(part.boxes)
        colours = part.colours[kept] if by_colour else np.full((len(points), CHANNELS), np.nan)
        points["tracklet"] = tracker.follow(points, colours)
        known = ~np.isnan(colours[:, 0])
        tracklets, rows = np.unique(points["tracklet"][known], return_inverse=True)
        sums.append(
            (
                tracklets,
                np.column_stack([*(np.bincount(rows, one) for one in colours[known].T), np.bincount(rows)]),
            )
        )
        placed.append(points)
    totals = np.zeros((tracker.tracklets, CHANNELS + 1))
    for tracklets, own in sums:
        totals[tracklets] += own
    return np.concatenate(placed), totals
