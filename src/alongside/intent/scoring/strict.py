"""Marking answers right or wrong as CoMind's paper defines it (4.1 to 4.3). A missing answer is wrong."""

from collections.abc import Iterable, Sequence
from functools import cache

from alongside.intent.answers import Answer
from alongside.intent.boxes import Box
from alongside.intent.labels import LEVELS, Anticipation, Handover, Label
from alongside.intent.tasks import Task
from alongside.intent.taxonomy import Synonyms, noun_hierarchy

Marks = dict[str, bool | None]  # by metric. None leaves the event out of it
OVERLAP, TOLERANCE = 0.5, 0.25  # IoU; seconds
ROUNDING = 1e-9  # so that a tie is decided by the numbers as written, not by their last bit
CATEGORIES = dict(zip(LEVELS, ("category", "category_2", "category_3"), strict=True))


class StrictMarker:
    def __init__(self, task: Task, labels: Iterable[Label], synonyms: Synonyms) -> None:
        self._task, self._synonyms = task, synonyms
        self._noun = noun = cache(synonyms.noun)
        hierarchy = noun_hierarchy(labels)
        # An answer that names a group of level 2 is still right at level 3.
        self._above = {noun(two): (noun(two), noun(three)) for two, three in hierarchy.values()}
        self._above |= {noun(one): (noun(two), noun(three)) for one, (two, three) in hierarchy.items()}

    def marks(self, label: Label, answer: Answer | None) -> Marks:
        """An event counts for each metric that its label has a value for."""
        answer = answer or Answer()
        marks = {"cue": answer.cues == label.cues if label.cues else None, **self._categories(label, answer)}
        if isinstance(label, Anticipation):
            verbs = [*map(self._synonyms.verb, label.verbs)]
            is_listed = answer.verb is not None and self._synonyms.verb(answer.verb) in verbs
            return marks | {"iou50": _overlaps(answer.box, label.boxes), "verb": is_listed if verbs else None}
        if isinstance(label, Handover):
            seconds = label.time_to_handover
            is_near = None not in (answer.seconds, seconds) and (
                abs((answer.seconds or 0) - (seconds or 0)) <= TOLERANCE + ROUNDING
            )
            return marks | {
                "iou50": _overlaps(answer.box, label.boxes),
                "flow": label.delivering_flow and answer.flow == label.delivering_flow,
                "initiator": label.initiator and answer.initiator == label.initiator,
                "tth": None if seconds is None else is_near,
            }
        return marks | {
            "iou50_left": _overlaps(answer.left_box, self._task.boxes_in("leader", label)),
            "iou50_right": _overlaps(answer.right_box, self._task.boxes_in("helper", label)),
        }

    def _categories(self, label: Label, answer: Answer) -> Marks:
        """Mark the noun at each level. An answer that is right at one level is right at those above."""
        said, marks, is_right = self._noun(answer.category or ""), Marks(), False
        for level, group in zip(LEVELS, (said, *self._above.get(said, (said, said))), strict=True):
            names = [*map(self._noun, label.categories(level))]
            is_right = is_right or (bool(said) and (said in names or group in names))
            marks[CATEGORIES[level]] = is_right if names else None
        return marks


def _overlaps(box: Box | None, truths: Sequence[Box]) -> bool | None:
    if not truths:
        return None
    return box is not None and max(map(box.iou, truths)) > OVERLAP + ROUNDING
