"""The end of the first stage: many estimates of one transform, with outliers, give a few starts for ICP."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from alongside.capture.scans.clouds import subsample
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, Mask, as_array
from alongside.world.transforms.matrices import mean_motion, moved, rigid

AGREEING_ANGLE = np.radians(15)
AGREEING_SHIFT = 1.5  # m, or half the cloud's radius if that is more
MOST_SEEDS = 500  # estimates around which a group is sought


class Start(NamedTuple):
    transform: Floats
    members: Mask  # the estimates that it averages


def checked_estimates(name: str, estimates: Any) -> Floats:
    """Return (n, 4, 4) with orthonormal rotations. An estimate that is no rigid transform becomes NaN."""
    if not len(estimates):
        raise AlongsideError(f"{name} has no estimates. Give 4 by 4 matrices from source to target.")
    matrices = as_array(name, [estimates] if np.ndim(estimates[0]) == 1 else estimates, ("n", 4, 4))
    placed = (np.abs(matrices) < 1e15).all((1, 2))  # the others are of images that were not found
    if not placed.any():
        raise AlongsideError(f"{name} has no estimate of finite numbers. Make them again.")
    left, scales, right = np.linalg.svd(np.where(np.reshape(placed, (-1, 1, 1)), matrices[:, :3, :3], 0))
    is_rigid = placed & (np.abs(scales - 1).max(1) < 0.05) & (np.linalg.det(left @ right) > 0)
    is_rigid &= np.abs(matrices[:, 3] - (0, 0, 0, 1)).max(1) < 1e-6
    if 2 * is_rigid.sum() <= placed.sum():
        raise AlongsideError(
            f"{name}: estimate {np.argmax(placed & ~is_rigid) + 1} is not a rotation and a translation. "
            "Write each row by row, with the translation in the last column and no scaling or mirroring."
        )
    return np.where(is_rigid[:, None, None], rigid(left @ right, matrices[:, :3, 3]), np.nan)


def starts_from(estimates: Floats, centre: Floats, radius: float) -> Iterator[Start]:
    """The robust average of each group of estimates that agree, the largest group first.

    They are compared by where they take the cloud's `centre`, since their origin may be far from it.
    """
    places, turns = moved(estimates, centre), estimates[:, :3, :3].reshape(-1, 9) / np.sqrt(2)
    is_rigid = np.flatnonzero(np.isfinite(places[:, 0]))
    seeds = is_rigid[subsample(len(is_rigid), MOST_SEEDS)]
    angles = cdist(turns[seeds], turns)  # the chord, 2 sin(angle / 2)
    # An error of rotation about either origin moves the cloud too, and that is no sign of an outlier.
    lever = np.maximum(np.linalg.norm(centre), np.linalg.norm(places[seeds], axis=1, keepdims=True))
    allowed = max(AGREEING_SHIFT, radius / 2) + angles * lever
    agree = (angles < AGREEING_ANGLE) & (cdist(places[seeds], places) < allowed)
    features = np.hstack([places, radius * turns])
    while agree.any():
        members = agree[agree.sum(1).argmax()].copy()
        yield Start(mean_motion(estimates[members], centre, _median_weights(features[members])), members)
        agree &= ~members


def _median_weights(features: Floats) -> Floats:
    """The weights with which the mean is the geometric median, by Weiszfeld's iteration."""
    weights = np.ones(len(features))
    for _ in range(30):
        weights = 1 / (np.linalg.norm(features - np.average(features, 0, weights), axis=1) + 1e-6)
    return weights
