"""A room's walls fit as well after a half turn. Only what stands in it tells which way round is right."""

from collections.abc import Iterator

import numpy as np

from alongside.capture.scans.icp import CLOSE, GLANCE, SEARCH, settle
from alongside.capture.scans.judging import NEAR, best_meeting, judge
from alongside.capture.scans.level import Level
from alongside.capture.scans.steps import stepped
from alongside.world.arrays import Floats

RIVALS = 3  # that are followed to the finest level
DEVIATIONS = 4  # of chance, by which a rival must have fewer clashes


def fits_better_turned(levels: list[Level], motion: Floats, margin: float) -> bool:
    """Whether some turn by right angles leaves clearly fewer clashes, and under `margin` times as many."""
    rough, fine = levels[1], levels[-1]

    def promise(motion: Floats) -> float:
        return best_meeting(rough, motion, GLANCE.probes).fitness()

    least = 0.85 * promise(motion)
    rivals = [settle(rough, turned, GLANCE) for turned in _turned(rough, motion)]
    for rival in sorted((one for one in rivals if promise(one) > least), key=promise)[-RIVALS:]:
        for level in levels[1:]:
            rival = settle(level, rival, known=[motion])
        (own, count), (other, other_count) = _clashes(fine, motion), _clashes(fine, rival)
        chance = np.sqrt(own / count + other / other_count)
        if other < min(margin * own, own - DEVIATIONS * chance) and not judge(fine, rival).fault():
            return True
    return False


def _clashes(level: Level, motion: Floats) -> tuple[float, int]:
    """The share of points near the other cloud that are off its planes, and how many are near."""
    heights = np.concatenate([way.pairs(NEAR).heights for way in level.ways(motion, CLOSE.probes)])
    count = max(len(heights), 1)
    return np.sum(np.abs(heights) > 1) / count, count


def _turned(level: Level, motion: Floats) -> Iterator[Floats]:
    """About the directions that the surfaces face most and least, through the middle of what meets.

    A quarter turn is tried only where the other two sides are alike in length.
    """
    pairs = level.ways(motion, SEARCH.probes)[0].pairs(2)
    if not len(pairs.heights):
        return
    axes = np.linalg.eigh(pairs.normals @ pairs.normals.T)[1].T
    low, high = np.quantile(axes @ pairs.points, (0.02, 0.98), axis=1)
    for number, axis in enumerate(axes):
        sides = np.delete(high - low, number)
        for quarters in (1, 2, 3) if sides.min() > 0.7 * sides.max() else (2,):
            yield stepped(
                motion, np.append(axis * quarters * np.pi / 2, np.zeros(3)), (low + high) / 2 @ axes
            )
