"""Both stages together, and refusing what does not fit."""

from collections.abc import Iterator
from itertools import groupby, islice, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.capture.rigid import shift
from alongside.capture.scans.clouds import Cloud, thinned
from alongside.capture.scans.estimates import Start, checked_estimates, starts_from
from alongside.capture.scans.icp import (
    SEARCH_LEVELS,
    Level,
    best_first,
    polish,
    pyramid,
    search,
    search_around,
    settle,
)
from alongside.capture.scans.judging import FEWEST_PAIRS, Fit, judge
from alongside.capture.scans.surface import stepped
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, as_array

MOST_POINTS = 1_000_000  # of a cloud are used. More would fall into the same voxels
MOST_STARTS = 8
LEAST_FITNESS, LEAST_AGREEMENT, LEAST_GRIP = 0.15, 0.5, 0.06


class Alignment(NamedTuple):
    transform: Floats  # (4, 4), from source to target
    fit: Fit
    tolerance: float  # m from a plane, within which a point lies on it
    initial: Floats  # (4, 4), where ICP started
    inliers: tuple[int, ...]  # the estimates whose average that is, from 0


class PoorFitError(AlongsideError):
    def __init__(self, message: str, alignment: Alignment) -> None:
        super().__init__(message)
        self.alignment = alignment  # to look at, and not to use


class _Centred(NamedTuple):
    """Far from the origin, turns about it would drown in rounding."""

    points: Floats
    centre: Floats
    radius: float  # within which half the points lie


def align(
    source: Cloud | ArrayLike, target: Cloud | ArrayLike, estimates: ArrayLike | None = None
) -> Alignment:
    """The rigid transform from `source` to `target`, starting from `estimates` of it or from the identity."""
    given = np.eye(4)[None] if estimates is None else checked_estimates("estimates", estimates)
    one, other = _centred("source", source), _centred("target", target)
    levels = pyramid(one.points, other.points, min(one.radius, other.radius))
    coarse, leave, enter = levels[:SEARCH_LEVELS], shift(-one.centre), shift(other.centre)

    def attempt(start: Start) -> tuple[Fit, Floats, Start]:
        first = shift(-other.centre) @ start.transform @ shift(one.centre)
        fit = judge(*coarse[-1], motion := search(coarse, first))
        if _fault(fit) and fit.fitness > 2 * LEAST_FITNESS:
            fit = judge(*coarse[-1], motion := search_around(coarse[-1], first))
        return fit, motion, start

    attempts: list[tuple[Fit, Floats, Start]] = []
    starts = islice(starts_from(given, one.centre, one.radius), MOST_STARTS)
    for _, equals in groupby(starts, lambda start: start.members.sum()):
        attempts += map(attempt, equals)
        if not all(_fault(fit) for fit, *_ in attempts):
            break
    fit, motion, start = max(attempts, key=lambda one: (not _fault(one[0]), one[0].agreement))
    fault = _fault(fit) or (estimates is None and _better_turned(coarse, motion, fit))
    if not fault:
        motion = polish(levels[len(coarse) - 1 :], motion)
    inliers = () if estimates is None else tuple(np.flatnonzero(start.members).tolist())
    alignment = Alignment(enter @ motion @ leave, fit, coarse[-1].voxel / 2, start.transform, inliers)
    if fault:
        if fault != _LOOSE:
            fault += " Give better estimates" if estimates is not None else " Give a start"
            fault += " with --estimates (estimates=) or --images, and check that both show one place"
            fault += f" in one unit: their radii are {one.radius:.3g} and {other.radius:.3g}."
        raise PoorFitError(fault, alignment)
    return alignment


_LOOSE = (
    "The fit is not fixed: the clouds can slide or turn on each other, as a lone wall or a bare corridor "
    "can. Use clouds that share surfaces facing three ways."
)


def _fault(fit: Fit) -> str:
    if fit.fitness < LEAST_FITNESS:
        return f"The fit is poor: only {fit.fitness:.0%} of the points meet, and {LEAST_FITNESS:.0%} must."
    if fit.agreement < LEAST_AGREEMENT:
        return (
            f"The fit is poor: where the clouds overlap, only {fit.agreement:.0%} of the points on surfaces "
            f"that face one way meet, and {LEAST_AGREEMENT:.0%} must."
        )
    return _LOOSE if fit.grip < LEAST_GRIP else ""


def _better_turned(levels: list[Level], motion: Floats, fit: Fit) -> str:
    """A room's walls fit as well after a half turn, and the identity is no evidence of which way is right."""
    if fit.agreement > 0.95:
        return ""
    rough = levels[1]
    rivals = [settle(rough, turned) for turned in _turned(rough, motion)]
    for rival in best_first(rough, rivals)[:2]:
        for level in levels[2:]:
            rival = settle(level, rival)
        if not _fault(other := judge(*levels[-1], rival)) and other.agreement > fit.agreement + 0.05:
            return "The fit is a wrong one: the source fits better when it is turned round."
    return ""


def _turned(level: Level, motion: Floats) -> Iterator[Floats]:
    """By right angles about the directions that the surfaces face most and least."""
    pairs = level.pairs(motion, 2)[0]
    axes = np.linalg.eigh(pairs.normals.T @ pairs.normals)[1].T
    for axis, quarters in product(axes, (1, 2, 3)):
        yield stepped(motion, np.append(axis * quarters * np.pi / 2, np.zeros(3)), pairs.points.mean(0))


def usable_points(name: str, cloud: Any, most: int) -> Floats:
    """At most `most`, and without those that a scanner marks as missed: not finite, or all zero."""
    points = cloud.points if isinstance(cloud, Cloud) else cloud
    if isinstance(points, np.ndarray) and points.ndim == 2:
        points = points[thinned(len(points), most)]
    with np.errstate(invalid="ignore"):
        points = as_array(f"The {name}", points, ("points", 3))
    size = np.abs(points).max(1)
    return np.compress((size > 0) & (size < 1e12), points, axis=0)


def _centred(name: str, cloud: Any) -> _Centred:
    points = usable_points(name, cloud, MOST_POINTS)
    sample = np.unique(points[thinned(len(points), 10_000)], axis=0)
    if len(sample) < FEWEST_PAIRS:
        raise AlongsideError(
            f"The {name} has {len(sample)} distinct points, and a fit needs {FEWEST_PAIRS}. Export it again."
        )
    centre = np.median(sample, axis=0)
    return _Centred(points - centre, centre, float(np.median(np.linalg.norm(sample - centre, axis=1))))
