"""What is true of an event. The fields are those of CoMind's files, and the properties are alike for all."""

from abc import abstractmethod
from typing import Literal

from pydantic import BaseModel, FiniteFloat

from alongside.intent.boxes import Box

Cue = Literal["action", "gaze", "verbal", "gestural", "implicit"]
Level = Literal[1, 2, 3]  # of the noun hierarchy: knife, kitchen utensil, utensil
LEVELS: tuple[Level, ...] = (1, 2, 3)


class Label(BaseModel, frozen=True, extra="allow"):
    """Fields that are not named here are kept, and written again."""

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
        name = getattr(self, f"object_category_level_{level}")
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
    bounding_boxes: tuple[Box, ...] = ()  # of both views, any number in each
    cue_types: tuple[Literal["action", "gaze", "communication", "gesture"], ...] = ()

    @property
    def boxes(self) -> tuple[Box, ...]:
        return self.bounding_boxes

    @property
    def cues(self) -> frozenset[Cue]:
        return frozenset(_JOINT_CUES[cue] for cue in self.cue_types)


class Anticipation(Label, frozen=True):
    bbox: Box | None = None
    annot_type: Literal["A", "G", "AG", "O"] | None = None
    verbs: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()
    nouns_level2: tuple[str, ...] = ()
    nouns_level3: tuple[str, ...] = ()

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

    bbox: Box | None = None
    delivering_flow: Literal["ltr", "rtl"] | None = None
    initiator: Literal["left", "right"] | None = None
    initiation_type: tuple[Literal["verbal", "gestural", "implicit"], ...] = ()
    skip: bool = False

    @property
    def boxes(self) -> tuple[Box, ...]:
        return (self.bbox,) if self.bbox else ()

    @property
    def cues(self) -> frozenset[Cue]:
        return frozenset(self.initiation_type)

    @property
    def time_to_handover(self) -> float | None:
        return None if self.start_time is None or self.end_time is None else self.end_time - self.start_time
