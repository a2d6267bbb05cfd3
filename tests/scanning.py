"""Made-up scans, and estimates of the transform between two."""

import numpy as np
from scipy.spatial.transform import Rotation

from alongside.world.transforms.matrices import moved, rigid, unit

ROOM = ((0, 0, 0), (5, 4, 2.5))
FURNITURE = (
    ((0, 0, 0), (3.2, 0.6, 0.9)),
    ((0, 0, 1.5), (2.4, 0.35, 2.2)),
    ((4.3, 0, 0), (5, 0.7, 1.9)),
    ((1.8, 1.9, 0), (3.3, 2.8, 0.9)),
    ((0, 2.6, 0), (0.5, 3.7, 1.3)),
    ((2.2, 2.2, 0.9), (2.5, 2.5, 1.15)),
)


def box_points(rng, low, high, density):
    """On all six faces, `density` to the square metre."""
    size = np.subtract(high, low)
    faces = []
    for axis in range(3):
        face = rng.uniform(low, high, (round(2 * density * size.prod() / size[axis]), 3))
        face[:, axis] = rng.choice([low[axis], high[axis]], len(face))
        faces.append(face)
    return np.vstack(faces)


def kitchen(rng, density=300, noise=0.003):
    points = np.vstack([box_points(rng, *box, density) for box in (ROOM, *FURNITURE)])
    return points + rng.normal(0, noise, points.shape)


def semi_dense_kitchen(rng, density=2000):
    """As glasses see it: only textured patches, with 1.5 cm of noise and a tenth of strays."""
    points = kitchen(rng, density, noise=0)
    waves = np.sin(points @ rng.normal(0, 4, (3, 8)) + rng.uniform(0, 7, 8)).sum(1)
    points = points[(np.abs(waves) < 0.25) & (points[:, 2] < 2.3)]
    return points + rng.normal(0, 1, points.shape) * rng.choice([0.015, 0.3], (len(points), 1), p=[0.9, 0.1])


def nudge(rng, metres, degrees):
    turn, way = unit(rng.normal(size=(2, 3)))
    return rigid(Rotation.from_rotvec(turn * np.radians(degrees)).as_matrix(), way * metres)


def anywhere(rng, metres=10):
    return rigid(Rotation.random(None, rng).as_matrix(), rng.uniform(-metres, metres, 3))


def estimates_of(truth, rng, count=20, *, shared=False):
    """40% are wild. The others are 0.3 m and 3° off, each in its own way or all in the same."""
    bias, wild = nudge(rng, 0.3, 3), round(0.4 * count)
    errors = [nudge(rng, 0.02, 0.2) @ bias if shared else nudge(rng, 0.3, 3) for _ in range(count - wild)]
    return rng.permutation([error @ truth for error in errors] + [anywhere(rng) for _ in range(wild)])


def error_of(found, truth, at=(0, 0, 0)):
    """In metres at a place of the target, and in degrees."""
    error = found @ np.linalg.inv(truth)
    angle = Rotation.from_matrix(error[:3, :3]).magnitude()
    return np.linalg.norm(moved(error, np.array(at, float)) - at), np.degrees(angle)
