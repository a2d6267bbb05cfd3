"""The second stage: point-to-plane ICP, from coarse to fine.

Each cloud's points are drawn to the other's planes, and a plane counts by how flat it is. A scanner's walls
therefore lead whether it is source or target, and not the planes through a semi-dense cloud's edges.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alongside.capture.scans.judging import agreement
from alongside.capture.scans.level import Level
from alongside.capture.scans.steps import carrying, stepped
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import moved, shift

SEARCH_LEVELS = 4  # in which the fit is sought, and at the last of which it is judged. Finer ones polish it
REACH = 3  # voxels, within which points are paired
SHARED = 0.9  # of the pairs must still lie within a voxel at a finer level
FLAT = 0.1  # voxels of roughness, below which a plane counts no more


class Effort(NamedTuple):
    probes: int  # of each cloud
    steps: int  # at most
    still: float  # voxels. A step that moves the cloud less is the last


GLANCE, SEARCH, CLOSE = Effort(100, 4, 0.1), Effort(400, 25, 0.03), Effort(3000, 50, 0.01)


def search(levels: list[Level], start: Floats) -> Floats:
    """The start enters at each level: coarse ones reach far, but drag it away if clouds overlap in part."""
    motions: list[Floats] = []
    for level in levels:
        motions = _best_first(level, [*motions, start])[:2]
    return motions[0]


def search_around(level: Level, start: Floats) -> Floats:
    """For a fit that few surfaces hold, and that the coarse levels lose: from places around the start."""
    ways = np.vstack([np.eye(3), -np.eye(3)])
    return _best_first(level, [shift(REACH * level.voxel * way) @ start for way in ways], CLOSE)[0]


def polish(levels: list[Level], motion: Floats) -> Floats:
    """For as long as the clouds share the detail. Below that, ICP would align their sampling patterns."""
    last, paired = levels[0], _paired(levels[0], motion)
    for level in levels[1:]:
        if _paired(level, motion) < SHARED * paired:
            break
        last, motion = level, settle(level, motion)
    return settle(last, motion, CLOSE)


def settle(level: Level, motion: Floats, effort: Effort = SEARCH, known: Sequence[Floats] = ()) -> Floats:
    """Gauss-Newton steps. On the way to a result that is `known`, it gives that one."""
    for _ in range(effort.steps):
        for other in known:
            if apart(level, motion, other) < 1:
                return other
        before, motion = motion, _step(level, motion, effort.probes)
        if apart(level, motion, before) < effort.still:
            break
    return motion


def _step(level: Level, motion: Floats, probes: int) -> Floats:
    forward, backward = (way.pairs(REACH) for way in level.ways(motion, probes))
    if not len(forward.heights) or len(forward.heights) + len(backward.heights) < 6:
        return motion
    pivot, hessian, gradient = forward.points.mean(1), np.zeros((6, 6)), np.zeros(6)
    units = np.array([[1], [1], [1], [level.voxel], [level.voxel], [level.voxel]]) / level.voxel
    for pairs, carry in ((forward, carrying(np.eye(4), pivot)), (backward, -carrying(motion, pivot))):
        # Geman-McClure on the height, and a fade with distance for what lies beyond the other's edge.
        trust = (REACH**2 - pairs.distances**2) / (1 + pairs.heights**2) ** 2
        weighted, scaled = pairs.slopes * (trust / (pairs.roughness + FLAT**2)), units * carry
        hessian += scaled @ (weighted @ pairs.slopes.T) @ scaled.T
        gradient += scaled @ (weighted @ pairs.heights)
    step = np.linalg.lstsq(hessian, -gradient, rcond=1e-9)[0]
    return stepped(motion, step * units[:, 0] * level.voxel, pivot)


def _best_first(level: Level, starts: list[Floats], effort: Effort = SEARCH) -> list[Floats]:
    """The different places at which they settle."""
    found: list[Floats] = []
    for start in starts:
        settled = settle(level, start, effort, found)
        found += [] if any(settled is known for known in found) else [settled]
    return sorted(found, key=lambda motion: -agreement(level, motion)) if found[1:] else found


def _paired(level: Level, motion: Floats) -> float:
    return max(len(way.pairs(1).heights) / len(way.probes) for way in level.ways(motion, SEARCH.probes))


def apart(level: Level, one: Floats, other: Floats) -> float:
    """In voxels: the root mean square of the distances between where two motions take the source."""
    gaps = moved(one - other, level.source.probes(50))
    return float(np.sqrt(np.vdot(gaps, gaps) / len(gaps))) / level.voxel
