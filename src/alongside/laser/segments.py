"""Cut a scan into segments: runs of neighbouring points, no wider than a person."""

import math

import numpy as np

from alongside.jit import kernel, routine
from alongside.laser.scan import Points, length
from alongside.world.arrays import Floats, Ints

MAX_RANGE = 10.0  # m, beyond which nobody is sought
JUMP, JUMP_PER_SPACING = 0.09, 1.5  # points farther apart than m + so many beam spacings are on two objects
MAX_WIDTH, PART_WIDTH = 0.62, 0.4  # m: an object wider than the first is cut into parts
WALL_LENGTH = 1.3  # m, the length from which an object is of interest only if it moves
SPARSE_BEAMS = 0.03  # m between beams, below which a leg cannot be a single point
FIRST, LAST, IS_PART, IS_WALL = range(4)


@kernel
def find_segments(ranges: Floats, points: Points, spacing: float) -> Ints:
    """Return a row for each segment: its FIRST and LAST beam, and whether it is part of a wider object, or
    of a wall. Beams without a return may lie between the first and the last."""
    segments, count, first, last = np.empty((len(ranges), 4), np.intp), 0, -1, -1
    for beam in range(len(ranges) + 1):
        is_end = beam == len(ranges)
        if not is_end and ranges[beam] > MAX_RANGE:
            continue
        if first >= 0 and (
            is_end or length(points[beam] - points[last]) > JUMP + JUMP_PER_SPACING * spacing * ranges[last]
        ):
            if first < last or _may_be_a_leg(ranges, first, spacing):
                count = _add_object(segments, count, ranges, points, first, last)
            first = -1
        first, last = beam if first < 0 else first, beam
    return segments[:count]


@routine
def _may_be_a_leg(ranges: Floats, beam: int, spacing: float) -> bool:
    """A lone point between a nearer and a farther one is on a slanted wall, or is a mix of two returns."""
    before, here, after = ranges[beam - 1], ranges[beam], ranges[(beam + 1) % len(ranges)]
    is_between = (before < here) != (after < here) and math.isfinite(before + after)
    return bool(here * spacing > SPARSE_BEAMS and not is_between)


@routine
def _add_object(segments: Ints, count: int, ranges: Floats, points: Points, first: int, last: int) -> int:
    width, start, previous = length(points[last] - points[first]), first, first
    for beam in range(first, last + 2):
        if beam <= last and ranges[beam] > MAX_RANGE:
            continue
        if beam > last or (width > MAX_WIDTH and length(points[beam] - points[start]) > PART_WIDTH):
            segments[count, FIRST], segments[count, LAST] = start, previous
            segments[count, IS_PART], segments[count, IS_WALL] = width > MAX_WIDTH, width > WALL_LENGTH
            count, start = count + 1, beam
        previous = beam
    return count
