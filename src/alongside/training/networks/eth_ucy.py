"""ETH/UCY, leaving one scene out; with extra data it is PeRoI's Table VI."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import polars as pl
from pydantic import BaseModel, ValidationError

import alongside
from alongside.checks import check_choice, check_workers
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.files.model_names import SUFFIX
from alongside.files.workers import in_processes
from alongside.formats.common import eth_rate
from alongside.formats.writers.benchmarks import FPS, FRAMES
from alongside.predict import load_predictor
from alongside.predict.learned.loading import NETWORKS
from alongside.predict.scoring import beside_baseline, with_windows
from alongside.predict.scoring_protocol import PredictorOrName, ScoringProtocol, measure_scenes
from alongside.predict.scoring_summary import Score, averaged, pooled
from alongside.predict.splits import check_scenes, in_split, splits_of
from alongside.predict.windows import split_in_time
from alongside.training.config import TrainingConfig
from alongside.training.networks.train import train_predictor
from alongside.world.meta import Step
from alongside.world.scene import Scene

FOLDS = {
    "eth": ("biwi_eth",),
    "hotel": ("biwi_hotel",),
    "univ": ("students001", "students003"),
    "zara1": ("crowds_zara01",),
    "zara2": ("crowds_zara02",),
}
FILES = (*(name for names in FOLDS.values() for name in names), "crowds_zara03", "uni_examples")
AVERAGE, EXTRA = "average", "extra"

Scenes = dict[str, Scene]


class EthUcyResults(NamedTuple):
    rows: dict[str, dict[str, Score]]  # by predictor, and then the five scenes, "average" and perhaps "extra"
    extra_split: str | None


class _CachedScores(BaseModel):
    of: str  # the version, and hashes of the model and the data
    scores: dict[str, Score]


class EthUcyBenchmark:
    """The ETH/UCY benchmark. Models and scores are kept in the folder `out`, so a second run resumes."""

    def __init__(
        self,
        scenes: Mapping[str, Scene],
        out: PathLike,
        *,
        models: Sequence[str] = (),
        predictors: Sequence[PredictorOrName] | Mapping[str, PredictorOrName] = (),
        extra: Mapping[str, Scene] | None = None,
        steps: int | None = None,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        check_scenes(scenes=scenes, extra=extra or {})
        models = [models] if isinstance(models, str) else models
        for model in models:
            check_choice("The model to train", model, NETWORKS)
            TrainingConfig(model, steps, seed, device=device)
        if not models and (steps, seed, device) != (None, 0, "cpu"):
            raise AlongsideError("--steps, --seed and --device are for training. Add --model, or drop them.")
        self._options, self._out = {"steps": steps, "seed": seed, "device": device}, Path(out)
        self._files, self._predictors = _eight_files(scenes), beside_baseline(predictors)
        self._tests = {
            fold: with_windows({name: self._files[name] for name in names}, ScoringProtocol())
            for fold, names in FOLDS.items()
        }
        self._extra_split, self._extra, self._extra_test = _split_extra(extra or {})
        # A row's name says that it was trained here, since `hst` alone is the shipped model.
        self._models = {
            f"{model} folds" + " with extra" * more: (model, more)
            for model in models
            for more in ((False, True) if extra else (False,))
        }
        self.jobs = [(row, fold) for row in self._models for fold in FOLDS]

    def run(
        self, *, workers: int | None = None, force: bool = False, on_job: Callable[[], object] = lambda: None
    ) -> EthUcyResults:
        """`on_job` is called after each of `jobs`, which train."""
        if not self.jobs and (force or workers is not None):
            raise AlongsideError("--workers and --force are for training. Add --model, or drop them.")
        workers = joblib.cpu_count() if workers is None else workers
        check_workers(workers)
        on_extra = {EXTRA: self._extra_test} if self._extra_test else {}
        loaded = {row: load_predictor(one) for row, one in self._predictors.items()}
        # These come first, so that a mistake in one costs no training.
        found = {row: [_scores(row, one, self._tests | on_extra)] for row, one in loaded.items()}
        parts, calls = {name: split_in_time(scene) for name, scene in self._files.items()}, []
        for row, fold in self.jobs:
            (model, more), others = self._models[row], [name for name in FILES if name not in FOLDS[fold]]
            training, validation = ({name: parts[name][part] for name in others} for part in range(2))
            path = self._out / fold / f"{model}{'-with-extra' * more}{SUFFIX}"
            options = self._options | {"validation": validation, "split": "all", "force": force}
            training, tests = training | (self._extra if more else {}), {fold: self._tests[fold]} | on_extra
            calls.append(joblib.delayed(_job)(model, training, path, options, tests))
        parallel = in_processes(min(workers, len(calls)) or 1)
        for (row, _), scores in zip(self.jobs, parallel(calls), strict=True):
            found.setdefault(row, []).append(scores)
            on_job()
        return EthUcyResults({row: _row(scores) for row, scores in found.items()}, self._extra_split)


def _job(
    model: str, training: Scenes, path: Path, options: dict[str, Any], tests: dict[str, Scenes]
) -> dict[str, Score]:
    train_predictor(model, training, path, reuse=True, **options)
    data = [
        (
            part,
            name,
            scene.packed[:4],
            scene.agents["kind"].to_list(),
            scene.workspace and scene.workspace.edges,
        )
        for part, scenes in tests.items()
        for name, scene in scenes.items()
    ]
    of = f"{alongside.__version__} {zlib.crc32(path.read_bytes())} {joblib.hash(data)}"
    file = path.with_suffix(".scores.json")
    with suppress(OSError, ValidationError):  # lost scores are only made again
        if (kept := _CachedScores.model_validate_json(file.read_bytes())).of == of and not options["force"]:
            return kept.scores
    scores = _scores(str(path), path, tests)
    with new_file(file, force=True) as scratch:
        scratch.write_text(_CachedScores(of=of, scores=scores).model_dump_json(), encoding="utf-8")
    return scores


def _scores(name: str, predictor: PredictorOrName, tests: dict[str, Scenes]) -> dict[str, Score]:
    return {
        part: pooled(measure_scenes(name, predictor, scenes, ScoringProtocol()))
        for part, scenes in tests.items()
    }


def _row(found: list[dict[str, Score]]) -> dict[str, Score]:
    """One row of the table. Its score on the extra data is the mean of the five folds' models."""
    row = {fold: scores[fold] for scores in found for fold in FOLDS if fold in scores}
    row[AVERAGE] = averaged(list(row.values()))
    if EXTRA in found[0]:
        row[EXTRA] = averaged([scores[EXTRA] for scores in found], same_data=True)
    return row


