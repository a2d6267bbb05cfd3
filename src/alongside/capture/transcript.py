"""Speech with word times, in WhisperX's JSON layout."""

from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from alongside.files.json_file import read_json


class Word(BaseModel, frozen=True):
    """WhisperX gives no times to a word that it cannot align, such as a numeral."""

    word: str
    start: FiniteFloat | None = None
    end: FiniteFloat | None = None
    score: float | None = None
    speaker: str | None = None


class Segment(BaseModel, frozen=True):
    start: FiniteFloat
    end: FiniteFloat
    text: str
    words: tuple[Word, ...] = ()
    speaker: str | None = None


class Transcript(BaseModel, frozen=True):
    segments: tuple[Segment, ...]
    language: str | None = None


def read_transcript(path: Path) -> Transcript:
    return read_json(path, Transcript)
