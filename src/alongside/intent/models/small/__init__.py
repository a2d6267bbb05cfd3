"""Our baseline for a CPU, from label priors, speech, an open-vocabulary detector and gaze.

It learns from the training split's labels, transcripts and gaze in seconds, and sees none of its frames.
The object is the noun n and the detector's box b with the greatest

    log P(n | speech) + log P(b shows n) + log p(b's place and size) + log p(gaze | b),

with the noun's score averaged over the views. Regressions on the speech and that noun give the other fields.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from alongside.errors import AlongsideError
from alongside.extras import require
from alongside.intent.answers import FIELDS, Answer, say, true_answer
from alongside.intent.boxes import Box
from alongside.intent.interface import Card, Reply
from alongside.intent.models.baselines import labels_digest
from alongside.intent.models.small.box_prior import BoxPrior
from alongside.intent.models.small.regression import Regression
from alongside.intent.models.small.speech_features import NounModel, features
from alongside.intent.moment import Moment
from alongside.intent.samples import Samples
from alongside.intent.tasks import HANDOVER, JOINT_ATTENTION, Role
from alongside.world.arrays import Floats

VERSION = 1  # of the method. A run is not resumed across a change


class Detector(Protocol):
    def __call__(self, pixels: NDArray[np.uint8], nouns: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Boxes (n, 4) as centre and size in fractions of the view, and log-probabilities (n, nouns)."""


class SmallModel:
    def __init__(self, training: Samples, detector: str | Detector) -> None:
        if isinstance(detector, str):
            require("finetune", "The model small", "transformers")
        self._task, settings = training.task, labels_digest(training)
        seen = [(moment, event.label) for event, moment, _ in training.without_frames() if event.label]
        answers = [(moment, true_answer(label, self._task)) for moment, label in seen]
        named = [(moment, answer.category) for moment, answer in answers if answer.category]
        if not named:
            raise AlongsideError(
                f"{training.annotations} names no objects in the split {training.split}. Add some."
            )
        self._noun_model = NounModel(named)
        self._box_priors = {view: BoxPrior(self._task, view, seen) for view in self._task.views}
        rows = [(self._features(moment, answer.category), _classes(answer)) for moment, answer in answers]
        self._regressions = {
            name: Regression(known)
            for name in ("cues", "verb", "flow", "initiator", "seconds")
            if name in FIELDS[self._task] and (known := [(row, of[name]) for row, of in rows if of[name]])
        }
        if isinstance(detector, str):
            from alongside.intent.models.small.detector import Owl

            settings["detector"], detector = detector, Owl(detector)
        self._detect: Detector = detector
        self.card = Card(
            name="small", settings=settings | {"method": VERSION}, gazes=True, schooling=training.schooling()
        )

    def reply(self, moment: Moment) -> Reply:
        if moment.task != self._task:
            raise AlongsideError(
                f"This model was trained for {self._task.name}. Give it {moment.task.name}'s labels."
            )
        views, names = self._task.views, self._noun_model.names
        boxes, scores = dict[Role, Floats](), dict[Role, Floats]()
        for view, pixels in zip(views, np.hsplit(moment.stills[-1].pixels, len(views)), strict=True):
            boxes[view], shown = self._detect(pixels, names)
            scores[view] = shown + self._box_priors[view].log_density(boxes[view], moment)[:, None]
        # A mean and not a sum, since the views are far from independent.
        detected = np.mean([one.max(axis=0) for one in scores.values()], axis=0)
        noun = int(np.argmax(self._noun_model.log_odds(moment) + detected))
        row = self._features(moment, names[noun])
        fields: dict[str, Any] = {name: one.likeliest(row) for name, one in self._regressions.items()}
        best = {
            view: self._box_priors[view].in_frame(boxes[view][scores[view][:, noun].argmax()])
            for view in views
        }
        answer = Answer(category=names[noun], **fields, **self._box_fields(best, fields.get("flow")))
        return Reply(say(answer, self._task, self.card.convention))

    def _features(self, moment: Moment, noun: str | None) -> dict[str, float]:
        return features(moment) | {
            f"about {noun}": 1.0,
            f"named {self._noun_model.mention(moment, noun)}": 1.0,
        }

    def _box_fields(self, best: dict[Role, Box], flow: str | None) -> dict[str, Any]:
        if self._task == JOINT_ATTENTION:
            return {"left_box": best["leader"], "right_box": best["helper"]}
        return {"box": best["leader" if (self._task, flow) == (HANDOVER, "ltr") else "helper"]}


def _classes(answer: Answer) -> dict[str, Any]:
    """The answer's fields as classes. Times are binned to 0.5 s, the width of the metric's tolerance."""
    return answer._asdict() | {"seconds": answer.seconds and max(round(2 * answer.seconds) / 2, 0.25)}
