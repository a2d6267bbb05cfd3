"""Correcting a match's lag from the loudest sound, which may be an echo, to the direct sound.

This computes the correlations that `direct_path` reads. The source's own spectrum is divided out of them, so
that their peaks come from the room's echoes and not from a voice's pitch.
"""

import numpy as np

from alongside.capture.sync.direct_path import (
    LAGS,
    PEAK,
    REACH,
    SHORTEST_BEAT,
    SURE,
    Correlations,
    direct_lag,
    in_deviations,
)
from alongside.capture.sync.fine_search import Match, RecordingPair
from alongside.capture.sync.signals import (
    RATE,
    TINY,
    Array,
    LagLine,
    power_of,
    smoothed,
    spread_best,
    tapered,
)

SIZE, EXCERPTS = 1 << 14, 48  # samples of an excerpt, and their number


def direct_line(pair: RecordingPair, match: Match) -> tuple[LagLine, bool]:
    """Return the direct sound's lag over time, and whether it could be told from the echoes."""
    shift, is_sure = direct_lag(_correlations(*_spectra(pair, match)))
    moved = match.line._replace(offset=match.line.offset + shift / LAGS)
    return moved if abs(shift) > PEAK else match.line, is_sure


def _spectra(pair: RecordingPair, match: Match) -> tuple[Array, Array]:
    """The cross spectrum and the two recordings' powers, summed over the excerpts that agree best."""
    cross, powers = np.zeros(SIZE + 1, complex), np.full((2, SIZE + 1), TINY)
    times = match.times[match.agrees]
    for middle in times[spread_best((match.peaks * match.weights)[match.agrees], EXCERPTS)]:
        own = (round(middle * RATE) + np.arange(SIZE) - SIZE // 2) / RATE
        sounds = np.array([pair.long.sound.at(own + match.line.lag(own)), pair.short.sound.at(own)])
        sounds /= sounds.std(axis=1, keepdims=True) + 1e-9
        spectra = np.fft.rfft(tapered(sounds), 2 * SIZE, norm="ortho")
        cross += spectra[0] * spectra[1].conj()
        powers += power_of(spectra)
    return cross, powers


def _correlations(cross: Array, powers: Array) -> Correlations:
    # Whiten by the smoothed spectrum, except at a hum's peaks. Finer whitening adds a false peak per echo.
    scales = np.maximum(smoothed(powers, 1024), powers / 6)
    cross, powers = cross / np.sqrt(scales.prod(axis=0)), powers / scales
    # What the two cepstra have in common is the source's own, such as a voice's pitch.
    cepstra = np.fft.irfft(np.log(powers + 1e-3))
    source = np.exp(np.fft.rfft(np.median([*cepstra, 0 * cepstra[0]], axis=0)).real)
    cross, powers = cross / source, powers / source
    repeats = np.flatnonzero(in_deviations(cepstra[:, :RATE]).min(axis=0) > SURE) * (LAGS // RATE)
    beat = int(repeats[repeats > SHORTEST_BEAT].min(initial=2 * REACH))
    coherence = np.sqrt(smoothed(power_of(cross), 1024) / smoothed(powers.prod(axis=0), 1024))

    count, lags = 2 * SIZE * LAGS // RATE, np.arange(-2 * REACH, 2 * REACH + 1)
    both = np.fft.ifft(cross * coherence, count)
    top = int(np.abs(both[lags[REACH:-REACH]]).argmax()) - REACH
    own = np.fft.irfft((powers - smoothed(powers, 1024)) * coherence, count)
    return Correlations(top, (both[top + lags] / both[top]).real, own[:, lags], beat)
