"""People's histories, kept from sightings that come at any rate and under ids that may change."""

from collections.abc import Hashable

import numpy as np

from alongside.jit import kernel
from alongside.plan.block import Array, Record
from alongside.predict.forecast import STEP
from alongside.world.arrays import Floats

HISTORY_STEPS = 8
KEPT, SPACING = 64, 0.05  # sightings per person, and the least time between two: 3.2 s in all
FORGET_AFTER = 1.5  # s unseen
SHORTEST_BASELINE = 0.09  # s; over less, a velocity is mostly the tracker's noise
WINDOW_PER_NOISE = 9.0  # s/m; keeps a velocity's noise near 0.1 m/s
TRUSTED_AFTER, REMEMBERED = 3, 16  # sightings from which a track's noise is judged
JITTER, TOP_SPEED = 0.4, 4.0  # m and m/s: a longer jump between sightings is someone else

TRACK = np.dtype(
    [
        ("time", np.float64, KEPT),  # a ring; sighting n is at n % KEPT
        ("x", np.float64, KEPT),
        ("y", np.float64, KEPT),
        ("count", np.int64),
        ("noise", np.float64),  # m: how far a sighting lies, on average, off the line between its neighbours
        ("velocity_x", np.float64),
        ("velocity_y", np.float64),
    ]
)


class Tracker:
    def __init__(self, shortest_window: float = STEP) -> None:
        self._shortest_window = float(shortest_window)
        self._tracks = np.zeros(16, TRACK)
        self._ids: tuple[Hashable, ...] = ()
        self._slots = np.empty(0, np.intp)  # each id's place in `_tracks`

    def update(self, time: float, ids: tuple[Hashable, ...], positions: Floats) -> tuple[Floats, Floats]:
        """Add sightings. Return (ids, 8, 2) positions 0.4 s apart, NaN while unseen, and the velocities."""
        if ids != self._ids:
            slot_of = dict(zip(self._ids, self._slots.tolist(), strict=True))
            self._ids, self._slots = ids, np.array([slot_of.get(key, -1) for key in ids], np.intp)
            if len(self._tracks) < 2 * len(ids):
                self._tracks = np.concatenate([self._tracks, np.zeros(2 * len(ids), TRACK)])
        return _update(self._tracks, self._slots, time, positions, self._shortest_window)


@kernel
def _update(
    tracks: Array, slots: Array, time: float, positions: Floats, shortest_window: float
) -> tuple[Floats, Floats]:
    _assign(tracks, slots, time, positions)
    history, velocities = np.full((len(slots), HISTORY_STEPS, 2), np.nan), np.empty((len(slots), 2))
    for person in range(len(slots)):
        track = tracks[slots[person]]
        _append(track, time, positions[person, 0], positions[person, 1])
        _find_velocity(track, time, shortest_window)
        _resample(track, time, history[person])
        velocities[person, 0], velocities[person, 1] = track.velocity_x, track.velocity_y
    return history, velocities


@kernel
def _assign(tracks: Array, slots: Array, time: float, positions: Floats) -> None:
    """Give everyone a track: their id's, else the one that someone lost would now be on, else a new one."""
    taken = np.zeros(len(tracks), np.bool_)
    for person, slot in enumerate(slots):
        if slot >= 0:
            unseen, x, y = _latest(tracks[slot], time)
            jump = np.hypot(positions[person, 0] - x, positions[person, 1] - y)
            taken[slot] = unseen <= FORGET_AFTER and jump <= JITTER + TOP_SPEED * unseen
            slots[person] = slot if taken[slot] else -1
    for person in range(len(slots)):
        best, least_miss = -1, np.inf
        for slot in range(len(tracks) if slots[person] < 0 else 0):
            unseen, x, y = _latest(tracks[slot], time)
            if not taken[slot] and unseen <= FORGET_AFTER:
                x, y = x + tracks[slot].velocity_x * unseen, y + tracks[slot].velocity_y * unseen
                miss = np.hypot(positions[person, 0] - x, positions[person, 1] - y)
                if miss < min(least_miss, JITTER):
                    best, least_miss = slot, miss
        if best >= 0:
            slots[person], taken[best] = best, True
    for person in range(len(slots)):
        stalest, longest_unseen = -1, -1.0
        for slot in range(len(tracks) if slots[person] < 0 else 0):
            unseen, _, _ = _latest(tracks[slot], time)
            if not taken[slot] and unseen > longest_unseen:
                stalest, longest_unseen = slot, unseen
        if stalest >= 0:
            slots[person], taken[stalest], tracks[stalest].count = stalest, True, 0


