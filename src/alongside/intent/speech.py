"""Cutting a transcript to the words that lie wholly inside a time window."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from alongside.capture.transcript import Segment, Transcript, Word


class Phrase(NamedTuple):
    start: float
    end: float
    text: str


def phrases_in(transcript: Transcript, start: float, end: float, *, untimed: bool = True) -> list[Phrase]:
    """A phrase for each segment that has words between `start` and `end`.

    With `untimed`, a word without times counts if the whole gap between its timed neighbours is inside.
    """
    phrases = []
    for segment in transcript.segments:
        if segment.start <= end and segment.end >= start:
            words = [
                word for word in _words(segment, untimed) if start <= word.start <= end and word.end <= end
            ]
            if text := " ".join(" ".join(word.text for word in words).split()):
                phrases.append(Phrase(words[0].start, words[-1].end, text))
    return sorted(phrases)


def has_untimed_words(transcript: Transcript, start: float, end: float) -> bool:
    near = (segment for segment in transcript.segments if segment.start <= end and segment.end >= start)
    return any(word.start is None or word.end is None for segment in near for word in _listed(segment))


def _listed(segment: Segment) -> tuple[Word, ...]:
    return segment.words or (Word(word=segment.text),)


def _words(segment: Segment, untimed: bool) -> Iterator[Phrase]:
    words = _listed(segment)
    earliest = accumulate((word.end for word in words), _latest_known, initial=segment.start)
    latest = [*accumulate((word.start for word in words[:0:-1]), _latest_known, initial=segment.end)][::-1]
    for word, after, before in zip(words, earliest, latest, strict=False):
        if untimed or None not in (word.start, word.end):
            yield Phrase(_latest_known(after, word.start), _latest_known(before, word.end), word.word)


def _latest_known(known: float, time: float | None) -> float:
    return known if time is None else time
