"""Two clouds at one level of detail, and the pyramid of such levels."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from alongside.capture.scans.clouds import thinned
from alongside.capture.scans.surface import Pairs, Surface
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import inverse

COARSEST = 1 / 4  # voxel, as a share of the clouds' radius. Each level halves it
FEWEST_LEVELS, MOST_LEVELS = 3, 7
SAMPLE = 3000  # points from which a cloud's centre, radius and spacing are taken


class Way(NamedTuple):
    """One cloud's points on the other's planes."""

    probes: Floats
    planes: Surface
    motion: Floats

    def pairs(self, reach: float) -> Pairs:
        return self.planes.pairs(self.probes, self.motion, reach)


class Level(NamedTuple):
    source: Surface
    target: Surface

    @property
    def voxel(self) -> float:
        return self.source.voxel

    def ways(self, motion: Floats, probes: int) -> tuple[Way, Way]:
        """The source on the target, and the reverse."""
        return (
            Way(self.source.probes(probes), self.target, motion),
            Way(self.target.probes(probes), self.source, inverse(motion)),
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


def distinct_sample(points: Floats) -> Floats:
    sample = points[thinned(len(points), SAMPLE)]
    return sample[np.unique((sample * (1, np.e, np.pi)).sum(1), return_index=True)[1]]


def _spacing(points: Floats) -> float:
    """Between neighbours. On a surface it falls with the root of their number, so a sample tells."""
    sample = distinct_sample(points)
    distances = np.asarray(KDTree(sample, balanced_tree=False).query(sample[::10], 2)[0])
    return float(np.median(distances[:, 1]) * np.sqrt(min(SAMPLE / len(points), 1)))
