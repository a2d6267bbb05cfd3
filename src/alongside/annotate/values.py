"""What a label of each kind holds, and when it is complete."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, StringConstraints

from alongside.intent.boxes import Box
from alongside.intent.labels import Cue
from alongside.intent.tasks import ANTICIPATION, HANDOVER, JOINT_ATTENTION, TASKS
from alongside.intent.taxonomy import Synonyms

RESPONSE = "response"
KINDS = (RESPONSE, *TASKS)
Kind = Literal["response", "joint-attention", "anticipation", "handover"]
Status = Literal["draft", "submitted", "accepted", "agreed", "overruled", "rejected", "returned", "deleted"]
ENDORSED = ("accepted", "agreed")  # a label has agreed if it makes the same choices as the accepted one
SET_ASIDE = ("overruled", "rejected", "returned")  # by a reviewer, and so never exported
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
    cues: Annotated[list[Cue], AfterValidator(lambda cues: sorted(set(cues)))] = []
    verb: Annotated[Word, AfterValidator(_SYNONYMS.verb)] = ""
    noun: Word = ""
    noun_level2: Word = ""
    noun_level3: Word = ""
    flow: Literal["", "ltr", "rtl"] = ""
    initiator: Literal["", "left", "right"] = ""
    note: Prose = ""


def plain(kind: str, value: Value) -> Value:
    """`value` validated and normalised, as JSON types and with defaults filled in. Raises ValueError."""
    return (Response if kind == RESPONSE else Event).model_validate(value).model_dump(mode="json")


def checked(kind: str, value: Value) -> Value:
    """As `plain`, and also check the task's rules on times, boxes and cues."""
    value = plain(kind, value)
    if kind == RESPONSE:
        return value
    (width, height), cues = TASKS[kind].size, value["cues"]
    if not value["start"] <= value["time"] <= (value["time"] if value["end"] is None else value["end"]):
        raise ValueError("the prediction frame must lie between the start and the end")
    for x, y, across, down in value["boxes"]:
        if min(x, y) < 0 or min(across, down) <= 0 or x + across > width + 0.01 or y + down > height + 0.01:
            raise ValueError(f"a box must lie within the frame of {width} by {height}")
    if kind != JOINT_ATTENTION.name and len(value["boxes"]) > 1:
        raise ValueError(f"{kind} has one box")
    if not set(cues) <= set(CUES[kind]):
        raise ValueError(f"the cues of {kind} are {', '.join(CUES[kind])}")
    if kind == ANTICIPATION.name and "implicit" in cues and len(cues) > 1:
        raise ValueError("the cue of anticipation is implicit only if there is no other")
    return value


def missing(kind: str, value: Value) -> list[str]:
    return [name for name in REQUIRED[kind] if value[name] in (None, "", [])]


def choices(kind: str, value: Value) -> tuple[str, ...]:
    """The normalised fields on which agreement is judged. "knife" and "knives" come out equal."""
    return tuple([_PLAIN.get(name, str)(value[name]) for name in CHOICES[kind]])
