"""The second stage: point-to-plane ICP, from coarse to fine.

Each cloud's points are drawn to the other's planes, and a plane counts by how flat it is. A scanner's walls
therefore lead whether it is source or target, and not the planes through a semi-dense cloud's edges.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from alongside.capture.rigid import inverse, moved, shift
from alongside.capture.scans.clouds import thinned
from alongside.capture.scans.judging import agreement
from alongside.capture.scans.surface import Pairs, Surface, stepped
from alongside.world.arrays import Floats

COARSEST = 1 / 4  # voxel, as a share of the clouds' radius. Each level halves it
FEWEST_LEVELS, MOST_LEVELS = 3, 7
SEARCH_LEVELS = 4  # in which the fit is sought, and at the last of which it is judged. Finer ones polish it
REACH = 3  # voxels, within which points are paired
MOST_STEPS = 25


class Level(NamedTuple):
    source: Surface
    target: Surface

    @property
    def voxel(self) -> float:
        return self.source.voxel

    def pairs(self, motion: Floats, reach: float) -> tuple[Pairs, Pairs]:
        """The source's points on the target's planes, and the reverse."""
        reach *= self.voxel
        return (
            self.target.pairs(self.source, motion, reach),
            self.source.pairs(self.target, inverse(motion), reach),
        )


def pyramid(source: Floats, target: Floats, radius: float) -> list[Level]:
    """Coarsest first, down to where the denser cloud has no more detail."""
    spacing = min(_spacing(source), _spacing(target))
    count = int(np.clip(np.log2(COARSEST * radius / spacing), FEWEST_LEVELS, MOST_LEVELS))
    levels = []
    for halvings in reversed(range(count)):
        voxel = COARSEST * radius / 2**halvings
        levels.append(level := Level(Surface(source, voxel), Surface(target, voxel)))
        source, target = level.source.points, level.target.points
    return levels[::-1]


def search(levels: list[Level], start: Floats) -> Floats:
    """The start enters at each level: coarse ones reach far, but drag it away if clouds overlap in part."""
    motions: list[Floats] = []
    for level in levels:
        found: list[Floats] = []
        for motion in [*motions, start]:
            settled = settle(level, motion, found)
            found += [] if any(settled is known for known in found) else [settled]
        motions = best_first(level, found)[:2]
    return motions[0]


def search_around(level: Level, start: Floats) -> Floats:
    """For a fit that few surfaces hold, and that the coarse levels lose: from places around the start."""
    found: list[Floats] = []
    for way in np.vstack([np.eye(3), -np.eye(3)]):
        found.append(settle(level, shift(REACH * level.voxel * way) @ start, found))
    return best_first(level, found)[0]


def best_first(level: Level, motions: list[Floats]) -> list[Floats]:
    return sorted(motions, key=lambda motion: -agreement(*level, motion)) if motions[1:] else motions


def polish(levels: list[Level], motion: Floats) -> Floats:
    """For as long as the clouds share the detail. Below that, ICP would align their sampling patterns."""
    paired = _paired(levels[0], motion)
    for level in levels:
        if _paired(level, motion) < 0.8 * paired:
            break
        motion = settle(level, motion, patience=3)
    return motion


def _paired(level: Level, motion: Floats) -> float:
    return max(
        len(pairs.points) / len(cloud.probes)
        for pairs, cloud in zip(level.pairs(motion, 1), level, strict=True)
    )


def settle(level: Level, motion: Floats, known: Sequence[Floats] = (), patience: int = 1) -> Floats:
    """Gauss-Newton steps. On the way to a result that is `known`, it gives that one."""
    marks = level.source.probes[:: max(len(level.source.probes) // 50, 1)]
    for _ in range(patience * MOST_STEPS):
        for other in known:
            if _apart(motion, other, marks) < level.voxel:
                return other
        forward, backward = level.pairs(motion, REACH)
        turned = backward.normals @ motion[:3, :3].T
        backward = backward._replace(points=moved(motion, backward.points), normals=-turned)
        pairs = Pairs(*map(np.concatenate, zip(forward, backward, strict=True)))
        if len(pairs.points) < 6:
            break
        # Geman-McClure on the height, and a fade with distance for what lies beyond the other's edge.
        trust = (1 + (pairs.heights / level.voxel) ** 2) ** -2 * (
            1 - (pairs.distances / (REACH * level.voxel)) ** 2
        )
        weights = trust / (pairs.roughness + (level.voxel / 10) ** 2)
        pivot = np.average(pairs.points, 0, weights)
        slopes = pairs.slopes(pivot) / np.repeat([level.voxel, 1], 3)
        weighted = slopes.T * weights
        step = np.linalg.lstsq(weighted @ slopes, -weighted @ pairs.heights, rcond=1e-9)[0]
        before, motion = motion, stepped(motion, step / np.repeat([level.voxel, 1], 3), pivot)
        if _apart(motion, before, marks) < level.voxel / 100 / patience:
            break
    return motion


def _apart(one: Floats, other: Floats, marks: Floats) -> float:
    return float(np.linalg.norm(moved(one, marks) - moved(other, marks), axis=1).mean())


def _spacing(points: Floats) -> float:
    """Between neighbours. On a surface it falls with the root of their number, so a sample tells."""
    sample = np.unique(points[thinned(len(points), 10_000)], axis=0)
    distances = np.asarray(KDTree(sample).query(sample[::10], 2)[0])
    return float(np.median(distances[:, 1]) * np.sqrt(min(10_000 / len(points), 1)))
