"""The training schedule: each step's batch and learning rate, as functions of the step's number."""

import math
import random
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from alongside.errors import AlongsideError
from alongside.files.settings import CheckedSettings, setting
from alongside.intent.events import Event
from alongside.intent.samples import Samples
from alongside.intent.splits import held_out
from alongside.intent.tasks import JOINT_ATTENTION

WARM_UP = 0.03  # fraction of the steps, as in CoMind's release


@dataclass(frozen=True)
class Recipe(CheckedSettings):
    """Fine-tuning's hyperparameters. The defaults are those of CoMind's appendix S3."""

    rank: int = setting(64, ge=1, le=4096)
    alpha: int = setting(128, ge=1, le=4096)
    learning_rate: float = setting(2e-4, gt=0)
    batch_size: int = setting(4, ge=1, le=4096)  # over all processes
    epochs: int | None = setting(None, ge=1, le=4096)  # 5, or 3 for joint attention
    seed: int = setting(0, ge=0, le=2**63 - 1)


class Schedule(NamedTuple):
    samples: Samples  # those with a label and a video
    recipe: Recipe
    left_out: dict[str, int]

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.samples) / self.recipe.batch_size)

    @property
    def steps(self) -> int:
        return self.steps_per_epoch * (self.recipe.epochs or 0)

    def batch(self, step: int) -> list[Event]:
        (epoch, within), size = divmod(step, self.steps_per_epoch), self.recipe.batch_size
        order = random.Random(f"{self.recipe.seed} {epoch}").sample(self.samples.events, len(self.samples))
        return order[within * size :][:size]

    def rate(self, step: int) -> float:
        """The learning rate: linear warm-up, then cosine decay."""
        rising = math.ceil(WARM_UP * self.steps)
        fallen = (step + 1 - rising) / (self.steps + 1 - rising)
        factor = (step + 1) / rising if step < rising else (1 + math.cos(math.pi * fallen)) / 2
        return self.recipe.learning_rate * factor


def make_schedule(samples: Samples, recipe: Recipe) -> Schedule:
    if samples.inputs.gaze:
        raise AlongsideError("Prompts hold no gaze, so a model cannot be trained on it. Leave out gaze=True.")
    listed, tested = held_out(samples.data, samples.split)
    for name in sorted(tested & {event.recording for event in samples.events}):
        raise AlongsideError(
            f"The split {samples.split} has the recording {name}, which {listed} holds out for testing. "
            "Fine-tune on a training split."
        )
    reasons = {
        event.key: "without a label" if event.label is None else "without a video"
        for event in samples.events
        if event.label is None or samples.missing_video(event)
    }
    usable, left_out = [one for one in samples.events if one.key not in reasons], Counter(reasons.values())
    if not usable:
        raise AlongsideError(
            f"No event of the split {samples.split} in {samples.data} has both a label and a video. "
            "Add them, or choose another split."
        )
    left_out["marked skip"] = samples.skipped
    epochs = recipe.epochs or (3 if samples.task == JOINT_ATTENTION else 5)
    return Schedule(samples.only(usable), replace(recipe, epochs=epochs), dict(+left_out))
