"""The interface of an intent model: a card that describes it, and one method."""

from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel, JsonValue

from alongside.errors import AlongsideError
from alongside.intent.box_conventions import Convention, convention_named
from alongside.intent.moment import Moment, TrainingData


class Card(BaseModel, frozen=True):
    """A model's name, settings and abilities. A run stores it, and resumes only if it is unchanged."""

    name: str
    boxes: str = "xyxy_pixels"  # the box convention of its replies
    max_pixels: int | None = None  # of each picture that it is shown
    sends_to: str | None = None  # the address, if frames leave the machine
    settings: dict[str, JsonValue] = {}
    blind: bool = False  # it looks at nothing, so it gets empty moments and needs no videos
    hears: bool = False  # it takes audio
    gazes: bool = False  # it takes gaze, which `intent run` then gives it where a recording has any
    concurrent: bool = False  # several threads may ask it at once
    schooling: TrainingData | None = None  # what it was trained on, if known

    @property
    def convention(self) -> Convention:
        return convention_named(self.boxes).within(self.max_pixels)


class Reply(NamedTuple):
    """A model's raw reply. Whatever its outcome, it was paid for, so it is never requested again."""

    text: str  # ideally JSON, as `say` writes it
    outcome: Literal["answered", "refused", "cut off"] = "answered"
    input_tokens: int = 0
    output_tokens: int = 0


class Model(Protocol):
    """Anything with a `card` and a method `reply(moment)` can be run, asked and scored."""

    @property
    def card(self) -> Card: ...

    def reply(self, moment: Moment) -> Reply:
        """Raises NoReplyError if only this moment failed, and AlongsideError if all would."""


class NoReplyError(AlongsideError):
    """A model gave no reply for this moment. A run goes on with the others."""

    def __init__(self, message: str, *, passing: bool = False, wait: float | None = None) -> None:
        """`passing` marks a transient error, worth a retry. `wait` is the server's Retry-After in s."""
        super().__init__(message)
        self.passing, self.wait = passing, wait


def check_model(model: Any, name: str) -> Model:
    if not (isinstance(getattr(model, "card", None), Card) and hasattr(model, "reply")):
        raise AlongsideError(f"{name} is no model. Give it a `card` and a method `reply`.")
    return model  # type: ignore[no-any-return]
