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
JITTER, TOP_SPEED = 0.4, 4.0  # m and m/s: a longer jump between sightings is someone else

TRACK = np.dtype(
    [
        ("time", np.float64, KEPT),  # a ring; sighting n is at n % KEPT
        ("x", np.float64, KEPT),
        ("y", np.float64, KEPT),
        ("count", np.int64),
        ("velocity_x", np.float64),
        ("velocity_y", np.float64),
    ]
)


class Tracker:
    def __init__(self) -> None:
        self._tracks = np.zeros(16, TRACK)
        self._ids: tuple[Hashable, ...] = ()
        self._slots = np.empty(0, np.intp)  # each id's place in `_tracks`

    def update(self, time: float, ids: tuple[Hashable, ...], positions: Floats) -> Floats:
        """Add sightings. Return (ids, 8, 2): positions 0.4 s apart, the last now, NaN while unseen."""
        if ids != self._ids:
            slot_of = dict(zip(self._ids, self._slots.tolist(), strict=True))
            self._ids, self._slots = ids, np.array([slot_of.get(key, -1) for key in ids], np.intp)
            if len(self._tracks) < 2 * len(ids):
                self._tracks = np.concatenate([self._tracks, np.zeros(2 * len(ids), TRACK)])
        return _update(self._tracks, self._slots, time, positions)


@kernel
def _update(tracks: Array, slots: Array, time: float, positions: Floats) -> Floats:
    _assign(tracks, slots, time, positions)
    history = np.full((len(slots), HISTORY_STEPS, 2), np.nan)
    for person in range(len(slots)):
        _append(tracks[slots[person]], time, positions[person, 0], positions[person, 1])
        _resample(tracks[slots[person]], time, history[person])
    return history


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
        track.count += 1
    last = (track.count - 1) % KEPT
    track.time[last], track.x[last], track.y[last] = time, x, y


@kernel
def _resample(track: Record, time: float, history: Floats) -> None:
    first, newer = max(track.count - KEPT, 0), track.count - 1
    history[-1, 0], history[-1, 1] = track.x[newer % KEPT], track.y[newer % KEPT]
    track.velocity_x = track.velocity_y = 0.0
    known_for = time - track.time[first % KEPT]
    if known_for < SHORTEST_BASELINE:
        return
    for back in range(1, HISTORY_STEPS):
        when = time - back * STEP
        if back * STEP <= known_for + 1e-3:
            while newer - 1 > first and track.time[(newer - 1) % KEPT] > when:
                newer -= 1
            a, b = (newer - 1) % KEPT, newer % KEPT
        elif back == 1:  # seen for under a step: continue backwards, so that they have a velocity already
            a, b = first % KEPT, newer % KEPT
        else:
            break
        share = (when - track.time[a]) / (track.time[b] - track.time[a])
        history[-1 - back, 0] = track.x[a] + share * (track.x[b] - track.x[a])
        history[-1 - back, 1] = track.y[a] + share * (track.y[b] - track.y[a])
    track.velocity_x = (history[-1, 0] - history[-2, 0]) / STEP
    track.velocity_y = (history[-1, 1] - history[-2, 1]) / STEP
