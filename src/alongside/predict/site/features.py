"""The features by which a history is compared with those of the remembered walks.

A *stay* is the dwell time: the seconds for which someone has been in one place.
"""

import math

import numpy as np

from alongside.jit import Record, kernel, routine
from alongside.predict.forecast import STEP
from alongside.predict.history import OBSERVED
from alongside.predict.learned.layers import Array
from alongside.predict.learned.views import Points
from alongside.world.arrays import Floats, Mask

STAYS_WITHIN, LONGEST_STAY = 0.5, 30.0  # m within which someone stays; s beyond which stays are equal
WHOLE_HISTORY = (OBSERVED - 1.5) * STEP  # s; a longer stay began before the history did
STANDING = 0.2  # m/s over the last 1.2 s

# (ax, ay) is the approach: where they were 2.8 s ago from where they are, or NaN. `stay` is log(1 + s / 10).
FEATURES = np.dtype([("x", "f8"), ("y", "f8"), *((name, "f4") for name in ("vx", "vy", "ax", "ay", "stay"))])


@kernel
def features_of(tracks: Points, measured: Mask, origins: Floats, standing: Floats) -> tuple[Array, Mask]:
    """Each person's FEATURES, whose x is NaN if they have shown no velocity, and whether they stand.

    `tracks` and `measured` are as in `Views`, and `standing` as from `RecentTracks.standing`.
    """
    features, stands, row = np.zeros(len(origins), FEATURES), np.zeros(len(origins), np.bool_), -1
    for person in range(len(origins)):
        x, y, features[person].x = origins[person, 0], origins[person, 1], np.nan
        row += not np.isnan(x)
        if np.isnan(x) or measured[row].sum() < 2:
            continue
        history = tracks[row, 0]
        stay, nearest = dwell_time(history), STAYS_WITHIN
        for other in range(len(standing) if stay > WHOLE_HISTORY else 0):
            apart = math.hypot(standing[other, 0] - x, standing[other, 1] - y)
            if apart < nearest:
                stay, nearest = standing[other, 2], apart
        fill_features(history, complex(x, y), stay, features[person])
        back = 1 if np.isnan(history[-4].real) else 3
        stands[person] = math.hypot(history[-1 - back].real, history[-1 - back].imag) < STANDING * back * STEP
    return features, stands


@routine
def fill_features(history: Points, here: complex, stay: float, into: Record) -> None:
    """`history` is 8 points, the last two known, from any origin. `here` is the last one on the map."""
    step, approach = history[-1] - history[-2], history[0] - history[-1]
    into.x, into.y, into.vx, into.vy = here.real, here.imag, step.real / STEP, step.imag / STEP
    into.ax, into.ay, into.stay = approach.real, approach.imag, math.log1p(min(stay, LONGEST_STAY) / 10)


@routine
def dwell_time(history: Points) -> float:
    """The seconds for which a history shows someone in one place."""
    seconds = 0.0
    for back in range(1, OBSERVED):
        away = history[OBSERVED - 1 - back] - history[OBSERVED - 1]
        if away.real * away.real + away.imag * away.imag > STAYS_WITHIN * STAYS_WITHIN:
            break
        seconds = seconds if np.isnan(away.real) else back * STEP
    return seconds
