"""A cloud at one level of detail: a point for each voxel, and the plane around each."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from alongside.capture.rigid import dots, moved, rigid
from alongside.capture.scans.clouds import thinned
from alongside.world.arrays import Floats, Ints

NEIGHBOURS = 12  # that a plane is fitted to
PROBES = 4000  # of a cloud's points are looked up in the other


class Pairs(NamedTuple):
    """Points of one cloud, and the nearest plane of the other, in that other's frame."""

    points: Floats  # (n, 3)
    normals: Floats  # (n, 3)
    heights: Floats  # over the plane
    distances: Floats  # to the nearest point
    roughness: Floats  # the variance of the plane's own points about it

    def slopes(self, pivot: Floats) -> Floats:
        """(n, 6): how each height changes with a rotation vector about `pivot` and with a translation."""
        return np.hstack([np.cross(self.points - pivot, self.normals), self.normals])


class Surface:
    def __init__(self, points: Floats, voxel: float) -> None:
        self.voxel, self.points = voxel, _voxel_means(points, voxel)
        self.probes = self.points[thinned(len(self.points), PROBES)]
        self.tree = KDTree(self.points, balanced_tree=False, compact_nodes=False)
        self._planes = np.full((len(self.points), 4), np.nan)  # normal and roughness, fitted when first met

    def pairs(self, other: "Surface", motion: Floats, reach: float) -> Pairs:
        """For those probes of `other` that `motion` brings within `reach` of this one."""
        points = moved(motion, other.probes)
        distances, found = self.tree.query(points, distance_upper_bound=reach)
        near = np.isfinite(distances)
        points, nearest = points[near], np.asarray(found)[near]
        self._fit(np.unique(nearest[np.isnan(self._planes[nearest, 0])]))
        planes = self._planes[nearest]
        heights = dots(points - self.points[nearest], planes[:, :3])
        return Pairs(points, planes[:, :3], heights, np.asarray(distances)[near], planes[:, 3])

    def _fit(self, rows: Ints) -> None:
        count = min(NEIGHBOURS, len(self.points))
        around = self.points[np.reshape(self.tree.query(self.points[rows], count)[1], (-1, count))]
        around -= around.mean(1, keepdims=True)
        variances, axes = np.linalg.eigh(around.swapaxes(1, 2) @ around / count)
        self._planes[rows] = np.column_stack([axes[..., 0], variances[:, 0]])


def stepped(motion: Floats, step: Floats, pivot: Floats) -> Floats:
    """After a rotation vector about `pivot` and a translation, both in the frame that it leads to."""
    rotation = Rotation.from_rotvec(step[:3]).as_matrix()
    return rigid(rotation, pivot - rotation @ pivot + step[3:]) @ motion


def _voxel_means(points: Floats, voxel: float) -> Floats:
    cells = np.clip(np.floor(points / voxel), -(2**20), 2**20 - 1).astype(np.int64) + 2**20
    _, owners = np.unique(cells[:, 0] << 42 | cells[:, 1] << 21 | cells[:, 2], return_inverse=True)
    return np.column_stack([np.bincount(owners, axis) for axis in points.T]) / np.bincount(owners)[:, None]
