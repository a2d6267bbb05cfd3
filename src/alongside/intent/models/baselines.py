"""Random Sampling and Most Frequent (CoMind, 4), which know only the training split's labels."""

import random
from statistics import fmean, mode
from typing import Any

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.resuming import digest
from alongside.intent.answers import FIELDS, Answer, say, true_answer
from alongside.intent.box_conventions import CONVENTIONS
from alongside.intent.boxes import Box
from alongside.intent.interface import Card, Reply
from alongside.intent.moment import Moment
from alongside.intent.samples import Samples


def labels_digest(training: Samples) -> dict[str, Any]:
    said = (say(answer, training.task, CONVENTIONS["xyxy_pixels"]) for answer in _answers(training))
    return {"training labels": digest(said)}


def _answers(training: Samples) -> list[Answer]:
    if answers := [true_answer(event.label, training.task) for event in training.events if event.label]:
        return answers
    raise AlongsideError(
        f"{training.annotations} has no labels in the split {training.split}. Choose another."
    )


class _Prior:
    def __init__(self, name: str, training: Samples, **settings: int) -> None:
        self._task = training.task
        answers = _answers(training)
        known = {
            name: [*filter(None, (getattr(one, name) for one in answers))] for name in FIELDS[self._task]
        }
        self._values = {name: seen for name, seen in known.items() if seen and not name.endswith("box")}
        self._mean_boxes = {
            name: Box(*map(fmean, zip(*seen, strict=True)))
            for name, seen in known.items()
            if seen and name.endswith("box")
        }
        self.card = Card(
            name=name, settings=labels_digest(training) | settings, blind=True, schooling=training.schooling()
        )

    def _reply(self, moment: Moment, fields: dict[str, Any]) -> Reply:
        if moment.task != self._task:
            raise AlongsideError(
                f"This model was trained for {self._task.name}. Give it {moment.task.name}'s labels."
            )
        return Reply(say(Answer(**fields), self._task, self.card.convention))


class RandomSampling(_Prior):
    """Draws each field from its training values. Its box has their mean centre, width and height."""

    def __init__(self, *, training: Samples, seed: int = 0) -> None:
        check_count("seed", seed, 0, 2**63)
        super().__init__("random", training, seed=seed)
        self._seed = seed

    def reply(self, moment: Moment) -> Reply:
        draw = random.Random(f"{self._seed} {moment.key}").choice  # the same in any order, and on resuming
        return self._reply(
            moment, {name: draw(seen) for name, seen in self._values.items()} | self._mean_boxes
        )


class MostFrequent(_Prior):
    """Each field's commonest value, and a box of the mean size in the middle of the whole frame."""

    def __init__(self, *, training: Samples) -> None:
        super().__init__("most-frequent", training)
        across, down = self._task.size
        self._fields: dict[str, Any] = {
            name: mode([round(value, 1) for value in seen] if name == "seconds" else seen)
            for name, seen in self._values.items()
        }
        for name, box in self._mean_boxes.items():
            self._fields[name] = box._replace(x=(across - box.width) / 2, y=(down - box.height) / 2)

    def reply(self, moment: Moment) -> Reply:
        return self._reply(moment, self._fields)
