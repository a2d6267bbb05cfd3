"""Small motions as six numbers: a rotation vector about a pivot, and a translation."""

import math

import numpy as np

from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import rigid


def stepped(motion: Floats, step: Floats, pivot: Floats) -> Floats:
    """`step` and `pivot` are in the frame that `motion` leads to. Rodrigues' formula, for its speed."""
    angle = math.hypot(*step[:3]) + 1e-30
    cross = _crossing(step[:3] / angle)
    rotation = np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
    return rigid(rotation, pivot - rotation @ pivot + step[3:]) @ motion


def carrying(motion: Floats, pivot: Floats) -> Floats:
    """(6, 6): takes slopes about the origin to the frame that `motion` leads to, and about `pivot` there."""
    matrix = np.zeros((6, 6))
    matrix[:3, :3] = matrix[3:, 3:] = motion[:3, :3]
    matrix[:3, 3:] = _crossing(motion[:3, 3] - pivot) @ motion[:3, :3]
    return matrix


def _crossing(vector: Floats) -> Floats:
    x, y, z = vector.tolist()
    return np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
