"""Detections into tracks: a constant-velocity Kalman filter for each, and a score that says if it is real."""

import math

import numpy as np

from alongside.jit import Record, kernel, routine
from alongside.laser.scan import Records, length
from alongside.world.arrays import Floats, Ints

# pp, pv and vv are the covariances of position and velocity on either axis. `id` is 0 until it is confirmed.
TRACK = np.dtype(
    [("at", np.complex128), ("velocity", np.complex128), ("born_at", np.complex128), ("id", np.int64)]
    + [(name, np.float64) for name in ("pp", "pv", "vv", "score", "seen_at")]
)
NOISE, VELOCITY_NOISE = 0.08, 0.6  # m and m/s, of a detection
AGILITY = 0.5  # m²/s³, the spectral density of a walker's acceleration
GATE, WIDEST_GATE, SLACK = 3.0, 1.0, 0.1  # standard deviations, m, and m
APART = 0.4  # m from every track, for a new one to start
# The score is a running mean of the detections' log-odds. A sum would count a post's look again and again.
SCORE_TIME, FIRST_WEIGHT, SUREST = 0.3, 0.3, 6.0  # s; the weight of the first detection; the cap on log-odds
DOUBT = -1.0  # the score before any detection
# The scores at which a track is confirmed and dropped: while it stands where it began, and once it has moved.
CONFIRMED, DROPPED, MOVED = (2.5, 0.5), (0.5, -2.0), 0.5  # the last in m
STARTS = -1.0  # log-odds of a detection that starts a track
KEPT_UNSEEN, KEPT_UNCONFIRMED = 1.5, 0.35  # s


@kernel
def update_tracks(
    old: Records, detections: Records, time: float, elapsed: float, last_id: int
) -> tuple[Records, Ints, int]:
    """Return the tracks, each detection's id (0 for none), and the last id that has been given out."""
    tracks, count = np.zeros(len(old) + len(detections), TRACK), 0
    for index in range(len(old)):
        if time - old[index].seen_at <= (KEPT_UNSEEN if old[index].id else KEPT_UNCONFIRMED + elapsed):
            tracks[count] = old[index]
            _predict(tracks[count], elapsed)
            count += 1
    track_of, ids = _associate(tracks[:count], detections), np.zeros(len(detections), np.int64)
    for index in range(len(detections)):
        if track_of[index] >= 0:
            _correct(tracks[track_of[index]], detections[index], time)
    for index in range(len(detections)):
        one = detections[index]
        if track_of[index] < 0 and one.score > STARTS and _is_apart(tracks[:count], one.at, time):
            _start(tracks[count], one, time)
            track_of[index], count = count, count + 1
        if track_of[index] >= 0:
            track = tracks[track_of[index]]
            moved = min(max(length(track.at - track.born_at), 0.3 * length(track.velocity)) / MOVED, 1.0)
            if not track.id and track.score > CONFIRMED[0] + moved * (CONFIRMED[1] - CONFIRMED[0]):
                track.id = last_id = last_id + 1
            elif track.score < DROPPED[0] + moved * (DROPPED[1] - DROPPED[0]):
                track.id = 0
            ids[index] = track.id
    return tracks[:count], ids, last_id


@kernel
def _associate(tracks: Records, detections: Records) -> Ints:
    """The likeliest pair first. Confirmed tracks and sure detections are preferred."""
    costs, track_of = np.full((len(tracks), len(detections)), np.inf), np.full(len(detections), -1)
    choice = np.full(len(tracks), -1)  # each track's best detection among those that are free
    for slot in range(len(tracks)):
        track = tracks[slot]
        variance = track.pp + NOISE**2
        for index in range(len(detections)):
            distance, score = length(detections[index].at - track.at), detections[index].score
            if distance < min(SLACK + GATE * math.sqrt(variance), WIDEST_GATE):
                surprise = distance**2 / (2 * variance) + math.log(variance) + math.log1p(math.exp(-score))
                costs[slot, index] = surprise + (0.0 if track.id else 3.0)
        choice[slot] = _best_free(costs[slot], track_of)
    while True:
        best = -1
        for slot in range(len(tracks)):
            if choice[slot] >= 0 and track_of[choice[slot]] >= 0:
                choice[slot] = _best_free(costs[slot], track_of)
            if choice[slot] >= 0 and (best < 0 or costs[slot, choice[slot]] < costs[best, choice[best]]):
                best = slot
        if best < 0:
            return track_of
        track_of[choice[best]], choice[best] = best, -1


@routine
def _best_free(costs: Floats, track_of: Ints) -> int:
    best, least = -1, math.inf
    for index in range(len(costs)):
        if track_of[index] < 0 and costs[index] < least:
            best, least = index, costs[index]
    return best


@routine
def _is_apart(tracks: Records, at: complex, time: float) -> bool:
    for slot in range(len(tracks)):
        if tracks[slot].seen_at == time and length(tracks[slot].at - at) < APART:
            return False
    return True


@routine
def _start(track: Record, one: Record, time: float) -> None:
    track.at, track.velocity, track.pp, track.vv = one.at, one.velocity, NOISE**2, VELOCITY_NOISE**2
    track.born_at = one.at
    track.score, track.seen_at = DOUBT + FIRST_WEIGHT * (min(one.score, SUREST) - DOUBT), time


@routine
def _predict(track: Record, dt: float) -> None:
    track.at += track.velocity * dt
    track.pp += dt * (2 * track.pv + dt * track.vv) + AGILITY * dt**3 / 3
    track.pv += dt * track.vv + AGILITY * dt**2 / 2
    track.vv += AGILITY * dt


@routine
def _correct(track: Record, one: Record, time: float) -> None:
    variance, error = track.pp + NOISE**2, one.at - track.at
    position_gain, velocity_gain = track.pp / variance, track.pv / variance
    track.at += position_gain * error
    track.velocity += velocity_gain * error
    track.vv -= velocity_gain * track.pv
    track.pp, track.pv = track.pp * (1 - position_gain), track.pv * (1 - position_gain)
    weight = 1 - math.exp(-min(time - track.seen_at, SCORE_TIME / 2) / SCORE_TIME)
    track.score, track.seen_at = track.score + weight * (min(one.score, SUREST) - track.score), time
