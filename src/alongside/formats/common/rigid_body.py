"""The centre of a rigid body on the floor, from markers that are sometimes occluded."""

import numpy as np
from numpy.typing import NDArray

from alongside.world.arrays import Floats

Points = NDArray[np.complex128]  # x + iy, so that a rotation is a product


def centre(time: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Where the mean of all markers would be. `x` and `y` are (frames, markers), NaN where one is unseen.

    The mean of only those in view jumps by centimetres whenever one drops out. So the markers' layout is
    learnt from the frames that show most of them, and fitted to whichever are in view.
    """
    markers = x + 1j * y
    seen = np.isfinite(markers)
    if seen.any():
        fullest = np.flatnonzero(seen.sum(axis=1) == seen.sum(axis=1).max())
        layout = markers[fullest[len(fullest) // 2]]
        for _ in range(2):  # the second round places markers that were never seen with the first ones
            origin, turn = _fit(time, markers, layout)
            layout = np.array(list(map(_median, ((markers - origin[:, None]) / turn[:, None]).T)))
        middle = _fit(time, markers, layout - np.nanmean(layout))[0]
        return middle.real, middle.imag
    return x[:, 0], y[:, 0]


def _fit(time: Floats, markers: Points, layout: Points) -> tuple[Points, Points]:
    """The translation and rotation that bring `layout` nearest to each frame's markers, by least squares."""
    used = np.isfinite(markers + layout)
    count = used.sum(axis=1)
    here, there = np.where(used, markers, 0), np.where(used, layout, 0)
    mean_here, mean_there = (points.sum(axis=1) / np.maximum(count, 1) for points in (here, there))
    angle = np.angle(((here - mean_here[:, None]) * (there - mean_there[:, None]).conj() * used).sum(axis=1))
    if (enough := count > 1).any():  # one marker gives no rotation, so it is taken from the frames around
        angle = np.interp(time, time[enough], np.unwrap(angle[enough]))
    turn = np.exp(1j * angle)
    return np.where(count > 0, mean_here - turn * mean_there, complex(np.nan, np.nan)), turn


def _median(points: Points) -> complex:
    known = points[np.isfinite(points)]
    return complex(np.median(known.real), np.median(known.imag)) if len(known) else complex(np.nan, np.nan)
