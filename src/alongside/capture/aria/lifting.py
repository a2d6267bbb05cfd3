"""Lifting a 2-D box in the picture to a 3-D box in the world, using the point cloud.

A cloud has no occlusion, so the box also holds the table under the object and the wall behind it. Planes that
continue around the box are dropped, and of the rest, the nearest cluster that fills it is kept. If nothing
stands out from the planes, as with a drawer or a poster, the front surface is kept.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from alongside.capture.aria.camera import Camera
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.transforms.matrices import dots, inverse, moved

SURROUND = 1.8  # the size of the frame around the box in which planes are sought, in boxes
ON_PLANE = 0.015  # m for each metre of range, and at least that
MOST_PLANES, FEWEST_POINTS, MOST_POINTS = 6, 6, 3000
GRID = 4  # cells a side, by which a cluster's fraction of the box is counted


class WorldBox(NamedTuple):
    """An axis-aligned box in the world, around the object's points that the glasses have mapped."""

    centre: Floats
    size: Floats
    points: Floats  # (n, 3)
    flush: bool  # nothing stood out: this is the surface in the box, and an unmapped object may be before it


def lift_box(box: Floats, camera: Camera, world_from_camera: Floats, cloud: Floats) -> WorldBox | None:
    """`box` is left, top, width and height, as fractions. None if too few points lie in it."""
    rng = np.random.default_rng(0)
    points = moved(inverse(world_from_camera), cloud)
    places = (camera.project(points) - box[:2]) / box[2:] * 2 - 1  # from -1 to 1 within the box
    out = np.abs(places).max(1)
    inside, around = (
        rng.permutation(np.flatnonzero(zone))[: 4 * MOST_POINTS]
        for zone in (out <= 1, (out > 1.1) & (out < SURROUND))
    )
    standing = inside[~_background(points[inside], points[around], places[around], rng)]
    width = np.sqrt(box[2] * box[3]) * camera.size / camera.lens[0]  # rad
    for flush, rows, find in ((False, standing[:MOST_POINTS], _nearest_cluster), (True, inside, _front)):
        if len(rows) >= FEWEST_POINTS and (kept := find(points[rows], places[rows], width)) is not None:
            low, high = np.quantile(own := cloud[rows[kept]], (0.02, 0.98), axis=0)
            return WorldBox((low + high) / 2, high - low, own, flush)
    return None


def _background(points: Floats, around: Floats, places: Floats, rng: np.random.Generator) -> Mask:
    """Which `points` lie on a plane of those `around` the box, or behind one that surrounds it."""
    dropped = np.zeros(len(points), bool)
    for _ in range(MOST_PLANES):
        if len(around) < 2 * FEWEST_POINTS:
            break
        origin, normal = _largest_plane(around, rng)
        on = np.abs((around - origin) @ normal) < _tolerance(around)
        sides = np.array([(sign * places[on] > 1).sum(0) for sign in (1, -1)]) >= 3
        if on.sum() >= 2 * FEWEST_POINTS and sides.all(0).any():
            heights = (points - origin) @ normal  # towards the camera
            dropped |= (heights if sides.all() else np.abs(heights)) < _tolerance(points)
        around, places = around[~on], places[~on]
    return dropped


def _largest_plane(points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """By RANSAC and then least squares: a point on it, and its normal on the camera's side."""
    a, b, c = points[rng.integers(len(points), size=(3, 300))]
    normals, sample = np.cross(b - a, c - a), points[:1000]
    heights = np.abs(normals @ sample.T - dots(normals, a)[:, None])
    on = heights < np.linalg.norm(normals, axis=1, keepdims=True) * _tolerance(sample) / 2
    best = sample[on[on.sum(1).argmax()]] if on.any() else sample
    origin = best.mean(0)
    normal = np.linalg.eigh((best - origin).T @ (best - origin))[1][:, 0]
    return origin, -normal * np.copysign(1, normal @ origin)


def _tolerance(points: Floats) -> Floats:
    return np.asarray(ON_PLANE * np.maximum(np.linalg.norm(points, axis=1), 1))


def _nearest_cluster(points: Floats, places: Floats, width: float) -> Mask | None:
    ranges = np.linalg.norm(points, axis=1)
    # Neighbours are linked mainly by range, in widths of the box, since a bare face leaves a hole across it.
    spread = np.column_stack([places / 4, np.log(ranges) / min(width, 0.5)])
    distances, neighbours = map(np.asarray, KDTree(spread).query(spread, 10, distance_upper_bound=0.25))
    rows, columns = np.nonzero(np.isfinite(distances))
    links = coo_array((np.ones(len(rows)), (rows, neighbours[rows, columns])), shape=(len(points),) * 2)
    labels = connected_components(links, directed=False)[1]
    cells = _cells(places)
    clusters = [labels == label for label in np.flatnonzero(np.bincount(labels) >= FEWEST_POINTS)]
    filled = [len(np.unique(cells[cluster])) for cluster in clusters]
    enough = max(GRID, max(filled, default=0) / 2)
    clusters = [cluster for cluster, count in zip(clusters, filled, strict=True) if count >= enough]
    return min(clusters, key=lambda cluster: np.median(ranges[cluster]), default=None)


def _front(points: Floats, places: Floats, width: float) -> Mask | None:
    """Choose the points near the front surface's range: the median, over grid cells, of the nearest one."""
    ranges, cells = np.linalg.norm(points, axis=1), _cells(places)
    fronts = np.full(GRID**2, np.inf)
    np.minimum.at(fronts, cells, ranges)
    if len(hit := fronts[np.isfinite(fronts)]) < GRID:
        return None
    depth = np.quantile(hit, 0.5, method="lower")
    kept = np.abs(ranges - depth) < np.maximum(depth * width / 3, _tolerance(points))
    return kept if kept.sum() >= FEWEST_POINTS else None


def _cells(places: Floats) -> Ints:
    return np.asarray(np.minimum((places + 1) / 2 * GRID, GRID - 1).astype(int) @ (GRID, 1))
