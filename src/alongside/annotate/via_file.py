"""A project file of the VGG Image Annotator 3, and its attributes as an event's fields."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from alongside.annotate.values import CUES, REQUIRED, Value
from alongside.errors import AlongsideError
from alongside.files.json_file import read_json
from alongside.files.sizes import LARGEST_TEXT, check_size

CHECKBOX, RECTANGLE = 2, 2  # VIA's numbers for a type of attribute, and for a shape

_NAMES = {
    "noun": (
        "noun",
        "nouns",
        "object",
        "category",
        "object category",
        "object category level 1",
        "action noun",
    ),
    "noun_level2": ("object category level 2", "nouns level2"),
    "noun_level3": ("object category level 3", "nouns level3"),
    "verb": ("verb", "verbs", "action verb"),
    "cues": ("cue", "cues", "cue type", "cue types", "initiation type", "annot type"),
    "flow": ("flow", "delivering flow", "delivery flow"),
    "initiator": ("initiator",),
}
_FIELDS = {name: field for field, names in _NAMES.items() for name in names}
_MEANINGS = {
    "cues": {cue: cue for cues in CUES.values() for cue in cues}
    | {"communication": "verbal", "gesture": "gestural", "a": "verbal", "g": "gestural", "o": "implicit"}
    | {"ag": "verbal gestural"},
    "flow": {"ltr": "ltr", "left to right": "ltr", "leader to helper": "ltr"}
    | {"rtl": "rtl", "right to left": "rtl", "helper to leader": "rtl"},
    "initiator": {"left": "left", "leader": "left", "right": "right", "helper": "right"},
}


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Attribute(_Part):
    aname: str
    type: int = 1
    options: dict[str, str] = {}


class File(_Part):
    fname: str
    src: Any = ""


class _View(_Part):
    fid_list: Annotated[list[str], Field(min_length=1)]


class Entry(_Part):
    vid: str
    z: list[Annotated[FiniteFloat, Field(ge=0, le=1e6)]] = []  # s: a moment, or a segment's ends
    xy: list[FiniteFloat] = []  # a shape's number, and its coordinates in the video's pixels
    av: dict[str, str | None] = {}


class ViaProject(_Part):
    attribute: dict[str, _Attribute]
    file: dict[str, File]
    view: dict[str, _View]
    metadata: dict[str, Entry]

    def file_of(self, view: str) -> File | None:
        return self.file.get(self.view[view].fid_list[0]) if view in self.view else None

    def fields(self) -> set[str | None]:
        return {_FIELDS.get(_plain(attribute.aname)) for attribute in self.attribute.values()}

    def fill(self, event: Value, entry: Entry, task: str) -> Iterator[str]:
        """Give `event` what its task has a field for, and yield the rest as text."""
        for key, chosen in entry.av.items():
            attribute = self.attribute.get(key, _Attribute(aname=key))
            field = _FIELDS.get(_plain(attribute.aname), "")
            is_several = attribute.type == CHECKBOX or field == "cues"
            for option in (chosen or "").split(",") if is_several else [chosen or ""]:
                # Real files have values that are not among the declared options.
                text = attribute.options.get(option, option).strip()
                if text and not _put(event, task, field, text):
                    yield f"{attribute.aname}: {text}"


def read_via(path: Path) -> ViaProject:
    if path.is_file():
        check_size(path, LARGEST_TEXT, "a VIA project")
    try:
        return read_json(path, ViaProject)
    except AlongsideError as error:
        raise AlongsideError(
            f"{error} It must be a project as VIA 3 saves it, which VIA 2's are not."
        ) from None


def _put(event: Value, task: str, field: str, text: str) -> bool:
    meaning = _MEANINGS[field].get(_plain(text)) if field in _MEANINGS else text
    if not meaning or not (field in REQUIRED[task] or field.startswith("noun")):
        return False
    if field != "cues":
        return bool(event.setdefault(field, meaning) == meaning)
    if not set(meaning.split()) <= set(CUES[task]):
        return False
    event.setdefault(field, []).extend(meaning.split())
    return True


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", text.lower()))
