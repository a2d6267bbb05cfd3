"""Searching for other alignments (fits) of two point clouds that are as good as the one ICP found.

A room's walls fit as well after a half turn. Only what stands in it tells which way round is right. And a fit
can slide along a wall until the side of one cupboard meets that of the next.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from alongside.capture.scans.fit_quality import HELD_AGREEMENT, NEAR, FitQuality, best_overlap, measure_fit
from alongside.capture.scans.icp import QUICK, REACH, SEARCH, THOROUGH, distance_between, run_icp
from alongside.capture.scans.pyramid import Level
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import moved, rigid, shift, unit

ALTERNATIVES = 3  # that are followed to the finest level
DEVIATIONS = 4  # standard errors by which one fit must have fewer mismatches than another to be the better
SLIDES = 5  # each way along an axis, REACH voxels apart
MORE_FITNESS = 0.03  # that counts as clearly more: three standard errors
ALTERNATIVE_AGREEMENT = 0.6  # of the fit's own
RIGHT_ANGLES = [  # the 23 turns that take a cube to itself
    turn for turn in Rotation.create_group("O").as_matrix().round() if np.trace(turn) < 3
]


def rotated_fits(levels: list[Level], motion: Floats, *, anywhere: bool) -> Iterator[Floats]:
    """Yield the other good fits that ICP reaches when `motion` is first rotated by right angles.

    The rotation is about the centre of the overlap. With `anywhere`, it is also about the centre of both
    clouds, which takes a part of a room to the room's other end.
    """
    rough = levels[1]

    def rough_fitness(motion: Floats) -> float:
        return best_overlap(rough, motion, QUICK.samples).fitness()

    least = 0.85 * rough_fitness(motion)
    alternatives = [run_icp(rough, turned, QUICK) for turned in _rotations(rough, motion, anywhere)]
    for alternative in sorted((one for one in alternatives if rough_fitness(one) > least), key=rough_fitness)[
        -ALTERNATIVES:
    ]:
        for level in levels[1:]:
            alternative = run_icp(level, alternative, known=[motion])
        if (
            distance_between(levels[-1], alternative, motion) > NEAR
            and not measure_fit(levels[-1], alternative).fault()
        ):
            yield alternative


def has_slid(level: Level, motion: Floats, fit: FitQuality) -> bool:
    """Whether sliding along the room's axes leads to another good fit, in which clearly more points meet.

    A slide that only adds overlap does not count, since the surfaces that face along it then disagree.
    """
    least_agreement = max(ALTERNATIVE_AGREEMENT * fit.agreement, HELD_AGREEMENT)
    least_fitness = fit.fitness + MORE_FITNESS
    axes = _axes(best_overlap(level, motion, SEARCH.samples).nearby.normals.T)
    for direction, count in product([*axes, *-axes], range(1, SLIDES + 1)):
        alternative = run_icp(level, shift(count * REACH * level.voxel * direction) @ motion, QUICK, [motion])
        if (
            alternative is not motion
            and best_overlap(level, alternative, SEARCH.samples).fitness() > 0.9 * fit.fitness
        ):
            other = measure_fit(level, run_icp(level, alternative, known=[motion]))
            if other.fitness > least_fitness and not other.fault(least_agreement):
                return True
    return False


def is_better(level: Level, motion: Floats, other: Floats, margin: float = 1) -> bool:
    """Whether `motion` leaves clearly fewer mismatches than `other`, and under `margin` times as many."""
    (own, count), (others, other_count) = _mismatches(level, motion), _mismatches(level, other)
    chance = np.sqrt(own / count + others / other_count)
    return bool(own < min(margin * others, others - DEVIATIONS * chance))


def _mismatches(level: Level, motion: Floats) -> tuple[float, int]:
    """Of the points near the other cloud: the fraction that is off its planes, and how many are near."""
    residuals = np.concatenate(
        [direction.pairs(NEAR).residuals for direction in level.directions(motion, THOROUGH.samples)]
    )
    count = max(len(residuals), 1)
    return np.sum(np.abs(residuals) > 1) / count, count


def _rotations(level: Level, motion: Floats, anywhere: bool) -> Iterator[Floats]:
    """Yield `motion` rotated in each way that nearly maps the points' bounding box onto itself."""
    forward = level.directions(motion, SEARCH.samples)[0]
    pairs = forward.pairs(2)
    if not len(pairs.residuals):
        return
    axes = _axes(pairs.normals.T)
    clouds = [pairs.points.T]
    if anywhere:
        clouds.append(np.vstack([moved(motion, forward.samples), level.target.samples(SEARCH.samples)]))
    boxes = [np.quantile(points @ axes.T, (0.02, 0.98), axis=0) for points in clouds]
    for low, high in boxes if np.abs(boxes[0] - boxes[-1]).max() > 2 * level.voxel else boxes[:1]:
        middle, sides = (low + high) / 2 @ axes, high - low
        for turn in (turn for turn in RIGHT_ANGLES if (np.abs(turn) @ sides > 0.7 * sides).all()):
            rotation = axes.T @ turn @ axes
            yield rigid(rotation, middle - rotation @ middle) @ motion


def _axes(normals: Floats) -> Floats:
    """The room's axes, as rows: the commonest normal, the commonest one across it, and the third.

    The normals' principal axes would not do, as they are arbitrary where two walls have equal areas.
    """

    def commonest(directions: Floats) -> Floats:
        closeness = (directions @ directions.T) ** 2 > 0.97  # within 10°, whatever the sign
        alike = directions[closeness[closeness.sum(1).argmax()]]
        return np.asarray(np.linalg.eigh(alike.T @ alike)[1][:, -1])

    first = commonest(normals)
    across = np.cross(first, normals)
    across = across[np.linalg.norm(across, axis=1) > 0.7]
    second = commonest(unit(across)) if len(across) else np.linalg.svd(first[None])[2][1]
    return np.array([first, second, np.cross(first, second)])
