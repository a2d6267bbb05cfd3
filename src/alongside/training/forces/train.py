"""Training a force model into a file, with a checkpoint beside it until it is done."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from alongside.checks import check_choice
from alongside.files.atomic import PathLike
from alongside.forces import MODELS, ForceModel
from alongside.predict.splits import check_scenes, for_training
from alongside.training.config import TrainingConfig
from alongside.training.forces.dataset import ForceDataset
from alongside.training.outputs import training_into
from alongside.world.scene import Scene


def train_forces(
    model: str,
    scenes: Mapping[str, Scene],
    out: PathLike,
    *,
    extra: Mapping[str, Scene] | None = None,
    split: str = "train",
    steps: int | None = None,
    seed: int = 0,
    without: Collection[str] = (),
    device: str = "cpu",
    force: bool = False,
) -> ForceModel:
    """Train "neurosfm", or calibrate "sfm" or "srfm". After an interruption, the same call resumes.

    `extra` scenes help at first and are phased out, so that the model ends fitted to `scenes`.
    A data set's validation and test scenes are left out, unless `split` is "all".
    """
    check_choice("The force model to train", model, MODELS)
    config = TrainingConfig(model, steps, seed, [without] if isinstance(without, str) else without, device)
    check_scenes(scenes=scenes, extra=extra or {})
    return train_to_file(config, training_dataset(scenes, extra or {}, split, seed), Path(out), force=force)


def training_dataset(
    scenes: Mapping[str, Scene], extra: Mapping[str, Scene], split: str, seed: int
) -> ForceDataset:
    return ForceDataset.of(for_training(scenes, split)[0], for_training(extra, split)[0], seed)


def train_to_file(
    config: TrainingConfig,
    dataset: ForceDataset,
    path: Path,
    *,
    force: bool = False,
    on_step: Callable[[int], object] = int,
) -> ForceModel:
    from alongside.training.forces.fitting import fit

    with training_into(path, force) as (scratch, checkpoint):
        model = fit(config, dataset, checkpoint, force, on_step)
        model.save(scratch)
    return model