@kernel
def _latest(track: Record, time: float) -> tuple[float, float, float]:
    """The time since the last sighting, and its position."""
    last = (track.count - 1) % KEPT
    return time - track.time[last] if track.count else np.inf, track.x[last], track.y[last]


@kernel
def _append(track: Record, time: float, x: float, y: float) -> None:
    """The newest sighting is replaced until it lies SPACING after the one before."""
    last, before = (track.count - 1) % KEPT, (track.count - 2) % KEPT
    repeated = track.count >= 1 and track.time[last] == time
    if not (repeated or (track.count >= 2 and track.time[last] - track.time[before] < SPACING)):
        _judge_noise(track)
        track.count += 1
    last = (track.count - 1) % KEPT
    track.time[last], track.x[last], track.y[last] = time, x, y


@kernel
def _judge_noise(track: Record) -> None:
    """From the last three sightings, once the newest of them is there to stay."""
    if track.count >= 3:
        a, middle, b = (track.count - 3) % KEPT, (track.count - 2) % KEPT, (track.count - 1) % KEPT
        x, y = _between(track, a, b, track.time[middle])
        off = np.hypot(track.x[middle] - x, track.y[middle] - y)
        track.noise += (off - track.noise) / min(track.count - 2, REMEMBERED)


@kernel
def _find_velocity(track: Record, time: float, shortest_window: float) -> None:
    """A turn shows sooner over a short window, so it is as short as the track's noise allows."""
    newest, known_for = (track.count - 1) % KEPT, time - track.time[max(track.count - KEPT, 0) % KEPT]
    track.velocity_x = track.velocity_y = 0.0
    if known_for >= SHORTEST_BASELINE:
        needed = WINDOW_PER_NOISE * track.noise if track.count >= 3 + TRUSTED_AFTER else STEP
        window = min(max(needed, shortest_window), STEP, known_for)
        x, y, _ = _position_at(track, time - window, track.count - 1)
        track.velocity_x, track.velocity_y = (track.x[newest] - x) / window, (track.y[newest] - y) / window


@kernel
def _resample(track: Record, time: float, history: Floats) -> None:
    known_for, newer = time - track.time[max(track.count - KEPT, 0) % KEPT], track.count - 1
    x, y = history[-1, 0], history[-1, 1] = track.x[newer % KEPT], track.y[newer % KEPT]
    if known_for >= SHORTEST_BASELINE:  # if seen for under a step, they have a velocity already
        history[-2, 0], history[-2, 1] = x - track.velocity_x * STEP, y - track.velocity_y * STEP
    for back in range(1, min(int((known_for + 1e-3) / STEP) + 1, HISTORY_STEPS)):
        history[-1 - back, 0], history[-1 - back, 1], newer = _position_at(track, time - back * STEP, newer)


@kernel
def _position_at(track: Record, when: float, newer: int) -> tuple[float, float, int]:
    """Searching back from the sighting `newer`. Also returns the one from which to search on."""
    while newer - 1 > max(track.count - KEPT, 0) and track.time[(newer - 1) % KEPT] > when:
        newer -= 1
    x, y = _between(track, (newer - 1) % KEPT, newer % KEPT, when)
    return x, y, newer


@kernel
def _between(track: Record, a: int, b: int, when: float) -> tuple[float, float]:
    share = (when - track.time[a]) / (track.time[b] - track.time[a])
    return track.x[a] + share * (track.x[b] - track.x[a]), track.y[a] + share * (track.y[b] - track.y[a])
