"""The fine search: windows along a candidate line are cross-correlated, and a line is fitted to the peaks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alongside.capture.sync.signals import (
    MAX_DRIFT,
    RATE,
    TINY,
    WINDOW,
    WINDOW_S,
    Array,
    AudioTrack,
    Candidate,
    LagLine,
    power_of,
    smoothed,
    spread_best,
    white_spectrum,
)

WINDOWS = 160  # at most, however long the overlap
REACH = WINDOW // 2  # samples to either side of a line
MOVEMENT = 64  # samples by which a peak wanders as people move: 2.7 m
FINE, BROAD = 32, 2048  # bins of 1 Hz over which a spectrum is whitened
CERTAIN = 25.0  # the most that one window's peak counts for, in units of the power that chance gives


class Match(NamedTuple):
    line: LagLine
    slope_error: float  # one standard deviation
    times: Array  # (windows,), their middles in the short recording
    weights: Array  # the lesser of the two recordings' activities
    peaks: Array  # on the line, over the power at lags nearby: about 1 by chance
    correlation: Array  # the correlation on the line

    @property
    def mean_peak(self) -> float:
        return float(np.average(self.peaks.clip(0, CERTAIN), weights=self.weights))

    @property
    def significance(self) -> float:
        """Minus the log of the chance of such peaks, by Chernoff's bound for a mean of exponentials."""
        mean = max(self.mean_peak, 1)
        return float(self.weights.sum() ** 2 / np.square(self.weights).sum() * (mean - 1 - np.log(mean)))

    @property
    def agrees(self) -> Array:
        """Which windows agree. Where even the best are faint, less is asked of each."""
        return np.asarray(self.peaks > min(6, self.peaks.max() / 10))

    @property
    def agreement(self) -> float:
        return float(np.average(self.agrees, weights=self.weights**2))

    def best_run(self) -> "Match":
        """The run of windows in which the line holds best."""
        gains = self.weights * (self.peaks.clip(0, CERTAIN) - min((1 + self.mean_peak) / 2, 5))
        totals = np.r_[0, gains.cumsum()]
        end = max(int((totals - np.minimum.accumulate(totals)).argmax()), 1)
        run = slice(int(totals[:end].argmin()), end)
        return Match(self.line, self.slope_error, *(column[run] for column in self[2:]))


class RecordingPair(NamedTuple):
    long: AudioTrack
    short: AudioTrack

    def overlap(self, line: LagLine) -> tuple[float, float]:
        """In the short recording's time."""
        start, end = (np.array([0, self.long.duration]) - line.offset) / (1 + line.slope)
        return max(start, 0), min(end, self.short.duration)

    def windows(self, line: LagLine, start: float, end: float) -> Array:
        first, last = self.overlap(line)
        times = np.arange(max(start, first) + WINDOW_S / 2, min(end, last) - WINDOW_S / 4, WINDOW_S)
        weights = self._weights(line, times)
        return np.asarray(times[weights > 0][spread_best(weights[weights > 0], WINDOWS)])

    def refine(self, candidate: Candidate) -> Match | None:
        """Fit a line where the candidate was found, and then over ever wider spans, as its slope is rough."""
        line, start, end, _ = candidate
        slope_range = min(0.25 / (end - start), MAX_DRIFT)
        while len(times := self.windows(line, start, end)) >= 3:
            match = self.fit(line, times, slope_range)
            line, (first, last), span = match.line, self.overlap(match.line), end - start
            if (start <= first + 1 and end >= last - 1) or match.significance < 12:
                return match if match.significance >= 12 else None
            start, end, slope_range = start - 3 * span, end + 3 * span, min(slope_range, 0.02 / span)
        return None

    def fit(self, line: LagLine, times: Array, slope_range: float, reach: int = REACH) -> Match:
        """The best line within `reach` samples of the given one, and within `slope_range` of its slope."""
        weights = self._weights(line, times) + TINY
        shifts = np.rint(line.lag(times) * RATE).astype(int)
        power = np.concatenate([*self._correlate(times, shifts, FINE)])
        peaks = power / (smoothed(power, 512) + 0.1 * power.mean(axis=1, keepdims=True) + TINY) * 1.1
        middle, rows = np.average(times, weights=weights), np.arange(len(times))[:, None]
        lag, slope = _ridge(
            np.log1p(peaks / 8) * weights[:, None].astype("f4"), times - middle, slope_range, reach
        )
        ridge = np.rint(lag + slope * (times - middle)).astype(int).clip(MOVEMENT, WINDOW - MOVEMENT - 1)
        around = peaks[rows, ridge[:, None] + np.arange(-MOVEMENT, MOVEMENT + 1)]
        # The greatest of so many lags is about 5 by chance.
        heights = np.maximum(around[:, MOVEMENT], around.max(axis=1) - 8)
        close = np.sqrt(power[rows, ridge[:, None] + np.arange(-4, 5)])
        lags = (shifts + ridge - REACH + _peak_offset(close)) / RATE
        rough = LagLine(line.offset + (lag - REACH - slope * middle) / RATE, line.slope + slope / RATE)
        certainty = around[:, MOVEMENT].clip(0, 2 * CERTAIN) ** 2 * weights + TINY
        fitted, error = _regress(rough, times, lags, certainty, is_free=slope_range > 0)
        return Match(fitted, error, times, weights, heights, close.max(axis=1))

    def correlation(self, line: LagLine, times: Array, bins: int) -> Array:
        """Each window's correlation within 2 ms of a line, after whitening over `bins`."""
        parts = self._correlate(times, np.rint(line.lag(times) * RATE).astype(int), bins)
        return np.asarray(
            np.sqrt(np.concatenate([one[:, REACH - 16 : REACH + 17].max(axis=1) for one in parts]))
        )

    def _weights(self, line: LagLine, times: Array) -> Array:
        return np.asarray(
            np.minimum(self.short.activity_at(times), self.long.activity_at(times + line.lag(times)))
        )

    def _correlate(self, times: Array, shifts: Array, bins: int) -> Iterator[Array]:
        """Yield (windows, lags): the correlation's squared envelope, which ignores polarity and phase."""
        firsts = np.rint(times * RATE).astype(int) - WINDOW // 2
        for batch in (slice(at, at + 16) for at in range(0, len(times), 16)):
            own = np.array([self.short.sound.read(first, WINDOW) for first in firsts[batch]])
            other = np.array(
                [self.long.sound.read(at - REACH, 2 * WINDOW) for at in (firsts + shifts)[batch]]
            )
            cross = white_spectrum(other, 2 * WINDOW, bins) * white_spectrum(own, 2 * WINDOW, bins).conj()
            yield power_of(np.fft.ifft(cross, 2 * WINDOW)[:, :WINDOW])


