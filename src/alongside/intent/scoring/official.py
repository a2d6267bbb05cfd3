"""Marking answers exactly as CoMind's released scorer does. docs/intent.md lists its quirks.

It compares texts as they stand in the files, so it reads an entry's own fields and not its tidied label.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.intent.answers import FIELDS, FLOWS
from alongside.intent.box_conventions import Convention
from alongside.intent.json_extraction import JsonObject
from alongside.intent.labels import Anticipation, Handover, Label
from alongside.intent.scoring.strict import CATEGORIES, OVERLAP, TOLERANCE, Marks
from alongside.intent.tasks import Task

BOXES = {"box": "iou50", "left_box": "iou50_left", "right_box": "iou50_right"}
_RECALLS = np.arange(11) / 10
_NOUNS = ("nouns", "nouns_level2", "nouns_level3")
_JOINT_CUES = {"communication": "verbal", "gesture": "gestural"}
_ANTICIPATION_CUES = {"A": "verbal", "G": "gestural", "AG": "verbal and gestural", "O": "other"}


def official_marks(
    task: Task, label: Label, true: JsonObject, said: JsonObject, convention: Convention
) -> Marks:
    given, marks = {name: said.get(key) for name, key in FIELDS[task].items()}, Marks()
    for name in BOXES.keys() & given if (boxes := label.boxes) else ():
        box = convention.read(given[name], task)
        marks[BOXES[name]] = box is not None and max(map(box.iou, boxes)) >= OVERLAP  # of either view
    noun = _underscored(given["category"])
    for level, metric in CATEGORIES.items():
        listed = true.get(_NOUNS[level - 1])
        if names := [*map(_text, listed)] if listed else label.categories(level):
            marks[metric] = _is_named(noun, *names)
    if isinstance(label, Anticipation):
        verb = _bare(given["verb"])
        marks["verb"] = bool(verb) and _contains_or_is_in(verb, map(_bare, true.get("verbs") or ()))
        if code := true.get("annot_type"):
            marks["cue"] = _bare(given["cues"]) == _ANTICIPATION_CUES.get(code.strip(), code.strip().lower())
    elif isinstance(label, Handover):
        for metric, name, field, read in _CHOICES:
            marks[metric] = read(given[name]) == read(true.get(field))
        marks["tth"] = _is_in_time(given["seconds"], label.time_to_handover)
    else:
        cues = {_JOINT_CUES.get(cue, cue) for cue in _bare_set(true.get("cue_types"))}
        marks["cue"] = _bare_set(given["cues"]) == cues
    return marks


def average_precision(hits: NDArray[np.bool_]) -> float:
    """Interpolated at 11 recalls, with the answers ranked in the order given, on which it depends."""
    ranks = np.flatnonzero(hits) + 1
    found = np.arange(1, len(ranks) + 1)
    starts = np.searchsorted(found / max(len(hits), 1), _RECALLS)
    best = np.maximum.reduceat(np.append(found / ranks, 0.0), starts)  # from each recall to the next
    return float(sum(np.maximum.accumulate(best[::-1])[::-1].tolist())) / 11


def _text(value: Any) -> str:
    text = " ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
    return text.strip().lower()


def _bare(value: Any) -> str:
    return _text(value).replace("<", "").replace(">", "").strip()


def _bare_set(value: Any) -> set[str]:
    return set(map(_bare, value if isinstance(value, list | dict) else [value] if value else []))


def _underscored(value: Any) -> str:
    return _text(value).replace(" ", "_")


@lru_cache(4096)
def _is_named(said: str, *names: str) -> bool:
    return _contains_or_is_in(
        said, (part.strip() for name in names for part in _underscored(name).split("_or_"))
    )


def _contains_or_is_in(said: str, names: Iterable[str]) -> bool:
    """Whether `said` contains a name or is part of one. An empty text matches every name."""
    return any(said in name or name in said for name in names)


def _flow(value: Any) -> str:
    text = _bare(value)
    return next((code for code, words in FLOWS.items() if words in text), text)


def _side(value: Any) -> str:
    text = _bare(value)
    return next((side for side in ("left", "right") if side in text), text)


def _initiation(value: Any) -> set[str]:
    """The items of a list keep their angle brackets."""
    if isinstance(value, list):
        return {str(item).strip().lower() for item in value}
    text = _bare(value)
    kinds = ({"verbal", "gestural"}, {"implicit"}, {"gestural"}, {"verbal"})
    return next((cues for cues in kinds if all(cue in text for cue in cues)), {text})


def _is_in_time(said: Any, seconds: float | None) -> bool | None:
    try:
        return None if seconds is None else abs(float(said) - seconds) <= TOLERANCE
    except (TypeError, ValueError, OverflowError):
        return None


_CHOICES: tuple[tuple[str, str, str, Callable[[Any], object]], ...] = (
    ("flow", "flow", "delivering_flow", _flow),
    ("initiator", "initiator", "initiator", _side),
    ("cue", "cues", "initiation_type", _initiation),
)
