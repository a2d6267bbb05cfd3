"""The voxel pyramid for coarse-to-fine ICP: both clouds at several levels of detail."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from alongside.capture.scans.clouds import subsample
from alongside.capture.scans.surface import Correspondences, Surface
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import inverse

COARSEST = 1 / 4  # the largest voxel, as a fraction of the clouds' radius. Each level halves it
FEWEST_LEVELS, MOST_LEVELS = 3, 7
SAMPLE = 3000  # points from which a cloud's centre, radius and spacing are taken


class Direction(NamedTuple):
    """One direction of matching: sample points of one cloud, and the transform onto the other's planes."""

    samples: Floats
    planes: Surface
    motion: Floats

    def pairs(self, reach: float) -> Correspondences:
        return self.planes.pairs(self.samples, self.motion, reach)


class Level(NamedTuple):
    """Both clouds, downsampled to one voxel size."""

    source: Surface
    target: Surface

    @property
    def voxel(self) -> float:
        return self.source.voxel

    def directions(self, motion: Floats, samples: int) -> tuple[Direction, Direction]:
        """Return both directions of matching: the source onto the target, and the reverse."""
        return (
            Direction(self.source.samples(samples), self.target, motion),
            Direction(self.target.samples(samples), self.source, inverse(motion)),
        )


def pyramid(source: Floats, target: Floats, radius: float) -> list[Level]:
    """Build the levels, from the coarsest down to the point spacing of the denser cloud."""
    spacing = min(_spacing(source), _spacing(target))
    count = int(np.clip(np.log2(COARSEST * radius / spacing), FEWEST_LEVELS, MOST_LEVELS))
    levels = []
    for halvings in reversed(range(count)):
        voxel = COARSEST * radius / 2**halvings
        levels.append(level := Level(Surface(source, voxel), Surface(target, voxel)))
        source, target = level.source.points, level.target.points
    return levels[::-1]


def distinct_sample(points: Floats) -> Floats:
    sample = points[subsample(len(points), SAMPLE)]
    return sample[np.unique((sample * (1, np.e, np.pi)).sum(1), return_index=True)[1]]


def _spacing(points: Floats) -> float:
    """The usual distance between neighbours, from a sample. On a surface it falls as 1 / √points."""
    sample = distinct_sample(points)
    distances = np.asarray(KDTree(sample, balanced_tree=False).query(sample[::10], 2)[0])
    return float(np.median(distances[:, 1]) * np.sqrt(min(SAMPLE / len(points), 1)))
