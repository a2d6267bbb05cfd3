"""Telling the direct sound from its echoes, which may be louder.

The correlation has a peak for each pair of paths, one to each microphone. Seen from the highest, a peak to
one side is either an earlier path to one microphone or a later path to the other. A recording's cepstrum
shows the delays between its own paths, and so says which.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alongside.capture.sync.following import Match, Pair
from alongside.capture.sync.signals import (
    ECHO_S,
    RATE,
    TINY,
    Array,
    Line,
    power_of,
    smoothed,
    spread_best,
    tapered,
)

SIZE = 1 << 14  # samples of an excerpt
EXCERPTS = 48
REACH = round(ECHO_S * RATE)
MILLISECOND = RATE // 1000
SHORTEST_BEAT = 100 * MILLISECOND
FAINTEST = 0.12  # direct sound, as a share of the loudest echo's amplitude


def direct_line(pair: Pair, match: Match) -> Line:
    cross, long_power, short_power = _spectra(pair, match)
    # Whitened only broadly: finer whitening would give each echo a false twin.
    scales = [np.maximum(smoothed(power, 1024), power / 4) for power in (long_power, short_power)]
    envelope = np.abs(np.fft.fftshift(np.fft.ifft(cross / np.sqrt(scales[0] * scales[1]), 2 * SIZE)))
    long_echoes, short_echoes = np.fft.irfft(np.log([long_power, short_power]))
    top = SIZE - REACH + int(envelope[SIZE - REACH : SIZE + REACH].argmax())
    # Each recording's earliest path is sought from the top, where the other's loudest is paired with it.
    in_short = _head_start(envelope[top:], envelope[top::-1], short_echoes, long_echoes)
    in_long = _head_start(envelope[top::-1], envelope[top:], long_echoes, short_echoes)
    shift = top + in_short - in_long - SIZE
    return match.line._replace(offset=match.line.offset + shift / RATE) if abs(shift) > 1 else match.line


def _spectra(pair: Pair, match: Match) -> tuple[Array, Array, Array]:
    """The cross spectrum and each recording's power, summed over the excerpts that agree best."""
    cross, powers = np.zeros(SIZE + 1, complex), np.full((2, SIZE + 1), TINY)
    times = match.times[match.heard]
    for middle in times[spread_best((match.peaks * match.weights)[match.heard], EXCERPTS)]:
        own = (round(middle * RATE) + np.arange(SIZE) - SIZE // 2) / RATE
        sounds = np.array([pair.long.sound.at(own + match.line.lag(own)), pair.short.sound.at(own)])
        sounds /= sounds.std(axis=1, keepdims=True) + 1e-9
        spectra = np.fft.rfft(tapered(sounds), 2 * SIZE, norm="ortho")
        cross += spectra[0] * spectra[1].conj()
        powers += power_of(spectra)
    return cross, powers[0], powers[1]


def _head_start(side: Array, other_side: Array, own: Array, other: Array) -> int:
    """By how many samples a recording's earliest path precedes its loudest.

    Both sides of the envelope start at its top. `own` and `other` are the two cepstra.
    """
    delays = np.arange(MILLISECOND, REACH)
    height, mirrored = side[delays], other_side[delays]
    nearby = sliding_window_view(side, 2 * MILLISECOND)[delays - MILLISECOND].max(axis=1)
    beyond = np.sqrt(smoothed(side**2, 128))[delays + 64 + MILLISECOND]
    is_peak = (height >= nearby) & (height > FAINTEST * side[0]) & (height > 4 * beyond)
    # What repeats in the source, as pitch and beat do, shows on both sides. A beat repeats the echoes too.
    is_repeat = is_peak & (height < 1.25 * mirrored) & (mirrored < 1.25 * height)
    beat = delays[is_repeat & (delays > SHORTEST_BEAT)].min(initial=2 * REACH)

    # The source is in both cepstra, so their difference holds the two rooms alone.
    rooms, excess = (smoothed(one, MILLISECOND) for one in ((own - other) ** 2, own**2 - other**2))
    is_echo = (rooms > 5 * np.exp(smoothed(np.log(rooms + TINY), 256)))[delays]
    # Amid dense reverberation no delay stands out, but if the other is dry, all paths are this one's.
    is_other_dry = excess[delays].sum() > rooms[delays].sum() / 2
    # A voice's pitch gives each path a weaker twin, up to 16 ms away.
    may_be_twin = height < sliding_window_view(np.pad(side, (128, 0)), 128)[delays].max(axis=1) / 2
    is_own = np.where(is_echo, excess[delays] > rooms[delays] / 5, is_other_dry & ~may_be_twin)
    return int(delays[is_peak & is_own & ~is_repeat & (delays < beat / 2)].max(initial=0))
