"""The network's input for each segment: its shape, and the ranges around it, now and in earlier scans.

As in DROW (Beyer, Hermans and Leibe, RA-L 2017), a cutout is a fixed number of ranges across a fixed width in
metres, less the segment's own range. So it looks alike at any distance and any angular resolution.
"""

import math

import numpy as np

from alongside.jit import Record, kernel, routine
from alongside.laser.scan import Points, Records, Singles, length, range_at
from alongside.laser.segments import FIRST, IS_PART, IS_WALL, LAST, REACH
from alongside.world.arrays import Floats, Ints

LAGS = (0.1, 0.25, 0.5, 1.0, 2.0)  # s, the ages of the earlier scans
CUTOUT_LAGS = 3  # the first so many give cutouts too
# A cutout's samples, and its half width and half depth in m.
CLOSE_UP, WIDE_VIEW, EARLIER = (16, 0.24, 0.2), (32, 0.8, 0.8), (20, 0.7, 0.6)
SHAPE, CHANGE = 9, 4  # numbers for the segment itself, and for each lag
FEATURES = SHAPE + CHANGE * len(LAGS) + CLOSE_UP[0] + WIDE_VIEW[0] + CUTOUT_LAGS * EARLIER[0]
PROBES, SLACK = 3, 0.04  # points of a segment that are sought in earlier scans, and how many m to each side
MOST_SEGMENTS = 150  # the nearest are kept

# An earlier scan: its row in the store (-1 if none), its age over the lag, and the map into its frame.
EARLIER_SCAN = np.dtype(
    [("row", np.intp), ("age", np.float64), ("origin", np.complex128), ("turn", np.complex128)]
)


@kernel
def describe(
    segments: Ints,
    ranges: Floats,
    points: Points,
    by_bin: Singles,
    spacing: float,
    store: Singles,
    earlier: Records,
    fit: float,
) -> tuple[Ints, Points, Singles]:
    """The segments that may be people, their centroids, and their features.

    `store` holds the `by_bin` of earlier scans, and `fit` is how well the last of them matched this one.
    """
    kept, centroids = np.empty(MOST_SEGMENTS, np.intp), np.empty(MOST_SEGMENTS, np.complex128)
    features, count = np.empty((MOST_SEGMENTS, FEATURES), np.float32), 0
    for index in _nearest_first(segments, ranges):
        row, first, last = features[count], segments[index, FIRST], segments[index, LAST]
        appeared = False
        for lag in range(len(earlier)):
            change = row[SHAPE + CHANGE * lag :]
            appeared |= _compare(change, ranges, points, first, last, spacing, store, earlier[lag])
        if segments[index, IS_WALL] and not appeared:
            continue
        centroid = _measure(row, ranges, points, first, last, spacing)
        row[SHAPE - 3], row[SHAPE - 2] = segments[index, IS_PART], segments[index, IS_WALL]
        row[SHAPE - 1] = fit
        column = _cut_out(row, SHAPE + CHANGE * len(earlier), by_bin, centroid, CLOSE_UP)
        column = _cut_out(row, column, by_bin, centroid, WIDE_VIEW)
        for lag in range(CUTOUT_LAGS):
            then = earlier[lag]
            was = then.origin + then.turn * centroid
            column = _cut_out(row, column, store[then.row] if then.row >= 0 else by_bin, was, EARLIER)
        kept[count], centroids[count], count = index, centroid, count + 1
        if count == MOST_SEGMENTS:
            break
    return kept[:count], centroids[:count], features[:count]


@kernel
def _nearest_first(segments: Ints, ranges: Floats) -> Ints:
    """Order the segments by their range in whole metres. A full sort would take much longer to compile."""
    order, count = np.empty(len(segments), np.intp), 0
    for metres in range(int(REACH) + 1):
        for index in range(len(segments)):
            if int(ranges[segments[index, FIRST]]) == metres:
                order[count], count = index, count + 1
    return order


@routine
def _measure(row: Singles, ranges: Floats, points: Points, first: int, last: int, spacing: float) -> complex:
    """Write the segment's size, bulge and roughness, and return its centroid."""
    total, count, outline, previous = 0j, 0, 0.0, points[first]
    for beam in range(first, last + 1):
        if ranges[beam] <= REACH:
            total, count = total + points[beam], count + 1
            outline, previous = outline + length(points[beam] - previous), points[beam]
    centroid, width = total * (1 / count), length(points[last] - points[first])
    distance = length(centroid)
    row[0], row[1], row[2] = math.log(distance + 0.1), min(20 * spacing * distance, 4.0), 4 * width
    row[3], row[4] = math.log(count) / 2, min(5 * (outline - width), 2.0)
    row[5] = 20 * (length(points[first] + points[last]) / 2 - distance)
    return complex(centroid)


@routine
def _compare(
    out: Singles,
    ranges: Floats,
    points: Points,
    first: int,
    last: int,
    spacing: float,
    store: Singles,
    then: Record,
) -> bool:
    """Write how far an earlier scan saw past these points, how near it came to them, whether it had no
    return there, and its age. Return whether any of them is where it saw free space."""
    out[0] = out[1] = out[2] = out[3] = 0.0
    if then.row < 0:
        return False
    appeared, out[3] = False, min(then.age, 2.0)
    for probe in range(PROBES):
        beam = first + (last - first + 1) * (2 * probe + 1) // (2 * PROBES)
        at = then.origin + then.turn * points[beam if ranges[beam] <= REACH else first]
        distance, bearing = length(at), math.atan2(at.imag, at.real)
        step, least, closest = max(SLACK / max(distance, 0.2), spacing) / 3, math.inf, 0.25
        for side in range(-3, 4):
            beyond = range_at(store[then.row], bearing + side * step) - distance
            least, closest = min(least, beyond), min(closest, abs(beyond))
        out[0] += max(min(least / 0.3, 1.0), -1.0) / PROBES
        out[1] += 4 * closest / PROBES
        out[2] += (least == math.inf) / PROBES
        appeared |= least > 0.12
    return appeared


@routine
def _cut_out(
    row: Singles, column: int, by_bin: Singles, centre: complex, size: tuple[int, float, float]
) -> int:
    """Write a cutout, from -1 (much nearer, or out of view) to 1 (much farther). Return the next column."""
    (samples, half_width, half_depth), distance = size, length(centre)
    step = 2 * half_width / samples / max(distance, 0.5)
    start = math.atan2(centre.imag, centre.real) - step * (samples - 1) / 2
    for sample in range(samples):
        beyond = range_at(by_bin, start + sample * step) - distance
        row[column + sample] = max(min(beyond / half_depth, 1.0), -1.0)
    return column + samples
