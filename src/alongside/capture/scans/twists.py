"""Small rigid motions as twists: a rotation vector about a pivot, and a translation."""

import math

import numpy as np

from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import rigid


def apply_twist(motion: Floats, step: Floats, pivot: Floats) -> Floats:
    """Apply `step` after `motion`. Rodrigues' formula is written out, as SciPy's overhead slows ICP."""
    angle = math.hypot(*step[:3]) + 1e-30
    cross = _skew(step[:3] / angle)
    rotation = np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
    return rigid(rotation, pivot - rotation @ pivot + step[3:]) @ motion


def jacobian_transform(motion: Floats, pivot: Floats) -> Floats:
    """(6, 6): moves Jacobians about the origin of `motion`'s source frame to `pivot` in its target frame."""
    matrix = np.zeros((6, 6))
    matrix[:3, :3] = matrix[3:, 3:] = motion[:3, :3]
    matrix[:3, 3:] = _skew(motion[:3, 3] - pivot) @ motion[:3, :3]
    return matrix


def _skew(vector: Floats) -> Floats:
    x, y, z = vector.tolist()
    return np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
