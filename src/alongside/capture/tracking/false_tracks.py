"""Telling people's tracks from brief false detections, from static objects, and from the robot."""

import numpy as np
import polars as pl

from alongside.capture.tracking.ground_plane import Points
from alongside.world.arrays import Ints, Mask

FEWEST = 3  # boxes in a track
LEAST_CONFIDENCE = 0.55  # a track's mean; a reflection is seen for long, but never clearly
SPOT = 0.3  # m from its middle
LEAST_FRACTION = 0.25  # of the time, for which someone who stands still must be clearly seen


def are_people(points: Points, track: Ints, min_seen: float, step: float) -> Mask:
    """Whether each track is a person. One that stays in a spot and is mostly missed is a post or a sign."""
    (x, y), noise = points["place"].T, points["noise"].trace(axis1=1, axis2=2)
    table = pl.DataFrame(
        {
            "track": track,
            "x": x,
            "y": y,
            "noise": noise,
            "time": points["time"],
            "confidence": points["confidence"],
        }
    )
    time, confidence = pl.col("time"), pl.col("confidence")
    seen = (confidence**2).sum() * step
    across, along = ((pl.col(axis) - pl.col(axis).median()) ** 2 for axis in "xy")
    is_still = (across + along < SPOT**2 + 4 * pl.col("noise")).mean() > 0.8
    flickers = is_still & (seen < LEAST_FRACTION * (time.max() - time.min()))
    is_person = (
        (pl.len() >= FEWEST) & (confidence.mean() >= LEAST_CONFIDENCE) & (seen >= min_seen) & ~flickers
    )
    return table.group_by("track").agg(is_person=is_person).sort("track")["is_person"].to_numpy()


def stays_near(points: Points, robot: pl.DataFrame, reach: float) -> Mask:
    """Whether each tracklet is mostly within `reach` of the robot, and so is the robot itself.

    A box's bottom edge shows the robot's near side, not its centre, so the position's uncertainty is added.
    """
    known = robot["time"].to_numpy()
    x, y = (np.interp(points["time"], known, robot[axis].to_numpy()) for axis in "xy")
    is_known = np.searchsorted(known, points["time"] + 1) > np.searchsorted(known, points["time"] - 1)
    blur = np.sqrt(points["noise"].trace(axis1=1, axis2=2)).clip(max=reach / 2)
    is_near = is_known & (np.hypot(*(points["place"] - np.column_stack([x, y])).T) < reach + blur)
    return np.bincount(points["tracklet"], is_near) > 0.6 * np.bincount(points["tracklet"])
