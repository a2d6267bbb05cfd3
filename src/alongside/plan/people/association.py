"""Which track each observation belongs to. Trackers lose people, and find them again under new ids."""

import math

import numpy as np

from alongside.jit import Record, routine
from alongside.plan.mppi.block import Array
from alongside.predict.tracks import SLOWEST_REFRESH, newest
from alongside.world.arrays import Floats
from alongside.world.geometry import lesser

JITTER, TOP_SPEED = 0.4, 4.0  # m and m/s: a longer jump between observations is someone else
GATE, WIDEST_GATE = 2.5, 1.2  # standard deviations more, for a lost track; and m in all
# s for which someone is carried on unseen: walking, and standing, who will hardly be anywhere else.
COASTING, COASTING_STILL, STILL = 2.0, 4.0, 0.25  # the last in m/s
# A track that is new may be false, so it is carried on for only these s, plus a multiple of its age squared.
COASTING_AT_FIRST, COASTING_GROWTH = 0.15, 4.0


@routine
def coasting_time(track: Record) -> float:
    """The seconds after its last observation at which a track is given up."""
    seen, age = track.seen, track.time[newest(track)] - track.born_at
    longest = COASTING_STILL if seen.vx * seen.vx + seen.vy * seen.vy < STILL * STILL else COASTING
    return float(lesser(COASTING_AT_FIRST + COASTING_GROWTH * age * age, longest))


@routine
def associate(tracks: Array, slots: Array, time: float, positions: Floats, taken: Array) -> bool:
    """Give everyone a track: their id's, else the one that someone lost would now be on, else a new one.

    `slots` holds their id's track, or -1. Tracks that are given up get a count of 0. Return whether
    anyone is not on their id's track.
    """
    for slot in range(len(tracks)):
        taken[slot] = False
    known = 0
    for person in range(len(slots)):
        if slots[person] >= 0 and is_same_agent(
            tracks[slots[person]], time, positions[person, 0], positions[person, 1]
        ):
            taken[slots[person]] = True
            known += 1
        else:
            slots[person] = -1
    for slot in range(len(tracks)):
        track = tracks[slot]
        if track.count and not taken[slot] and time - track.time[newest(track)] > COASTING_STILL:
            track.count = 0
    if known < len(slots):
        _join_lost(tracks, slots, time, positions, taken)
        _start_anew(tracks, slots, taken)
    return known < len(slots)


@routine
def is_same_agent(track: Record, time: float, x: float, y: float) -> bool:
    last = newest(track)
    unseen, dx, dy = time - track.time[last], x - track.x[last], y - track.y[last]
    age = lesser(time - track.changed_at, SLOWEST_REFRESH)
    farthest = JITTER + 4 * track.noise + TOP_SPEED * (unseen if unseen > age else age)
    return bool(track.count > 0 and unseen <= COASTING_STILL and dx * dx + dy * dy <= farthest * farthest)


@routine
def _join_lost(tracks: Array, slots: Array, time: float, positions: Floats, taken: Array) -> None:
    """The nearest pairs first, roughly: those within half of the gate, and then the rest."""
    for part in range(1, 3):
        for slot in range(len(tracks)):
            track = tracks[slot]
            if taken[slot] or not track.count:
                continue
            unseen = time - track.time[newest(track)]
            x, y = track.seen.x + track.seen.vx * unseen, track.seen.y + track.seen.vy * unseen
            gate = part / 2 * lesser(JITTER + GATE * math.sqrt(track.now.pp), WIDEST_GATE)
            best, least2 = -1, gate * gate
            for person in range(len(slots) if unseen <= coasting_time(track) + SLOWEST_REFRESH else 0):
                dx, dy = positions[person, 0] - x, positions[person, 1] - y
                if slots[person] < 0 and dx * dx + dy * dy < least2:
                    best, least2 = person, dx * dx + dy * dy
            if best >= 0:
                slots[best], taken[slot] = slot, True


@routine
def _start_anew(tracks: Array, slots: Array, taken: Array) -> None:
    """On tracks that are free and, once there are no more, on those unseen for longest."""
    free = 0
    for person in range(len(slots)):
        if slots[person] >= 0:
            continue
        while free < len(tracks) and (taken[free] or tracks[free].count):
            free += 1
        slot, earliest = free, np.inf
        for other in range(len(tracks) if free == len(tracks) else 0):
            if not taken[other] and tracks[other].time[newest(tracks[other])] < earliest:
                slot, earliest = other, tracks[other].time[newest(tracks[other])]
        slots[person], taken[slot], tracks[slot].count = slot, True, 0
