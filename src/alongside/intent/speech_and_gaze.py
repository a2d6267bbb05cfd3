"""A recording's speech and gaze, cut to the 10 s before a time. It needs no video."""

from alongside.intent.moment import Inputs, Moment, Utterance
from alongside.intent.recordings import Recording
from alongside.intent.speech import has_untimed_words, phrases_in
from alongside.intent.tasks import CONTEXT, ROLES, Task


class SpeechAndGaze:
    def __init__(self, recording: Recording, task: Task, inputs: Inputs) -> None:
        self._task, self._untimed = task, not inputs.official
        self._heard = () if inputs.speech != "text" else ROLES[1:] if inputs.official else ROLES
        self._transcripts = {role: one for role in self._heard if (one := recording.transcript(role))}
        tracked = ROLES if inputs.gaze else ()
        self._gaze = {role: rows for role in tracked if (rows := recording.gaze(role)) is not None}

    def moment(self, now: float, key: str) -> Moment:
        """The moment at the time `now`, without frames and sound."""
        start = max(now - CONTEXT, 0.0)
        speech = sorted(
            Utterance(phrase.end - now, role, phrase.text)
            for role, transcript in self._transcripts.items()
            for phrase in phrases_in(transcript, start, now, untimed=self._untimed)
        )
        gaze = {
            role: inside - (now, 0, 0)
            for role, rows in self._gaze.items()
            if len(inside := rows[(rows[:, 0] >= start) & (rows[:, 0] <= now)])
        }
        return Moment(self._task, (), tuple(speech) if self._transcripts else None, None, gaze, key)

    def notes(self, now: float) -> list[str]:
        start, transcripts = max(now - CONTEXT, 0.0), self._transcripts
        is_untimed = any(has_untimed_words(one, start, now) for one in transcripts.values())
        missing = (f"without the {role}'s transcript" for role in self._heard if role not in transcripts)
        return [*(["near words without times"] if is_untimed else []), *missing]
