"""Types and signal processing that the stages of matching by sound share."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.capture.sound_buffer import SoundBuffer

Array = NDArray[Any]

RATE = 8000
WINDOW = 4096  # samples that are compared at a time: short enough for drift not to blur them
WINDOW_S = WINDOW / RATE
MAX_DRIFT = 1e-3
ECHO_S = 0.6  # matches that lie closer than this are paths of one sound
TINY = 1e-20


class LagLine(NamedTuple):
    """The long recording's time less the short one's, as a function of the short one's."""

    offset: float
    slope: float

    def lag(self, times: Any) -> Any:
        return self.offset + self.slope * times


class Candidate(NamedTuple):
    """A line from the coarse search, and the span of the short recording that supports it."""

    line: LagLine
    start: float
    end: float
    strength: float


class AudioTrack:
    """A recording's sound, and its loudness over the background (`activity`) in each window."""

    def __init__(self, buffer: SoundBuffer) -> None:
        self.sound = buffer.fill()
        self.path: Path = buffer.path
        self.duration = buffer.duration
        chunks = (buffer.read(at, 64 * WINDOW) for at in range(0, buffer.samples, 64 * WINDOW))
        # Differences between samples, so that hum and rumble count for little.
        steps = (np.diff(chunk.reshape(-1, WINDOW)) for chunk in chunks)
        power = np.concatenate([np.einsum("ij,ij->i", one, one) for one in steps])
        power = power[: -(-buffer.samples // WINDOW)]
        self.is_silent = not power.any()
        floor = np.quantile(power, 0.1) + 1e-6 * power.mean() + TINY
        # 0 for no sound at all, 0.15 for the background, and about 2 for what stands well above it.
        self.activity = (np.log(power / floor + TINY) - 0.2).clip(0.15, 2) * (power > 0)
        self.activity += 1e-3 * np.log1p(power / floor)

    def activity_at(self, times: Array) -> Array:
        return np.asarray(np.interp(times / WINDOW_S - 0.5, np.arange(len(self.activity)), self.activity))


def spread_best(scores: Array, count: int) -> Array:
    """Choose up to `count` rising indices: the best of each stretch, and then the best of the rest."""
    if len(scores) <= count:
        return np.arange(len(scores))
    scores = scores.astype(float)
    for part in np.array_split(np.arange(len(scores)), 2 * count // 3):
        scores[part[scores[part].argmax()]] = np.inf
    return np.sort(np.argsort(-scores, kind="stable")[:count])


def power_of(values: Array) -> Array:
    return np.asarray(values.real**2 + values.imag**2)


def smoothed(values: Array, width: int) -> Array:
    """Moving means along the last axis, over a power of two. Running sums would lose the small values."""
    sums = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(width // 2, width // 2 - 1)], "reflect")
    for step in 2 ** np.arange(width.bit_length() - 1):
        sums = sums[..., step:] + sums[..., :-step]
    return np.asarray(sums / width)


def white_spectrum(sound: Array, size: int, bins: int) -> Array:
    """The spectrum with equal power in each stretch of `bins`, so that no hum or tone dominates."""
    spectrum = np.fft.rfft(tapered(sound), size, norm="ortho")
    return np.asarray(spectrum / np.sqrt(smoothed(power_of(spectrum), bins) + TINY))


def tapered(sound: Array) -> Array:
    """Fade both ends in and out, since abrupt edges would match each other like clicks."""
    count = sound.shape[-1]
    rise = (np.minimum(np.arange(count), np.arange(count)[::-1]) / 256).clip(0, 1)
    return np.asarray(sound * (np.sin(np.pi / 2 * rise) ** 2).astype(np.float32))
