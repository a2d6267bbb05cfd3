"""MOTA and IDF1 on the floor."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment

from alongside.checks import check_positive
from alongside.errors import AlongsideError
from alongside.world.scene import Scene


class TrackScores(NamedTuple):
    mota: float
    idf1: float
    misses: int
    false_positives: int
    switches: int
    error: float  # m, the mean over the matches


def score_tracks(found: Scene, truth: Scene, radius: float = 1.0) -> TrackScores:
    """People within `radius` metres can match, at times that agree to the millisecond."""
    check_positive("radius", radius)
    ours, theirs = _frames(found), _frames(truth)
    if not theirs:
        raise AlongsideError("The truth has no people. Give a scene that has.")
    partner, together, switches, errors = dict[str, str](), Counter[tuple[str, str]](), 0, list[float]()
    for time in sorted(ours.keys() & theirs.keys()):
        (people, places), (tracks, guesses) = theirs[time], ours[time]
        distance = np.abs(places[:, None] - guesses)
        is_near = distance <= radius
        together.update((people[row], tracks[column]) for row, column in np.argwhere(is_near))
        for own, person in enumerate(people):  # an earlier match stands while it is near enough
            if partner.get(person) in tracks and is_near[own, kept := tracks.index(partner[person])]:
                errors.append(distance[own, kept])
                is_near[own], is_near[:, kept] = False, False
        for row, column in zip(*linear_sum_assignment(np.where(is_near, distance, 1e6)), strict=True):
            if is_near[row, column]:
                switches += partner.get(people[row], tracks[column]) != tracks[column]
                partner[people[row]] = tracks[column]
                errors.append(distance[row, column])
    true, given = (sum(len(names) for names, _ in frames.values()) for frames in (theirs, ours))
    misses, false = true - len(errors), given - len(errors)
    mota, error = 1 - (misses + false + switches) / true, float(np.mean(errors or [np.nan]))
    return TrackScores(mota, 2 * _most_together(together) / (true + given), misses, false, switches, error)


def _frames(scene: Scene) -> dict[int, tuple[list[str], np.ndarray]]:
    people = scene.tracks.filter(pl.col("kind") == "person")
    frames = people.group_by((pl.col("time") * 1000 + 0.01).round().cast(pl.Int64)).agg("agent", "x", "y")
    return {time: (names, np.add(x, np.multiply(y, 1j))) for time, names, x, y in frames.iter_rows()}


def _most_together(together: Counter[tuple[str, str]]) -> int:
    """Frames, when each person is given one track for good."""
    if not together:
        return 0
    rows, columns = (np.unique(names, return_inverse=True)[1] for names in zip(*together, strict=True))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    counts[rows, columns] = list(together.values())
    return int(counts[linear_sum_assignment(counts, maximize=True)].sum())
