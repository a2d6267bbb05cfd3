"""Finding jumps in the offset, where a recorder dropped samples without marking it.

A piece is a `Match` over a stretch with no jump. Its line gives the lag between the recordings over time.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from alongside.capture.sync.clock import Jump
from alongside.capture.sync.fine_search import CERTAIN, Match, RecordingPair
from alongside.capture.sync.signals import WINDOW_S, Candidate, LagLine

SMALLEST_S = 0.015  # less may be a person who moved
FEWEST_WINDOWS = 5
TRIES = 200


class _Gap(NamedTuple):
    """A stretch that no piece covers yet, as (start, end) in the shorter recording and in the longer."""

    line: LagLine  # of the piece beside it
    short: tuple[float, float]
    long: tuple[float, float]

    def split_by(self, piece: Match) -> list["_Gap"]:
        line, first, last = piece.line, piece.times[0] - WINDOW_S / 2, piece.times[-1] + WINDOW_S / 2
        return [
            _Gap(line, (self.short[0], first), (self.long[0], first + line.lag(first))),
            _Gap(line, (last, self.short[1]), (last + line.lag(last), self.long[1])),
        ]

    def along(self, line: LagLine) -> tuple[float, float]:
        start, end = (np.array(self.long) - line.offset) / (1 + line.slope)
        return max(start, self.short[0]), min(end, self.short[1])


def pieces_around(pair: RecordingPair, match: Match, candidates: list[Candidate]) -> list[Match]:
    """Return the match and the further matches before and after it, in order of time."""
    pieces = [match.best_run()]
    gaps = _Gap(match.line, (0, pair.short.duration), (0, pair.long.duration)).split_by(pieces[0])
    for _ in range(TRIES):
        if not gaps:
            break
        gap = gaps.pop()
        if piece := _best_within(pair, gap, candidates):
            pieces.append(piece)
            gaps += gap.split_by(piece)
    return sorted(pieces, key=lambda piece: piece.times[0])


def jumps_between(pair: RecordingPair, pieces: list[Match], lines: list[LagLine]) -> tuple[Jump, ...]:
    """The jumps between consecutive pieces. Each lies where the later piece begins.

    `lines` are the pieces' lags for the direct sound, without echoes, all with one slope.
    """
    return tuple(
        Jump(_changeover(pair, before, after) + max(-float(step), 0), float(step))
        for (before, after), step in zip(
            pairwise(pieces), np.diff([one.offset for one in lines]), strict=True
        )
        if min(abs(step), abs(after.line.offset - before.line.offset)) >= SMALLEST_S
    )


def _best_within(pair: RecordingPair, gap: _Gap, candidates: list[Candidate]) -> Match | None:
    """Match within a gap: at the neighbouring piece's lag, unless another offset is clearly better."""
    line, (start, end) = gap.line, gap.short
    steps = (
        candidate.line.lag(candidate.start) - line.lag(candidate.start)
        for candidate in candidates
        if candidate.start < end and start < candidate.end
    )
    others = [LagLine(line.offset + step, line.slope) for step in steps if abs(step) > WINDOW_S / 3][:3]
    matches = [
        pair.fit(one, times, 0)
        for one in (line, *others)
        if len(times := pair.windows(one, *gap.along(one))) >= FEWEST_WINDOWS
    ]
    held = [match.best_run() for match in matches if match.significance > 35]
    sound = [one for one in held if one.agrees.sum() >= FEWEST_WINDOWS and one.agreement > 0.7]
    if not sound:
        return None
    best = max(sound, key=lambda one: one.significance)
    unmoved = pair.fit(line, best.times, 0, reach=0)
    return unmoved._replace(line=line) if unmoved.mean_peak - 1 > (best.mean_peak - 1) / 4 else best


def _changeover(pair: RecordingPair, before: Match, after: Match) -> float:
    """Estimate the time at which the line of `before` gives way to that of `after`."""
    times = pair.windows(before.line, before.times[-1] - WINDOW_S / 2, after.times[0] + WINDOW_S / 2)
    if len(times) < 2:
        return float(before.times[-1] + after.times[0]) / 2
    old, new = (pair.fit(one.line, times, 0, reach=0).peaks.clip(5, CERTAIN) for one in (before, after))
    last = (old - new).cumsum()[:-1].argmax()
    return float(times[last : last + 2].mean())
