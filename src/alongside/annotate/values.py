"""What a label of each kind holds, and when it is complete."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, StringConstraints, model_validator
from typing_extensions import Self

from alongside.intent.boxes import Box
from alongside.intent.labels import Cue
from alongside.intent.tasks import ANTICIPATION, HANDOVER, JOINT_ATTENTION, TASKS
from alongside.intent.taxonomy import Synonyms

RESPONSE = "response"
KINDS = (RESPONSE, *TASKS)
Kind = Literal["response", "joint-attention", "anticipation", "handover"]
Status = Literal["draft", "submitted", "accepted", "returned", "deleted"]
Value = dict[str, Any]

_SYNONYMS = Synonyms()
_PLAIN: dict[str, Callable[[Any], str]] = {"cues": " ".join, "noun": lru_cache(4096)(_SYNONYMS.noun)}
_NO_NUL = r"^[^\x00]*$"  # PostgreSQL's text cannot hold one
Name = Annotated[str, StringConstraints(max_length=500, pattern=_NO_NUL)]
Prose = Annotated[str, StringConstraints(max_length=20_000, pattern=_NO_NUL)]
Word = Annotated[Name, AfterValidator(lambda text: " ".join(text.lower().split()))]
Seconds = Annotated[FiniteFloat, Field(ge=-1, le=1e6)]

CUES: dict[str, tuple[Cue, ...]] = {
    JOINT_ATTENTION.name: ("action", "gaze", "verbal", "gestural"),
    ANTICIPATION.name: ("verbal", "gestural", "implicit"),
    HANDOVER.name: ("verbal", "gestural", "implicit"),
}
CHOICES = {  # on which two people agree or not
    RESPONSE: ("response",),
    JOINT_ATTENTION.name: ("cues", "noun"),
    ANTICIPATION.name: ("cues", "verb", "noun"),
    HANDOVER.name: ("cues", "noun", "flow", "initiator"),
}
REQUIRED = {kind: names if kind == RESPONSE else ("end", "boxes", *names) for kind, names in CHOICES.items()}


class Response(BaseModel, extra="forbid"):
    response: Literal["avoidance", "neutral", "attraction"]


class Event(BaseModel, extra="forbid"):
    """One form for the three tasks. Times are the first view's."""

    frame: Annotated[int, Field(ge=0, lt=10**9)]  # the prediction frame, on which the boxes lie
    time: Seconds  # of that frame
    start: Seconds
    end: Seconds | None = None  # of the joint attention, or when the action or the handover happens
    boxes: Annotated[list[Box], Field(max_length=100)] = []
    cues: list[Cue] = []
    verb: Annotated[Word, AfterValidator(_SYNONYMS.verb)] = ""
    noun: Word = ""
    noun_level2: Word = ""
    noun_level3: Word = ""
    flow: Literal["", "ltr", "rtl"] = ""
    initiator: Literal["", "left", "right"] = ""
    note: Prose = ""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.start <= self.time <= (self.time if self.end is None else self.end):
            raise ValueError("the prediction frame must lie between the start and the end")
        self.cues = sorted(set(self.cues))
        return self


def checked(kind: str, value: Value) -> Value:
    """With every field, in its plain form. Raises ValueError."""
    if kind == RESPONSE:
        return Response.model_validate(value).model_dump()
    event, (width, height) = Event.model_validate(value), TASKS[kind].size
    for x, y, across, down in event.boxes:
        if min(x, y) < 0 or min(across, down) <= 0 or x + across > width + 0.01 or y + down > height + 0.01:
            raise ValueError(f"a box must lie within the frame of {width} by {height}")
    if kind != JOINT_ATTENTION.name and len(event.boxes) > 1:
        raise ValueError(f"{kind} has one box")
    if not set(event.cues) <= set(CUES[kind]):
        raise ValueError(f"the cues of {kind} are {', '.join(CUES[kind])}")
    if kind == ANTICIPATION.name and "implicit" in event.cues and len(event.cues) > 1:
        raise ValueError("the cue of anticipation is implicit only if there is no other")
    return event.model_dump(mode="json")


def missing(kind: str, value: Value) -> list[str]:
    return [name for name in REQUIRED[kind] if value[name] in (None, "", [])]


def choices(kind: str, value: Value) -> tuple[str, ...]:
    """Alike for two labels that say the same, such as knife and knives."""
    return tuple([_PLAIN.get(name, str)(value[name]) for name in CHOICES[kind]])
