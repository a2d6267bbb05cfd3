"""Smoothing tracks and filling their gaps, and merging two tracks of one person."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from alongside.capture.tracking import kalman
from alongside.capture.tracking.ground_plane import Points
from alongside.capture.tracking.settings import Tracking
from alongside.world.arrays import Floats, Mask

SUPPORT = 0.15  # the fraction of clear boxes that a gap needs in as long a time before it, and after it
BODY = 0.2  # m; two people's middles are seldom nearer than twice this
NEAR, MOSTLY = 4.0, 0.85  # squared standard deviations, and the fraction of a walk
HANDOVER = (0.5, 3.0)  # s of overlap; in less, two people can pass, and in more they walk together


class SmoothTrack(NamedTuple):
    time: Floats
    place: Floats
    filled: Mask  # where there was no box
    noise: Floats  # (2, 2), the usual one of its boxes


def smooth(points: Points, frames: Floats, settings: Tracking, step: float) -> SmoothTrack:
    """A smoothing spline.

    It minimises Σ eᵀ R⁻¹ e over the points plus ∫ |acceleration|² / agility², with outliers weighed down.
    """
    rows = np.searchsorted(frames, points["time"])
    times, rows = frames[rows[0] : rows[-1] + 1], rows - rows[0]
    origin, noise = points["place"][0], points["noise"].astype(float)
    place, precision = (
        points["place"] - origin,
        kalman.inverse(noise) * min(step / kalman.CORRELATION_TIME, 1),
    )

    # Unknowns alternate x and y, so the normal equations have five bands.
    spans = np.diff(times)
    weights = np.array([1 / spans[:-1], -1 / spans[:-1] - 1 / spans[1:], 1 / spans[1:]])
    weights /= settings.agility * np.sqrt((spans[:-1] + spans[1:]) / 2)
    stiffness = np.zeros((5, len(times), 2))
    for band in range(3):
        for first in range(3 - band):
            stiffness[2 * band, first : len(times) - 2 + first] += (weights[first] * weights[first + band])[
                :, None
            ]
    point_weights = np.ones(len(points))
    for _ in range(3):
        bands, pull, own = (
            stiffness.copy(),
            np.zeros((len(times), 2)),
            precision * point_weights[:, None, None],
        )
        np.add.at(bands[0], rows, own.diagonal(axis1=1, axis2=2))
        np.add.at(bands[1, :, 0], rows, own[:, 0, 1])
        np.add.at(pull, rows, (own @ place[..., None])[..., 0])
        path = solveh_banded(bands.reshape(5, -1), pull.ravel(), lower=True).reshape(-1, 2)
        point_weights = kalman.DEGREES_OF_FREEDOM / (
            kalman.DEGREES_OF_FREEDOM + kalman.mahalanobis(place - path[rows], noise)[0]
        )

    filled = np.bincount(rows) == 0
    previous = np.searchsorted(points["time"], times) - 1
    kept = ~filled | _is_bridged(points, settings.max_filled, step)[previous]
    return SmoothTrack(times[kept], path[kept] + origin, filled[kept], np.median(noise, axis=0))


def _is_bridged(points: Points, longest: float, step: float) -> Mask:
    """Whether to fill the gap after each point: only if the person was seen long enough on both sides."""
    time, seen = points["time"], np.r_[0, (points["confidence"] ** 2).cumsum()] * step
    gap, row = np.diff(time, append=time[-1]), np.arange(1, len(time) + 1)
    before = seen[row] - seen[time.searchsorted(time - gap)]
    after = seen[time.searchsorted(time + 2 * gap, "right")] - seen[row]
    return np.asarray((gap <= longest) & (np.minimum(before, after) >= SUPPORT * (gap - step)))


def merge_duplicates(walks: list[SmoothTrack]) -> list[list[int]]:
    """Group the tracks by person. A duplicate is dropped, or appended if it takes over from the first."""
    taken, successors = [np.zeros(len(walk.time), bool) for walk in walks], dict[int, int]()
    seen, by_start = (
        [(~walk.filled).sum() for walk in walks],
        np.argsort([walk.time[0] for walk in walks]).tolist(),
    )
    current: list[int] = []
    for new in by_start:
        current = [one for one in current if walks[one].time[-1] >= walks[new].time[0]]
        for old in current:
            lesser, greater = sorted((new, old), key=seen.__getitem__)
            walk, other = walks[lesser], walks[greater]
            rows = np.minimum(other.time.searchsorted(walk.time), len(other.time) - 1)
            apart = kalman.mahalanobis(walk.place - other.place[rows], walk.noise + BODY**2 * np.eye(2))[0]
            is_shared = other.time[rows] == walk.time
            taken[lesser] |= (is_near := is_shared & (apart < NEAR))
            end, (shortest, longest) = walks[old].time[-1], HANDOVER
            is_handover = (
                shortest < end - walks[new].time[0] < longest and end + shortest < walks[new].time[-1]
            )
            if is_handover and is_near.sum() > MOSTLY * is_shared.sum():
                successors[old] = new
        current.append(new)
    people, awaited = list[list[int]](), dict[int, list[int]]()
    for one in (one for one in by_start if taken[one].mean() <= MOSTLY):
        if one not in awaited:
            people.append(awaited.setdefault(one, []))
        awaited[one].append(one)
        if one in successors:
            awaited[successors[one]] = awaited[one]
    return people
