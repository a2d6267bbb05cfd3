"""What a model is: a card that describes it, and one method."""

from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel, JsonValue

from alongside.errors import AlongsideError
from alongside.intent.conventions import Convention, convention_named
from alongside.intent.moment import Moment, Schooling


class Card(BaseModel, frozen=True):
    """All that decides a model's answers. A run stores it, and is resumed only with an equal one."""

    name: str
    boxes: str = "xyxy_pixels"  # the convention in which it replies
    max_pixels: int | None = None  # of each picture that it is shown
    sends_to: str | None = None  # the address, if frames leave the machine
    settings: dict[str, JsonValue] = {}
    blind: bool = False  # it looks at nothing, so it gets empty moments and needs no videos
    hears: bool = False  # it takes audio
    gazes: bool = False  # it takes gaze, which `intent run` then gives it where a recording has any
    concurrent: bool = False  # several threads may ask it at once
    schooling: Schooling | None = None

    @property
    def convention(self) -> Convention:
        return convention_named(self.boxes).within(self.max_pixels)


class Reply(NamedTuple):
    """Whatever its outcome, it was paid for, and is not asked for again."""

    text: str  # as answers.say writes it, at best
    outcome: Literal["answered", "refused", "cut off"] = "answered"
    input_tokens: int = 0
    output_tokens: int = 0


class Model(Protocol):
    """Anything with a `card` and a method `reply(moment)` can be run, asked and scored."""

    @property
    def card(self) -> Card: ...

    def reply(self, moment: Moment) -> Reply:
        """Raises NoReplyError if another moment may fare better, and AlongsideError if none will."""


class NoReplyError(AlongsideError):
    """A model gave no reply for this moment. A run goes on with the others."""

    def __init__(self, message: str, *, passing: bool = False, wait: float | None = None) -> None:
        """It is `passing` if trying again may help, after `wait` seconds where the server says so."""
        super().__init__(message)
        self.passing, self.wait = passing, wait


def check_model(model: Any, name: str) -> Model:
    if not (isinstance(getattr(model, "card", None), Card) and hasattr(model, "reply")):
        raise AlongsideError(f"{name} is no model. Give it a `card` and a method `reply`.")
    return model  # type: ignore[no-any-return]
