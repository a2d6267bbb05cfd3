"""Rigid transforms as 4 by 4 matrices. `a_from_b` turns coordinates in frame b into those in frame a."""

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from alongside.world.arrays import Floats


def rigid(rotation: ArrayLike, translation: ArrayLike) -> Floats:
    """From (..., 3, 3) and (..., 3)."""
    motion = np.zeros((*np.shape(rotation)[:-2], 4, 4))
    motion[..., :3, :3], motion[..., :3, 3], motion[..., 3, 3] = rotation, translation, 1
    return motion


def shift(translation: ArrayLike) -> Floats:
    return rigid(np.eye(3), translation)


def inverse(motion: Floats) -> Floats:
    back = motion[..., :3, :3].swapaxes(-1, -2)
    return rigid(back, -(back @ motion[..., :3, 3:])[..., 0])


def moved(motion: Floats, points: NDArray[Any]) -> Floats:
    """All points by one motion, each by its own, or one point by each."""
    if motion.ndim == 2:
        return np.asarray(points @ motion[:3, :3].T + motion[:3, 3])
    return np.asarray((motion[..., :3, :3] @ points[..., None])[..., 0] + motion[..., :3, 3])


def yaw_of(motions: Floats) -> Floats:
    """Where the x axis points, seen from above. It takes 3 by 3 rotations too."""
    return np.asarray(np.arctan2(motions[..., 1, 0], motions[..., 0, 0]))


def mean_motion(motions: Floats, about: Floats, weights: Floats | None = None) -> Floats:
    """Has the mean rotation, and takes the point `about` to the mean of where the motions take it."""
    rotation = scipy.spatial.transform.Rotation.from_matrix(motions[:, :3, :3]).mean(weights).as_matrix()
    return rigid(rotation, np.average(moved(motions, about), 0, weights) - rotation @ about)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def dots(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", a, b))
