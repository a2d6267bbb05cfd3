"""Cutting one recording's frames, speech and gaze to the 10 s before each event."""

from collections.abc import Iterator
from contextlib import closing, suppress

from alongside.errors import AlongsideError
from alongside.intent.events import Event
from alongside.intent.footage import Footage
from alongside.intent.moment import Inputs, Moment, Sample, Still, Utterance
from alongside.intent.recordings import Recording
from alongside.intent.speech import has_untimed_words, phrases_in
from alongside.intent.tasks import CONTEXT, ROLES, Task


class Sampler:
    def __init__(self, recording: Recording, task: Task, inputs: Inputs) -> None:
        self._task, self._inputs, self._footage = task, inputs, Footage(recording, task)
        self._heard = () if inputs.speech != "text" else ROLES[1:] if inputs.official else ROLES
        self._transcripts = {role: one for role in self._heard if (one := recording.transcript(role))}
        tracked = ROLES if inputs.gaze else ()
        self._gaze = {role: rows for role in tracked if (rows := recording.gaze(role)) is not None}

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
        start = max(now - CONTEXT, 0.0)
        speech = sorted(
            Utterance(phrase.end - now, role, phrase.text)
            for role, transcript in self._transcripts.items()
            for phrase in phrases_in(transcript, start, now, untimed=not self._inputs.official)
        )
        gaze = {
            role: inside - (now, 0, 0)
            for role, rows in self._gaze.items()
            if len(inside := rows[(rows[:, 0] >= start) & (rows[:, 0] <= now)])
        }
        sound = self._footage.sound(start, now) if self._inputs.speech == "audio" else None
        moment = Moment(
            self._task, stills, tuple(speech) if self._transcripts else None, sound, gaze, event.key
        )
        notes = {
            "in the first 10 s": now < CONTEXT,
            "just past the video's end": number < event.frame,
            "near words without times": any(
                has_untimed_words(transcript, start, now) for transcript in self._transcripts.values()
            ),
        } | {f"without the {role}'s transcript": role not in self._transcripts for role in self._heard}
        return Sample(event, moment, tuple(note for note, applies in notes.items() if applies))
