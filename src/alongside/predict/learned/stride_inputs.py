"""`stride`'s input features: a row for the person, and one for each neighbour.

Lengths are in metres and times in steps. Each number is scaled to about ±1, and what is unseen is 0.
"""

import numpy as np

from alongside.jit import kernel, routine
from alongside.predict.forecast import STEPS
from alongside.predict.history import OBSERVED
from alongside.predict.learned.layers import Array
from alongside.predict.learned.views import Points
from alongside.world.arrays import Mask

OWN = 4 + OBSERVED + 5 * (OBSERVED - 1) + 5 * (OBSERVED - 2)
OTHER = 11 + 3 * OBSERVED + 4 * (OBSERVED - 1)


@kernel
def input_features(tracks: Points, is_robot: Mask, measured: Mask) -> tuple[Array, Array]:
    """The features (people, OWN) and (people, neighbours, OTHER)."""
    people, slots, _ = tracks.shape
    own, others = np.zeros((people, OWN), np.float32), np.zeros((people, slots - 1, OTHER), np.float32)
    track = np.empty(OBSERVED, np.complex64)
    for person in range(people):
        _fill_gaps(tracks[person, 0], track)
        _own_features(track, measured[person], own[person])
        for slot in range(1, slots):
            if not np.isnan(tracks[person, slot, -1].real):
                _neighbour_features(
                    track, tracks[person, slot], is_robot[person, slot], others[person, slot - 1]
                )
    return own, others


@routine
def _fill_gaps(gappy: Points, track: Points) -> None:
    """Copy `gappy` to `track`, interpolating linearly across interior runs of NaN."""
    last = -1
    for point in range(OBSERVED):
        track[point] = gappy[point]
        if not np.isnan(gappy[point].real):
            for missed in range(last + 1, point if last >= 0 else 0):
                track[missed] = gappy[last] + (missed - last) / (point - last) * (gappy[point] - gappy[last])
            last = point


@routine
def _own_features(track: Points, measured: Mask, row: Array) -> None:
    last = -track[-2]
    speed = _size(last)
    unit = 0.5 / (0.15 + 0.7 * speed)  # so that a slow walker's turn looks like a fast walker's
    row[0], row[1] = 2 * speed, np.log(speed + 0.02) / 2 + 0.5
    at = _put(row, 2, track[0], unit / 2)
    for point in range(OBSERVED):
        row[at + point] = measured[point]
    at += OBSERVED
    for point in range(1, OBSERVED):
        step = track[point] - track[point - 1]
        row[at] = not np.isnan(step.real)
        at = _put(row, _put(row, at + 1, step, 2 * unit), step - last, 4 * unit)
    # Changes of step at three scales, since they tell both a turn and how noisy the tracker is.
    for point in range(2, OBSERVED):
        change = (track[point] - track[point - 1]) - (track[point - 1] - track[point - 2])
        size = _size(change)
        row[at] = 0 if np.isnan(size) else np.log(size + 0.003) / 2 + 1.5
        at = _put(row, _put(row, at + 1, change, 6 * unit / (1 + 2 * size)), change, 1 / (size + 0.02))


@routine
def _neighbour_features(own: Points, other: Points, is_robot: bool, row: Array) -> None:
    at, unlike = 11, 0.0
    for point in range(OBSERVED):
        offset = other[point] - own[point]
        row[at] = not np.isnan(other[point].real)
        at = _put(row, at + 1, offset, 2 / (1 + _size(offset)))
    for point in range(1, OBSERVED):
        step = other[point] - other[point - 1]
        drift = step - (own[point] - own[point - 1])
        size = _size(drift)
        unlike += 0 if np.isnan(size) else size / (OBSERVED - 1)  # small for a companion
        at = _put(row, _put(row, at, step, 2.0), drift, 1 / (size + 0.15))

    # The closest approach, if both kept their velocities.
    place, step = other[-1], other[-1] - other[-2]
    drift, distance = step + own[-2], _size(place)
    when = min(max(-(place * drift.conjugate()).real / (_size(drift) ** 2 + 0.003), 0), STEPS)
    miss = place + when * drift
    at = _put(row, _put(row, 0, place, 0.25), miss, 2 / (1 + _size(miss)))
    row[at], row[at + 1], row[at + 2] = np.log(distance + 0.2), 3 * np.exp(-distance), when / 6
    row[at + 3], row[at + 4] = np.log(_size(miss) + 0.2), np.log(unlike + 0.02) / 2 + 0.5
    row[at + 5], row[at + 6] = 2 * _size(step), 2 * is_robot


@routine
def _put(row: Array, at: int, value: complex, scale: float) -> int:
    """Write a scaled complex value to two columns, unless it is NaN. Return the next column."""
    if not np.isnan(value.real):
        row[at], row[at + 1] = scale * value.real, scale * value.imag
    return at + 2


@routine
def _size(value: complex) -> float:
    """`abs` without its care for overflow, which takes ten times as long."""
    return float(np.sqrt(value.real * value.real + value.imag * value.imag))
