"""Bi³'s three predictors that need no model (section III-C)."""

import numpy as np

from alongside.jit import kernel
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
    now, future = _extrapolate(past, step, NOT_GIVEN if velocities is None else velocities, True)
    return now, (future[0, :, 0] - now) / STEP


def _straight_ahead(history: History, *, moving: bool) -> Forecast:
    check_history(history)
    given = NOT_GIVEN if history.velocities is None else history.velocities
    origin, positions = _extrapolate(history.positions, history.step, given, moving)
    return Forecast.certain(positions, origin, history.workspace)


@kernel
def _extrapolate(past: Floats, step: float, given: Floats, moving: bool) -> tuple[Floats, Floats]:
    people, steps, _ = past.shape
    now = np.full((people, 2), np.nan)
    future = np.full((1, people, STEPS, 2), np.nan)
    for person in range(people):
        last = _last_seen(past, person, steps)
        if last < 0:
            continue
        previous = _last_seen(past, person, last) if moving else -1
        for axis in range(2):
            seen, velocity = past[person, last, axis], 0.0
            if moving and len(given) and np.isfinite(given[person, 0] + given[person, 1]):
                velocity = given[person, axis]
            elif previous >= 0:
                velocity = (seen - past[person, previous, axis]) / ((last - previous) * step)
            now[person, axis] = seen + velocity * (steps - 1 - last) * step
            for ahead in range(STEPS):
                future[0, person, ahead, axis] = now[person, axis] + velocity * (ahead + 1) * STEP
    return now, future


@kernel
def _last_seen(past: Floats, person: int, before: int) -> int:
    """The latest step before `before` at which the person was seen, or -1."""
    step = before - 1
    while step >= 0 and np.isnan(past[person, step, 0] + past[person, step, 1]):
        step -= 1
    return step
