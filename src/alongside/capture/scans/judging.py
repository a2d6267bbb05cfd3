"""Whether a fit is right. ICP always ends somewhere, and a floor alone makes a wrong end look half good."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from alongside.capture.rigid import inverse
from alongside.capture.scans.surface import Pairs, Surface, stepped
from alongside.world.arrays import Floats, Mask

NEAR = 6  # voxels from the other cloud, within which a point is expected to lie on it
SLIDE = 3  # voxels by which a fit is moved to see whether it gets worse
FEWEST_PAIRS = 30


class Fit(NamedTuple):
    """Of one cloud's points on the other's planes, whichever way round is better."""

    fitness: float  # the share that lies on them
    agreement: float  # that share among those nearby, on the surfaces that face the worst way
    grip: float  # the part of that share among those nearby that is lost in the easiest slide or turn
    rmse: float  # m, of those that lie on them


def judge(source: Surface, target: Surface, motion: Floats) -> Fit:
    fits = _one_way(source, target, motion), _one_way(target, source, inverse(motion))
    return max(fits, key=lambda fit: fit.fitness)


def agreement(source: Surface, target: Surface, motion: Floats) -> float:
    """As `judge` gives it, without the rest."""
    ways = (source, target, motion), (target, source, inverse(motion))
    return max(_on_planes(*way)[2:] for way in ways)[1]


def _one_way(cloud: Surface, planes: Surface, motion: Floats) -> Fit:
    pairs, on, fitness, agreement = _on_planes(cloud, planes, motion)
    if not agreement:
        return Fit(fitness, 0, 0, 0)
    pivot = pairs.points[on].mean(0)
    scales = np.repeat([np.sqrt(pairs.points[on].var(0).sum()), 1], 3)  # so that a turn is in metres too
    slopes = pairs.slopes(pivot)[on] / scales
    easiest = np.linalg.eigh(slopes.T @ slopes)[1].T[:3] * SLIDE * planes.voxel / scales
    slid = [
        [_on_planes(cloud, planes, stepped(motion, sign * step, pivot))[1] for sign in (1, -1)]
        for step in easiest
    ]
    kept = max(sum(map(np.sum, both)) / max(sum(map(len, both)), 1) for both in slid) / on.mean()
    return Fit(fitness, agreement, float(1 - kept), float(np.sqrt(np.mean(pairs.heights[on] ** 2))))


def _on_planes(cloud: Surface, planes: Surface, motion: Floats) -> tuple[Pairs, Mask, float, float]:
    """The nearby points, which of them lie on the planes, the fitness and the agreement."""
    pairs = planes.pairs(cloud, motion, NEAR * planes.voxel)
    on = (np.abs(pairs.heights) < planes.voxel / 2) & (pairs.distances < 2 * planes.voxel)
    fitness = float(on.sum() / len(cloud.probes))
    if on.sum() < FEWEST_PAIRS:
        return pairs, on, fitness, 0
    # The least, over directions u, of sum (n·u)² over the points that lie on planes, by that over all.
    facing, all_facing = (normals.T @ normals + np.eye(3) for normals in (pairs.normals[on], pairs.normals))
    return pairs, on, fitness, float(eigh(facing, all_facing, eigvals_only=True)[0])
