"""An answer to a task: parsing it from a model's reply, and writing it as one."""

import json
import math
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from alongside.intent.box_conventions import Convention
from alongside.intent.boxes import Box
from alongside.intent.json_extraction import JsonObject, objects_from_last
from alongside.intent.labels import Anticipation, Flow, Handover, Label, Side
from alongside.intent.tasks import ANTICIPATION, HANDOVER, JOINT_ATTENTION, Task

Choice = TypeVar("Choice")

# Each task's fields, in the order in which a model says them, with their keys in the official files.
FIELDS = {
    JOINT_ATTENTION: {
        "cues": "cue type",
        "category": "object category",
        "left_box": "left object bounding box",
        "right_box": "right object bounding box",
    },
    ANTICIPATION: {
        "cues": "cue type",
        "verb": "action verb",
        "category": "action noun",
        "box": "object bounding box",
    },
    HANDOVER: {
        "cues": "initiation type",
        "initiator": "initiator",
        "flow": "delivering flow",
        "seconds": "handover happen offset",
        "category": "object category",
        "box": "object bounding box",
    },
}
FLOWS: dict[Flow, str] = {"ltr": "left to right", "rtl": "right to left"}
_FLOWS: dict[Flow, str] = {
    "ltr": r"\b(ltr|(left|leader)( person)? to (the )?(right|helper))\b",
    "rtl": r"\b(rtl|(right|helper)( person)? to (the )?(left|leader))\b",
}
_SIDES: dict[Side, str] = {"left": r"\b(left|leader)\b", "right": r"\b(right|helper)\b"}
_CUES = {"communication": "verbal", "gesture": "gestural", "other": "implicit"}


class Answer(NamedTuple):
    """A parsed answer. A field is empty if the task lacks it, or the model gave nothing usable."""

    cues: frozenset[str] = frozenset()
    category: str | None = None
    verb: str | None = None
    flow: Flow | None = None
    initiator: Side | None = None
    seconds: float | None = None  # until the handover
    box: Box | None = None
    left_box: Box | None = None
    right_box: Box | None = None

    @property
    def boxes(self) -> dict[str, Box]:
        return {name: value for name, value in self._asdict().items() if isinstance(value, Box)}


def true_answer(label: Label, task: Task) -> Answer:
    """The label as an answer, with its first verb and noun, and its largest box in each view."""
    answer = Answer(label.cues, next(iter(label.categories()), None))
    if isinstance(label, Anticipation):
        return answer._replace(verb=next(iter(label.verbs), None), box=label.bbox)
    if isinstance(label, Handover):
        return answer._replace(
            flow=label.delivering_flow,
            initiator=label.initiator,
            seconds=label.time_to_handover,
            box=label.bbox,
        )
    left, right = (
        max(task.boxes_in(view, label), key=lambda box: box.width * box.height, default=None)
        for view in task.views
    )
    return answer._replace(left_box=left, right_box=right)


def say(answer: Answer, task: Task, convention: Convention) -> str:
    """Write an answer as the JSON that the prompt asks for."""
    values = answer._asdict() | {
        "cues": sorted(answer.cues, reverse=True),
        "category": answer.category and answer.category.replace("_", " "),
        "flow": answer.flow and FLOWS[answer.flow],
        "seconds": answer.seconds and round(answer.seconds, 2),
    }
    values |= {name: list(map(round, convention.write(box, task))) for name, box in answer.boxes.items()}
    return json.dumps({name: values[name] for name in FIELDS[task]}, ensure_ascii=False)


def parse(text: str, task: Task, convention: Convention, found: JsonObject | None = None) -> Answer | None:
    """Parse a reply from its last JSON object that has one of the task's keys. `found` is tried first."""
    candidates = chain([found or {}], objects_from_last(text))
    if not (values := next(filter(None, (_fields(said, task) for said in candidates)), JsonObject())):
        return None
    cues = re.findall(r"[^\W_]+", _text(values.get("cues")).lower())
    return Answer(
        frozenset(_CUES.get(cue, cue) for cue in cues if cue != "and"),
        _text(values.get("category")) or None,
        _text(values.get("verb")) or None,
        _only_choice(_FLOWS, values.get("flow")),
        _only_choice(_SIDES, values.get("initiator")),
        _seconds(values.get("seconds")),
        *[convention.read(values.get(name), task) for name in ("box", "left_box", "right_box")],
    )


def _fields(said: JsonObject, task: Task) -> JsonObject:
    return {name: said[key] for key, name in _known(tuple(said), task).items()}


@lru_cache(1024)
def _known(keys: tuple[str, ...], task: Task) -> dict[str, str]:
    """The field that each key stands for."""
    fields = {
        one.replace("_", " "): name for name, released in FIELDS[task].items() for one in (name, released)
    }
    return {key: name for key in keys if (name := fields.get(key.strip().lower().replace("_", " ")))}


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return value.strip() if isinstance(value, str) else ""


def _only_choice(patterns: Mapping[Choice, str], value: Any) -> Choice | None:
    """The one choice that `value` names. None if it names both or neither."""
    if value is None:
        return None
    words = re.sub(r"[\W_]+", " ", _text(value).lower())
    chosen = [choice for choice, pattern in patterns.items() if re.search(pattern, words)]
    return chosen[0] if len(chosen) == 1 else None


def _seconds(value: Any) -> float | None:
    if value is None:
        return None
    try:
        seconds = float(re.sub(r"s(ec(ond)?s?)?$", "", str(value).strip("<> ")))
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) else None
