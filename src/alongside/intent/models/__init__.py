"""Models by name. Those that take an argument are named KIND:ARGUMENT."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from alongside import plugins
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.intent.interface import Model, check_model
from alongside.intent.models.addresses import HOSTED
from alongside.intent.models.baselines import MostFrequent, RandomSampling
from alongside.intent.models.served import compatible, hosted
from alongside.intent.samples import Samples

__all__ = ["load_model", "options_of"]


def _small(*, training: Samples, detector: Any = "google/owlvit-base-patch32") -> Model:
    from alongside.intent.models.small import SmallModel

    return SmallModel(training, detector)


def _huggingface(
    name: str,
    *,
    adapter: PathLike | None = None,
    boxes: str | None = None,
    max_pixels: int | None = None,
    max_tokens: int = 512,
) -> Model:
    from alongside.intent.models.huggingface_model import HuggingFaceModel

    return HuggingFaceModel(name, adapter, boxes, max_pixels, max_tokens)


# A factory's keyword parameters are the options that it accepts. `training` is the training split's Samples.
PLAIN: dict[str, Callable[..., Model]] = {
    "random": RandomSampling,
    "most-frequent": MostFrequent,
    "small": _small,
}
KINDS: dict[str, Callable[..., Model]] = {
    "hf": _huggingface,
    **{kind: partial(hosted, kind) for kind in HOSTED},
    **{kind: partial(compatible, kind) for kind in ("local", "remote")},
}
GROUP = "alongside.intent_models"


def load_model(name: str, **options: Any) -> Model:
    """Load a model by name, such as `small` or `hf:NAME`. Options that are None are left out."""
    given = {option: value for option, value in options.items() if value is not None}
    accepted = options_of(name)
    for option in sorted(given.keys() - accepted):
        raise AlongsideError(
            f"--{option.replace('_', '-')} does not apply to the model {name}. Leave it out."
        )
    if "training" in accepted - given.keys():
        raise AlongsideError(f"{name} learns from labels. Give it training=Samples(data, task, 'train').")
    return _factory(name)(**given)


def options_of(name: str) -> set[str]:
    return set(inspect.signature(_factory(name)).parameters)


def _factory(name: str) -> Callable[..., Model]:
    kind, _, argument = name.partition(":")
    if kind in KINDS:
        if not argument:
            raise AlongsideError(f"Name the model after the kind, as in {kind}:NAME.")
        return partial(KINDS[kind], argument)
    known = {**PLAIN, **{f"{kind}:NAME": factory for kind, factory in KINDS.items()}}
    return PLAIN.get(name) or (
        lambda: check_model(plugins.create(name, noun="model", group=GROUP, built_in=known), name)
    )
