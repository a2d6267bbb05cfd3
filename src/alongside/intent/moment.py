"""A model's input for one event."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from alongside.checks import check_choice
from alongside.errors import AlongsideError
from alongside.intent.events import Event
from alongside.intent.tasks import Role, Task

SOUND_RATE = 16_000
Speech = Literal["text", "audio", "none"]


@dataclass(frozen=True)
class Inputs:
    """What a model gets besides the prediction frame. CoMind's Table S6 varies `context` and `speech`."""

    context: bool = True
    speech: Speech = "text"
    official: bool = False  # only the helper's transcript, and only its words with times
    gaze: bool = False  # the paper's models had none, so scores with it are marked

    def check(self, task: Task) -> None:
        check_choice("speech", self.speech, get_args(Speech))
        if not (self.context or task.context_frames):
            raise AlongsideError(f"{task.name} has no context frames to leave out. Drop --no-context.")
        if self.official and self.speech != "text":
            raise AlongsideError(f"--official chooses a transcript, and --speech is {self.speech}. Drop one.")


class TrainingData(BaseModel, frozen=True):
    """The task, inputs and recordings that a model was trained on."""

    task: str
    inputs: Inputs
    recordings: tuple[str, ...]

    @property
    def settings(self) -> dict[str, Any]:
        return {"task": self.task, **asdict(self.inputs)}


class Still(NamedTuple):
    time: float  # s relative to the prediction frame, so 0 or less, like all times here
    pixels: NDArray[np.uint8]  # RGB, at the task's size


class Utterance(NamedTuple):
    time: float  # of its end
    role: Role  # whose glasses recorded it. They also hear the other person
    text: str


@dataclass(frozen=True)
class Moment:
    """The frames, speech and gaze that a model sees. It has no label and nothing from the future."""

    task: Task
    stills: tuple[Still, ...]  # the context, then the prediction frame
    speech: tuple[Utterance, ...] | None = None  # None without a transcript, and empty in silence
    sound: NDArray[np.float32] | None = None  # at SOUND_RATE
    gaze: Mapping[Role, NDArray[np.float64]] = field(default_factory=dict)  # as in Recording.gaze
    key: str = ""  # names the event. A model may seed its random choices with it


class Sample(NamedTuple):
    """An event with its label, and the moment that a model is shown for it."""

    event: Event
    moment: Moment
    notes: tuple[str, ...] = ()  # what is unusual about it, such as a missing transcript
