"""Poses as files and messages give them: a position, and a quaternion in the order x, y, z, w."""

from typing import NamedTuple

import numpy as np
import scipy

from alongside.world.arrays import Floats, Ints
from alongside.world.transforms.matrices import rigid


class Poses(NamedTuple):
    """Each takes a body's own coordinates to those of its parent frame."""

    position: Floats  # (poses, 3)
    rotation: Floats  # (poses, 4), of length 1; NaN where unknown

    def take(self, rows: Ints) -> "Poses":
        return Poses(self.position[rows], self.rotation[rows])

    def matrices(self) -> Floats:
        """(poses, 4, 4), to be composed with `@`."""
        return rigid(rotation_matrices(self.rotation), self.position)

    def towards(self, other: "Poses", fraction: Floats) -> "Poses":
        """Interpolate linearly in position, and by slerp in rotation. SciPy's takes 14 times as long."""
        fraction = fraction[:, None]
        cosine = (self.rotation * other.rotation).sum(axis=1, keepdims=True)
        arc = np.arccos(np.minimum(abs(cosine), 1)) / np.pi
        # sin(f a) / sin(a) is in proportion to f sinc(f a), which stays finite as a goes to 0.
        first, second = (part * np.sinc(part * arc) for part in (1 - fraction, fraction))
        rotation = normalised(first * self.rotation + np.copysign(second, cosine) * other.rotation)
        return Poses(self.position + fraction * (other.position - self.position), rotation)


def normalised(quaternions: Floats) -> Floats:
    """Scale to length 1. All zeros, which is how an unset rotation is sent, become NaN."""
    length = np.linalg.norm(quaternions, axis=-1, keepdims=True)
    return np.asarray(quaternions / np.where((length > 0) & np.isfinite(length), length, np.nan))


def rotation_matrices(quaternions: Floats) -> Floats:
    """(n, 3, 3) from (n, 4) of any length. NaN where the rotation is unset or unknown."""
    quaternions = normalised(quaternions)
    matrices, is_known = np.full((len(quaternions), 3, 3), np.nan), np.isfinite(quaternions[:, 0])
    if is_known.any():
        matrices[is_known] = scipy.spatial.transform.Rotation.from_quat(quaternions[is_known]).as_matrix()
    return matrices
