"""An event of the app as an entry of CoMind's files."""

from typing import Any

from alongside.annotate.values import Event
from alongside.intent.labels import Label
from alongside.intent.tasks import ANTICIPATION, JOINT_ATTENTION, Task

_JOINT_CUES = {"verbal": "communication", "gestural": "gesture"}
_ANTICIPATION_CUES = {"verbal": "A", "gestural": "G", "implicit": "O"}


def as_comind(task: Task, event: Event, **more: Any) -> Label:
    nouns = event.noun, event.noun_level2, event.noun_level3
    fields: dict[str, Any] = {"start_time": event.start, "end_time": event.end}
    if task == JOINT_ATTENTION:
        fields |= {
            "bounding_boxes": event.boxes,
            "cue_types": [_JOINT_CUES.get(cue, cue) for cue in event.cues],
        }
    else:
        fields["bbox"] = next(iter(event.boxes), None)
    if task == ANTICIPATION:
        words = zip(("verbs", "nouns", "nouns_level2", "nouns_level3"), (event.verb, *nouns), strict=True)
        fields |= {name: [word] if word else [] for name, word in words}
        fields["annot_type"] = "".join(sorted(_ANTICIPATION_CUES[cue] for cue in event.cues)) or None
    else:
        fields |= {f"object_category_level_{level}": noun or None for level, noun in enumerate(nouns, 1)}
    if task not in (JOINT_ATTENTION, ANTICIPATION):
        fields |= {"delivering_flow": event.flow or None, "initiator": event.initiator or None}
        fields["initiation_type"] = event.cues
    return task.label.model_validate(fields | ({"description": event.note} if event.note else {}) | more)
