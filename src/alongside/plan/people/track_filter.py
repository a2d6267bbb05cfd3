"""From a tracker's reports to where everyone is now: through noise, latency, dropouts and changes of id."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from alongside.jit import Record, lean_kernel, routine
from alongside.plan.motion.localisation import PoseJump
from alongside.plan.mppi.block import Array
from alongside.plan.people.association import associate, coasting_time, is_same_agent
from alongside.plan.people.observations import (
    GIVEN_VX,
    GIVEN_VY,
    POSITION_VARIANCE,
    VELOCITY_VARIANCE,
    Observations,
)
from alongside.predict.history import OBSERVED
from alongside.predict.tracks import KEPT, NOISY, ROUGHNESS, TRACK, estimate, newest, observe
from alongside.world.arrays import Floats, Ints
from alongside.world.geometry import lesser
from alongside.world.robot import Point

FULL_WEIGHT_FOR = 0.5  # of its coasting time, after which a track that is not seen counts for less and less
NO_SLOTS: Ints = np.empty(0, np.intp)


class People(NamedTuple):
    """Those in the last report, and then those who are carried on unseen."""

    ids: tuple[Hashable, ...]
    histories: Floats  # (people, 8, 2), as in `History`
    velocities: Floats  # (people, 2)
    uncertainty: Floats | None  # as in `Forecast.with_uncertainty`; None if everyone is known exactly
    slots: Ints  # their places in `tracks`
    tracks: Array  # the filter's own

    def lifetime(self, row: int) -> tuple[float, float]:
        """The times of someone's first observation and of their last."""
        track = self.tracks[self.slots[row]]
        return float(track["born_at"]), float(track["time"][(track["count"] - 1) % KEPT])


class TrackFilter:
    def __init__(self, velocity_window: float | None = None) -> None:
        self._window, self._roughness = float(velocity_window or 0), np.zeros(1, ROUGHNESS)
        self.tracks, self._robot = np.zeros(16, TRACK), np.zeros(1, TRACK)
        self._taken, self._listed = np.zeros(16, np.bool_), np.zeros(16, np.intp)
        self._id_in: dict[int, Hashable] = {}  # by slot: the id under which each track was last seen
        self._ids, self._slots = tuple[Hashable, ...](), NO_SLOTS  # of the last report
        self._jump: PoseJump | None = None
        self.seen_at = -math.inf

    def update(self, time: float, seen: Observations, jump: PoseJump | None = None) -> People:
        """A report that is older than the last adds nothing."""
        self._jump = jump or self._jump
        if seen.time >= self.seen_at:
            self._observe(seen)
        size = len(self._id_in)
        histories, velocities, uncertainty = (
            np.empty((size, OBSERVED, 2)),
            np.empty((size, 2)),
            np.empty((size, 3)),
        )
        count, is_exact = _estimate(
            self.tracks,
            self._slots,
            self._taken,
            time,
            self.seen_at,
            self._listed,
            histories,
            velocities,
            uncertainty,
        )
        ids, slots = self._ids, self._slots
        if count > len(ids):
            slots = self._listed[:count].copy()
            ids += tuple(self._id_in[slot] for slot in slots[len(ids) :].tolist())
        unsure = None if is_exact else uncertainty[:count]
        return People(ids, histories[:count], velocities[:count], unsure, slots, self.tracks)

    def robot_history(self, time: float, position: Point) -> Floats:
        """The robot's own track, sampled as people's are."""
        history = np.empty((OBSERVED, 2))
        _follow_robot(self._robot, time, *position, history)
        return history

    def _observe(self, seen: Observations) -> None:
        if is_new := seen.ids != self._ids:
            slot_of = {key: slot for slot, key in self._id_in.items()}
            self._ids, self._slots = seen.ids, np.array([slot_of.get(key, -1) for key in seen.ids], np.intp)
            if len(self.tracks) < 2 * len(seen.ids):
                self.tracks = np.concatenate([self.tracks, np.zeros(2 * len(seen.ids), TRACK)])
                self._taken, self._listed = (
                    np.zeros(len(self.tracks), np.bool_),
                    np.zeros(len(self.tracks), np.intp),
                )
        if self._jump and seen.time > self.seen_at > -math.inf:
            self._follow_jump(seen, self._jump)
        self.seen_at, given = seen.time, (seen.time, seen.positions, seen.given, self._window)
        if _observe(self.tracks, self._roughness, self._slots, self._taken, *given) or is_new:
            now, reported = dict(zip(self._slots.tolist(), self._ids, strict=True)), set(self._ids)
            # A track needs a new id if its own has gone to someone else, as when ids count the detections.
            kept = {slot: f"lost {slot}" if key in reported else key for slot, key in self._id_in.items()}
            self._id_in = kept | now

    def _follow_jump(self, seen: Observations, jump: PoseJump) -> None:
        """People who are tracked from the robot jump with its pose. If these have, move their tracks too."""
        known = self._slots >= 0
        was = self.tracks["seen"][self._slots[known]]
        found, expected = seen.positions[known] @ (1, 1j), was["x"] + 1j * was["y"]
        expected += (was["vx"] + 1j * was["vy"]) * min(seen.time - self.seen_at, 1.0)
        if has_jumped := bool(
            np.sum(abs(found - jump.apply(expected)) ** 2 - abs(found - expected) ** 2) < 0
        ):
            for part in (self.tracks, *(self.tracks[name] for name in ("before", "latest", "seen"))):
                moved = jump.apply(part["x"] + 1j * part["y"])
                part["x"], part["y"] = moved.real, moved.imag
                if part is not self.tracks:
                    turned = (part["vx"] + 1j * part["vy"]) * jump.turn
                    part["vx"], part["vy"] = turned.real, turned.imag
        if has_jumped or seen.time >= jump.time:
            self._jump = None


