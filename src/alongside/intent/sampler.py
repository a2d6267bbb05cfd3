"""Cutting one recording's frames, speech and gaze to the 10 s before each event."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from alongside.errors import AlongsideError
from alongside.intent.events import Event
from alongside.intent.footage import Footage
from alongside.intent.moment import Inputs, Sample, Still
from alongside.intent.recordings import Recording
from alongside.intent.surroundings import Surroundings
from alongside.intent.tasks import CONTEXT, Task


class Sampler:
    def __init__(self, recording: Recording, task: Task, inputs: Inputs) -> None:
        self._task, self._inputs, self._footage = task, inputs, Footage(recording, task)
        self._surroundings = Surroundings(recording, task, inputs)

    def samples(self, events: list[Event]) -> Iterator[Sample]:
        """Of events in order, until one cannot be read."""
        context, wanted = self._task.context_frames if self._inputs.context else 0, list[list[int]]()
        with suppress(AlongsideError):  # those before the video's end come first
            wanted.extend(self._footage.numbers_for(event.frame, context) for event in events)
        with closing(self._footage.stills(wanted)) as stills:
            for event in events:
                yield self._sample(event, self._footage.shown_for(event.frame), next(stills))

    def _sample(self, event: Event, number: int, stills: tuple[Still, ...]) -> Sample:
        now = self._footage.time_of(number)
        sound = self._footage.sound(max(now - CONTEXT, 0.0), now) if self._inputs.speech == "audio" else None
        moment = replace(self._surroundings.moment(now, event.key), stills=stills, sound=sound)
        notes = {"in the first 10 s": now < CONTEXT, "just past the video's end": number < event.frame}
        applying = (note for note, applies in notes.items() if applies)
        return Sample(event, moment, (*applying, *self._surroundings.notes(now)))
