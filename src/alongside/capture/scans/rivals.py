"""Other fits than the one found.

A room's walls fit as well after a half turn. Only what stands in it tells which way round is right.
And a fit can slide along a wall until the side of one cupboard meets that of the next.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from alongside.capture.scans.icp import CLOSE, GLANCE, REACH, SEARCH, apart, settle
from alongside.capture.scans.judging import HELD_AGREEMENT, NEAR, Fit, best_meeting, judge
from alongside.capture.scans.level import Level
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import moved, rigid, shift, unit

RIVALS = 3  # that are followed to the finest level
DEVIATIONS = 4  # of chance, by which one fit must have fewer clashes than another to be the better
SLIDES = 5  # each way along an axis, REACH voxels apart
MORE_FITNESS = 0.03  # that is no chance: three standard errors of a share of the probes
RIVAL_AGREEMENT = 0.6  # of the fit's own
RIGHT_ANGLES = [  # the 23 turns that take a cube to itself
    turn for turn in Rotation.create_group("O").as_matrix().round() if np.trace(turn) < 3
]


def turned_fits(levels: list[Level], motion: Floats, *, anywhere: bool) -> Iterator[Floats]:
    """Where ICP ends from `motion` turned by right angles, if about as many points meet there.

    It is turned about the middle of what meets. With `anywhere`, it is also turned about the middle of both
    clouds, which takes a part of a room to the room's other end.
    """
    rough = levels[1]

    def promise(motion: Floats) -> float:
        return best_meeting(rough, motion, GLANCE.probes).fitness()

    least = 0.85 * promise(motion)
    rivals = [settle(rough, turned, GLANCE) for turned in _turned(rough, motion, anywhere)]
    for rival in sorted((one for one in rivals if promise(one) > least), key=promise)[-RIVALS:]:
        for level in levels[1:]:
            rival = settle(level, rival, known=[motion])
        if apart(levels[-1], rival, motion) > NEAR and not judge(levels[-1], rival).fault():
            yield rival


def has_slid(level: Level, motion: Floats, fit: Fit) -> bool:
    """Whether clearly more points meet in another firm fit, which a slide along the room's axes leads to.

    A slide that only adds to the overlap does not count, as few of the surfaces across its way then meet.
    """
    least_agreement = max(RIVAL_AGREEMENT * fit.agreement, HELD_AGREEMENT)
    least_fitness = fit.fitness + MORE_FITNESS
    axes = _axes(best_meeting(level, motion, SEARCH.probes).nearby.normals.T)
    for way, count in product([*axes, *-axes], range(1, SLIDES + 1)):
        rival = settle(level, shift(count * REACH * level.voxel * way) @ motion, GLANCE, [motion])
        if rival is not motion and best_meeting(level, rival, SEARCH.probes).fitness() > 0.9 * fit.fitness:
            other = judge(level, settle(level, rival, known=[motion]))
            if other.fitness > least_fitness and not other.fault(least_agreement):
                return True
    return False


def is_better(level: Level, motion: Floats, other: Floats, margin: float = 1) -> bool:
    """Whether `motion` leaves clearly fewer clashes than `other`, and under `margin` times as many."""
    (own, count), (others, other_count) = _clashes(level, motion), _clashes(level, other)
    chance = np.sqrt(own / count + others / other_count)
    return bool(own < min(margin * others, others - DEVIATIONS * chance))


def _clashes(level: Level, motion: Floats) -> tuple[float, int]:
    """The share of points near the other cloud that are off its planes, and how many are near."""
    heights = np.concatenate([way.pairs(NEAR).heights for way in level.ways(motion, CLOSE.probes)])
    count = max(len(heights), 1)
    return np.sum(np.abs(heights) > 1) / count, count


def _turned(level: Level, motion: Floats, anywhere: bool) -> Iterator[Floats]:
    """By each turn that takes a box around the points to itself, or nearly."""
    forward = level.ways(motion, SEARCH.probes)[0]
    pairs = forward.pairs(2)
    if not len(pairs.heights):
        return
    axes = _axes(pairs.normals.T)
    clouds = [pairs.points.T]
    if anywhere:
        clouds.append(np.vstack([moved(motion, forward.probes), level.target.probes(SEARCH.probes)]))
    boxes = [np.quantile(points @ axes.T, (0.02, 0.98), axis=0) for points in clouds]
    for low, high in boxes if np.abs(boxes[0] - boxes[-1]).max() > 2 * level.voxel else boxes[:1]:
        middle, sides = (low + high) / 2 @ axes, high - low
        for turn in (turn for turn in RIGHT_ANGLES if (np.abs(turn) @ sides > 0.7 * sides).all()):
            rotation = axes.T @ turn @ axes
            yield rigid(rotation, middle - rotation @ middle) @ motion


def _axes(normals: Floats) -> Floats:
    """Rows: the way that most surfaces face, the commonest way across that, and the third.

    The normals' principal axes would not do, as they are arbitrary where two walls have equal areas.
    """

    def commonest(ways: Floats) -> Floats:
        closeness = (ways @ ways.T) ** 2 > 0.97  # within 10°, whatever the sign
        alike = ways[closeness[closeness.sum(1).argmax()]]
        return np.asarray(np.linalg.eigh(alike.T @ alike)[1][:, -1])

    first = commonest(normals)
    across = np.cross(first, normals)
    across = across[np.linalg.norm(across, axis=1) > 0.7]
    second = commonest(unit(across)) if len(across) else np.linalg.svd(first[None])[2][1]
    return np.array([first, second, np.cross(first, second)])
