"""From detections to tracks, with a constant-velocity Kalman filter for each."""

import math

import numpy as np

from alongside.jit import Record, kernel, routine
from alongside.laser.confirmation import is_person, is_resting, start_score, update_score
from alongside.laser.scan import Records, length
from alongside.world.arrays import Floats, Ints

# pp, pv and vv are the covariances of position and velocity on either axis. `id` is 0 until it is confirmed.
# `last_position` is where it was at `seen_at`. `score`, `motion` and `evidence` are for `confirmation`.
TRACK = np.dtype(
    [("id", np.int64)]
    + [(name, np.complex128) for name in ("position", "velocity", "last_position")]
    + [(name, np.float64) for name in ("pp", "pv", "vv", "score", "motion", "evidence", "seen_at")]
)
NOISE, VELOCITY_NOISE = 0.03, 0.3  # m and m/s, of a detection, besides what the network expects
CORRELATION_TIME = 0.1  # s within which detections err alike, so that a faster scanner adds no certainty
ACCELERATION_NOISE = 0.5  # m²/s³, the spectral density of a walker's acceleration
GATE, MAX_GATE, GATE_MARGIN = 3.0, 1.0, 0.2  # standard deviations; m at most; m added
BIRTH_DISTANCE = 0.5  # m from every track that was just seen, for a new one to start
RESTING_GATE = 0.25  # m from someone at rest, within which even a weak detection is of them
UNCONFIRMED_COST = 4.0  # added to the cost of a match, so that confirmed tracks choose first
WEAK_SCORE = -4.0  # log-odds below which a detection is hardly ever a person
BIRTH_SCORE = -1.5  # log-odds of a detection that starts a track
LIFETIME, UNCONFIRMED_LIFETIME = 1.5, 0.45  # s without a detection, after which a track ends


@kernel
def update_tracks(
    old: Records, detections: Records, time: float, elapsed: float, last_id: int
) -> tuple[Records, Ints, int]:
    """Return the tracks, each detection's id (0 for none), and the last id that has been given out."""
    tracks, count = np.zeros(len(old) + len(detections), TRACK), 0
    for index in range(len(old)):
        if time - old[index].seen_at <= (LIFETIME if old[index].id else UNCONFIRMED_LIFETIME + elapsed):
            tracks[count] = old[index]
            _predict(tracks[count], elapsed)
            count += 1
    track_of, ids = _associate(tracks[:count], detections), np.zeros(len(detections), np.int64)
    for index in range(len(detections)):
        if track_of[index] >= 0:
            _correct(tracks[track_of[index]], detections[index], time)
    for index in range(len(detections)):
        detection = detections[index]
        if (
            track_of[index] < 0
            and detection.score > BIRTH_SCORE
            and _is_apart(tracks[:count], detection.position, time)
        ):
            _start(tracks[count], detection, time)
            track_of[index], count = count, count + 1
        if track_of[index] >= 0:
            track = tracks[track_of[index]]
            if not is_person(track):
                track.id = 0
            elif not track.id:
                track.id = last_id = last_id + 1
            ids[index] = track.id
    return tracks[:count], ids, last_id


@kernel
def _associate(tracks: Records, detections: Records) -> Ints:
    """Return each detection's track, or -1. The matching is greedy: the likeliest pair is taken first."""
    costs, track_of = np.full((len(tracks), len(detections)), np.inf), np.full(len(detections), -1)
    choice = np.full(len(tracks), -1)  # each track's best detection among those that are free
    for slot in range(len(tracks)):
        track = tracks[slot]
        weak_gate = RESTING_GATE * is_resting(track)
        for index in range(len(detections)):
            detection = detections[index]
            distance, score = length(detection.position - track.position), detection.score
            variance = track.pp + detection.pp + NOISE**2
            gate = (
                min(GATE_MARGIN + GATE * math.sqrt(variance), MAX_GATE) if score > WEAK_SCORE else weak_gate
            )
            if distance < gate:
                cost = distance**2 / (2 * variance) + math.log(variance)  # the negative log-likelihood
                cost += math.log1p(math.exp(-max(score, 2 * WEAK_SCORE)))
                costs[slot, index] = cost + (0.0 if track.id else UNCONFIRMED_COST)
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
    """Whether a point is far enough from every track that was just seen to start a new one."""
    for slot in range(len(tracks)):
        if (
            time - tracks[slot].seen_at < 0.9 * CORRELATION_TIME
            and length(tracks[slot].position - at) < BIRTH_DISTANCE
        ):
            return False
    return True


@routine
def _start(track: Record, detection: Record, time: float) -> None:
    track.position = track.last_position = detection.position
    track.velocity, track.seen_at = detection.velocity, time
    track.pp, track.vv = detection.pp + NOISE**2, detection.vv + VELOCITY_NOISE**2
    start_score(track, detection.score)


@routine
def _predict(track: Record, dt: float) -> None:
    track.position += track.velocity * dt
    track.pp += dt * (2 * track.pv + dt * track.vv) + ACCELERATION_NOISE * dt**3 / 3
    track.pv += dt * track.vv + ACCELERATION_NOISE * dt**2 / 2
    track.vv += ACCELERATION_NOISE * dt


@routine
def _correct(track: Record, detection: Record, time: float) -> None:
    """The Kalman update: first by the measured position, and then by the measured velocity."""
    if detection.score > WEAK_SCORE:
        update_score(track, detection, time - track.seen_at)
        repeats = CORRELATION_TIME / max(min(time - track.seen_at, CORRELATION_TIME), 0.01)
        variance, error = track.pp + repeats * (detection.pp + NOISE**2), detection.position - track.position
        _apply_gains(track, error, track.pp / variance, track.pv / variance, variance)
        variance, error = (
            track.vv + repeats * (detection.vv + VELOCITY_NOISE**2),
            detection.velocity - track.velocity,
        )
        _apply_gains(track, error, track.pv / variance, track.vv / variance, variance)
    else:  # a weak detection only keeps a resting track alive, which must not creep along a wall
        track.velocity, track.pp, track.pv, track.vv = 0j, NOISE**2, 0.0, min(track.vv, VELOCITY_NOISE**2)
    track.last_position, track.seen_at = track.position, time


@routine
def _apply_gains(
    track: Record, error: complex, of_position: float, of_velocity: float, variance: float
) -> None:
    """x += K e and P -= K S Kᵀ, where S is the variance of the error e."""
    track.position += of_position * error
    track.velocity += of_velocity * error
    track.pp -= variance * of_position**2
    track.pv -= variance * of_position * of_velocity
    track.vv -= variance * of_velocity**2
