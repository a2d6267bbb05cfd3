"""From a model's file to its predictor."""

from pathlib import Path

from alongside.errors import AlongsideError
from alongside.files.model_file import Arrays, Card, read_model
from alongside.forces import MODELS
from alongside.forces.model import stored_forces
from alongside.predict.learned.ddl import DynamicsBased
from alongside.predict.learned.hst import HumanSceneTransformer
from alongside.predict.learned.stride import Stride
from alongside.predict.learned.trained import NetworkPredictor
from alongside.predict.social import SocialForces

NETWORKS: dict[str, type[NetworkPredictor]] = {
    "hst": HumanSceneTransformer,
    "ddl": DynamicsBased,
    "stride": Stride,
}


def load_model(path: Path) -> NetworkPredictor | SocialForces:
    return stored_predictor(path, *read_model(path))


def stored_predictor(path: Path, card: Card, weights: Arrays) -> NetworkPredictor | SocialForces:
    """The predictor for what `read_model` found in the file."""
    if card.model in MODELS:
        return SocialForces(stored_forces(path, card, weights))
    if card.model not in NETWORKS:
        raise AlongsideError(
            f"{path} holds a model that this version lacks, {card.model!r}. Upgrade alongside."
        )
    try:
        return NETWORKS[card.model](card, weights)
    except AlongsideError as error:
        raise AlongsideError(
            f"{path} is no {card.model} model that this version can run: {error} "
            "Train it to the end with this version."
        ) from error
