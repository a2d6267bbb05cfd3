"""Placing one recording on another's clock by the sound that they share, or refusing to."""

import numpy as np

from alongside.capture.sync.clock import Clock, Placed
from alongside.capture.sync.coarse_search import ONSETS, WAVEFORM, find_candidates
from alongside.capture.sync.echoes import direct_line
from alongside.capture.sync.fine_search import BROAD, FINE, Match, RecordingPair
from alongside.capture.sync.jumps import jumps_between, pieces_around
from alongside.capture.sync.signals import ECHO_S, Array, AudioTrack, Candidate, LagLine
from alongside.errors import AlongsideError

CANDIDATES = 6  # that are refined, from each coarse search
LEAST_SIGNIFICANCE = 60.0  # one voice saying other words reaches about 50
AGREEMENT = 0.7  # of the windows: one voice saying one word twice must not pass
AMPLE = 25  # windows that agree beyond doubt, after which the others need not
MARGIN = 0.1  # by which the best offset must beat any other
DRIFT_ERROR = 5e-6


class NoMatchError(AlongsideError):
    """The two recordings have no one offset, though each may have with a third."""


def match_sound(reference: AudioTrack, other: AudioTrack, *, rough: bool = False) -> Placed:
    """`rough` accepts a match whose direct sound cannot be told from its echoes."""
    is_shorter = other.duration <= reference.duration
    pair = RecordingPair(reference, other) if is_shorter else RecordingPair(other, reference)
    candidates: list[Candidate] = []
    matches: list[Match] = []
    for representation in (ONSETS, WAVEFORM):
        found = find_candidates(*pair, representation)
        candidates += found
        strong = [candidate for candidate in found[:CANDIDATES] if candidate.strength > found[0].strength / 5]
        matches += filter(None, map(pair.refine, strong))
        if not matches:
            continue
        best = max(
            matches,
            key=lambda match: match.significance * np.average(match.correlation, weights=match.weights),
        )
        margin, rival = _margin(pair, best.best_run(), matches) if _is_convincing(best) else (0, best.line)
        if margin > 0.5 and _is_ample(best):
            break
    names = f"{reference.path} and {other.path}"
    if not matches or not _is_convincing(best):
        raise NoMatchError(
            f"{names} share no sound that fixes an offset. "
            "Check that they record the same event, and overlap by 3 s of sound or more."
        )
    if margin < MARGIN:
        first, second = (_clock(line, is_shorter).offset_s for line in (best.line, rival))
        raise NoMatchError(
            f"{names} match at offsets of both {first:.2f} s and {second:.2f} s, as the sound repeats. "
            "Give recordings that share some sound that occurs once."
        )
    is_measured = bool(best.slope_error < max(DRIFT_ERROR, abs(best.line.slope) / 4))
    pieces = pieces_around(pair, best, candidates)
    main = int(np.argmax([piece.significance for piece in pieces]))
    paths = [direct_line(pair, piece) for piece in pieces]
    lines, is_direct = [line for line, _ in paths], paths[main][1]
    if not (is_direct or rough):
        raise NoMatchError(
            f"{names} match at about {_clock(lines[main], is_shorter).offset_s:.2f} s, but echoes drown the "
            "direct sound, so that may be tens of milliseconds off. Accept it with --rough (rough=True)."
        )
    if not is_measured:
        lines = [LagLine(line.lag(piece.times.mean()), 0) for line, piece in zip(lines, pieces, strict=True)]
    jumps = jumps_between(pair, pieces, lines)
    # Without a jump the main piece, which has most to go on, speaks for all.
    line = lines[0] if jumps else lines[main]
    agreement = max(best.agreement, np.mean([piece.agreement for piece in pieces]) if jumps else 0)
    confidence = float(np.sqrt(agreement * margin) * (1 - LEAST_SIGNIFICANCE / 4 / best.significance)) / (
        1 if is_direct else 2
    )
    clock = Clock(float(line.offset), float(line.slope * 1e6), jumps)
    return Placed(other.path, clock if is_shorter else clock.inverse(), "sound", confidence, is_measured)


def _clock(line: LagLine, is_forward: bool) -> Clock:
    clock = Clock(line.offset, line.slope * 1e6)
    return clock if is_forward else clock.inverse()


def _is_ample(match: Match) -> bool:
    return bool((match.peaks > 10).sum() >= AMPLE)


def _is_convincing(match: Match) -> bool:
    # A few loud windows carry the weighted agreement, so many must be clear, or most must agree.
    is_broad = (match.peaks > 10).sum() >= 7 or match.agrees.mean() >= AGREEMENT
    is_throughout = match.agreement >= AGREEMENT and is_broad
    return match.significance >= LEAST_SIGNIFICANCE and (is_throughout or _is_ample(match))


def _margin(pair: RecordingPair, best: Match, matches: list[Match]) -> tuple[float, LagLine]:
    """By what fraction the best match beats the runner-up where both overlap, and the runner-up's line."""
    margins = [(1.0, best.line)]
    for line, *_ in matches:
        start, end = pair.overlap(line)
        both = (best.times > start) & (best.times < end)
        if both.mean() < 0.3 or np.abs(line.lag(best.times) - best.line.lag(best.times)).max() < ECHO_S:
            continue
        # Fine whitening hears a voice under loud tones, and broad whitening a tune over a beat.
        times, weights = best.times[both], best.weights[both]
        correlations = (
            [pair.correlation(one, times, bins) for one in (best.line, line)] for bins in (FINE, BROAD)
        )
        margins.append((max(_gain(own, rival, weights) for own, rival in correlations), line))
        if margins[-1][0] < MARGIN:
            break
    return min(margins)


def _gain(own: Array, rival: Array, weights: Array) -> float:
    """The lead of `own` over `rival`, less two standard errors, as a fraction of `own`."""
    gain = np.average(own - rival, weights=weights)
    error = np.sqrt(np.square(weights * (own - rival - gain)).sum()) / weights.sum()
    return float(max(gain - 2 * error, 0) / np.average(own, weights=weights))
