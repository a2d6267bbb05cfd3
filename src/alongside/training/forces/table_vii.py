"""PeRoI's Table VII: the force models and their ablations, each trained and scored on separate data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np

from alongside.analysis.intervals import Estimate, mean
from alongside.checks import check_workers
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.files.model_names import SUFFIX
from alongside.files.workers import in_processes
from alongside.forces import load_forces
from alongside.predict.splits import FIRST_TEST_SCENE, check_scenes, navwareset_number, splits_of
from alongside.training.config import TrainingConfig
from alongside.training.forces.dataset import ForceDataset, card_of
from alongside.training.forces.rollouts import SETTINGS, errors
from alongside.training.forces.train import train_to_file
from alongside.training.forces.trajectories import Trajectories
from alongside.training.outputs import holds
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Scene

FOLDS = 5
CONTROL, FULL = "straight line", "neurosfm"
ROWS = {  # each one's model, and the forces that it is trained and run without
    "sfm": ("sfm", {"robot", "group"}),
    "srfm": ("srfm", {"group"}),
    "neurosfm without robot and group": ("neurosfm", {"robot", "group"}),
    "neurosfm without group": ("neurosfm", {"group"}),
    FULL: ("neurosfm", set()),
}


class Split(NamedTuple):
    description: str
    folds: Sequence[tuple[Ints, Ints]]  # the trajectories to train on, and those to score


class RolloutScore(NamedTuple):
    """In metres, with 95% intervals over tracks."""

    ade: Estimate
    over_neurosfm: Estimate  # paired, track by track


class ForceResults(NamedTuple):
    protocol: str
    tracks: int
    lacks: list[str]  # of robot and group; rows that differ only in those are one model
    rows: dict[str, dict[str, RolloutScore]]  # by model and setting


class ForceBenchmark:
    """PeRoI's Table VII. Models are kept in the folder `out`, so a second run trains only missing ones."""

    def __init__(
        self,
        scenes: Mapping[str, Scene],
        out: PathLike,
        *,
        extra: Mapping[str, Scene] | None = None,
        steps: int | None = None,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        config = TrainingConfig(FULL, steps, seed, device=device)
        check_scenes(scenes=scenes, extra=extra or {})
        scenes = {name: scene for name, scene in scenes.items() if not is_left_out(scene)}
        self._trajectories, self._out = Trajectories(scenes), Path(out)
        self._split = split_trajectories(self._trajectories, scenes)
        self._dataset = ForceDataset.of(scenes, extra or {}, seed, label=False)  # a label tells of the future
        self._lacks = [force for force in ("robot", "group") if not self._trajectories.has(force)]
        self._configs = {}
        for row, (model, without) in ROWS.items():
            off = tuple(sorted(without.union(self._lacks)))
            model = "sfm" if model == "srfm" and "robot" in off else model
            self._configs[row] = replace(config, model=model, steps=steps, without=off)
        distinct = dict.fromkeys(reversed(self._configs.values()))  # the slowest first
        self.jobs = [(config, fold) for config in distinct for fold in range(len(self._split.folds))]

    def run(
        self, *, workers: int | None = None, force: bool = False, on_job: Callable[[], object] = lambda: None
    ) -> ForceResults:
        workers = joblib.cpu_count() if workers is None else workers
        check_workers(workers)
        calls = []
        for config, fold in self.jobs:
            (own, tested), name = self._split.folds[fold], "-without-".join([config.model, *config.without])
            path, dataset = self._out / f"fold-{fold + 1}" / f"{name}{SUFFIX}", self._dataset.only(own)
            done = not force and holds(path, card_of(config, dataset))
            calls.append(joblib.delayed(_job)(config, dataset, path, done, force, self._trajectories, tested))
        found: dict[TrainingConfig, list[Floats]] = {}
        parallel = in_processes(min(workers, len(calls)))
        for (config, _), result in zip(self.jobs, parallel(calls), strict=True):
            found.setdefault(config, []).append(result)
            on_job()

        tested = np.concatenate([tested for _, tested in self._split.folds])
        by_row = {CONTROL: errors(None, self._trajectories, tested)}
        by_row |= {row: np.concatenate(found[config]) for row, config in self._configs.items()}
        rows = {
            row: {
                setting: RolloutScore(mean(values[:, column]), mean((values - by_row[FULL])[:, column]))
                for column, setting in enumerate(SETTINGS)
            }
            for row, values in by_row.items()
        }
        return ForceResults(self._split.description, len(tested), self._lacks, rows)


def _job(
    config: TrainingConfig,
    dataset: ForceDataset,
    path: Path,
    done: bool,
    force: bool,
    trajectories: Trajectories,
    tested: Ints,
) -> Floats:
    model = load_forces(path) if done else train_to_file(config, dataset, path, force=force)
    return errors(model, trajectories, tested)


def is_left_out(scene: Scene) -> bool:
    """Of NavWareSet, the protocol takes the one-person files."""
    return navwareset_number(scene) is not None and scene.is_a("person").sum() != 1


def split_trajectories(trajectories: Trajectories, scenes: Mapping[str, Scene]) -> Split:
    of_scene, numbers = trajectories.table["scene"], [navwareset_number(scene) for scene in scenes.values()]
    stated = list(splits_of(scenes).values())
    own, tested = (
        np.flatnonzero(np.array([one == part for one in stated])[of_scene]) for part in ("train", "test")
    )
    if all(stated) and len(own) and len(tested):
        navwareset = f"NavWareSet's one-person files; scenes below {FIRST_TEST_SCENE} train, the others test"
        return Split("the data's own split" if None in numbers else navwareset, [(own, tested)])
    if (count := len(trajectories)) < 2 * FOLDS:
        raise AlongsideError(f"{FOLDS} folds need {2 * FOLDS} tracks or more, and the data has {count}.")
    # A long scene is cut in time. Short ones are dealt out in order, as if they were one.
    sizes = np.bincount(of_scene)[of_scene]
    sequence, fold = np.where(sizes >= 5 * FOLDS, of_scene, -1), np.empty(len(trajectories), int)
    for members in (np.flatnonzero(sequence == one) for one in np.unique(sequence)):
        fold[members] = FOLDS * np.arange(len(members)) // len(members)
    folds = [(np.flatnonzero(fold != one), np.flatnonzero(fold == one)) for one in range(FOLDS)]
    return Split(f"{FOLDS} folds, each contiguous in time", folds)
