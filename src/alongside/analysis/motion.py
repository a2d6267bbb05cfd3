"""Speed, acceleration and curvature, over intervals of one length so that any two recordings compare.

Jitter of σ adds about σ/Δt to a speed and σ/Δt² to an acceleration, so differences of neighbouring points
would mostly measure the frame rate.
"""

import math
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from alongside.analysis.spread import add
from alongside.checks import check_positive
from alongside.jit import inline, kernel
from alongside.world.arrays import Floats
from alongside.world.resampling import Pieces, cut
from alongside.world.scene import Packed, Scene

INTERVAL = 0.4  # s, the step of ETH, UCY and the predictors
SHORTEST = 0.25  # s; a shorter rest of a track gives no speed. No steady rate rounds 0.4 s to under 0.27 s.
ARC = 4.0  # s of a track, whose first, middle and last points give THÖR's curvature
SPEED, ACCELERATION, CURVATURE = range(3)


class Motion(NamedTuple):
    sums: Floats  # (3, 3): `spread.add`'s, of SPEED, ACCELERATION and CURVATURE
    speeds: NDArray[np.float32]  # of each interval
    length: Floats  # m, of each piece
    duration: Floats  # s that each length took


def speeds(scene: Scene, interval: float = INTERVAL) -> pl.Series:
    """The speed at each row of `scene.tracks`, in m/s; null for a point alone between gaps.

    It is taken between the points nearest to half an `interval` before and after, and at least the two
    neighbours. At a track's ends and gaps, only the side that exists counts.
    """
    check_positive("interval", interval)
    pieces = cut(scene.packed, np.arange(len(scene.agents)))
    return pl.Series("speed", _centred_speeds(scene.packed, pieces, interval / 2), nan_to_null=True)


def measure_motion(packed: Packed, pieces: Pieces) -> Motion:
    """Measure over consecutive intervals, which end at recorded points about INTERVAL apart."""
    return Motion(*_measure(packed, pieces))


@inline
def _nearest(time: Floats, at: int, stop: int, wanted: float) -> int:
    """The row from `at` up to `stop` whose time is nearest to `wanted`. Rounding does not break a tie."""
    while at + 1 < stop and time[at] + time[at + 1] < 2 * wanted - 1e-6:
        at += 1
    return at


@kernel
def _centred_speeds(packed: Packed, pieces: Pieces, half: float) -> Floats:
    time, x, y = packed.time, packed.x, packed.y
    found = np.empty(len(time))
    for start, stop in zip(pieces.start, pieces.stop):  # noqa: B905
        before = after = start
        for row in range(start, stop):
            before = _nearest(time, before, row, time[row] - half)
            after = _nearest(time, max(after, min(row + 1, stop - 1)), stop, time[row] + half)
            distance = math.sqrt((x[after] - x[before]) ** 2 + (y[after] - y[before]) ** 2)
            found[row] = distance / (time[after] - time[before]) if after > before else np.nan
    return found


@kernel
def _measure(packed: Packed, pieces: Pieces) -> tuple[Floats, NDArray[np.float32], Floats, Floats]:
    most = longest = 0
    for start, stop in zip(pieces.start, pieces.stop):  # noqa: B905
        intervals = int(min(stop - start, (packed.time[stop - 1] - packed.time[start]) / SHORTEST + 1))
        most, longest = most + intervals, max(longest, intervals)
    sums, found, count = np.zeros((3, 3)), np.empty(most, np.float32), 0
    length, duration = np.zeros(len(pieces.start)), np.empty(len(pieces.start))
    time, x, y = np.empty(longest + 1), np.empty(longest + 1), np.empty(longest + 1)
    for piece in range(len(pieces.start)):
        points = _thin(packed, pieces.start[piece], pieces.stop[piece], time, x, y)
        duration[piece], last_x, last_y = time[points - 1] - time[0], 0.0, 0.0
        for i in range(1, points):
            step = time[i] - time[i - 1]
            speed_x, speed_y = (x[i] - x[i - 1]) / step, (y[i] - y[i - 1]) / step
            speed = math.sqrt(speed_x**2 + speed_y**2)
            add(sums, SPEED, speed)
            if i > 1:
                change = math.sqrt((speed_x - last_x) ** 2 + (speed_y - last_y) ** 2)
                add(sums, ACCELERATION, 2 * change / (time[i] - time[i - 2]))
            found[count], count, last_x, last_y = speed, count + 1, speed_x, speed_y
            length[piece] += speed * step
        _add_curvatures(sums, time, x, y, points)
    return sums, found[:count], length, duration


@kernel
def _thin(packed: Packed, row: int, stop: int, time: Floats, x: Floats, y: Floats) -> int:
    """Fill `time`, `x` and `y` with points about INTERVAL apart, and return how many."""
    points = 0
    while row < stop:
        if points == 0 or packed.time[row] - time[points - 1] >= SHORTEST:
            time[points], x[points], y[points] = packed.time[row], packed.x[row], packed.y[row]
            points += 1
        row = _nearest(packed.time, row + 1, stop, time[points - 1] + INTERVAL)
    return points


@kernel
def _add_curvatures(sums: Floats, time: Floats, x: Floats, y: Floats, points: int) -> None:
    """1/R = 4·area / (product of the sides), for the circle through three points that differ."""
    b = c = 0
    for a in range(points):
        if time[points - 1] - time[a] < ARC - INTERVAL / 2:
            return
        b, c = _nearest(time, b, points, time[a] + ARC / 2), _nearest(time, c, points, time[a] + ARC)
        bx, by, cx, cy = x[b] - x[a], y[b] - y[a], x[c] - x[a], y[c] - y[a]
        sides = math.sqrt((bx * bx + by * by) * (cx * cx + cy * cy) * ((cx - bx) ** 2 + (cy - by) ** 2))
        if sides > 0:
            add(sums, CURVATURE, 2 * abs(bx * cy - by * cx) / sides)
