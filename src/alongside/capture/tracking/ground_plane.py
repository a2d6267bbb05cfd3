"""From boxes to places on the floor, each with its own uncertainty."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.capture.calibration import Calibration
from alongside.capture.calibration.camera import STATURE, STEEP
from alongside.capture.tracking.observations import Observations
from alongside.capture.tracking.settings import Tracking
from alongside.errors import AlongsideError
from alongside.formats.common.lens import homogeneous
from alongside.world.arrays import Floats, Mask

Points = NDArray[Any]  # of POINT
POINT = np.dtype(
    [
        ("time", "f8"),
        ("place", "f8", 2),  # m
        ("noise", "f4", (2, 2)),  # m², the place's covariance
        ("size", "f4"),  # log of the box's height over that of others at its place
        ("confidence", "f4"),  # from 0 to 1
        ("tracklet", "i4"),  # the tracklets that it belongs to
    ],
    align=True,
)
SAMPLE = 20_000  # boxes
USUAL_SIZES = 0.12  # the spread of the log of adults' heights, with the detector's error
POSSIBLE_SIZES = np.log(2.5)  # beyond which a box is of no person
SWAY = 0.03  # m by which a body deviates from its path
CHECK = (
    "It must lead from this video's pixels to metres: check its direction, unit and resolution with "
    "capture calibrate."
)


class GroundPlane:
    """Learns from a sample of a recording's boxes how large people look in it, and what a good score is."""

    def __init__(self, parts: Iterable[Observations], calibration: Calibration, settings: Tracking) -> None:
        self.settings, self.left_out = settings, Counter[str]()
        _, left, top, right, bottom, score = _sample(parts).T
        feet = np.column_stack([(left + right) / 2, bottom])
        if not calibration.size:
            calibration = calibration.with_floor_at((np.median(feet[:, 0]), np.quantile(feet[:, 1], 0.9)))
        self.calibration, self._good_score = calibration, max(np.quantile(score, 0.8), 1e-9)
        view, width, height = calibration.view(feet), right - left, bottom - top
        used = (view.depth < settings.max_depth) & (score >= 0.7 * self._good_score)
        if used.sum() < 0.1 * len(score):
            raise AlongsideError("The calibration puts the people at or above the horizon. " + CHECK)
        is_steep = bool(np.median(view.steepness[used]) > STEEP)
        is_squat = bool(np.median((height / width)[used]) < 1.8)
        self.overhead = is_steep and is_squat if settings.overhead is None else settings.overhead
        relative = height / (view.scale * STATURE if is_steep else view.person_height)
        self.stature, self.is_steep = float(STATURE * np.median(relative[used])), is_steep
        if not 0.15 < self.stature < 12:
            raise AlongsideError(f"By the calibration, the people are {self.stature:.3g} m tall. {CHECK}")
        self._middle = np.median(feet[used], axis=0)
        self._reach = 10 * np.median(height[used])
        self._trend = _robust_plane(self._terms(feet[used]), np.log(height / view.scale)[used])

    def place(self, boxes: Floats) -> tuple[Points, Mask]:
        """Return the floor points of the boxes that can be people, and a mask of those boxes."""
        time, left, top, right, bottom, score = boxes.T
        pixels = np.column_stack([(left + right) / 2, (top + bottom) / 2 if self.overhead else bottom])
        view = self.calibration.view(pixels)
        usual = view.scale * (STATURE if self.overhead else np.exp(self._terms(pixels) @ self._trend))
        size = np.zeros(len(boxes)) if self.overhead else np.log((bottom - top) / usual)
        if self.calibration.size and not self.overhead:  # the picture's edge may cut the feet off
            is_cut = (np.abs(bottom - self.calibration.size[1]) < 0.02 * usual + 1) & (size < 0)
            pixels[:, 1] = np.where(is_cut, top + usual, bottom)
            view, size = self.calibration.view(pixels), np.where(is_cut, size / 2, size)
        # A box of an odd size has lost the legs or taken in a neighbour, so its foot may be off by as much.
        jitter, misfit = self.settings.jitter / STATURE, np.maximum(np.abs(size) - USUAL_SIZES, 0)
        deviation = usual[:, None] * np.hypot(jitter, np.outer(misfit, [0.2, 1]))
        factor = view.jacobian * deviation[:, None]

        kept = np.ones(len(boxes), bool)
        for reason, passes in {
            "above the horizon": np.isfinite(view.scale),
            "too far off to place": view.depth < self.settings.max_depth,
            "not of a person's size": np.abs(size) < POSSIBLE_SIZES,
        }.items():
            self.left_out[reason] += int((kept & ~passes).sum())
            kept &= passes
        points = np.zeros(kept.sum(), POINT)
        points["time"], points["place"], points["size"] = time[kept], view.position[kept], size[kept]
        points["noise"] = factor[kept] @ factor[kept].mT + SWAY**2 * np.eye(2)
        points["confidence"] = (score[kept] / self._good_score).clip(0.05, 1)
        return points, kept

    def _terms(self, pixels: Floats) -> Floats:
        return homogeneous((pixels - self._middle) / self._reach)


def _sample(parts: Iterable[Observations]) -> Floats:
    """Take up to `SAMPLE` boxes, evenly from the whole recording."""
    boxes, stride = np.empty((0, 6)), 1
    for part in parts:
        boxes = np.vstack([boxes, part.boxes[::stride]])
        while len(boxes) > SAMPLE:
            boxes, stride = boxes[::2], 2 * stride
    return boxes


def _robust_plane(terms: Floats, values: Floats) -> Floats:
    """Fit a plane by reweighted least squares, with a prior that it is level."""
    plane = np.array([0, 0, np.median(values)])
    for _ in range(6):
        weighted = terms.T / (1 + ((values - terms @ plane) / USUAL_SIZES) ** 2)
        plane = np.linalg.solve(weighted @ terms + np.diag([1, 1, 0]), weighted @ values)
    return plane
