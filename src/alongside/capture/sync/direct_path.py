"""Telling the direct sound from its echoes, which may be louder.

The correlation has a peak for each pair of paths, one to each microphone. Seen from the highest, a peak to
one side is either an earlier path to one microphone or a later path to the other. A recording's
autocorrelation shows the delays between its own paths, and so says which.
"""

from typing import NamedTuple

import numpy as np

from alongside.capture.sync.signals import ECHO_S, RATE, TINY, Array, smoothed

LAGS = 2 * RATE  # per second, oversampled so that no peak falls between two
REACH, MILLISECOND, PEAK = round(ECHO_S * LAGS), LAGS // 1000, 3  # lags
LONGEST_PITCH, SHORTEST_BEAT = 20 * MILLISECOND, 100 * MILLISECOND
PATHS = 12
FAINTEST = 0.14  # direct sound, as a fraction of the loudest echo's amplitude
# In standard deviations of the reverberation around a peak:
LIKELY, SURE = 4.5, 6.0
DISTINCT = 4.5  # the highest of a few hundred chance peaks is about 3.5


class Correlations(NamedTuple):
    top: int  # the lag of the highest peak
    both: Array  # the cross-correlation within twice REACH of that peak, divided by the peak's height
    own: Array  # each recording's autocorrelation, within twice REACH
    beat: int  # lags after which the source repeats itself


class _Path(NamedTuple):
    delay: int  # lags after the loudest
    amplitude: float  # as a fraction of the loudest path's
    evidence: float


def direct_lag(correlations: Correlations) -> tuple[int, bool]:
    """Return the lag between the direct sounds, and whether they could be told from the echoes."""
    top, both, own, beat = correlations
    if in_deviations(both)[2 * REACH] < DISTINCT:
        edge = _edge(both)
        return top + (edge or 0), edge is not None
    paths = _paths(both, own, beat // 2)  # a beat repeats the echoes too
    likely, sure = np.subtract(_earliest(paths[0]), _earliest(paths[1])).tolist()
    return top + sure, abs(likely - sure) <= MILLISECOND


def in_deviations(values: Array) -> Array:
    """Divide by a robust local standard deviation, which a few peaks do not raise."""
    usual = np.exp(smoothed(np.log(smoothed(values**2, MILLISECOND) + TINY), 16 * MILLISECOND) / 2)
    return np.asarray(values / (1.15 * usual))


def _paths(both: Array, own: Array, reach: int) -> list[list[_Path]]:
    """Find the sound's paths to each microphone, greedily.

    A path must show both in the cross-correlation `both` and in that microphone's autocorrelation in `own`.
    """
    middle, delays = 2 * REACH, np.arange(-REACH, REACH + 1)
    shared, alone = in_deviations(both), in_deviations(own)
    for values in (shared, *alone):
        values[middle - MILLISECOND : middle + MILLISECOND + 1] = 0
    views, amplitudes = (shared, shared[::-1]), np.array([both, both[::-1]])[:, middle + delays]
    is_open = (np.abs(amplitudes) > FAINTEST) & (np.abs(delays) < reach)
    is_open &= ~np.array([_belongs_to(REACH, one) for one in amplitudes])

    def gathered(values: Array, known: list[_Path]) -> Array:
        total = sum(one.amplitude * values[middle + delays - one.delay] for one in known)
        return np.asarray(total / np.linalg.norm([one.amplitude for one in known]))

    paths = [[_Path(0, 1, np.inf)], [_Path(0, 1, np.inf)]]
    for _ in range(PATHS):
        signs = np.sign(amplitudes) * is_open
        first = signs * [gathered(views[side], paths[1 - side]) for side in (0, 1)]
        second = signs * [gathered(alone[side], paths[side]) for side in (0, 1)]
        evidence = np.minimum((first + second) / np.sqrt(2), 1.8 * np.minimum(first, second))
        # The peak of two lesser paths together is lower than that of either, so it is explained first.
        scores = np.where(evidence > SURE, SURE + np.abs(amplitudes), evidence)
        side, at = divmod(int(scores.argmax()), len(delays))
        if evidence[side, at] < LIKELY:
            break
        delay, width = int(delays[at]), np.arange(-PEAK, PEAK + 1)
        for one in paths[1 - side]:  # a peak that this path explains is no evidence for another
            views[side][(middle + delay - one.delay + width).clip(0, 2 * middle)] = 0
        for one in paths[side]:
            alone[side, (middle + np.outer([1, -1], delay - one.delay + width)).clip(0, 2 * middle)] = 0
        is_open[side] &= ~_belongs_to(at, amplitudes[side])
        paths[side].append(_Path(delay, amplitudes[side, at], evidence[side, at]))
    return paths


def _earliest(paths: list[_Path]) -> tuple[int, int]:
    """The earliest delay of all paths, and of the sure ones, whose evidence suits their amplitude."""
    usual = paths[1].evidence / abs(paths[1].amplitude) if paths[1:] else 0
    sure = (one for one in paths if one.evidence > max(SURE, 0.5 * usual * abs(one.amplitude)))
    return min(one.delay for one in paths), min(one.delay for one in sure)


def _belongs_to(peak: int, amplitudes: Array) -> Array:
    """Mark the lags of this peak, and of the symmetric side peaks that a voice's pitch causes."""
    apart = np.arange(len(amplitudes)) - peak
    is_twin = amplitudes.take(peak - apart, mode="clip") * amplitudes > 0.6 * amplitudes**2
    return np.asarray(np.abs(apart) <= np.where(is_twin, LONGEST_PITCH, MILLISECOND))


def _edge(both: Array) -> int | None:
    """The lag at which dense reverberation begins. There is one only if one recording has few echoes."""
    width, best = 8 * MILLISECOND, (0.0, 0)
    for way in (1, -1):
        side = both[2 * REACH :: way]
        loudness = np.sqrt(smoothed(side**2, width))
        # The outermost peak that stands over all that is beyond it.
        delays = np.arange(100 * MILLISECOND)
        beyond = loudness[delays + width // 2 + MILLISECOND]
        is_clear = (np.abs(side[delays]) > 2 * FAINTEST) & (np.abs(side[delays]) > SURE * beyond)
        if is_clear.any():
            last = int(delays[is_clear].max())
            first = max(last - MILLISECOND, 0)
            at = first + int(np.abs(side[first : last + 1]).argmax())
            best = max(best, (abs(side[at]) / beyond[at], way * at))
    return best[1] if best[0] else None