@lean_kernel
def _observe(
    tracks: Array,
    roughness: Array,
    slots: Ints,
    taken: Array,
    time: float,
    positions: Floats,
    given: Floats,
    window: float,
) -> bool:
    """Return whether any id is now on another track."""
    changed = associate(tracks, slots, time, positions, taken)
    for person in range(len(slots)):
        track = tracks[slots[person]]
        observe(track, roughness[0], time, positions[person, 0], positions[person, 1], window)
        if len(given):
            _take_given(track.seen, positions[person], given[person])
    return changed


@routine
def _take_given(seen: Record, position: Floats, given: Floats) -> None:
    """A tracker that gives these has a filter of its own, and filtering again would only add lag."""
    if given[GIVEN_VX] == given[GIVEN_VX]:  # not NaN
        seen.x, seen.y, seen.vx, seen.vy = position[0], position[1], given[GIVEN_VX], given[GIVEN_VY]
        seen.vv, seen.pv = lesser(seen.vv, 0.04), 0.0  # known to 0.2 m/s, even at first sight
    if given[POSITION_VARIANCE] >= 0:
        seen.pp, seen.pv = given[POSITION_VARIANCE], 0.0
    if given[VELOCITY_VARIANCE] >= 0:
        seen.vv = given[VELOCITY_VARIANCE]


@lean_kernel
def _estimate(
    tracks: Array,
    slots: Ints,
    taken: Array,
    time: float,
    seen_at: float,
    listed: Ints,
    histories: Floats,
    velocities: Floats,
    uncertainty: Floats,
) -> tuple[int, bool]:
    """Fill the last four. Return how many people there are, and whether all are known exactly."""
    count, is_exact = len(slots), True
    for person in range(count):
        listed[person] = slots[person]
    for slot in range(len(tracks)):
        track = tracks[slot]
        if track.count and not taken[slot] and seen_at - track.time[newest(track)] < coasting_time(track):
            listed[count] = slot
            count += 1
    for person in range(count):
        track = tracks[listed[person]]
        estimate(track, time, histories[person])
        unseen = (seen_at - track.time[newest(track)]) / coasting_time(track) if person >= len(slots) else 0.0
        velocities[person, 0], velocities[person, 1] = track.now.vx, track.now.vy
        uncertainty[person, 0], uncertainty[person, 1] = math.sqrt(track.now.pp), math.sqrt(track.now.vv)
        uncertainty[person, 2] = lesser((1 - unseen) / (1 - FULL_WEIGHT_FOR), 1.0)
        is_exact &= uncertainty[person, 0] < NOISY and not unseen
    return count, is_exact


@lean_kernel
def _follow_robot(tracks: Array, time: float, x: float, y: float, history: Floats) -> None:
    if not is_same_agent(tracks[0], time, x, y):  # its pose has jumped
        tracks[0].count = 0
    observe(tracks[0], tracks[0].roughness, time, x, y, 0.0)
    estimate(tracks[0], time, history)
