"""What a model is given for an event."""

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
    """What goes with the prediction frame. `context` and `speech` are the switches of CoMind's Table S6."""

    context: bool = True
    speech: Speech = "text"
    official: bool = False  # only the helper's transcript, and only its words with times
    gaze: bool = False  # more than the paper's models had, so results are marked

    def check(self, task: Task) -> None:
        check_choice("speech", self.speech, get_args(Speech))
        if not (self.context or task.context_frames):
            raise AlongsideError(f"{task.name} has no context frames to leave out. Drop --no-context.")
        if self.official and self.speech != "text":
            raise AlongsideError(f"--official chooses a transcript, and --speech is {self.speech}. Drop one.")


class Schooling(BaseModel, frozen=True):
    """What a model learnt from."""

    task: str
    inputs: Inputs
    recordings: tuple[str, ...]

    @property
    def given(self) -> dict[str, Any]:
        return {"task": self.task, **asdict(self.inputs)}


class Still(NamedTuple):
    time: float  # seconds from the prediction frame, so 0 or less, as all times here
    pixels: NDArray[np.uint8]  # RGB, at the task's size


class Utterance(NamedTuple):
    time: float  # of its end
    role: Role  # whose glasses recorded it. They also hear the other person
    text: str


@dataclass(frozen=True)
class Moment:
    """It holds no label, and nothing from after the prediction frame."""

    task: Task
    stills: tuple[Still, ...]  # the context, then the prediction frame
    speech: tuple[Utterance, ...] | None = None  # None without a transcript, and empty in silence
    sound: NDArray[np.float32] | None = None  # at SOUND_RATE
    gaze: Mapping[Role, NDArray[np.float64]] = field(default_factory=dict)  # as in Recording.gaze
    key: str = ""  # the event's, by which a model may seed its choices


class Sample(NamedTuple):
    """An event with its label, and the moment that a model is shown for it."""

    event: Event
    moment: Moment
    notes: tuple[str, ...] = ()  # how it differs from a whole sample
