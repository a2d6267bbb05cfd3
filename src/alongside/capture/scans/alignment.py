"""Aligning two clouds: ICP from the averaged estimates, and refusing a poor or ambiguous fit."""

from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.capture.scans.alternative_fits import has_slid, is_better, rotated_fits
from alongside.capture.scans.clouds import Cloud, usable_points
from alongside.capture.scans.estimates import Start, checked_estimates, starts_from
from alongside.capture.scans.fit_quality import (
    FEWEST_PAIRS,
    HELD_AGREEMENT,
    LEAST_FITNESS,
    LOOSE,
    NEAR,
    FitQuality,
    measure_fit,
)
from alongside.capture.scans.icp import (
    SEARCH_LEVELS,
    distance_between,
    refine,
    run_icp,
    search,
    search_around,
)
from alongside.capture.scans.pyramid import Level, distinct_sample, pyramid
from alongside.errors import AlongsideError
from alongside.jit import one_blas_thread
from alongside.world.arrays import Floats
from alongside.world.transforms.matrices import shift

MOST_POINTS = 1_000_000  # of a cloud are used. More would fall into the same voxels
MOST_STARTS = 8
SURE_AGREEMENT = 0.6  # asked of the best of several tries, since a wrong one of them may pass by chance
CLEAR_AGREEMENT = 0.85  # from which a fit is preferred to one that lies just where the estimates say
MARGIN, HELD_MARGIN = 0.5, 0.2  # of a fit's mismatches, under which a rotated fit overrules the estimates
AMBIGUOUS = "The fit is ambiguous: the source fits as well when it is turned round, as in a symmetric room."
DIVIDED = "The fit is ambiguous: as many estimates lead to another fit that is as good."
SLID = "The fit is ambiguous: more points meet if the source slides along a wall, as in a row of cupboards."
TURNED = "The fit is a wrong one: the source fits better when it is turned round."


class Alignment(NamedTuple):
    """The transform that `align` found, how well it fits, and where it started."""

    transform: Floats  # (4, 4), from source to target
    fit: FitQuality
    tolerance: float  # m from a plane, within which a point lies on it
    initial: Floats  # (4, 4), where ICP started
    inliers: tuple[int, ...]  # the estimates whose average that is, from 0


class PoorFitError(AlongsideError):
    """The clouds do not fit well enough to trust. `alignment` is the best that was found."""

    def __init__(self, message: str, alignment: Alignment) -> None:
        super().__init__(message)
        self.alignment = alignment  # to look at, and not to use


class _Centred(NamedTuple):
    """A cloud moved to its centre. Far from the origin, rounding errors would swamp small rotations."""

    points: Floats
    centre: Floats
    radius: float  # within which half the points lie


class _Attempt(NamedTuple):
    start: Start
    motion: Floats  # between the centred clouds
    fit: FitQuality
    fault: str


def align(
    source: Cloud | ArrayLike, target: Cloud | ArrayLike, estimates: ArrayLike | None = None
) -> Alignment:
    """The rigid transform from `source` to `target`, starting from `estimates` of it or from the identity."""
    given = np.eye(4)[None] if estimates is None else checked_estimates("estimates", estimates)
    one, other = _centred("source", source), _centred("target", target)
    levels = pyramid(one.points, other.points, min(one.radius, other.radius))
    coarse = levels[:SEARCH_LEVELS]

    attempts: list[_Attempt] = []
    with one_blas_thread():
        starts = islice(starts_from(given, one.centre, one.radius), MOST_STARTS)
        for _, equals in groupby(starts, lambda start: start.members.sum()):
            for start in equals:
                first = shift(-other.centre) @ start.transform @ shift(one.centre)
                attempts.append(_Attempt(start, *_attempt(coarse, first, estimates is not None)))
            if not all(tried.fault for tried in attempts):
                break
        start, motion, fit, fault = _best(coarse[-1], attempts)
        if not fault:
            motion = refine(levels[len(coarse) - 1 :], motion)
    inliers = () if estimates is None else tuple(np.flatnonzero(start.members).tolist())
    transform = shift(other.centre) @ motion @ shift(-one.centre)
    alignment = Alignment(transform, fit, coarse[-1].voxel / 2, start.transform, inliers)
    if fault:
        if fault != LOOSE:
            fault += " Give better estimates" if estimates is not None else " Give a start"
            fault += " with --estimates (estimates=) or --images."
        if fit.fault() not in ("", LOOSE):
            fault += " Check that both clouds show one place in one unit: their radii are"
            fault += f" {one.radius:.3g} and {other.radius:.3g}."
        raise PoorFitError(fault, alignment)
    return alignment


def _attempt(levels: list[Level], first: Floats, is_estimate: bool) -> tuple[Floats, FitQuality, str]:
    """Run ICP from one start. Return the transform, its quality, and the reason to refuse it, or "".

    A start from estimates is evidence for the fits near it. The identity is not.
    """
    fine = levels[-1]
    fit = measure_fit(fine, motion := search(levels, first))
    if fit.fault() and fit.fitness > 2 * LEAST_FITNESS:
        second = measure_fit(fine, rescued := search_around(fine, first))
        fit, motion = (second, rescued) if second.agreement > SURE_AGREEMENT else (fit, motion)
    fault, margin, is_held = fit.fault(), MARGIN, False
    # Two views of a room may see different sides of its furniture, so that few surfaces meet even in the
    # true pose. If those few hold the source just where the estimate puts it, that is unlikely to be chance.
    if is_estimate and fit.agreement < CLEAR_AGREEMENT:
        own = measure_fit(fine, held := run_icp(fine, first))
        if is_held := distance_between(fine, held, first) < 1 and not own.fault(HELD_AGREEMENT):
            motion, fit, fault, margin = held, own, "", HELD_MARGIN if own.fault() else MARGIN
    if not (fault or is_held) and fit.agreement < CLEAR_AGREEMENT and has_slid(fine, motion, fit):
        return motion, fit, SLID
    for alternative in () if fault else rotated_fits(levels, motion, anywhere=not is_estimate):
        is_ruled_out = is_estimate and distance_between(fine, alternative, first) > 2 * distance_between(
            fine, motion, first
        )
        if is_better(fine, alternative, motion, margin if is_ruled_out else 1):
            return motion, fit, TURNED
        if not (is_ruled_out or is_better(fine, motion, alternative)):
            fault = AMBIGUOUS
    return motion, fit, fault


def _best(level: Level, attempts: list[_Attempt]) -> _Attempt:
    """Choose the best attempt, and mark it as ambiguous if a different one fits as well."""
    best = max(attempts, key=lambda tried: (not tried.fault, tried.fit.agreement))
    others = (
        one.motion
        for one in attempts
        if not one.fault and distance_between(level, one.motion, best.motion) > NEAR
    )
    if all(is_better(level, best.motion, other) for other in others):
        return best
    return best._replace(fault=DIVIDED)


def _centred(name: str, cloud: Cloud | ArrayLike) -> _Centred:
    points = usable_points(name, cloud, MOST_POINTS)
    if len(sample := distinct_sample(points)) < FEWEST_PAIRS:
        raise AlongsideError(
            f"The {name} has {len(sample)} distinct points, and a fit needs {FEWEST_PAIRS}. Export it again."
        )
    centre = np.median(sample, axis=0)
    return _Centred(points - centre, centre, float(np.median(np.linalg.norm(sample - centre, axis=1))))
