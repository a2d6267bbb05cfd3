"""One pose at a time, for a control loop, where calls to NumPy and SciPy would take most of the time."""

import functools
import math
from operator import mul

import numpy as np

from alongside.world.arrays import Floats

Pose3D = tuple[float, ...]  # x, y and z, then a quaternion's x, y, z and w, of any length


def interpolate(a: Pose3D, b: Pose3D, fraction: float) -> Pose3D:
    """Linearly in position, and by slerp in rotation."""
    size_a, size_b = math.hypot(*a[3:]), math.hypot(*b[3:])
    cosine = sum(map(mul, a[3:], b[3:])) / (size_a * size_b)
    arc = max(math.acos(min(abs(cosine), 1)), 1e-9)
    of_a = math.sin((1 - fraction) * arc) / size_a
    of_b = math.copysign(math.sin(fraction * arc), cosine) / size_b
    weights = [(1 - fraction, fraction)] * 3 + [(of_a, of_b)] * 4
    return tuple(u * p + v * q for (u, v), p, q in zip(weights, a, b, strict=True))


@functools.lru_cache(maxsize=32)
def as_matrix(pose: Pose3D) -> Floats:
    """(4, 4). A quaternion of four zeros counts as no rotation."""
    length = math.hypot(*pose[3:]) or 1.0
    x, y, z, w = (part / length for part in pose[3:])
    return np.array(
        [
            (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), pose[0]),
            (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), pose[1]),
            (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), pose[2]),
            (0.0, 0.0, 0.0, 1.0),
        ]
    )
