"""A cloud at one level of detail: a point for each voxel, and the plane around each."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alongside.capture.scans.clouds import subsample
from alongside.capture.scans.neighbours import build_tree, find_nearest, voxel_means
from alongside.jit import lean_kernel, routine
from alongside.world.arrays import Floats, Ints

NEIGHBOURS = 12  # that a plane is fitted to


class Correspondences(NamedTuple):
    """Points of one cloud, and the nearest plane of the other, in that other's frame."""

    points: Floats  # (3, n)
    jacobians: Floats  # (6, n): how each residual changes with a rotation vector and with a translation
    residuals: Floats  # signed distances from the planes, in voxels
    distances: Floats  # voxels to the nearest point
    roughness: Floats  # the variance of the plane's own points about it, in square voxels

    @property
    def normals(self) -> Floats:
        return self.jacobians[3:]


class Surface:
    def __init__(self, points: Floats, voxel: float) -> None:
        self.voxel, self.points = voxel, voxel_means(points, voxel)
        self._samples: dict[int, Floats] = {}

    @cached_property
    def _index(self) -> tuple[Floats, Ints, Floats, Floats]:
        """The points, their tree, and each one's normal and roughness, which are fitted on first use."""
        return *build_tree(self.points), np.full((len(self.points), 4), -1.0)

    def samples(self, most: int) -> Floats:
        """Points to look up in the other cloud. Taken in the tree's order, they are spread evenly."""
        if most not in self._samples:
            self._samples[most] = self._index[0][subsample(len(self.points), most)]
        return self._samples[most]

    def pairs(self, samples: Floats, motion: Floats, reach: float) -> Correspondences:
        """Pair each sample with its nearest plane, if `motion` brings it within `reach` voxels."""
        found, room = np.empty((12, len(samples))), NEIGHBOURS + len(self._index[1]) + 1
        scratch = np.empty(room, np.int64), np.empty(room)
        motion = np.ascontiguousarray(motion)
        count = _pair(*self._index, samples, motion, float(self.voxel), float(reach), *scratch, found)
        return Correspondences(found[:3, :count], found[3:9, :count], *found[9:, :count])


@lean_kernel
def _pair(
    points: Floats,
    nodes: Ints,
    splits: Floats,
    planes: Floats,
    samples: Floats,
    motion: Floats,
    voxel: float,
    reach: float,
    rows: Ints,
    squares: Floats,
    found: Floats,
) -> int:
    """Fills columns of `found` with the fields of `Correspondences`, and counts them."""
    count, one = 0, int(np.intp(1))  # for a literal 1, Numba would compile the search once more
    around = NEIGHBOURS if len(points) > NEIGHBOURS else len(points)
    for probe in range(len(samples)):
        for axis in range(3):
            found[axis, count] = motion[axis, 3]
            for other in range(3):
                found[axis, count] += motion[axis, other] * samples[probe, other]
        x, y, z = found[0, count], found[1, count], found[2, count]
        find_nearest(points, nodes, splits, (x, y, z), one, reach * voxel, rows, squares)
        row, distance = rows[0], math.sqrt(squares[0])
        if row < 0:
            continue
        near = points[row, 0], points[row, 1], points[row, 2]
        if planes[row, 3] < 0:
            find_nearest(points, nodes, splits, near, around, math.inf, rows, squares)
            _fit_plane(points, rows, around, planes, row)
        a, b, c = planes[row, 0], planes[row, 1], planes[row, 2]
        found[3, count], found[4, count], found[5, count] = y * c - z * b, z * a - x * c, x * b - y * a
        found[6, count], found[7, count], found[8, count] = a, b, c
        found[9, count] = ((x - near[0]) * a + (y - near[1]) * b + (z - near[2]) * c) / voxel
        found[10, count], found[11, count] = distance / voxel, planes[row, 3] / voxel / voxel
        count += 1
    return count


@routine
def _fit_plane(points: Floats, rows: Ints, count: int, planes: Floats, own: int) -> None:
    """The covariance's least eigenvalue by Viète's formula. The normal is 0 if it is not unique."""
    near = points[own, 0], points[own, 1], points[own, 2]
    mx = my = mz = xx = yy = zz = xy = xz = yz = 0.0
    for rank in range(count):
        row = rows[rank]
        x, y, z = points[row, 0] - near[0], points[row, 1] - near[1], points[row, 2] - near[2]
        mx, my, mz, xx, yy, zz = mx + x, my + y, mz + z, xx + x * x, yy + y * y, zz + z * z
        xy, xz, yz = xy + x * y, xz + x * z, yz + y * z
    xx, yy, zz = xx - mx * mx / count, yy - my * my / count, zz - mz * mz / count
    xy, xz, yz = xy - mx * my / count, xz - mx * mz / count, yz - my * mz / count
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    spread = math.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
    cosine = (a * b * c + 2 * xy * xz * yz - a * yz * yz - b * xz * xz - c * xy * xy) / (2 * spread**3.0)
    angle = (math.acos(cosine) if abs(cosine) < 1 else math.pi * (cosine < 0)) / 3
    least = mean + 2 * spread * math.cos(angle + 2 * math.pi / 3)
    # Every row of the adjugate of (covariance - least) lies along the normal. The longest is the most exact.
    a, b, c = xx - least, yy - least, zz - least
    x, y, z = b * c - yz * yz, xz * yz - xy * c, xy * yz - xz * b
    if a * c - xz * xz > x:
        x, y, z = y, a * c - xz * xz, xy * xz - a * yz
    if a * b - xy * xy > x and a * b - xy * xy > y:
        x, y, z = xy * yz - xz * b, xy * xz - a * yz, a * b - xy * xy
    length = math.sqrt(x * x + y * y + z * z) + 1e-300
    planes[own, 0], planes[own, 1], planes[own, 2] = x / length, y / length, z / length
    planes[own, 3] = abs(least) / count
