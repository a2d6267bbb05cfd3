"""An event's ground truth. The fields are those of CoMind's files, and all tasks have the same properties."""

import re
from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, FiniteFloat

from alongside.intent.boxes import Box

Cue = Literal["action", "gaze", "verbal", "gestural", "implicit"]
Level = Literal[1, 2, 3]  # of the noun hierarchy: knife, kitchen utensil, utensil
LEVELS: tuple[Level, ...] = (1, 2, 3)


def _choice_spellings(**other_words: str) -> BeforeValidator:
    """Accept a choice in any letter case, or by one of `other_words`. An empty text becomes None."""

    def normalised(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        word = value.strip().lower()
        return other_words.get(word.replace(" ", "_"), word or None)

    return BeforeValidator(normalised)


def _items(value: Any) -> Any:
    """Drop a list's empty entries. A single text becomes a list of one."""
    items = [value] if isinstance(value, str) else value or []
    return [item for item in items if item] if isinstance(items, list | tuple) else items


def _words(value: Any) -> Any:
    return _items(re.split(r"(?i),| and ", value.strip()) if isinstance(value, str) else value)


def _whole_boxes(value: Any) -> Any:
    boxes = _items(value)
    if not (isinstance(boxes, list) and all(isinstance(box, list | tuple) for box in boxes)):
        return boxes
    return [box for box in boxes if len(box) == 4]


_Names = Annotated[tuple[str, ...], BeforeValidator(_items)]
_OneBox = Annotated[Box | None, BeforeValidator(lambda value: value or None)]
_JointCue = Annotated[
    Literal["action", "gaze", "communication", "gesture"],
    _choice_spellings(verbal="communication", gestural="gesture"),
]
_Initiation = Annotated[
    Literal["verbal", "gestural", "implicit"], _choice_spellings(gesture="gestural", other="implicit")
]
Flow = Literal["ltr", "rtl"]
Side = Literal["left", "right"]


class Label(BaseModel, frozen=True, extra="allow"):
    """The base of each task's label. Unknown fields are kept, and written back."""

    distinctive_fields: ClassVar[tuple[str, ...]]  # the fields that no other task's labels have
    start_time: FiniteFloat | None = None
    end_time: FiniteFloat | None = None
    transcript_10s: str | None = None

    @property
    @abstractmethod
    def boxes(self) -> tuple[Box, ...]: ...

    @property
    @abstractmethod
    def cues(self) -> frozenset[Cue]: ...

    @abstractmethod
    def categories(self, level: Level = 1) -> tuple[str, ...]: ...


class _OfOneObject(Label, frozen=True):
    object_category_level_1: str | None = None
    object_category_level_2: str | None = None
    object_category_level_3: str | None = None

    def categories(self, level: Level = 1) -> tuple[str, ...]:
        names = self.object_category_level_1, self.object_category_level_2, self.object_category_level_3
        name = names[level - 1]
        return (name,) if name else ()


_JOINT_CUES: dict[str, Cue] = {
    "action": "action",
    "gaze": "gaze",
    "communication": "verbal",
    "gesture": "gestural",
}
_ANTICIPATION_CUES: dict[str | None, tuple[Cue, ...]] = {
    "A": ("verbal",),
    "G": ("gestural",),
    "AG": ("verbal", "gestural"),
    "O": ("implicit",),
    None: (),
}


class JointAttention(_OfOneObject, frozen=True):
    distinctive_fields = ("bounding_boxes", "cue_types")
    bounding_boxes: Annotated[tuple[Box, ...], BeforeValidator(_whole_boxes)] = ()  # any number in each view
    cue_types: Annotated[tuple[_JointCue, ...], BeforeValidator(_words)] = ()

    @property
    def boxes(self) -> tuple[Box, ...]:
        return self.bounding_boxes

    @property
    def cues(self) -> frozenset[Cue]:
        return frozenset(_JOINT_CUES[cue] for cue in self.cue_types)


class Anticipation(Label, frozen=True):
    distinctive_fields = ("verbs", "nouns")
    bbox: _OneBox = None
    annot_type: Annotated[
        Literal["A", "G", "AG", "O"] | None, _choice_spellings(a="A", g="G", ag="AG", ga="AG", o="O")
    ] = None
    verbs: _Names = ()
    nouns: _Names = ()
    nouns_level2: _Names = ()
    nouns_level3: _Names = ()

    @property
    def boxes(self) -> tuple[Box, ...]:
        return (self.bbox,) if self.bbox else ()

    @property
    def cues(self) -> frozenset[Cue]:
        return frozenset(_ANTICIPATION_CUES[self.annot_type])

    def categories(self, level: Level = 1) -> tuple[str, ...]:
        return (self.nouns, self.nouns_level2, self.nouns_level3)[level - 1]


class Handover(_OfOneObject, frozen=True):
    """Left is the leader, and right the helper."""

    distinctive_fields = ("delivering_flow", "initiator", "initiation_type")
    bbox: _OneBox = None
    delivering_flow: Annotated[Flow | None, _choice_spellings(left_to_right="ltr", right_to_left="rtl")] = (
        None
    )
    initiator: Annotated[Side | None, _choice_spellings(left_person="left", right_person="right")] = None
    initiation_type: Annotated[tuple[_Initiation, ...], BeforeValidator(_words)] = ()
    skip: Annotated[bool, BeforeValidator(lambda value: value or False)] = False

    @property
    def boxes(self) -> tuple[Box, ...]:
        return (self.bbox,) if self.bbox else ()

    @property
    def cues(self) -> frozenset[Cue]:
        return frozenset(self.initiation_type)

    @property
    def time_to_handover(self) -> float | None:
        return None if self.start_time is None or self.end_time is None else self.end_time - self.start_time
