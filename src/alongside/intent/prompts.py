"""The prompts, in a form that any client can send."""

import json
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from alongside.intent.answers import FIELDS, FLOWS
from alongside.intent.box_conventions import Convention
from alongside.intent.moment import SOUND_RATE, Moment
from alongside.intent.tasks import ANTICIPATION, HANDOVER, JOINT_ATTENTION, Task
from alongside.intent.taxonomy import VERBS

VERSION = 1  # of the wording. A run is not resumed across a change
Part = str | Image.Image | NDArray[np.float32]  # text, a picture, or sound at SOUND_RATE

_SCENE = "A leader and a helper work together, and each wears a camera. "
_BOTH = "Each image has the leader's view in its left half and the helper's in its right half."
_VIEWS = {JOINT_ATTENTION: _BOTH, ANTICIPATION: "The images are the helper's view.", HANDOVER: _BOTH}
_QUESTIONS = {
    JOINT_ATTENTION: "Both are attending to one object now. Which?",
    ANTICIPATION: "The leader has prompted the helper, who will act on an object within 10 s. How?",
    HANDOVER: "One of them is about to hand an object to the other. How will that go?",
}
_REQUEST_CUES = {
    "verbal": "speech",
    "gestural": "pointing, reaching or showing",
    "implicit": "only the situation",
}
_ATTENTION_CUES = {
    "action": "someone handles it",
    "gaze": "both look at it",
    "verbal": "someone speaks of it",
    "gestural": "someone points at or shows it",
}
_CHOICES = {"verb": list(VERBS), "flow": list(FLOWS.values()), "initiator": ["left", "right"]}
_MEANINGS = {
    "category": "the object's common name, in a word or two",
    "verb": "what the helper will do",
    "flow": "from the giver's side to the receiver's",
    "initiator": "the side of the person who gave the first cue",
    "seconds": "the time from now until the handover, as a number",
    "box": "the object's box",
    "left_box": "the object's box in the left half",
    "right_box": "the object's box in the right half",
}


class Prompt(NamedTuple):
    parts: list[Part]  # one turn of the user's
    schema: dict[str, Any]  # of the answer, in JSON Schema

    def outline(self) -> str:
        """The text, with a line in brackets for each picture and sound."""
        return "\n".join(map(_outlined, self.parts))


def prompt_for(moment: Moment, convention: Convention) -> Prompt:
    """The text, pictures and sound that ask about `moment`, for boxes in `convention`."""
    task, size = moment.task, convention.image_size(moment.task)
    parts: list[Part] = [_SCENE + _VIEWS[task]]
    for count, (time, pixels) in enumerate(moment.stills, 1):
        caption = "Now:" if count == len(moment.stills) else f"{abs(time):.2f} s ago:"
        parts += [caption, Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS)]
    if moment.sound is not None and len(moment.sound):
        parts += ["The sound until now:", moment.sound]
    if moment.speech is not None:
        lines = [f"{abs(time):.1f} s ago, {role}: {_quoted(text)}" for time, role, text in moment.speech]
        heading = "Speech, by whose microphone heard it, which may also hear the other person:"
        parts.append("\n".join([heading, *lines]) if lines else "Nobody spoke in the last 10 s.")
    keys = (f'"{name}": {_meaning(name, task)}' for name in FIELDS[task])
    request = f"{_QUESTIONS[task]} Reply with only a JSON object that has these keys:"
    parts.append("\n".join([request, *keys, _box_rule(task, convention)]))
    fields = {name: _schema(name, task) for name in FIELDS[task]}
    return Prompt(
        parts, {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
    )


def _quoted(text: str) -> str:
    """Quote as JSON and escape brackets, so that speech cannot form a token such as <|im_end|> or [IMG]."""
    return json.dumps(text, ensure_ascii=False).replace("<", r"\u003c").replace("[", r"\u005b")


def _cues(task: Task) -> dict[str, str]:
    return _ATTENTION_CUES if task == JOINT_ATTENTION else _REQUEST_CUES


def _meaning(name: str, task: Task) -> str:
    if name == "cues":
        listed = ", ".join(f'"{cue}" ({meaning})' for cue, meaning in _cues(task).items())
        return f"a list of what brought this about, out of {listed}"
    if name in _CHOICES:
        return f"{_MEANINGS[name]}, one of: {', '.join(_CHOICES[name])}"
    return _MEANINGS[name] + (" in the giver's half" if (name, task) == ("box", HANDOVER) else "")


def _box_rule(task: Task, convention: Convention) -> str:
    order = "[ymin, xmin, ymax, xmax]" if convention.y_first else "[xmin, ymin, xmax, ymax]"
    across, down = convention.extent(task)
    return (
        f"A box is {order} in the last image{'' if convention.grid else ', in pixels'}. Over the whole "
        f"image, x runs from 0 to {across} and y from 0 to {down}, from the top left."
    )


def _schema(name: str, task: Task) -> dict[str, Any]:
    if name == "cues":
        cue = {"type": "string", "enum": [*_cues(task)]}
        return {"type": "array", "items": cue, "minItems": 1, "maxItems": len(_cues(task))}
    if name.endswith("box"):
        return {"type": "array", "items": {"type": "integer"}, "minItems": 4, "maxItems": 4}
    if name in _CHOICES:
        return {"type": "string", "enum": _CHOICES[name]}
    return {"type": "number" if name == "seconds" else "string"}


def _outlined(part: Part) -> str:
    if isinstance(part, Image.Image):
        return f"[image, {part.width}×{part.height}]"
    return part if isinstance(part, str) else f"[sound, {len(part) / SOUND_RATE:.1f} s]"
