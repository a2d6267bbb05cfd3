"""Speech with word times, in WhisperX's JSON layout."""

import math
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, FiniteFloat

from alongside.files.json_file import read_json

# WhisperX goes through pandas, which leaves NaN for whatever is missing, a speaker included.
Number = Annotated[
    float | None, AfterValidator(lambda one: one if one is None or math.isfinite(one) else None)
]
Name = Annotated[str | None, BeforeValidator(lambda one: None if one != one else one)]


class Word(BaseModel, frozen=True):
    """WhisperX gives no times to a word that it cannot align, such as a numeral."""

    word: str
    start: Number = None
    end: Number = None
    score: Number = None
    speaker: Name = None


class Segment(BaseModel, frozen=True):
    start: FiniteFloat
    end: FiniteFloat
    text: str
    words: tuple[Word, ...] = ()
    speaker: Name = None


class Transcript(BaseModel, frozen=True):
    segments: tuple[Segment, ...]
    language: str | None = None


class _StoredWord(Word, frozen=True):
    word: Name = None  # type: ignore[assignment]


class _StoredSegment(BaseModel):
    start: Number
    end: Number
    text: Name
    words: list[_StoredWord | None] | None = None
    speaker: Name = None


class _Stored(BaseModel):
    segments: list[_StoredSegment]
    language: str | None = None


def read_transcript(path: Path) -> Transcript:
    """A segment without times takes those of its words, or else the end of the one before it."""
    stored, segments, reached = read_json(path, _Stored), [], 0.0
    for one in stored.segments:
        words = tuple(Word(**dict(word)) for word in one.words or () if word and word.word)
        times = [time for word in words for time in (word.start, word.end) if time is not None]
        start = min(times, default=reached) if one.start is None else one.start
        reached = max([start, *times]) if one.end is None else one.end
        segments.append(
            Segment(start=start, end=reached, text=one.text or "", words=words, speaker=one.speaker)
        )
    return Transcript(segments=tuple(segments), language=stored.language)
