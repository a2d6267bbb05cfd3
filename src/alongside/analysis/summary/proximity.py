"""How near people come to one another, in one pass through time."""

import math

import numpy as np

from alongside.analysis.spread import add
from alongside.jit import kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.resampling import Pieces
from alongside.world.scene import Packed
from alongside.world.timeline import EPSILON


def least_distances(packed: Packed, pieces: Pieces, people: int) -> tuple[Floats, Floats]:
    """Each person's least distance to another (infinite if always alone), and sums of each frame's least.

    A frame is a time at which someone was recorded; the others in view are interpolated to it, so their
    clocks need not agree. Times within half a usual step of a frame belong to it.
    """
    by_start = packed.time[pieces.start].argsort()
    # Sorting along a corridor separates people; sorting across it would not.
    sample = slice(None, None, len(packed.time) // 1000 + 1)
    if len(by_start) > 100 and packed.y[sample].std() > packed.x[sample].std():
        packed = packed._replace(x=packed.y, y=packed.x)
    squared, sums = _sweep(packed, Pieces(*(column[by_start] for column in pieces)), people)
    return np.sqrt(squared), sums[0]


@kernel
def _sweep(packed: Packed, pieces: Pieces, people: int) -> tuple[Floats, Floats]:
    time, x, y = packed.time, packed.x, packed.y
    owner, rows, stop = pieces.owner, pieces.start.copy(), pieces.stop
    least, sums = np.full(people, np.inf), np.zeros((1, 3))
    # Those in view, in order of x. It changes little from frame to frame, so insertion keeps it cheaply.
    present, xs, ys = np.empty(len(rows), np.int64), np.empty(len(rows)), np.empty(len(rows))
    count, entered, upcoming = 0, 0, np.inf
    while count or entered < len(rows):
        now = min(upcoming, time[rows[entered]]) if entered < len(rows) else upcoming
        while entered < len(rows) and time[rows[entered]] <= now + EPSILON:
            present[count], count, entered = entered, count + 1, entered + 1
        kept, upcoming, later = 0, np.inf, now + max(packed.usual_step / 2, EPSILON)
        for i in range(count):
            piece = present[i]
            row, last = rows[piece], stop[piece] - 1
            if time[last] < now - EPSILON:
                continue
            while row < last and time[row + 1] <= now:
                row += 1
            rows[piece], here_x, here_y = row, x[row], y[row]
            if row < last and time[row] < now:
                fraction = (now - time[row]) / (time[row + 1] - time[row])
                here_x, here_y = (
                    here_x + fraction * (x[row + 1] - here_x),
                    here_y + fraction * (y[row + 1] - here_y),
                )
            if time[last] > later:
                while time[row] <= later:
                    row += 1
                upcoming = min(upcoming, time[row])
            place, kept = kept, kept + 1
            while place and xs[place - 1] > here_x:
                present[place], xs[place], ys[place] = present[place - 1], xs[place - 1], ys[place - 1]
                place -= 1
            present[place], xs[place], ys[place] = piece, here_x, here_y
        count = kept
        if count > 1:
            add(sums, 0, math.sqrt(_closest_pair(owner, present, xs, ys, count, least)))
    return least, sums


@kernel
def _closest_pair(owner: Ints, present: Ints, xs: Floats, ys: Floats, count: int, least: Floats) -> float:
    """Its squared distance. Also lowers each person's `least`, looking only as far as could beat it."""
    closest = np.inf
    for i in range(count):
        own = least[owner[present[i]]]
        for j in range(i + 1, count):
            along = (xs[j] - xs[i]) ** 2
            if along >= own and along >= closest:
                break
            squared = along + (ys[j] - ys[i]) ** 2
            own, closest = min(own, squared), min(closest, squared)
        for j in range(i - 1, -1, -1):
            along = (xs[j] - xs[i]) ** 2
            if along >= own:
                break
            own = min(own, along + (ys[j] - ys[i]) ** 2)
        least[owner[present[i]]] = own
    return closest
