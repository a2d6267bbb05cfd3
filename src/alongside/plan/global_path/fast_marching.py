"""Fast marching (Sethian) over the local map's cells. The queue is a ring of buckets, so time is linear."""

import math
from typing import Any

import numpy as np

from alongside.jit import inline, lean_kernel, routine
from alongside.plan.global_path.guidance import UNKNOWN
from alongside.plan.mppi.block import Array
from alongside.world.geometry import HALF, ONE, TINY, TWO, ZERO, Scalar, greater, lesser

SIDE = 256  # cells
CELLS = SIDE * SIDE
SMOOTHING = np.float32(0.85)  # the fraction of a cell's direction that is that of the cells downstream
BUCKETS, PER_CELL = 32, np.float32(4)  # enough for the dearest step, and per cell's length of distance
PAST = np.float32(60)  # cells farther from the target than the robot, at which the march ends


class FastMarching:
    """Fills in `field` a part at a time. A cell has its distance, a unit direction to go, and a penalty."""

    def __init__(
        self, slowness: Array, penalties: Array, target: int, robot: int, beyond: float, size: float
    ) -> None:
        """`slowness` is 0 where the robot cannot go, as all along the border. `size` is a cell's.

        The march ends well past the cell `robot`, and so never if that is on the border.
        """
        self.field, self.slowness = np.zeros((CELLS, 4), np.float32), slowness
        self.field[:, 0], self.field[:, 3] = UNKNOWN, penalties
        lengths, offers = np.full(CELLS, UNKNOWN), UNKNOWN * (slowness > 0)
        heads, entries = np.full(BUCKETS, -1, np.int32), np.empty((4 * CELLS, 2), np.int32)
        offers[target], heads[0], entries[0] = 0, 0, (target, -1)
        self._state = slowness, robot, lengths, offers, heads, entries, np.array([0, 1, 0])
        self._target, self._scale = target, (beyond, size)

    def advance(self, cells: int) -> bool:
        """By at most so many cells. Returns whether the field is complete."""
        order = np.empty(cells, np.uint16)
        if _advance(self._state, order, *self._scale, self.field) == cells:
            return False
        self.field[self._target, 1] = 1  # any direction: none would read as no distance
        return True


@lean_kernel
def _advance(state: Any, order: Array, beyond: float, size: float, field: Array) -> int:
    count, lengths = _settle(order, *state), state[2]
    for index in range(count):
        field[order[index], 0] = beyond + size * lengths[order[index]]
        _point_downhill(lengths, order[index], field)
    return count


@routine
def _settle(
    order: Array,
    slowness: Array,
    robot: int,
    lengths: Array,  # in cells
    offers: Array,  # the least length yet proposed for each cell; 0 if it takes no offer
    heads: Array,  # each bucket's latest entry
    entries: Array,  # a cell, and the entry before it
    counts: Array,  # the bucket in turn, and the entries queued and taken
) -> int:
    """Give lengths to as many cells as `order` has room for, and return their number."""
    bucket, queued, taken, settled = counts[0], counts[1], counts[2], 0
    while settled < len(order) and taken < queued and bucket < (lengths[robot] + PAST) * PER_CELL:
        entry = heads[bucket % BUCKETS]
        if entry < 0:
            bucket += 1
            continue
        cell, heads[bucket % BUCKETS] = np.uint16(entries[entry, 0]), entries[entry, 1]
        taken += 1
        if lengths[cell] < UNKNOWN:
            continue
        lengths[cell], offers[cell], order[settled] = offers[cell], ZERO, cell
        settled += 1
        for other in _neighbours(cell):
            if offers[other] > ZERO:
                left, right, below, above = _neighbours(other)
                a, b = lesser(lengths[left], lengths[right]), lesser(lengths[below], lengths[above])
                offer = _eikonal(a, b, slowness[other])
                if offer < offers[other]:
                    place = greater(int(offer * PER_CELL), bucket) % BUCKETS
                    entries[queued, 0], entries[queued, 1] = other, heads[place]
                    offers[other], heads[place] = offer, queued
                    queued += 1
    counts[0], counts[1], counts[2] = bucket, queued, taken
    return settled


@routine
def _point_downhill(lengths: Array, cell: np.uint16, field: Array) -> None:
    """The slope alone would flip from side to side along the middle of a door, so it looks ahead too."""
    left, right, below, above = _neighbours(cell)
    across, to_x = (left, -ONE) if lengths[left] < lengths[right] else (right, ONE)
    up, to_y = (below, -ONE) if lengths[below] < lengths[above] else (above, ONE)
    a, b = greater(lengths[cell] - lengths[across], ZERO), greater(lengths[cell] - lengths[up], ZERO)
    own, onward = (ONE - SMOOTHING) / math.sqrt(a * a + b * b + TINY), SMOOTHING / (a + b + TINY)
    x = own * a * to_x + onward * (a * field[across, 1] + b * field[up, 1])
    y = own * b * to_y + onward * (a * field[across, 2] + b * field[up, 2])
    scale = ONE / math.sqrt(x * x + y * y + TINY)
    field[cell, 1], field[cell, 2] = x * scale, y * scale


@inline
def _neighbours(cell: np.uint16) -> tuple[np.uint16, np.uint16, np.uint16, np.uint16]:
    """Unsigned, so that indexing with them needs no test for a negative index."""
    return np.uint16(cell - 1), np.uint16(cell + 1), np.uint16(cell - SIDE), np.uint16(cell + SIDE)


@inline
def _eikonal(a: Scalar, b: Scalar, cost: Scalar) -> Scalar:
    """The d for which (d - a)² + (d - b)² = cost², or one step from the lower if the other is too high."""
    apart = lesser(abs(a - b), cost)
    return lesser(a, b) + HALF * (apart + math.sqrt(TWO * cost * cost - apart * apart))
