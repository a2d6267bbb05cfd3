"""Deciding whether a track is a person, from how it looks and how it moves.

    person  if  score + MOTION_WEIGHT · motion > CONFIRMED

`score` is a running mean of its detections' log-odds. A sum would count the same view of a post again and
again. `motion` is a running mean too, from -1 to 1, of whether the detections fit walking better than
standing. One leg looks like a post, but a post does not keep turning up where a walker would be.
"""

import math

from alongside.jit import Record, routine
from alongside.laser.scan import length

PRIOR, FIRST_WEIGHT = -0.5, 0.4  # the score before the first detection, and that detection's weight
SCORE_TIME, MOTION_TIME = 0.25, 0.4  # s, the time constants of the two means
LONGEST_STEP = 0.125  # s; a detection after a longer gap counts no more
MAX_LOG_ODDS, MOTION_WEIGHT = 6.0, 6.0
STANDING_BIAS, MOTION_NOISE = 2.0, 0.1  # the factor on walking's squared error; m of motion that say little
CONFIRMED, HYSTERESIS = 1.0, 2.0  # log-odds: the threshold, and how far a confirmed track may fall below it
# Log-odds that exceed the threshold by more than MARGIN are integrated over time, as the track's evidence.
# With more evidence than CERTAIN, it stays a person until its score falls to DROPPED_IF_CERTAIN.
MARGIN, CERTAIN, DROPPED_IF_CERTAIN = 2.4, 1.4, -1.8
RESTING_SPEED = 0.35  # m/s


@routine
def start_score(track: Record, log_odds: float) -> None:
    track.score = PRIOR + FIRST_WEIGHT * (min(log_odds, MAX_LOG_ODDS) - PRIOR)


@routine
def update_score(track: Record, detection: Record, elapsed: float) -> None:
    """Update `score`, `motion` and `evidence`. Call it between the Kalman prediction and correction."""
    elapsed, log_odds = min(elapsed, LONGEST_STEP), min(detection.score, MAX_LOG_ODDS)
    if_standing = length(detection.position - track.last_position) ** 2  # the squared errors
    if_walking = STANDING_BIAS * length(detection.position - track.position) ** 2
    motion = (if_standing - if_walking) / (if_standing + if_walking + MOTION_NOISE**2)
    track.motion += (1 - math.exp(-elapsed / MOTION_TIME)) * (motion - track.motion)
    track.score += (1 - math.exp(-elapsed / SCORE_TIME)) * (log_odds - track.score)
    track.evidence += elapsed * max(log_odds - _threshold(track) - MARGIN, 0.0)


@routine
def is_resting(track: Record) -> bool:
    """Whether a well-confirmed person has stopped. They stay a person while anything is detected there."""
    return bool(track.id and track.evidence > CERTAIN and length(track.velocity) < RESTING_SPEED)


@routine
def is_person(track: Record) -> bool:
    if not track.id:
        return bool(track.score > _threshold(track))
    least = DROPPED_IF_CERTAIN if track.evidence > CERTAIN else _threshold(track) - HYSTERESIS
    return is_resting(track) or bool(track.score > least)


@routine
def _threshold(track: Record) -> float:
    return float(CONFIRMED - MOTION_WEIGHT * track.motion)
