"""People's histories, kept from sightings that come at any rate and under ids that may change."""

from collections.abc import Hashable

import numpy as np

from alongside.jit import Record, kernel
from alongside.plan.block import Array
from alongside.plan.track import KEPT, SLOWEST_REFRESH, TRACK, estimate, record
from alongside.predict.history import OBSERVED
from alongside.world.arrays import Floats

FORGET_AFTER = 1.5  # s unseen
JITTER, TOP_SPEED = 0.4, 4.0  # m and m/s: a longer jump between sightings is someone else


class Tracker:
    def __init__(self, velocity_window: float | None = None) -> None:
        self._window = float(velocity_window or 0)
        self.tracks = np.zeros(16, TRACK)
        self.ids: tuple[Hashable, ...] = ()
        self.slots = np.empty(0, np.intp)  # each id's place in `tracks`

    def update(self, time: float, ids: tuple[Hashable, ...], positions: Floats) -> tuple[Floats, Floats]:
        """Add sightings. Return (ids, 8, 2) positions 0.4 s apart, NaN while unseen, and the velocities."""
        if ids != self.ids:
            slot_of = dict(zip(self.ids, self.slots.tolist(), strict=True))
            self.ids, self.slots = ids, np.array([slot_of.get(key, -1) for key in ids], np.intp)
            if len(self.tracks) < 2 * len(ids):
                self.tracks = np.concatenate([self.tracks, np.zeros(2 * len(ids), TRACK)])
        return _update(self.tracks, self.slots, time, positions, self._window)


@kernel
def _update(
    tracks: Array, slots: Array, time: float, positions: Floats, window: float
) -> tuple[Floats, Floats]:
    _assign(tracks, slots, time, positions)
    history, velocities = np.full((len(slots), OBSERVED, 2), np.nan), np.empty((len(slots), 2))
    for person in range(len(slots)):
        track = tracks[slots[person]]
        record(track, time, positions[person, 0], positions[person, 1])
        estimate(track, time, window, history[person])
        velocities[person, 0], velocities[person, 1] = track.velocity_x, track.velocity_y
    return history, velocities


@kernel
def _assign(tracks: Array, slots: Array, time: float, positions: Floats) -> None:
    """Give everyone a track: their id's, else the one that someone lost would now be on, else a new one."""
    taken, known = np.zeros(len(tracks), np.bool_), 0
    for person, slot in enumerate(slots):
        if slot >= 0:
            unseen, x, y = _latest(tracks[slot], time)
            jump = np.hypot(positions[person, 0] - x, positions[person, 1] - y)
            age = max(unseen, min(time - tracks[slot].changed_at, SLOWEST_REFRESH))
            taken[slot] = unseen <= FORGET_AFTER and jump <= JITTER + TOP_SPEED * age
            slots[person] = slot if taken[slot] else -1
            known += taken[slot]
    if known < len(slots):
        _resume_lost(tracks, slots, time, positions, taken)
        _start_anew(tracks, slots, time, taken)


@kernel
def _resume_lost(tracks: Array, slots: Array, time: float, positions: Floats, taken: Array) -> None:
    lost, expected, count = np.empty(len(tracks), np.intp), np.empty((len(tracks), 2)), 0
    for slot in range(len(tracks)):
        unseen, x, y = _latest(tracks[slot], time)
        if not taken[slot] and unseen <= FORGET_AFTER:
            lost[count], expected[count, 0] = slot, x + tracks[slot].velocity_x * unseen
            expected[count, 1], count = y + tracks[slot].velocity_y * unseen, count + 1
    for person in range(len(slots)):
        best, least_miss2 = -1, JITTER**2
        for row in range(count if slots[person] < 0 else 0):
            dx, dy = positions[person, 0] - expected[row, 0], positions[person, 1] - expected[row, 1]
            if dx * dx + dy * dy < least_miss2 and not taken[lost[row]]:
                best, least_miss2 = lost[row], dx * dx + dy * dy
        if best >= 0:
            slots[person], taken[best] = best, True


@kernel
def _start_anew(tracks: Array, slots: Array, time: float, taken: Array) -> None:
    """On tracks that are forgotten and, once there are no more, on those unseen for longest."""
    unseen, forgotten = np.empty(len(tracks)), 0
    for slot in range(len(tracks)):
        unseen[slot] = -1.0 if taken[slot] else _latest(tracks[slot], time)[0]
    for person in range(len(slots)):
        if slots[person] < 0:
            while forgotten < len(tracks) and unseen[forgotten] <= FORGET_AFTER:
                forgotten += 1
            slot = slots[person] = forgotten if forgotten < len(tracks) else int(unseen.argmax())
            unseen[slot], tracks[slot].count, tracks[slot].written = -1.0, 0, 0


@kernel
def _latest(track: Record, time: float) -> tuple[float, float, float]:
    """The time since the last sighting, and its position."""
    last = (track.count - 1) % KEPT
    return time - track.time[last] if track.count else np.inf, track.x[last], track.y[last]
