"""Where two people's gaze meets: candidates for joint attention, which a person then confirms."""

import numpy as np
import polars as pl

from alongside.capture.aria.trajectory import between
from alongside.capture.aria.wearer import Rays
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import dots, unit

GAZE_ERROR = np.radians(3)  # of each ray: the tracker's error, and a look at another part of the same thing
NEAREST, FARTHEST = 0.2, 5.0  # m from the eyes
VERGENCE_ERROR = 0.75  # 1/m: as an inverse depth, vergence has about the same error near and far
FACE_TO_FACE = np.radians(15)
BLINK, SHORTEST = 0.3, 0.5  # s: the longest break within an interval, and the shortest interval


def meeting_points(one: Rays, other: Rays) -> Floats:
    """At each time of `one`, the midpoint where the two rays pass closest, or NaN if they do not meet."""
    if not len(other.time):
        return np.full_like(one.origins, np.nan)
    before, after, fraction = between(other.time, one.time)
    origins, directions, depths = (
        (part[before].T * (1 - fraction) + part[after].T * fraction).T for part in other[1:]
    )
    directions, apart = unit(directions), origins - one.origins
    cosine, own, others = (
        dots(one.directions, directions),
        dots(apart, one.directions),
        dots(apart, directions),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        ranges = np.array([own - cosine * others, cosine * own - others]) / (1 - cosine**2)
        ends = np.array([one.origins, origins]) + ranges[..., None] * [one.directions, directions]
        meet = np.linalg.norm(ends[0] - ends[1], axis=1) <= np.tan(GAZE_ERROR) * ranges.sum(0)
        meet &= ((ranges >= NEAREST) & (ranges <= FARTHEST)).all(0)
        # Rays also cross in mid-air on the way to different things, or when two look at each other.
        meet &= ~(np.abs(1 / ranges - 1 / np.array([one.depths, depths])) > VERGENCE_ERROR).any(0)
        meet &= cosine > -np.cos(FACE_TO_FACE)
        return np.where(meet[:, None], ends.mean(0), np.nan)


def shared_gaze(one: Rays, other: Rays) -> pl.DataFrame:
    """A row for each interval: start, end, and x, y, z of the median meeting point."""
    points = pl.DataFrame(meeting_points(one, other), ["x", "y", "z"], orient="row")
    time = pl.col("time")
    return (
        points.with_columns(time=one.time)
        .drop_nans()
        .group_by(
            (time.diff() > BLINK + 1e-3).fill_null(False).cum_sum().alias("number"), maintain_order=True
        )
        .agg(time.min().alias("start"), time.max().alias("end"), pl.col("x", "y", "z").median())
        .filter(pl.col("end") - pl.col("start") >= SHORTEST - 1e-3)
        .drop("number")
    )
