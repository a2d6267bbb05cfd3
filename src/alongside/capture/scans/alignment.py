"""Both stages together, and refusing what does not fit."""

from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.capture.rigid import shift
from alongside.capture.scans.clouds import Cloud, usable_points
from alongside.capture.scans.estimates import Start, checked_estimates, starts_from
from alongside.capture.scans.icp import SEARCH_LEVELS, polish, search, search_around
from alongside.capture.scans.judging import FEWEST_PAIRS, LEAST_FITNESS, LOOSE, Fit, judge
from alongside.capture.scans.level import distinct_sample, pyramid
from alongside.capture.scans.turning import fits_better_turned
from alongside.errors import AlongsideError
from alongside.jit import one_blas_thread
from alongside.world.arrays import Floats

MOST_POINTS = 1_000_000  # of a cloud are used. More would fall into the same voxels
MOST_STARTS = 8
SURE_AGREEMENT = 0.6  # asked of the best of several tries, since a wrong one of them may pass by chance
TURNED = "The fit is a wrong one: the source fits better when it is turned round."


class Alignment(NamedTuple):
    """The transform that `align` found, how well it fits, and where it started."""

    transform: Floats  # (4, 4), from source to target
    fit: Fit
    tolerance: float  # m from a plane, within which a point lies on it
    initial: Floats  # (4, 4), where ICP started
    inliers: tuple[int, ...]  # the estimates whose average that is, from 0


class PoorFitError(AlongsideError):
    """The clouds do not fit well enough to trust. `alignment` is the best that was found."""

    def __init__(self, message: str, alignment: Alignment) -> None:
        super().__init__(message)
        self.alignment = alignment  # to look at, and not to use


class _Centred(NamedTuple):
    """Far from the origin, turns about it would drown in rounding."""

    points: Floats
    centre: Floats
    radius: float  # within which half the points lie


class _Attempt(NamedTuple):
    start: Start
    motion: Floats  # between the centred clouds
    fit: Fit
    fault: str


def align(
    source: Cloud | ArrayLike, target: Cloud | ArrayLike, estimates: ArrayLike | None = None
) -> Alignment:
    """The rigid transform from `source` to `target`, starting from `estimates` of it or from the identity."""
    given = np.eye(4)[None] if estimates is None else checked_estimates("estimates", estimates)
    one, other = _centred("source", source), _centred("target", target)
    levels = pyramid(one.points, other.points, min(one.radius, other.radius))
    coarse = levels[:SEARCH_LEVELS]

    def attempt(start: Start) -> _Attempt:
        first = shift(-other.centre) @ start.transform @ shift(one.centre)
        fit = judge(coarse[-1], motion := search(coarse, first))
        if fit.fault() and fit.fitness > 2 * LEAST_FITNESS:
            second = judge(coarse[-1], rescued := search_around(coarse[-1], first))
            fit, motion = (second, rescued) if second.agreement > SURE_AGREEMENT else (fit, motion)
        # Estimates are evidence of which way round is right, and the identity is none.
        turned = not fit.fault() and fits_better_turned(coarse, motion, 1 if estimates is None else 0.5)
        return _Attempt(start, motion, fit, TURNED if turned else fit.fault())

    attempts: list[_Attempt] = []
    with one_blas_thread():
        starts = islice(starts_from(given, one.centre, one.radius), MOST_STARTS)
        for _, equals in groupby(starts, lambda start: start.members.sum()):
            attempts += map(attempt, equals)
            if not all(tried.fault for tried in attempts):
                break
        start, motion, fit, fault = max(attempts, key=lambda tried: (not tried.fault, tried.fit.agreement))
        if not fault:
            motion = polish(levels[len(coarse) - 1 :], motion)
    inliers = () if estimates is None else tuple(np.flatnonzero(start.members).tolist())
    transform = shift(other.centre) @ motion @ shift(-one.centre)
    alignment = Alignment(transform, fit, coarse[-1].voxel / 2, start.transform, inliers)
    if fault:
        if fault != LOOSE:
            fault += " Give better estimates" if estimates is not None else " Give a start"
            fault += " with --estimates (estimates=) or --images, and check that both show one place"
            fault += f" in one unit: their radii are {one.radius:.3g} and {other.radius:.3g}."
        raise PoorFitError(fault, alignment)
    return alignment


def _centred(name: str, cloud: Cloud | ArrayLike) -> _Centred:
    points = usable_points(name, cloud, MOST_POINTS)
    if len(sample := distinct_sample(points)) < FEWEST_PAIRS:
        raise AlongsideError(
            f"The {name} has {len(sample)} distinct points, and a fit needs {FEWEST_PAIRS}. Export it again."
        )
    centre = np.median(sample, axis=0)
    return _Centred(points - centre, centre, float(np.median(np.linalg.norm(sample - centre, axis=1))))
