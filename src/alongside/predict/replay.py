"""Replaying a scene's samples through `tracks`, in the order in which a robot would have got them."""

import heapq

import numpy as np

from alongside.jit import kernel
from alongside.predict.history import OBSERVED
from alongside.predict.imm import Array
from alongside.predict.tracks import ROUGHNESS, TRACK, estimate, observe
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.resampling import Piece


def replay(
    pieces: list[Piece], is_robot: Mask, asked: Ints, times: Floats, window: float
) -> tuple[Floats, Floats]:
    """The filtered histories (queries, 8, 2) and velocities of the pieces `asked`, at ascending `times`.

    No time may precede its piece's first sample. `window` is as the planner's `velocity_window`.
    """
    owners = np.arange(len(pieces)).repeat([len(piece.times) for piece in pieces])
    clock = np.concatenate([piece.times for piece in pieces])
    positions, order = np.concatenate([piece.positions for piece in pieces]), clock.argsort(kind="stable")
    ends = np.array([piece.times[-1] for piece in pieces])
    np.maximum.at(ends, asked, times)
    slots = _slots(np.array([piece.times[0] for piece in pieces]), ends)
    tracks, roughness = np.zeros(slots.max() + 1, TRACK), np.zeros(1, ROUGHNESS)
    samples = order, owners, clock, positions
    return _replay(tracks, roughness, slots, is_robot, samples, asked, times, float(window))


def _slots(starts: Floats, ends: Floats) -> Ints:
    """Give each piece a TRACK record. One takes 2 kB, so those of pieces that have ended are reused."""
    slots, in_use = np.empty(len(starts), np.intp), list[tuple[float, int]]()
    for piece in starts.argsort().tolist():
        slots[piece] = heapq.heappop(in_use)[1] if in_use and in_use[0][0] < starts[piece] else len(in_use)
        heapq.heappush(in_use, (ends[piece], slots[piece]))
    return slots


@kernel
def _replay(
    tracks: Array,
    roughness: Array,
    slots: Ints,
    is_robot: Mask,
    samples: tuple[Ints, Ints, Floats, Floats],
    asked: Ints,
    times: Floats,
    window: float,
) -> tuple[Floats, Floats]:
    order, owners, clock, positions = samples
    histories, velocities = np.empty((len(asked), OBSERVED, 2)), np.empty((len(asked), 2))
    done = 0
    for query in range(len(asked)):
        while done < len(order) and clock[order[done]] <= times[query]:
            row, done = order[done], done + 1
            track, x, y = tracks[slots[owners[row]]], positions[row, 0], positions[row, 1]
            if row == 0 or owners[row - 1] != owners[row]:
                track.count = 0
            # People share their tracker's noise, whereas a robot's pose has its own.
            observe(
                track, track.roughness if is_robot[owners[row]] else roughness[0], clock[row], x, y, window
            )
        track = tracks[slots[asked[query]]]
        estimate(track, times[query], histories[query])
        velocities[query, 0], velocities[query, 1] = track.now.vx, track.now.vy
    return histories, velocities
