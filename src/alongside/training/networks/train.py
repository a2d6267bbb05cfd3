"""Training a predictor's network into a file."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.model_file import Arrays, Card, Sketch, read_model, write_model
from alongside.files.model_names import is_model_path, shipped
from alongside.predict.learned.loading import NETWORKS, stored_predictor
from alongside.predict.provenance import sketch
from alongside.predict.scoring import with_windows
from alongside.predict.scoring_protocol import ScoringProtocol
from alongside.predict.splits import check_scenes, for_training
from alongside.training.config import TrainingConfig
from alongside.training.networks.examples import AUGMENTATIONS, Examples
from alongside.training.outputs import holds, training_into
from alongside.world.scene import Scene

HELD_OUT = 0.1


def train_predictor(
    model: str,
    scenes: Mapping[str, Scene],
    out: PathLike,
    *,
    validation: Mapping[str, Scene] | None = None,
    split: str = "train",
    start_from: PathLike | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    force: bool = False,
    reuse: bool = False,
    on_step: Callable[[int], object] = int,
) -> None:
    """Train "stride", "hst" or "ddl" into the file `out`. After an interruption, the same call resumes.

    With `reuse`, nothing is trained if `out` already holds this very model.
    Scenes keep to their data set's split, unless `split` is "all". The checkpoint is chosen on `validation`,
    or else on the data's validation part, or else on the last tenth of each scene. `start_from` is a model
    to fine-tune: the shipped one by its name, or a file.
    """
    check_choice("The predictor to train", model, NETWORKS)
    earlier, start = _start(model, start_from)
    config, path = TrainingConfig(model, steps, seed, device=device, fine_tunes=bool(start)), Path(out)
    check_scenes(scenes=scenes, validation=validation or {})
    scenes, own_validation = for_training(scenes, split)
    validation = own_validation if validation is None else validation
    with_windows(scenes, ScoringProtocol())
    if validation:  # which would otherwise be ignored silently
        with_windows(validation, ScoringProtocol())
    examples = (training, *_), checked = _examples(model, scenes, validation)
    counts = np.bincount(training.scene, minlength=len(scenes))
    settings = {"steps": config.steps, "seed": seed}
    settings["data"] = _digest(part.future.round(2) for part in (training, checked))
    if start:
        settings["start"] = _digest(start[name] for name in sorted(start))
    card = Card(
        model=model,
        trained_on={name: int(count) for name, count in zip(scenes, counts, strict=True) if count},
        settings=settings,
        seen=sketch({**scenes, **{f"{name}, validation": scene for name, scene in validation.items()}}),
        seen_earlier=earlier,
    )
    if reuse and not force and holds(path, card):
        return
    from alongside.training.networks.fitting import fit_network

    with training_into(path, force) as (scratch, checkpoint):
        write_model(scratch, card, fit_network(config, card, examples, start, checkpoint, force, on_step))


def _start(model: str, given: PathLike | None) -> tuple[tuple[Sketch, ...], Arrays]:
    """What the model to fine-tune has seen, and its weights."""
    if given is None:
        return (), {}
    if given != model and not is_model_path(given):
        raise AlongsideError(f"{model} is fine-tuned from {model} or a {model} model's file, not {given!r}.")
    path = shipped(model) if given == model else Path(given)
    card, weights = read_model(path)
    stored_predictor(path, card, weights)  # checks the weights
    if card.model != model:
        raise AlongsideError(f"{path} holds a {card.model} model, so {model} cannot start from it.")
    return (*card.seen_earlier, card.seen), weights


def _examples(
    model: str, scenes: Mapping[str, Scene], validation: Mapping[str, Scene]
) -> tuple[list[Examples], Examples]:
    """The training examples at each playback speed, and the validation examples."""
    neighbourhood = NETWORKS[model].neighbourhood
    training = [Examples.of(scenes, neighbourhood, pace) for pace, _ in AUGMENTATIONS[model].playback_speeds]
    if validation:
        return training, Examples.of(validation, neighbourhood)
    late = training[0].at(_is_late(training[0]))
    return [one.at(~_is_late(one)) for one in training], late if len(late.future) else training[0]


def _is_late(examples: Examples) -> NDArray[np.bool_]:
    scene = examples.scene
    if np.bincount(scene).max(initial=0) * HELD_OUT < 1:  # then the last scenes are held out whole
        scene = np.zeros_like(scene)
    sizes = np.bincount(scene)
    return np.asarray(sizes.cumsum()[scene] - np.arange(len(scene)) <= HELD_OUT * sizes[scene])


def _digest(arrays: Iterable[NDArray[Any]]) -> int:
    return zlib.crc32(b"".join(array.tobytes() for array in arrays))
