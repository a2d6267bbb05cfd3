"""Where will people be next? One interface, `History` in and `Forecast` out, for every predictor."""

from typing import Protocol, runtime_checkable

from alongside import plugins
from alongside.errors import AlongsideError
from alongside.predict.baselines import ConstantVelocity, NoPrediction, Static
from alongside.predict.forecast import Forecast
from alongside.predict.history import History

__all__ = ["Forecast", "History", "Predictor", "load_predictor"]

BUILT_IN = {"none": NoPrediction, "static": Static, "cv": ConstantVelocity}


@runtime_checkable
class Predictor(Protocol):
    def predict(self, history: History) -> Forecast: ...


def load_predictor(predictor: str | Predictor) -> Predictor:
    """A built-in predictor, an entry point of `alongside.predictors`, "module:Class", or the object given."""
    if isinstance(predictor, str):
        predictor = plugins.create(
            predictor, noun="predictor", group="alongside.predictors", built_in=BUILT_IN
        )
    if isinstance(predictor, type) or not isinstance(predictor, Predictor):
        raise AlongsideError(f"A predictor is a name or an object with predict(history), not {predictor!r}.")
    return predictor
