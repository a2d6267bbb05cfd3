"""What a people tracker reports, checked."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alongside.checks import as_floats, check_number
from alongside.errors import AlongsideError
from alongside.plan.inputs import FARTHEST, in_range
from alongside.world.arrays import Floats

MAX_PEOPLE = 10_000
CLOCK_SKEW = 0.05  # s by which a report may be from the future
FASTEST = 50.0  # m/s
GIVEN_VX, GIVEN_VY, POSITION_VARIANCE, VELOCITY_VARIANCE = range(4)
NOTHING_GIVEN: Floats = np.empty((0, 4))

ByPerson = Mapping[Any, ArrayLike]


class Observations(NamedTuple):
    time: float  # when they were true
    ids: tuple[Hashable, ...]
    positions: Floats  # (people, 2)
    given: Floats  # (people, 4) by the columns above, NaN where the tracker gave none; or no rows


def check_observations(
    time: float,
    people: ByPerson,
    seen_at: float | None,
    velocities: ByPerson | None,
    covariances: ByPerson | None,
) -> Observations:
    if seen_at is not None:
        check_number("seen_at, on the same clock as time,", seen_at, time - FARTHEST, time + CLOCK_SKEW)
        time = min(float(seen_at), time)
    positions = _positions(people)
    if velocities is None and covariances is None:
        return Observations(time, tuple(people), positions, NOTHING_GIVEN)
    rows, given = {key: row for row, key in enumerate(people)}, np.full((len(people), 4), np.nan)
    for key, velocity in _by_person("velocities", velocities, rows).items():
        given[rows[key], :2] = as_floats(f"The velocity of person {key!r}", velocity, ("vx", "vy"))
        check_number(
            f"The speed of person {key!r}, in m/s,", float(np.hypot(*given[rows[key], :2])), 0, FASTEST
        )
    for key, covariance in _by_person("covariances", covariances, rows).items():
        given[rows[key], 2:] = _variances(key, covariance)
    return Observations(time, tuple(people), positions, given)


def _positions(people: ByPerson) -> Floats:
    if type(people) is not dict and not isinstance(people, Mapping):
        raise AlongsideError(f"people must map ids to (x, y), not be a {type(people).__name__}.")
    if len(people) > MAX_PEOPLE:
        raise AlongsideError(f"{len(people)} people are over the limit of {MAX_PEOPLE}. Pass the nearest.")
    try:
        positions = np.array([*people.values(), (0.0, 0.0)], np.float64)[:-1]  # the extra row fixes the shape
        if in_range(positions):
            return positions
    except (TypeError, ValueError):
        pass
    for key, position in people.items():
        as_floats(f"The position of person {key!r}", position, ("x", "y"))
    raise AlongsideError(f"Every position must be (x, y) in metres, within {FARTHEST:g} of the origin.")


def _by_person(name: str, values: ByPerson | None, known: Mapping[Any, int]) -> ByPerson:
    if values is not None and not (isinstance(values, Mapping) and values.keys() <= known.keys()):
        raise AlongsideError(f"{name} must be a mapping whose keys are ids from people.")
    return values or {}


def _variances(key: Hashable, covariance: ArrayLike) -> tuple[float, float]:
    """Of the position and of the velocity, each in its least certain direction."""
    try:
        matrix = np.asarray(covariance, np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape not in ((2, 2), (4, 4)) or not (
        np.isfinite(matrix).all() and (matrix.diagonal() >= 0).all()
    ):
        raise AlongsideError(
            f"The covariance of person {key!r} must be a finite 2 × 2 matrix of (x, y), or a 4 × 4 one of "
            "(x, y, vx, vy), with no negative variance."
        )
    largest = [
        (a + d) / 2 + np.hypot((a - d) / 2, b)
        for (a, b), (_, d) in (matrix[at : at + 2, at : at + 2].tolist() for at in range(0, len(matrix), 2))
    ]
    return largest[0], largest[1] if len(largest) > 1 else np.nan
