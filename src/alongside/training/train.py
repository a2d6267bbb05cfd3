"""Training a force model into a file, with a checkpoint beside it until it is done."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.model_file import Card, read_model
from alongside.forces import MODELS, ForceModel
from alongside.predict.splits import check_scenes
from alongside.training.recipe import Material, Recipe
from alongside.world.scene import Scene


def train_forces(
    model: str,
    scenes: Mapping[str, Scene],
    out: PathLike,
    *,
    extra: Mapping[str, Scene] | None = None,
    steps: int | None = None,
    seed: int = 0,
    without: Collection[str] = (),
    device: str = "cpu",
    force: bool = False,
) -> ForceModel:
    """Train "neurosfm", or calibrate "sfm" or "srfm". After an interruption, the same call goes on.

    `extra` scenes help at first and are phased out, so that the model ends fitted to `scenes`.
    """
    check_choice("The force model to train", model, MODELS)
    recipe = Recipe(model, steps, seed, [without] if isinstance(without, str) else without, device)
    check_scenes(scenes=scenes, extra=extra or {})
    return train_to_file(recipe, Material.of(scenes, extra or {}, seed), Path(out), force=force)


def train_to_file(
    recipe: Recipe,
    material: Material,
    path: Path,
    *,
    force: bool = False,
    on_step: Callable[[int], object] = int,
) -> ForceModel:
    from alongside.training.fitting import fit

    with training_into(path, force) as (scratch, checkpoint):
        model = fit(recipe, material, checkpoint, force, on_step)
        model.save(scratch)
    return model


@contextmanager
def training_into(path: Path, force: bool) -> Iterator[tuple[Path, Path]]:
    """Yield where to write the model, and where to keep a checkpoint until then."""
    with new_file(path, force=force) as scratch:  # first, so that a bad place costs no training
        checkpoint = path.with_name(f"{path.name}.checkpoint")
        yield scratch, checkpoint
    checkpoint.unlink(missing_ok=True)


def holds(path: Path, card: Card) -> bool:
    """Whether the file holds this very model. Any other one there is a mistake."""
    if path.exists() and read_model(path)[0] != card:
        raise AlongsideError(
            f"{path} was trained on other data or settings. Choose another folder, or use --force."
        )
    return path.exists()
