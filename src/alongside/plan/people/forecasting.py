"""Asking the predictor, and turning its forecast into the modes that the planner weighs."""

from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.plan.inputs import in_range
from alongside.plan.people.track_filter import People
from alongside.plan.settings import Settings, suits_reactions
from alongside.predict import Forecast, History, Predictor
from alongside.predict.baselines import ConstantVelocity, NoPrediction, Static
from alongside.predict.forecast import STEP, STEPS
from alongside.world.arrays import Floats
from alongside.world.robot import Point
from alongside.world.workspace import Workspace

MOST_POINTS = 5_000_000
NOBODY = Forecast(np.empty((1, 0, STEPS, 2)))
EXACT: Floats = np.empty((0, 3))


class Modes(NamedTuple):
    origins: Floats  # (people, 2), now
    positions: Floats  # (modes, people, 12, 2), as in `Forecast`
    weights: Floats  # (modes, people)
    uncertainty: Floats  # (people, 3) as in `Forecast.with_uncertainty`, or no rows


class Forecaster:
    def __init__(self, predictor: Predictor, workspace: Workspace | None, settings: Settings) -> None:
        self._predictor, self._workspace, self._settings = predictor, workspace, settings
        reactive, suits = settings.is_reactive, suits_reactions(predictor)
        self._straight_on = settings.straight_on if reactive or suits else 0.0
        # Such a predictor might expect someone to give way who has not shown that they will.
        # The baselines would not look at the robot.
        hides_robot = suits and (reactive or self._straight_on)
        self.shows_robot = not (hides_robot or type(predictor) in (ConstantVelocity, Static, NoPrediction))

    def predict(self, people: People, robot: Floats | None, goal: Point) -> tuple[Forecast, Modes]:
        """`robot` is its history, if the predictor is to be shown it."""
        context = (self._workspace, robot, goal if self.shows_robot else None)
        history = History.unchecked(people.histories, STEP, people.velocities, people.ids, *context)
        forecast = self._predictor.predict(history)
        if not isinstance(forecast, Forecast) or forecast.positions.shape[1] not in (0, len(people.ids)):
            raise AlongsideError(
                f"The predictor must return a Forecast of all {len(people.ids)} people, or of nobody."
            )
        count = forecast.positions.shape[1]
        forecast = forecast.starting_at(people.histories[:count, -1]).held_within(self._workspace)
        if count and people.uncertainty is not None:
            forecast = forecast.with_uncertainty(people.uncertainty)
        modes = self.modes_of(forecast)
        if self._straight_on and count:
            straight = ConstantVelocity().predict(history)
            modes = modes._replace(
                positions=np.concatenate([straight.positions, modes.positions]),
                weights=np.concatenate(
                    [self._straight_on * straight.weights, (1 - self._straight_on) * modes.weights]
                ),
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
