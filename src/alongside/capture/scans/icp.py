"""The second stage: point-to-plane ICP, from coarse to fine.

Each cloud's points are drawn to the other's planes, and a plane counts by how flat it is. A scanner's walls
therefore lead whether it is source or target, and not the planes through a semi-dense cloud's edges.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alongside.capture.scans.fit_quality import agreement
from alongside.capture.scans.pyramid import Level
from alongside.capture.scans.twists import apply_twist, jacobian_transform
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import moved, shift

SEARCH_LEVELS = 4  # in which the fit is sought, and at the last of which it is judged. Finer ones refine it
REACH = 3  # voxels, within which points are paired
SHARED = 0.9  # of the pairs must still lie within a voxel at a finer level
FLAT = 0.1  # voxels of roughness, below which a plane counts no more


class Effort(NamedTuple):
    """How long ICP runs."""

    samples: int  # points of each cloud
    steps: int  # at most
    still: float  # voxels. A step that moves the cloud less is the last


QUICK, SEARCH, THOROUGH = Effort(100, 4, 0.1), Effort(400, 25, 0.03), Effort(3000, 50, 0.01)


def search(levels: list[Level], start: Floats) -> Floats:
    """Run ICP from coarse to fine.

    Each level tries `start` afresh too: coarse levels converge from far away, but can drag a good start off
    if the clouds overlap only in part.
    """
    motions: list[Floats] = []
    for level in levels:
        motions = _best_first(level, [*motions, start])[:2]
    return motions[0]


def search_around(level: Level, start: Floats) -> Floats:
    """Run ICP from six shifts of `start`, for a fit that few surfaces constrain and coarse levels lose."""
    directions = np.vstack([np.eye(3), -np.eye(3)])
    return _best_first(
        level, [shift(REACH * level.voxel * direction) @ start for direction in directions], THOROUGH
    )[0]


def refine(levels: list[Level], motion: Floats) -> Floats:
    """Go on to finer levels while both clouds have that detail. Below it, ICP would align mere noise."""
    last, paired = levels[0], _paired(levels[0], motion)
    for level in levels[1:]:
        if _paired(level, motion) < SHARED * paired:
            break
        last, motion = level, run_icp(level, motion)
    return run_icp(last, motion, THOROUGH)


def run_icp(level: Level, motion: Floats, effort: Effort = SEARCH, known: Sequence[Floats] = ()) -> Floats:
    """Take Gauss-Newton steps. If they come near a `known` result, stop and return that one."""
    for _ in range(effort.steps):
        for other in known:
            if distance_between(level, motion, other) < 1:
                return other
        before, motion = motion, _step(level, motion, effort.samples)
        if distance_between(level, motion, before) < effort.still:
            break
    return motion


def _step(level: Level, motion: Floats, samples: int) -> Floats:
    forward, backward = (direction.pairs(REACH) for direction in level.directions(motion, samples))
    if not len(forward.residuals) or len(forward.residuals) + len(backward.residuals) < 6:
        return motion
    pivot, hessian, gradient = forward.points.mean(1), np.zeros((6, 6)), np.zeros(6)
    units = np.array([[1], [1], [1], [level.voxel], [level.voxel], [level.voxel]]) / level.voxel
    for pairs, carry in (
        (forward, jacobian_transform(np.eye(4), pivot)),
        (backward, -jacobian_transform(motion, pivot)),
    ):
        # Geman-McClure weights, and a fade with distance for what lies beyond the other's edge.
        weights = (REACH**2 - pairs.distances**2) / (1 + pairs.residuals**2) ** 2
        weighted, scaled = pairs.jacobians * (weights / (pairs.roughness + FLAT**2)), units * carry
        hessian += scaled @ (weighted @ pairs.jacobians.T) @ scaled.T
        gradient += scaled @ (weighted @ pairs.residuals)
    step = np.linalg.lstsq(hessian, -gradient, rcond=1e-9)[0]
    return apply_twist(motion, step * units[:, 0] * level.voxel, pivot)


def _best_first(level: Level, starts: list[Floats], effort: Effort = SEARCH) -> list[Floats]:
    """Run ICP from each start. Return the distinct results, the best first."""
    found: list[Floats] = []
    for start in starts:
        settled = run_icp(level, start, effort, found)
        found += [] if any(settled is known for known in found) else [settled]
    return sorted(found, key=lambda motion: -agreement(level, motion)) if found[1:] else found


def _paired(level: Level, motion: Floats) -> float:
    return max(
        len(direction.pairs(1).residuals) / len(direction.samples)
        for direction in level.directions(motion, SEARCH.samples)
    )


def distance_between(level: Level, one: Floats, other: Floats) -> float:
    """The root mean square distance, in voxels, between where two transforms put the source."""
    gaps = moved(one - other, level.source.samples(50))
    return float(np.sqrt(np.vdot(gaps, gaps) / len(gaps))) / level.voxel