def _eight_files(scenes: Mapping[str, Scene]) -> Scenes:
    files = {Path(name).name.lower(): scene for name, scene in scenes.items()}
    if missing := [name for name in FILES if name not in files]:
        raise AlongsideError(
            f"The data lacks {', '.join(missing)}. Give a folder with ETH/UCY's eight files, "
            "as from: alongside data get eth-ucy"
        )
    if len(scenes) > len(FILES):
        other = next((name for name in files if name not in FILES), "a second copy of one")
        raise AlongsideError(
            f"Beside ETH/UCY's eight files the data has {other}. Move it, or give it as --extra."
        )
    return files | {"biwi_eth": _at_benchmark_rate(files["biwi_eth"])}


def _at_benchmark_rate(scene: Scene) -> Scene:
    """The protocol plays biwi_eth at the other files' 25 frames a second, which is 1.667 times too fast."""
    if abs(scene.packed.usual_step * eth_rate.FPS - FRAMES) > 0.01:
        return scene
    time = (pl.col("time") * eth_rate.FPS).round(6) / FPS
    return scene.with_columns(Step(name="play at the benchmark's rate"), points={"time": time})


def _split_extra(extra: Mapping[str, Scene]) -> tuple[str | None, Scenes, Scenes]:
    """How it is split, the part to train on, and the part to score."""
    if not extra:
        return None, {}, {}
    extra = {f"{EXTRA}/{name}": scene for name, scene in extra.items()}
    stated = set(splits_of(extra).values())
    if None not in stated and stated >= {"train", "test"}:
        how, training, test = "its own split", in_split(extra, "train"), in_split(extra, "test")
    else:
        how, parts = (
            "the last 20% of each scene tests",
            {name: split_in_time(one) for name, one in extra.items()},
        )
        training = {f"{name} (first 80%)": first for name, (first, _) in parts.items()}
        test = {f"{name} (last 20%)": rest for name, (_, rest) in parts.items()}
    return how, with_windows(training, ScoringProtocol()), with_windows(test, ScoringProtocol())
