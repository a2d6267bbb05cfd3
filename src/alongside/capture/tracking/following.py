"""Following people from frame to frame. A track is cut wherever it is in doubt, for `joining` to settle."""

from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from alongside.capture.tracking import motion
from alongside.capture.tracking.colours import CHANNELS, likeness
from alongside.capture.tracking.ground import Points
from alongside.capture.tracking.settings import Tracking
from alongside.world.arrays import Floats, Ints

COAST = 2.0  # s unseen, after which a track is left to `joining`
BLINK = 0.3  # s unseen that leave no doubt
SHORTEST = 0.5  # s; a piece is not cut before it has a velocity of its own
SURE = 0.9  # the probability below which a match is in doubt
CLUTTER = 0.01  # false boxes and newcomers in a frame, per m²
GATE = 30.0  # squared standard deviations
NEW, ESTABLISHED = 0.4, 5.0  # the belief in a track, as the odds that the next frame has a box for it
SIZE_CHANGE = 0.1  # of the log of a box's height, between frames


class Follower:
    def __init__(self, settings: Tracking, step: float) -> None:
        self._agility, self._step = settings.agility, step
        self._coast = min(max(COAST, 2.5 * step), settings.max_hidden + 1.5 * step)
        self._time, self.pieces = 0.0, 0
        self._state, self._covariance = np.empty((0, 4)), np.empty((0, 4, 4))
        self._colour = np.empty((0, CHANNELS))
        self._notes = np.empty((0, 5))  # its piece, when that began, when last seen, belief, and size

    def follow(self, points: Points, colours: Floats) -> Ints:
        """The piece of each point, for the next frames."""
        time, place, size, trust = (points[name].astype(float) for name in ("time", "place", "size", "trust"))
        noise, pieces = points["noise"].astype(float), np.empty(len(points), np.int32)
        has_colour = not np.isnan(colours).all()
        for start, stop in pairwise([*np.flatnonzero(np.diff(time, prepend=-np.inf)).tolist(), len(time)]):
            own = slice(start, stop)
            colour = colours[own] if has_colour else None
            pieces[own] = self._frame(time[start], place[own], noise[own], size[own], trust[own], colour)
        return pieces

    def _frame(
        self, time: float, place: Floats, noise: Floats, size: Floats, trust: Floats, colour: Floats | None
    ) -> Floats:
        self._advance(time)
        piece, begun, seen, belief, own_size = self._notes.T
        unseen = time - seen - self._step

        distance, determinant = motion.mismatch(
            place - self._state[:, None, :2], self._covariance[:, None, :2, :2] + noise
        )
        # The odds of each match against the box being new: Student's t in place and in size.
        odds = (
            (1 + distance / motion.TAILS) ** (-motion.TAILS / 2 - 1)
            * (distance < GATE)
            / np.sqrt(determinant)
        )
        odds *= (belief / (2 * np.pi * CLUTTER * (1 + unseen.clip(0) / BLINK) ** 2))[:, None] * trust
        odds *= 2 / (1 + ((size - own_size[:, None]) / (2 * SIZE_CHANGE)) ** 2)
        if colour is not None:
            odds *= np.exp(likeness(self._colour[:, None], colour) / 2)  # one frame's colour is rough
        tracks, boxes = linear_sum_assignment(np.log(np.maximum(odds, 1)), maximize=True)
        is_match = odds[tracks, boxes] > 1
        tracks, boxes = tracks[is_match], boxes[is_match]

        # One pass of belief propagation, which is exact for two people who might have been swapped.
        claim = odds / (1 + odds.sum(axis=1, keepdims=True) - odds)
        in_doubt = (claim[tracks, boxes] < SURE * claim.sum(axis=0)[boxes]) | (unseen[tracks] > BLINK)
        if len(cut := tracks[in_doubt & (time - begun[tracks] > max(SHORTEST, 2.5 * self._step))]):
            piece[cut], begun[cut] = self._new_pieces(len(cut)), time

        repeats = max(motion.MEMORY / self._step, 1)
        self._state[tracks], self._covariance[tracks] = motion.update(
            self._state[tracks], self._covariance[tracks], place[boxes], noise[boxes] * repeats
        )
        seen[tracks], belief[tracks] = time, np.minimum(belief[tracks] * (1 + 2 * trust[boxes]), ESTABLISHED)
        rate = min(self._step / 0.5, 0.4)  # looks are averaged over half a second or so
        own_size[tracks] += rate * (size[boxes] - own_size[tracks])
        if colour is not None:
            old, new = self._colour[tracks], colour[boxes]
            mixed = old + rate * (new - old)
            self._colour[tracks] = np.where(np.isnan(mixed), np.fmax(old, new), mixed)

        pieces = np.full(len(place), -1.0)
        pieces[boxes] = piece[tracks]
        if len(boxes) < len(place):
            fresh = np.flatnonzero(pieces < 0)
            pieces[fresh], now = self._new_pieces(len(fresh)), np.full(len(fresh), time)
            state, covariance = motion.start(place[fresh], noise[fresh])
            notes = np.column_stack([pieces[fresh], now, now, NEW * trust[fresh], size[fresh]])
            looks = np.full((len(fresh), CHANNELS), np.nan) if colour is None else colour[fresh]
            self._state, self._covariance, self._colour, self._notes = map(
                np.concatenate, zip(self._tracks, (state, covariance, looks, notes), strict=True)
            )
        return pieces

    @property
    def _tracks(self) -> tuple[Floats, ...]:
        return self._state, self._covariance, self._colour, self._notes

    def _advance(self, time: float) -> None:
        _, _, seen, belief, _ = self._notes.T
        is_kept = time - seen < np.where(belief < 1, min(2.5 * self._step, self._coast), self._coast)
        if not is_kept.all():
            self._state, self._covariance, self._colour, self._notes = (one[is_kept] for one in self._tracks)
        span, self._time = np.array(time - self._time), time
        self._state, self._covariance = motion.predict(self._state, self._covariance, span, self._agility)

    def _new_pieces(self, count: int) -> Ints:
        self.pieces += count
        return np.arange(self.pieces - count, self.pieces)
