"""Deciding whether a track is a person.

Its score is a running mean of its detections' log-odds. A sum would count the same view of a post again and
again. Much of a room looks a little like someone standing, so a track that stands needs a higher score.
"""

import math

from alongside.jit import Record, routine
from alongside.laser.scan import length

PRIOR, FIRST_WEIGHT = -0.75, 0.3  # the score before the first detection, and that detection's weight
SCORE_TIME, MOST_LOG_ODDS = 0.3, 6.0  # s, the mean's time constant; the cap on log-odds
CONFIRMED, CONFIRMED_WALKING, SLOW, WALKING = 2.0, 0.5, 0.4, 1.0  # the score needed, at these speeds in m/s
HYSTERESIS = 1.25  # by which the score may fall below that
# Log-odds that exceed the threshold by more than MARGIN are integrated over time, as the track's evidence.
# With more evidence than PROVEN, it stays a person until its score falls to DROPPED_PROVEN.
MARGIN, PROVEN, DROPPED_PROVEN = 2.0, 1.0, -2.0


@routine
def start_score(track: Record, log_odds: float) -> None:
    track.score = PRIOR + FIRST_WEIGHT * (min(log_odds, MOST_LOG_ODDS) - PRIOR)


@routine
def update_score(track: Record, log_odds: float, elapsed: float) -> None:
    elapsed, log_odds = min(elapsed, SCORE_TIME / 2), min(log_odds, MOST_LOG_ODDS)
    track.score += (1 - math.exp(-elapsed / SCORE_TIME)) * (log_odds - track.score)
    track.evidence += elapsed * max(log_odds - _threshold(track) - MARGIN, 0.0)


@routine
def is_resting(track: Record) -> bool:
    """Someone who has stopped stays a person for as long as anything stands there, whatever it looks like."""
    return bool(track.id and track.evidence > PROVEN and length(track.velocity) < SLOW)


@routine
def is_person(track: Record) -> bool:
    if not track.id:
        return bool(track.score > _threshold(track))
    least = DROPPED_PROVEN if track.evidence > PROVEN else _threshold(track) - HYSTERESIS
    return is_resting(track) or bool(track.score > least)


@routine
def _threshold(track: Record) -> float:
    walking = max(min((length(track.velocity) - SLOW) / (WALKING - SLOW), 1.0), 0.0)
    return CONFIRMED + walking * (CONFIRMED_WALKING - CONFIRMED)