def _ridge(evidence: Array, times: Array, slope_range: float, reach: int) -> tuple[float, float]:
    """Search from coarse to fine for the line with most evidence. Return its lag at time 0, and its slope."""
    lag, slope, slope_range, far = float(REACH), 0.0, slope_range * RATE, np.abs(times).max() + TINY
    rows = np.arange(len(times))
    for width in (16, 4, 1):
        pooled = evidence
        while pooled.shape[1] > WINDOW // width:
            pooled = np.maximum(pooled[:, ::2], pooled[:, 1::2])
        cells, steps = reach // width, int(np.ceil(2 * slope_range * far / width))
        slopes = slope + np.array(sorted(range(-steps, steps + 1), key=abs)) * slope_range / max(steps, 1)
        padded = np.pad(pooled, ((0, 0), (2 * cells + 1,) * 2))
        stretches = np.lib.stride_tricks.sliding_window_view(padded, 2 * cells + 1, axis=1)
        firsts = ((lag + slopes[:, None] * times + 0.5) // width).astype(int) + cells + 1
        totals = np.array(
            [stretches[rows, one].sum(axis=0) for one in firsts.clip(0, stretches.shape[1] - 1)]
        )
        best, cell = np.unravel_index(totals.argmax(), totals.shape)
        lag, slope = lag + (int(cell) - cells) * width, slopes[best]
        reach, slope_range = min(reach, 2 * width), min(slope_range, 2 * width / far)
    return lag, slope


def _peak_offset(values: Array) -> Array:
    """How far each row's top lies from its middle, by a parabola through three values."""
    top = values[:, 1:-1].argmax(axis=1) + 1
    left, centre, right = np.take_along_axis(values, top[:, None] + [-1, 0, 1], axis=1).T
    between = (right - left) / (2 * (2 * centre - left - right).clip(TINY))
    return np.asarray(top - values.shape[1] // 2 + between.clip(-1, 1))


def _regress(
    rough: LagLine, times: Array, lags: Array, weights: Array, *, is_free: bool
) -> tuple[LagLine, float]:
    """Weighted least squares, and the slope's standard error."""
    weights = weights / weights.sum()
    middle, misses = weights @ times, lags - rough.lag(times)
    shift, spread = weights @ misses, weights @ (times - middle) ** 2 + TINY
    freedom = 1 / (weights @ weights) - 2
    turn = weights @ ((times - middle) * misses) / spread if is_free and freedom > 0.5 else 0.0
    scatter = weights @ (misses - shift - turn * (times - middle)) ** 2 + (0.1 / RATE) ** 2
    error = np.sqrt(scatter / spread / freedom) if freedom > 0.5 else np.inf
    return LagLine(rough.offset + shift - turn * middle, rough.slope + turn), error
