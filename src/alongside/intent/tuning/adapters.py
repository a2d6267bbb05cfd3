"""An adapter's folder: PEFT's two files, and tuning.json, which says how it was trained."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from alongside.errors import AlongsideError
from alongside.files.json_file import read_json
from alongside.files.versioned import Versioned
from alongside.intent.answer_folder import read_bytes
from alongside.intent.moment import TrainingData
from alongside.intent.tuning.schedule import Recipe

VERSION, TUNING = 1, "tuning.json"
CONFIG, WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
CHECKPOINT = "checkpoint.safetensors"  # only until it is finished
REPLACEMENT = "replacement"  # the subfolder in which --force trains, so that the old adapter stays usable


class Tuning(Versioned):
    model: str
    revision: str | None
    prompts: int
    boxes: str
    max_pixels: int
    recipe: Recipe
    schooling: TrainingData
    events: int
    labels: str  # a digest of the training labels
    left_out: dict[str, int]
    unreadable: tuple[str, ...] = ()  # events whose video or transcript turned out to be damaged
    losses: tuple[float, ...] = ()  # of each epoch, per answer token. Empty until training has finished

    def settings(self) -> dict[str, Any]:
        """What must stay the same on resuming."""
        about = self.model_dump(
            include={"model", "revision", "prompts", "boxes", "max_pixels", "events", "labels"}
        )
        return self.schooling.settings | about | asdict(self.recipe)


class Adapter(NamedTuple):
    folder: Path
    base: str
    digest: str
    tuning: Tuning | None  # None for one that other software made


class _Config(BaseModel):
    base_model_name_or_path: str


def is_adapter(folder: Path) -> bool:
    return (folder / CONFIG).is_file() or (folder / TUNING).is_file()


def read_tuning(folder: Path) -> Tuning | None:
    path = folder / TUNING
    return Tuning.parse(read_bytes(path), path, VERSION) if path.is_file() else None


def read_adapter(folder: Path) -> Adapter:
    if (tuning := read_tuning(folder)) and not tuning.losses:
        raise AlongsideError(f"{folder} is not finished. Run the same `intent finetune` command to resume.")
    if not (folder / WEIGHTS).is_file():
        raise AlongsideError(
            f"{folder} has no {WEIGHTS}, and pickled weights are not loaded. Give the folder of an adapter."
        )
    digest = hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()[:16]
    return Adapter(folder, read_json(folder / CONFIG, _Config).base_model_name_or_path, digest, tuning)
