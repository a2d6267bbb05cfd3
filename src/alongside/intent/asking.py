"""Getting one reply from a model, with retries, for a run's sample or for live input."""

import random
import threading
import time
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from alongside.checks import as_floats, check_choice, check_count, check_number
from alongside.errors import AlongsideError
from alongside.intent.answers import Answer, parse
from alongside.intent.interface import Card, Model, NoReplyError, Reply
from alongside.intent.moment import SOUND_RATE, Moment, Still, Utterance
from alongside.intent.tasks import CONTEXT, ROLES, Role, Task, task_named

FIRST_WAIT = 1.0  # seconds. It doubles with each try, up to a minute
LONGEST_WAIT = 600.0  # A server that asks for more ends the run, which can be resumed
Picture = Image.Image | NDArray[np.uint8]


class Retrier:
    """Retries with exponential backoff. Threads share one, so that all obey a server's Retry-After."""

    def __init__(self, model: Model, retries: int) -> None:
        check_count("retries", retries, 0, 100)
        self._model, self._retries, self._not_before = model, retries, 0.0
        self.stopped = threading.Event()  # ends the waits, but no request that is under way

    def reply(self, moment: Moment) -> Reply:
        until = 0.0
        for tries in count():
            while (wait := max(until, self._not_before) - time.monotonic()) > 0 and not self.stopped.wait(
                wait
            ):
                pass
            if self.stopped.is_set():
                break
            try:
                return self._model.reply(moment)
            except NoReplyError as error:
                if (error.wait or 0) > LONGEST_WAIT:
                    raise AlongsideError(f"{error} It asks for {error.wait:.0f} s. Run again then.") from None
                self._not_before = max(self._not_before, time.monotonic() + (error.wait or 0))
                if not error.passing or tries == self._retries:
                    raise
                if error.wait is None:
                    jitter = random.Random(f"{moment.key} {tries}").uniform(0.75, 1.25)
                    until = time.monotonic() + min(FIRST_WAIT * 2**tries, 60) * jitter
        raise NoReplyError("The run was stopped.")


def check_takes_audio(card: Card) -> None:
    if not card.hears:
        raise AlongsideError(f"{card.name} takes no audio. Give it the speech as text.")


class Prediction(NamedTuple):
    answer: Answer | None  # None if the model refused, or said nothing usable
    reply: Reply


def ask(
    model: Model,
    task: str | Task,
    frame: Picture,
    context: Sequence[Picture] = (),
    speech: Mapping[Role, str] | None = None,
    sound: NDArray[np.float32] | None = None,
    *,
    gaze: Mapping[Role, tuple[float, float]] | None = None,
    retries: int = 0,
) -> Prediction:
    """Ask a model about live input. Boxes come back in the pixels of `frame`.

    Pictures are RGB, with both views side by side where the task has two. `context` is spread evenly over
    the last 10 s, oldest first, and the task's number of them is shown. `sound` is mono, at 16 kHz.
    `gaze` is where each person looks now, as fractions of the width and height of their own view.
    """
    task, shown = task_named(task), _image(frame)
    if len(context) and not task.context_frames:
        raise AlongsideError(f"{task.name} has no context frames. Leave them out.")
    chosen = np.linspace(0, len(context) - 1, min(len(context), task.context_frames), dtype=int).tolist()
    timed = [*((CONTEXT * (at / len(context) - 1), _image(context[at])) for at in chosen), (0.0, shown)]
    stills = tuple(Still(time, np.asarray(image.resize(task.size))) for time, image in timed)
    if isinstance(speech, str):
        raise AlongsideError('speech says who spoke, as in {"leader": "Pass me the salt."}.')
    for role in speech or ():
        check_choice("A speaker", role, ROLES)
    if sound is not None:
        check_takes_audio(model.card)
        if np.ndim(sound) != 1 or np.asarray(sound).dtype.kind != "f":
            raise AlongsideError("sound must be one channel of floats from -1 to 1.")
        sound = np.asarray(sound, np.float32)[-round(CONTEXT * SOUND_RATE) :]
    said = None if speech is None else tuple(Utterance(0.0, *one) for one in speech.items() if one[1])
    reply = Retrier(model, retries).reply(
        Moment(task, stills, said, sound, _gaze_rows(gaze or {}, model.card))
    )
    answer = answer_in(reply, task, model.card)
    if answer is not None:
        scale = shown.width / task.size[0], shown.height / task.size[1]
        boxes: dict[str, Any] = {name: box.scaled(*scale) for name, box in answer.boxes.items()}
        answer = answer._replace(**boxes)
    return Prediction(answer, reply)


def answer_in(reply: Reply, task: Task, card: Card) -> Answer | None:
    """Parse a reply. One that was cut off counts if its answer is complete."""
    return None if reply.outcome == "refused" else parse(reply.text, task, card.convention)


def _gaze_rows(gaze: Mapping[Role, tuple[float, float]], card: Card) -> dict[Role, NDArray[np.float64]]:
    if gaze and not card.gazes:
        raise AlongsideError(f"{card.name} takes no gaze. Leave it out.")
    for role, point in gaze.items():
        check_choice("A role in gaze", role, ROLES)
        for fraction in as_floats("gaze", point, ("x", "y")):
            check_number("A gaze coordinate", fraction, 0, 1)
    return {role: np.array([[0.0, *point]]) for role, point in gaze.items()}


def _image(picture: Picture) -> Image.Image:
    if isinstance(picture, Image.Image):
        return picture.convert("RGB")
    pixels = np.asarray(picture)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise AlongsideError(
            "A picture must be a Pillow image, or a uint8 array of (height, width, 3) in RGB."
        )
    return Image.fromarray(pixels)
