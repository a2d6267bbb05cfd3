"""Bi³'s three predictors that need no model (section III-C)."""

import numpy as np

from alongside.jit import lean_kernel, routine
from alongside.predict.forecast import STEP, STEPS, Forecast
from alongside.predict.history import History, check_history
from alongside.world.arrays import Floats

NOT_GIVEN = np.empty((0, 2))


class NoPrediction:
    """`none`: the robot does not perceive people, so the forecast holds nobody."""

    def predict(self, history: History) -> Forecast:
        check_history(history)
        return Forecast.certain(np.empty((1, 0, STEPS, 2)), np.empty((0, 2)), history.workspace)


class Static:
    """`static`: everyone stays where they were last seen."""

    def predict(self, history: History) -> Forecast:
        return _straight_ahead(history, moving=False)


class ConstantVelocity:
    """`cv`: everyone keeps their velocity: the one given, else that of their last two points, else 0."""

    def predict(self, history: History) -> Forecast:
        return _straight_ahead(history, moving=True)


def present_state(past: Floats, step: float, velocities: Floats | None) -> tuple[Floats, Floats]:
    """Everyone's position and velocity now, as `cv` takes them. NaN for those never seen."""
    now, future = _extrapolated(past, step, velocities, True)
    return now, (future[0, :, 0] - now) / STEP


def _straight_ahead(history: History, *, moving: bool) -> Forecast:
    check_history(history)
    origin, positions = _extrapolated(history.positions, history.step, history.velocities, moving)
    return Forecast.certain(positions, origin, history.workspace)


def _extrapolated(past: Floats, step: float, given: Floats | None, moving: bool) -> tuple[Floats, Floats]:
    """The arrays are allocated here, since Numba takes longer to return one than to fill it."""
    now, future = np.empty((len(past), 2)), np.empty((1, len(past), STEPS, 2))
    _extrapolate(past, step, NOT_GIVEN if given is None else given, moving, now, future)
    return now, future


@lean_kernel
def _extrapolate(past: Floats, step: float, given: Floats, moving: bool, now: Floats, future: Floats) -> None:
    people, steps, _ = past.shape
    for person in range(people):
        last = _last_seen(past, person, steps)
        previous = _last_seen(past, person, last) if moving else -1
        for axis in range(2):
            seen, velocity = past[person, last, axis] if last >= 0 else np.nan, 0.0
            if moving and len(given) and np.isfinite(given[person, 0] + given[person, 1]):
                velocity = given[person, axis]
            elif previous >= 0:
                velocity = (seen - past[person, previous, axis]) / ((last - previous) * step)
            now[person, axis] = seen + velocity * (steps - 1 - last) * step
            for ahead in range(STEPS):
                future[0, person, ahead, axis] = now[person, axis] + velocity * (ahead + 1) * STEP


@routine
def _last_seen(past: Floats, person: int, before: int) -> int:
    """The latest step before `before` at which the person was seen, or -1."""
    step = before - 1
    while step >= 0 and np.isnan(past[person, step, 0] + past[person, step, 1]):
        step -= 1
    return step
