"""The coarse search: excerpts of the short recording are cross-correlated with all of the long one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alongside.capture.sync.signals import (
    ECHO_S,
    MAX_DRIFT,
    RATE,
    TINY,
    Array,
    AudioTrack,
    Candidate,
    LagLine,
    spread_best,
    white_spectrum,
)

PEAKS = 4  # kept for each excerpt
AGREEMENT_S = 0.06  # between peaks on one line


class Representation(NamedTuple):
    """A form in which sounds are compared."""

    describe: Callable[[Array], Array]  # sound to (bands, frames)
    hop: int  # samples a frame
    excerpt: int  # frames
    block: int  # frames of the long recording at a time
    excerpts: int


def _onsets(sound: Array) -> Array:
    frames = sliding_window_view(np.pad(sound, (0, 96), "reflect"), 256)[::160]
    spectra = np.fft.rfft(frames * np.hanning(256).astype(np.float32), norm="ortho")
    edges = np.linspace(3**0.5, 112**0.5, 21) ** 2  # 20 bands from 90 Hz to 3.5 kHz
    member = np.digitize(np.arange(258) // 2, edges) == np.arange(1, 21)[:, None]
    levels = np.log(member.astype(np.float32) @ np.square(spectra.view(np.float32)).T + 1e-14)
    changes = np.pad(levels[:, 2:] - levels[:, :-2], ((0, 0), (1, 1))).clip(-2, 2)
    return np.asarray(changes - 0.5 * changes.mean(axis=0))  # what all bands share tells sounds apart less


def _waveform(sound: Array) -> Array:
    spectrum = white_spectrum(sound, len(sound), len(sound) // 512)
    white = np.fft.irfft(spectrum[: len(sound) // 4 + 1], norm="ortho")
    return np.asarray(white * (sound[::2] != 0))[None]


# Changes of loudness in each band are quick to compare, and outlast echo and drift.
ONSETS = Representation(_onsets, hop=160, excerpt=1024, block=4096, excerpts=48)
# The waveform below 2 kHz is slower, but finds a few seconds, a faint sound, or one beat among many.
WAVEFORM = Representation(_waveform, hop=2, excerpt=8192, block=65536, excerpts=14)


def find_candidates(long: AudioTrack, short: AudioTrack, representation: Representation) -> list[Candidate]:
    """Return candidate lines of lag against time, the strongest first."""
    length = representation.excerpt * representation.hop
    starts = np.unique(
        np.arange(0, short.sound.samples, length).clip(0, max(short.sound.samples - length, 0))
    )
    scores = short.activity_at((starts[:, None] + np.linspace(0, length, 40)) / RATE).sum(axis=1)
    scores[[0, -1]] = np.inf  # any overlap holds one of the short recording's ends
    starts = starts[spread_best(scores, representation.excerpts)]
    excerpts = [representation.describe(short.sound.read(start, length)) for start in starts]
    strengths, places = _peaks(long, np.array(excerpts), representation)
    times = np.repeat(starts + min(length, short.sound.samples) / 2, PEAKS) / RATE
    lags = (places - starts[:, None]).ravel() / RATE
    return _lines(times, lags, strengths.ravel(), length / RATE)


def _peaks(long: AudioTrack, excerpts: Array, representation: Representation) -> tuple[Array, Array]:
    """Return each excerpt's highest correlation peaks and their sample positions, both (excerpts, PEAKS)."""

    def spectra(bands: Array) -> tuple[Array, Array]:
        power = np.square(bands).sum(axis=-2)
        return np.fft.rfft(bands, representation.block, norm="ortho"), np.fft.rfft(
            power, representation.block, norm="ortho"
        )

    shapes, powers = (part.conj() for part in spectra(excerpts))
    step, rows = representation.block - representation.excerpt, np.arange(len(excerpts))
    apart = round(ECHO_S * RATE / representation.hop)
    best = np.zeros((2, len(excerpts), PEAKS))
    for first in range(
        -representation.excerpt * representation.hop, long.sound.samples, step * representation.hop
    ):
        shape, power = spectra(
            representation.describe(long.sound.read(first, representation.block * representation.hop))
        )
        products = np.fft.irfft(np.einsum("ebf,bf->ef", shapes, shape), norm="ortho")[:, :step]
        variances = np.fft.irfft(powers * power, norm="ortho")[:, :step].clip(0)
        # In units of what chance gives, so that a short overlap or a quiet part competes fairly.
        fits = products / np.sqrt(variances + 0.02 * variances.mean(axis=1, keepdims=True) + TINY)
        fits = (
            np.abs(fits) if representation is WAVEFORM else fits
        )  # a microphone may be wired the other way round
        for _ in range(PEAKS):
            at = fits.argmax(axis=1)
            best = np.dstack([best, [fits[rows, at], first + at * representation.hop]])
            for row in rows:
                fits[row, max(at[row] - apart, 0) : at[row] + apart] = 0
        best = np.take_along_axis(best, np.argsort(-best[:1], kind="stable")[..., :PEAKS], axis=2)
    return best[0], best[1]


def _lines(times: Array, lags: Array, strengths: Array, length: float) -> list[Candidate]:
    """Group the peaks that lie on one line, starting from the strongest peak."""
    candidates, votes = [], strengths**2
    while votes.any():
        seed = votes.argmax()
        apart, rise = times - times[seed], lags - lags[seed]
        slopes = np.unique(np.r_[0, (rise / np.where(apart, apart, np.inf))[votes > 0]])
        slopes = slopes[np.abs(slopes) <= MAX_DRIFT]
        closeness = (1 - ((rise - slopes[:, None] * apart) / AGREEMENT_S) ** 2).clip(0)
        chosen = (closeness @ votes).argmax()
        on = (closeness[chosen] > 0) & (votes > 0)
        line = LagLine(lags[seed] - slopes[chosen] * times[seed], slopes[chosen])
        candidates.append(
            Candidate(line, times[on].min() - length / 2, times[on].max() + length / 2, votes[on].sum())
        )
        votes = np.where(on, 0, votes)
    return sorted(candidates, key=lambda candidate: -candidate.strength)
