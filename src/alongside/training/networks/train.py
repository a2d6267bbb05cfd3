"""Training `hst` or `ddl` into a file."""

import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.model_file import Card, write_model
from alongside.predict.learned.loading import NETWORKS
from alongside.predict.provenance import sketch
from alongside.predict.scoring import Protocol, with_windows
from alongside.predict.splits import check_scenes
from alongside.training.networks.examples import Examples
from alongside.training.outputs import holds, training_into
from alongside.training.recipe import Recipe
from alongside.world.scene import Scene

HELD_OUT = 0.1
HELD_OUT_SPLITS = ("val", "test")


def train_predictor(
    model: str,
    scenes: Mapping[str, Scene],
    out: PathLike,
    *,
    validation: Mapping[str, Scene] | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    force: bool = False,
    reuse: bool = False,
    on_step: Callable[[int], object] = int,
) -> None:
    """After an interruption, the same call goes on. With `reuse`, this very model is not trained twice.

    Without `validation`, scenes keep to their data set's split, if it has one, and else their last tenth
    chooses the checkpoint.
    """
    check_choice("The predictor to train", model, NETWORKS)
    recipe, path = Recipe(model, steps, seed, device=device), Path(out)
    check_scenes(scenes=scenes, validation=validation or {})
    if validation is None:
        if scenes and all(scene.meta.split in HELD_OUT_SPLITS for scene in scenes.values()):
            raise AlongsideError(
                "The data is all of its data set's validation or test part. Give its training part too."
            )
        validation = {name: scene for name, scene in scenes.items() if scene.meta.split == "val"}
        scenes = {name: scene for name, scene in scenes.items() if scene.meta.split not in HELD_OUT_SPLITS}
    with_windows(scenes, Protocol())
    if validation:  # which would else be passed over without a word
        with_windows(validation, Protocol())
    examples = _examples(scenes, validation)
    counts = np.bincount(examples[0].scene, minlength=len(scenes))
    data = zlib.crc32(b"".join(part.future.round(2).tobytes() for part in examples))
    card = Card(
        model=model,
        trained_on={name: int(count) for name, count in zip(scenes, counts, strict=True) if count},
        settings={"steps": recipe.steps, "seed": seed, "data": data},
        seen=sketch({**scenes, **{f"{name}, validation": scene for name, scene in validation.items()}}),
    )
    if reuse and not force and holds(path, card):
        return
    from alongside.training.networks.fitting import fit_network

    with training_into(path, force) as (scratch, checkpoint):
        write_model(scratch, card, fit_network(recipe, card, examples, checkpoint, force, on_step))


def _examples(scenes: Mapping[str, Scene], validation: Mapping[str, Scene]) -> tuple[Examples, Examples]:
    training = Examples.of(scenes)
    if validation:
        return training, Examples.of(validation)
    sizes = np.bincount(training.scene)
    to_go = sizes.cumsum()[training.scene] - np.arange(len(training.scene))
    is_late = to_go <= HELD_OUT * sizes[training.scene]
    return training.at(~is_late), training.at(is_late) if is_late.any() else training
