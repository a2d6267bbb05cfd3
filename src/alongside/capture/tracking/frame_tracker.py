"""Frame-to-frame tracking. A track is cut into tracklets wherever it is in doubt, for `linking` to settle."""

from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from alongside.capture.tracking import kalman
from alongside.capture.tracking.colours import CHANNELS, same_person_odds
from alongside.capture.tracking.ground_plane import Points
from alongside.capture.tracking.settings import Tracking
from alongside.world.arrays import Floats, Ints

COAST = 2.0  # s unseen, after which a track is left to `linking`
BRIEF_GAP = 0.3  # s unseen, up to which a track is not cut
SHORTEST = 0.5  # s; a tracklet is not cut before it has a velocity of its own
SURE = 0.9  # the probability below which a match is in doubt
CLUTTER = 0.01  # false boxes and newcomers in a frame, per m²
GATE = 30.0  # squared standard deviations
NEW, ESTABLISHED = 0.4, 5.0  # the belief in a track, as the odds that the next frame has a box for it
SIZE_CHANGE = 0.1  # of the log of a box's height, between frames


class FrameTracker:
    def __init__(self, settings: Tracking, step: float) -> None:
        self._agility, self._step = settings.agility, step
        self._coast = min(max(COAST, 2.5 * step), settings.max_hidden + 1.5 * step)
        self._time, self.tracklets = 0.0, 0
        self._state, self._covariance = np.empty((0, 4)), np.empty((0, 4, 4))
        self._colour = np.empty((0, CHANNELS))
        self._status = np.empty((0, 5))  # its tracklet, when that began, when last seen, belief, and size

    def follow(self, points: Points, colours: Floats) -> Ints:
        """Track through the next frames, and return each point's tracklet."""
        time, place, size, confidence = (
            points[name].astype(float) for name in ("time", "place", "size", "confidence")
        )
        noise, tracklets = points["noise"].astype(float), np.empty(len(points), np.int32)
        has_colour = not np.isnan(colours).all()
        for start, stop in pairwise([*np.flatnonzero(np.diff(time, prepend=-np.inf)).tolist(), len(time)]):
            own = slice(start, stop)
            colour = colours[own] if has_colour else None
            tracklets[own] = self._frame(
                time[start], place[own], noise[own], size[own], confidence[own], colour
            )
        return tracklets

    def _frame(
        self,
        time: float,
        place: Floats,
        noise: Floats,
        size: Floats,
        confidence: Floats,
        colour: Floats | None,
    ) -> Floats:
        self._advance(time)
        tracklet, begun, seen, belief, own_size = self._status.T
        unseen = time - seen - self._step

        distance, determinant = kalman.mahalanobis(
            place - self._state[:, None, :2], self._covariance[:, None, :2, :2] + noise
        )
        # The odds of each match against the box being new: Student's t in place and in size.
        odds = (
            (1 + distance / kalman.DEGREES_OF_FREEDOM) ** (-kalman.DEGREES_OF_FREEDOM / 2 - 1)
            * (distance < GATE)
            / np.sqrt(determinant)
        )
        odds *= (belief / (2 * np.pi * CLUTTER * (1 + unseen.clip(0) / BRIEF_GAP) ** 2))[:, None] * confidence
        odds *= 2 / (1 + ((size - own_size[:, None]) / (2 * SIZE_CHANGE)) ** 2)
        if colour is not None:
            odds *= np.exp(same_person_odds(self._colour[:, None], colour) / 2)  # one frame's colour is rough
        tracks, boxes = linear_sum_assignment(np.log(np.maximum(odds, 1)), maximize=True)
        is_match = odds[tracks, boxes] > 1
        tracks, boxes = tracks[is_match], boxes[is_match]

        # One pass of belief propagation, which is exact for two people who might have been swapped.
        claim = odds / (1 + odds.sum(axis=1, keepdims=True) - odds)
        in_doubt = (claim[tracks, boxes] < SURE * claim.sum(axis=0)[boxes]) | (unseen[tracks] > BRIEF_GAP)
        if len(cut := tracks[in_doubt & (time - begun[tracks] > max(SHORTEST, 2.5 * self._step))]):
            tracklet[cut], begun[cut] = self._new_tracklets(len(cut)), time

        repeats = max(kalman.CORRELATION_TIME / self._step, 1)
        self._state[tracks], self._covariance[tracks] = kalman.update(
            self._state[tracks], self._covariance[tracks], place[boxes], noise[boxes] * repeats
        )
        seen[tracks], belief[tracks] = (
            time,
            np.minimum(belief[tracks] * (1 + 2 * confidence[boxes]), ESTABLISHED),
        )
        rate = min(self._step / 0.5, 0.4)  # looks are averaged over half a second or so
        own_size[tracks] += rate * (size[boxes] - own_size[tracks])
        if colour is not None:
            old, new = self._colour[tracks], colour[boxes]
            mixed = old + rate * (new - old)
            self._colour[tracks] = np.where(np.isnan(mixed), np.fmax(old, new), mixed)

        tracklets = np.full(len(place), -1.0)
        tracklets[boxes] = tracklet[tracks]
        if len(boxes) < len(place):
            fresh = np.flatnonzero(tracklets < 0)
            tracklets[fresh], now = self._new_tracklets(len(fresh)), np.full(len(fresh), time)
            state, covariance = kalman.start(place[fresh], noise[fresh])
            notes = np.column_stack([tracklets[fresh], now, now, NEW * confidence[fresh], size[fresh]])
            appearance = np.full((len(fresh), CHANNELS), np.nan) if colour is None else colour[fresh]
            self._state, self._covariance, self._colour, self._status = map(
                np.concatenate, zip(self._tracks, (state, covariance, appearance, notes), strict=True)
            )
        return tracklets

    @property
    def _tracks(self) -> tuple[Floats, ...]:
        return self._state, self._covariance, self._colour, self._status

    def _advance(self, time: float) -> None:
        _, _, seen, belief, _ = self._status.T
        is_kept = time - seen < np.where(belief < 1, min(2.5 * self._step, self._coast), self._coast)
        if not is_kept.all():
            self._state, self._covariance, self._colour, self._status = (one[is_kept] for one in self._tracks)
        span, self._time = np.array(time - self._time), time
        self._state, self._covariance = kalman.predict(self._state, self._covariance, span, self._agility)

    def _new_tracklets(self, count: int) -> Ints:
        self.tracklets += count
        return np.arange(self.tracklets - count, self.tracklets)
