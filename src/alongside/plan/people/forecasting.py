"""Asking the predictor, and turning its forecast into the modes that the planner weighs."""

import copy
import math
from typing import NamedTuple

import numpy as np

from alongside.checks import check_number
from alongside.errors import AlongsideError
from alongside.plan.inputs import in_range
from alongside.plan.obstacles.distance_field import NO_POINTS
from alongside.plan.people.forecast_reuse import advanced, has_deviated
from alongside.plan.people.track_filter import People
from alongside.plan.settings import Settings, suits_reactions
from alongside.predict import Forecast, History, Predictor, load_predictor
from alongside.predict.baselines import ConstantVelocity, NoPrediction, Static
from alongside.predict.forecast import STEP, STEPS
from alongside.world.arrays import Floats
from alongside.world.robot import Point
from alongside.world.workspace import Workspace

MOST_POINTS = 5_000_000
WATCHES_EVERY = 0.19  # s at least; a predictor's points are 0.4 s apart
JITTER = 0.9  # of a predictor's `refresh`, so that a loop of that period asks it at every step
NOBODY = Forecast(np.empty((1, 0, STEPS, 2)))
EXACT: Floats = np.empty((0, 3))


class Modes(NamedTuple):
    origins: Floats  # (people, 2), now
    positions: Floats  # (modes, people, 12, 2), as in `Forecast`
    weights: Floats  # (modes, people)
    uncertainty: Floats  # (people, 3) as in `Forecast.with_uncertainty`, or no rows


class _LastForecast(NamedTuple):
    """The predictor's last forecast, without the track filter's uncertainty."""

    time: float
    people: People
    forecast: Forecast
    modes: Modes


class Forecaster:
    def __init__(self, given: str | Predictor, workspace: Workspace | None, settings: Settings) -> None:
        self.predictor = predictor = load_predictor(given)
        self._is_own, self._workspace, self._settings = predictor is not given, workspace, settings
        reactive, suits = settings.is_reactive, suits_reactions(predictor)
        self._straight_on = settings.straight_on if reactive or suits else 0.0
        # Such a predictor might expect someone to give way who has not shown that they will.
        # The baselines would not look at the robot.
        hides_robot = suits and (reactive or self._straight_on)
        self.shows_robot = not (hides_robot or type(predictor) in (ConstantVelocity, Static, NoPrediction))
        self._refresh, self._watches = getattr(predictor, "refresh", 0.0), hasattr(predictor, "watch")
        check_number("A predictor's refresh, in seconds,", self._refresh, 0, STEP)
        if self._refresh:  # compiles them
            has_deviated(NO_POINTS, NO_POINTS, 0.0, np.empty((0, 1, 2)), NO_POINTS)
            advanced(NOBODY.positions, 0.0)

    def reset(self, keep_site: bool) -> None:
        """A predictor object is the user's, and so is what it has learned."""
        self._last: _LastForecast | None = None
        self._watched_at = -math.inf
        if self._is_own and not keep_site and hasattr(self.predictor, "forget"):
            self.predictor.forget()

    def take_over(self, other: "Forecaster") -> None:
        self._last = None
        if self._is_own and self._watches and type(self.predictor) is type(other.predictor):
            self.predictor = copy.deepcopy(other.predictor)

    def predict(
        self, time: float, people: People, robot: Floats | None, goal: Point
    ) -> tuple[Forecast, Modes]:
        """`robot` is its history, if the predictor is to be shown it."""
        if self._watches and time - self._watched_at > WATCHES_EVERY:
            self._watch(time, people)
        if (last := self._last) and self._still_holds(last, time, people):
            origins, seconds, old = people.histories[:, -1].copy(), time - last.time, last.forecast
            modes = Modes(origins, advanced(last.modes.positions, seconds), last.modes.weights, EXACT)
            forecast = copy.copy(old)
            forecast.origin = origins
            if self._settings.all_modes:  # then the forecast's modes are the last of these
                forecast.positions = modes.positions[-len(old.positions) :]
            else:
                forecast.positions = advanced(old.positions, seconds)
        else:
            forecast, modes = self._new_forecast(people, robot, goal)
            self._last = (
                _LastForecast(time, people, forecast, modes) if self._refresh and len(modes.origins) else None
            )
        if people.uncertainty is None or not len(modes.origins):
            return forecast, modes
        return forecast.with_uncertainty(people.uncertainty), modes._replace(uncertainty=people.uncertainty)

    def _watch(self, time: float, people: People) -> None:
        """By track number, which outlasts a change of id; and as of 0.4 s ago, which is less noisy."""
        self._watched_at, points = time, people.histories[:, -2]
        is_there = np.isfinite(points[:, 0])
        if people.uncertainty is not None:
            is_there &= people.uncertainty[:, 2] == 1
        seen = dict(zip(people.slots[is_there].tolist(), points[is_there].tolist(), strict=True))
        self.predictor.watch(time - STEP, seen)  # type: ignore[attr-defined]

    def _still_holds(self, last: _LastForecast, time: float, people: People) -> bool:
        seconds, before = time - last.time, last.people
        return (
            seconds < JITTER * self._refresh
            and people.ids == before.ids
            and not has_deviated(
                last.modes.origins, before.velocities, seconds, people.histories, people.velocities
            )
        )

    def _new_forecast(self, people: People, robot: Floats | None, goal: Point) -> tuple[Forecast, Modes]:
        context = (self._workspace, robot, goal if self.shows_robot else None)
        history = History.unchecked(people.histories, STEP, people.velocities, people.ids, *context)
        forecast = self.predictor.predict(history)
        if not isinstance(forecast, Forecast) or forecast.positions.shape[1] not in (0, len(people.ids)):
            raise AlongsideError(
                f"The predictor must return a Forecast of all {len(people.ids)} people, or of nobody."
            )
        count = forecast.positions.shape[1]
        if forecast.origin is None:
            forecast = forecast.starting_at(people.histories[:count, -1])
        forecast = forecast.held_within(self._workspace)
        modes = self.modes_of(forecast)
        if self._straight_on and count:
            straight = ConstantVelocity().predict(history)
            straight_weight = self._straight_on * straight.weights
            modes = modes._replace(
                positions=np.concatenate([straight.positions, modes.positions]),
                weights=np.concatenate([straight_weight, (1 - straight_weight) * modes.weights]),
            )
        return forecast, modes

    def modes_of(self, forecast: Forecast) -> Modes:
        heeded = forecast if self._settings.all_modes else forecast.most_likely()
        if heeded.weights.size * self._settings.horizon > MOST_POINTS:
            raise AlongsideError(
                f"People × modes × steps are over the limit of {MOST_POINTS:,}. Pass only the nearest people."
            )
        origins = heeded.origin if heeded.origin is not None else heeded.most_likely().at([0])[0, :, 0]
        origins, positions = (
            np.ascontiguousarray(origins, float),
            np.ascontiguousarray(heeded.positions, float),
        )
        if not in_range(positions):
            raise AlongsideError(
                "The predictor returned positions that are not finite. Mind that a history is NaN "
                "before someone's first observation."
            )
        uncertainty = EXACT if heeded.uncertainty is None else heeded.uncertainty
        return Modes(origins, positions, np.ascontiguousarray(heeded.weights), uncertainty)
