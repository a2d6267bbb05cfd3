"""The network's input for each segment: its shape, and the ranges around it, now and in earlier scans.

As in DROW (Beyer, Hermans and Leibe, RA-L 2017), a cutout is a fixed number of ranges across a fixed width in
metres, less the segment's own range. So it looks alike at any distance and any angular resolution.
"""

import math

import numpy as np

from alongside.jit import Record, kernel, routine
from alongside.laser.scan import Points, Records, Singles, length, range_at
from alongside.laser.segments import FIRST, IS_PART, IS_WALL, LAST, MAX_RANGE
from alongside.world.arrays import Floats, Ints

LAGS = (0.1, 0.25, 0.5, 1.0, 2.0)  # s, the ages of the earlier scans
CUTOUT_LAGS = 3  # the first so many give cutouts too
# A cutout's samples, and its half width and half depth in m.
CLOSE_UP, WIDE_VIEW, EARLIER = (16, 0.24, 0.2), (32, 0.8, 0.8), (20, 0.7, 0.6)
# The first features describe the segment itself. FIT is how well the scan matched the earlier ones.
SHAPE_SIZE, LAG_SIZE = 9, 4
LOG_RANGE, BEAM_GAP, WIDTH, LOG_POINTS, ROUGHNESS, BULGE, OF_WIDER_OBJECT, OF_WALL, FIT = range(SHAPE_SIZE)
# Then come these for each lag, and last the cutouts.
SEEN_PAST, NEAREST_RETURN, NO_RETURN, AGE = range(LAG_SIZE)
FEATURES = SHAPE_SIZE + LAG_SIZE * len(LAGS) + CLOSE_UP[0] + WIDE_VIEW[0] + CUTOUT_LAGS * EARLIER[0]
PROBES, SLACK = 3, 0.04  # points of a segment that are sought in earlier scans, and how many m to each side
MOST_SEGMENTS = 150  # of one scan; the nearest are kept

# An earlier scan: its row in the store (-1 if none), its age over the lag, and the map into its frame.
EARLIER_SCAN = np.dtype(
    [("row", np.intp), ("age", np.float64), ("origin", np.complex128), ("turn", np.complex128)]
)


@kernel
def extract_features(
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
            change = row[SHAPE_SIZE + LAG_SIZE * lag :]
            appeared |= _compare_with_earlier(
                change, ranges, points, first, last, spacing, store, earlier[lag]
            )
        if segments[index, IS_WALL] and not appeared:
            continue
        centroid = _measure_shape(row, ranges, points, first, last, spacing)
        row[OF_WIDER_OBJECT], row[OF_WALL] = segments[index, IS_PART], segments[index, IS_WALL]
        row[FIT] = fit
        column = _cut_out(row, SHAPE_SIZE + LAG_SIZE * len(earlier), by_bin, centroid, CLOSE_UP)
        column = _cut_out(row, column, by_bin, centroid, WIDE_VIEW)
        for lag in range(CUTOUT_LAGS):
            old_scan = earlier[lag]
            was = old_scan.origin + old_scan.turn * centroid
            column = _cut_out(row, column, store[old_scan.row] if old_scan.row >= 0 else by_bin, was, EARLIER)
        kept[count], centroids[count], count = index, centroid, count + 1
        if count == MOST_SEGMENTS:
            break
    return kept[:count], centroids[:count], features[:count]


@kernel
def _nearest_first(segments: Ints, ranges: Floats) -> Ints:
    """Order the segments by their range in whole metres. A full sort would take much longer to compile."""
    order, count = np.empty(len(segments), np.intp), 0
    for metres in range(int(MAX_RANGE) + 1):
        for index in range(len(segments)):
            if int(ranges[segments[index, FIRST]]) == metres:
                order[count], count = index, count + 1
    return order


@routine
def _measure_shape(
    row: Singles, ranges: Floats, points: Points, first: int, last: int, spacing: float
) -> complex:
    """Write the segment's size, bulge and roughness, and return its centroid."""
    total, count, outline, previous = 0j, 0, 0.0, points[first]
    for beam in range(first, last + 1):
        if ranges[beam] <= MAX_RANGE:
            total, count = total + points[beam], count + 1
            outline, previous = outline + length(points[beam] - previous), points[beam]
    centroid, width = total * (1 / count), length(points[last] - points[first])
    distance = length(centroid)
    row[LOG_RANGE], row[BEAM_GAP] = math.log(distance + 0.1), min(20 * spacing * distance, 4.0)
    row[WIDTH], row[LOG_POINTS] = 4 * width, math.log(count) / 2
    row[ROUGHNESS] = min(5 * (outline - width), 2.0)
    row[BULGE] = 20 * (length(points[first] + points[last]) / 2 - distance)
    return complex(centroid)


@routine
def _compare_with_earlier(
    out: Singles,
    ranges: Floats,
    points: Points,
    first: int,
    last: int,
    spacing: float,
    store: Singles,
    old_scan: Record,
) -> bool:
    """Write how far an earlier scan saw past these points, how near it came to them, whether it had no
    return there, and its age. Return whether any of them is where it saw free space."""
    out[SEEN_PAST] = out[NEAREST_RETURN] = out[NO_RETURN] = out[AGE] = 0.0
    if old_scan.row < 0:
        return False
    appeared, out[AGE] = False, min(old_scan.age, 2.0)
    for probe in range(PROBES):
        beam = first + (last - first + 1) * (2 * probe + 1) // (2 * PROBES)
        at = old_scan.origin + old_scan.turn * points[beam if ranges[beam] <= MAX_RANGE else first]
        distance, bearing = length(at), math.atan2(at.imag, at.real)
        step, least, closest = max(SLACK / max(distance, 0.2), spacing) / 3, math.inf, 0.25
        for side in range(-3, 4):
            beyond = range_at(store[old_scan.row], bearing + side * step) - distance
            least, closest = min(least, beyond), min(closest, abs(beyond))
        out[SEEN_PAST] += max(min(least / 0.3, 1.0), -1.0) / PROBES
        out[NEAREST_RETURN] += 4 * closest / PROBES
        out[NO_RETURN] += (least == math.inf) / PROBES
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
