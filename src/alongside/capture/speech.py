"""Transcribing with Whisper. It is given only the stretches with a voice, so that silence gives no words."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.capture.sound_buffer import SoundBuffer
from alongside.capture.transcript import Segment, Transcript, Word
from alongside.capture.whisper_models import load_whisper
from alongside.checks import check_choice
from alongside.files.atomic import PathLike

Spans = NDArray[np.int64]  # (n, 2): the first sample of each stretch of speech, and the one after its last

RATE = 16_000
PASSAGE = 28 * RATE  # Whisper hears 30 s at a time
LOOK_AHEAD = 120 * RATE
MARGIN = RATE // 5  # samples that are kept around speech, for soft first and last sounds
PAUSE = RATE  # samples; a longer pause is cut out
SURE = 0.9  # the probability of a language, above which it is not detected again


class Transcriber:
    def __init__(self, model: str = "large-v3-turbo", language: str | None = None) -> None:
        self._whisper, self._language = load_whisper(model), language and language.lower()
        check_choice("--language", self._language, [None, *self._whisper.supported_languages])

    def transcribe(
        self, path: PathLike, progress: Callable[[float], None] = lambda fraction: None
    ) -> Transcript:
        segments: list[Segment] = []
        language, languages = self._language, Counter[str]()
        with SoundBuffer(Path(path), RATE) as buffer:
            for speech in _passages(buffer.fill()):
                heard = _joined(speech, PAUSE) + np.array([-MARGIN, MARGIN])
                found, about = self._whisper.transcribe(
                    np.concatenate([buffer.read(first, end - first) for first, end in heard]),
                    language=language,
                    word_timestamps=True,
                    condition_on_previous_text=False,  # which makes Whisper repeat itself
                    temperature=0.0,  # sampling would differ from run to run
                )
                segments += to_segments(found, heard, speech)
                languages[about.language] += int(np.diff(speech).sum())
                language = about.language if about.language_probability > SURE else None
                progress(speech[-1, 1] / buffer.samples)
        progress(1)
        return Transcript(
            segments=tuple(segments), language=max(languages, key=languages.__getitem__, default=language)
        )


def _passages(buffer: SoundBuffer) -> Iterator[Spans]:
    """Group stretches of speech to fit Whisper's 30 s window, cutting at a long pause near its end."""
    waiting: list[tuple[int, int]] = []
    for span in _speech(buffer):
        waiting.append(span)
        while np.sum(np.diff(_joined(np.array(waiting), PAUSE)) + 2 * MARGIN) > PASSAGE and len(waiting) > 1:
            cuts = range(max(len(waiting) // 2, 1), len(waiting))
            cut = max(cuts, key=lambda at: waiting[at][0] - waiting[at - 1][1])
            yield np.array(waiting[:cut])
            del waiting[:cut]
    if waiting:
        yield np.array(waiting)


def _speech(buffer: SoundBuffer) -> Iterator[tuple[int, int]]:
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        threshold=0.3, min_silence_duration_ms=100, speech_pad_ms=30, max_speech_duration_s=25
    )
    at = 0
    while at < buffer.samples:
        sound = buffer.read(at, min(LOOK_AHEAD, buffer.samples - at))
        spans = [(at + one["start"], at + one["end"]) for one in get_speech_timestamps(sound, options)]
        at += LOOK_AHEAD
        if at < buffer.samples and spans and spans[-1][1] > at - RATE:  # it may go on, so it is heard again
            at = spans.pop()[0]
        yield from spans


def _joined(spans: Spans, pause: int) -> Spans:
    is_break = spans[1:, 0] - spans[:-1, 1] > pause
    return np.column_stack([spans[np.r_[True, is_break], 0], spans[np.r_[is_break, True], 1]])


def to_segments(found: Iterator[Any], heard: Spans, speech: Spans) -> Iterator[Segment]:
    """Map Whisper's segments back to the recording's time, and split them where a pause was cut out."""
    lengths = np.diff(heard).ravel()
    part = heard[:, 0].searchsorted(speech[:, 0], "right") - 1
    removed = (heard[:, 0] - (lengths.cumsum() - lengths))[part] / RATE  # before each stretch of speech
    spans, reached = speech / RATE - removed[:, None], 0.0
    for segment in found:
        parts: dict[int, list[Word]] = {}
        for word in segment.words:
            # A word stays within the stretch of speech that holds most of it.
            overlaps = np.minimum(spans[:, 1], word.end) - np.maximum(spans[:, 0], word.start)
            own = int(np.where(spans[:, 1] + removed >= reached, overlaps, -np.inf).argmax())
            start, end = (np.clip([word.start, word.end], *spans[own]) + removed[own]).clip(reached).round(3)
            reached = end - 1e-3
            parts.setdefault(part[own], []).append(
                Word(word=word.word, start=start, end=end, score=round(word.probability, 3))
            )
        for words in parts.values():
            yield Segment(
                start=words[0].start or 0,
                end=words[-1].end or 0,
                text="".join(word.word for word in words),
                words=tuple(word.model_copy(update={"word": word.word.strip()}) for word in words),
            )
