"""Cutting one recording's frames, speech and gaze to the 10 s before each event."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from alongside.errors import AlongsideError
from alongside.intent.events import Event
from alongside.intent.frames import FrameReader
from alongside.intent.moment import Inputs, Sample, Still
from alongside.intent.recordings import Recording
from alongside.intent.speech_and_gaze import SpeechAndGaze
from alongside.intent.tasks import CONTEXT, Task


class SampleReader:
    def __init__(self, recording: Recording, task: Task, inputs: Inputs) -> None:
        self._task, self._inputs, self._frames = task, inputs, FrameReader(recording, task)
        self._speech_and_gaze = SpeechAndGaze(recording, task, inputs)

    def samples(self, events: list[Event]) -> Iterator[Sample]:
        """Yield a sample for each of the sorted `events`. Raises at the first that cannot be read."""
        context, wanted = self._task.context_frames if self._inputs.context else 0, list[list[int]]()
        with suppress(AlongsideError):  # for an event past the video's end, which raises below, in its turn
            wanted.extend(self._frames.numbers_for(event.frame, context) for event in events)
        with closing(self._frames.stills(wanted)) as stills:
            for event in events:
                yield self._sample(event, self._frames.shown_for(event.frame), next(stills))

    def _sample(self, event: Event, number: int, stills: tuple[Still, ...]) -> Sample:
        now = self._frames.time_of(number)
        sound = self._frames.sound(max(now - CONTEXT, 0.0), now) if self._inputs.speech == "audio" else None
        moment = replace(self._speech_and_gaze.moment(now, event.key), stills=stills, sound=sound)
        notes = {"in the first 10 s": now < CONTEXT, "just past the video's end": number < event.frame}
        applying = (note for note, applies in notes.items() if applies)
        return Sample(event, moment, (*applying, *self._speech_and_gaze.notes(now)))
