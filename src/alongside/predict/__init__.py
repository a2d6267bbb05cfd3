"""Where will people be next? One interface, `History` in and `Forecast` out, for every predictor."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Protocol, runtime_checkable

from alongside import plugins
from alongside.errors import AlongsideError
from alongside.files.model_names import is_model_path, shipped
from alongside.predict.baselines import ConstantVelocity, NoPrediction, Static
from alongside.predict.forecast import Forecast
from alongside.predict.history import History

__all__ = ["Forecast", "History", "Predictor", "load_predictor"]


def _from_file(path: Path) -> "Predictor":
    from alongside.predict.learned.loading import load_model  # only now, to keep a robot's start-up short

    return load_model(path)


TRAINED = ("sfm", "srfm", "neurosfm", "hst", "ddl", "stride")
BUILT_IN: dict[str, Callable[[], "Predictor"]] = {
    "none": NoPrediction,
    "static": Static,
    "cv": ConstantVelocity,
    **{name: partial(_from_file, shipped(name)) for name in TRAINED},
    "cohan": lambda: import_module("alongside.predict.cohan").Cohan(),
}


@runtime_checkable
class Predictor(Protocol):
    """Anything with `predict(history)` that returns a `Forecast`."""

    def predict(self, history: History) -> Forecast: ...


def load_predictor(predictor: str | Path | Predictor) -> Predictor:
    """By a built-in or installed name, a trained model's path or "module:Class"; or the object given."""
    if isinstance(predictor, str | Path) and predictor not in BUILT_IN and is_model_path(predictor):
        return _from_file(Path(predictor))
    if isinstance(predictor, str):
        predictor = plugins.create(
            predictor, noun="predictor", group="alongside.predictors", built_in=BUILT_IN
        )
    if isinstance(predictor, type) or not isinstance(predictor, Predictor):
        raise AlongsideError(f"A predictor is a name or an object with predict(history), not {predictor!r}.")
    return predictor
