"""Smoothing people's tracks by a centred moving average, which takes out jitter and the sway of the head."""

import numpy as np
import polars as pl

from alongside.analysis.smoothing import INSTANT
from alongside.checks import check_number
from alongside.jit import inline, kernel
from alongside.world.arrays import Floats
from alongside.world.filled import UNSMOOTHED
from alongside.world.meta import Step
from alongside.world.resampling import Pieces, cut
from alongside.world.scene import Scene

WINDOWS = (0.01, 10.0)  # s, the shortest and the longest


def smooth_tracks(scene: Scene, window: float = 1.0) -> Scene:
    """Move each point of a person to their mean position over the `window` seconds around it.

    The measured positions are kept as `unsmoothed_x` and `unsmoothed_y`.
    """
    check_number("window", window, *WINDOWS)
    packed = scene.packed
    pieces = cut(packed, np.flatnonzero(scene.is_a("person")))
    columns = {kept: pl.col(axis) for axis, kept in UNSMOOTHED.items() if kept not in scene.points}
    for axis, values in (("x", packed.x), ("y", packed.y)):
        columns[axis] = pl.lit(pl.Series(_averaged(packed.time, values, pieces, window / 2)))
    return scene.with_columns(Step(name="smooth", arguments={"window": window}), points=columns)


@kernel
def _averaged(time: Floats, values: Floats, pieces: Pieces, reach: float) -> Floats:
    """The mean of the line through the points, as the difference of its integral at the window's ends.

    Near an end the window narrows from both sides, so a steady walk is neither shortened nor slowed.
    """
    means, integral = values.copy(), np.zeros(len(values))
    for piece in range(len(pieces.start)):
        first, last = pieces.start[piece], pieces.stop[piece] - 1
        origin = values[first]  # keeps the integral small in a frame such as UTM
        for row in range(first, last):
            mean = (values[row] + values[row + 1]) / 2 - origin
            integral[row + 1] = integral[row] + (time[row + 1] - time[row]) * mean
        early = late = first
        for row in range(first + 1, last):
            half = min(reach, time[row] - time[first], time[last] - time[row])
            if half > INSTANT:
                early, before = _integral_to(time, values, integral, origin, early, last, time[row] - half)
                late, after = _integral_to(time, values, integral, origin, late, last, time[row] + half)
                means[row] = origin + (after - before) / (2 * half)
    return means


@inline
def _integral_to(
    time: Floats, values: Floats, integral: Floats, origin: float, row: int, last: int, now: float
) -> tuple[int, float]:
    """Also returns the row before `now`, from which the next search goes on."""
    while row + 1 < last and time[row + 1] <= now:
        row += 1
    took, slope = now - time[row], (values[row + 1] - values[row]) / (time[row + 1] - time[row])
    return row, integral[row] + took * (values[row] - origin + slope * took / 2)
