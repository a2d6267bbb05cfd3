"""Detection by background subtraction. It needs no download, and takes whatever moves for a person."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.capture.calibration import Calibration
from alongside.capture.opencv import cv2
from alongside.capture.tracking.detectors.blobs import people_in
from alongside.capture.video import Frame, Pixels
from alongside.world.arrays import Floats

SIDE = 640  # pixels; the longer side at which frames are compared
SAMPLES, INTERVAL = 15, 4.0  # frames, and seconds between them: whoever stands still for 30 s fades
CONTRAST, NOISE = 22, 4  # a change must exceed this of 255, and this many of its pixel's usual changes


class Background:
    """The empty scene is each pixel's median over the last minute."""

    def __init__(self, calibration: Calibration) -> None:
        self._calibration, self._samples, self._slot = calibration, deque[Pixels](maxlen=SAMPLES), -np.inf
        self._taken = -np.inf
        self._model: tuple[Pixels, Pixels] | None = None

    def preview(self, frames: Iterable[Frame]) -> None:
        """Learn from the first minute, so that those in view at the start are found, and leave no ghost."""
        pictures, interval, due = list[Pixels](), 0.0, -np.inf
        for frame in frames:
            if pictures and frame.time >= SAMPLES * INTERVAL:
                break
            if frame.time >= due:
                pictures.append(frame.pixels(frame.size_within(SIDE)))
                if len(pictures) > 2 * SAMPLES:  # the video's length is not known, so thin out on the way
                    pictures, interval = pictures[::2], min(frame.time / SAMPLES, INTERVAL)
                due = frame.time + interval
            self._slot = frame.time // INTERVAL
        self._samples.extend(pictures[round(at)] for at in np.linspace(0, len(pictures) - 1, SAMPLES))

    def watch(self, frame: Frame) -> None:
        """Add a frame to the background's samples if one is due. Without a preview, the first come sooner."""
        is_early = len(self._samples) < SAMPLES // 2
        if frame.time // INTERVAL > self._slot or (is_early and frame.time >= self._taken + INTERVAL / 4):
            self._slot, self._taken, self._model = frame.time // INTERVAL, frame.time, None
            self._samples.append(frame.pixels(frame.size_within(SIDE)))

    def __call__(self, frame: Frame) -> Floats:
        self.watch(frame)
        if self._model is None:
            empty = _median(self._samples)
            usual = _median([_change(sample, empty) for sample in self._samples])
            self._model = (
                empty,
                np.maximum(cv2.convertScaleAbs(cv2.blur(usual, (3, 3)), alpha=NOISE), CONTRAST),
            )
        (empty, limit), size = self._model, frame.size_within(SIDE)
        picture = frame.pixels(size)
        gain = np.median((empty[::16, ::16] + 1.0) / (picture[::16, ::16] + 1.0))  # clouds, and auto-exposure
        moved = _change(cv2.convertScaleAbs(picture, alpha=float(gain)), empty) > limit
        if self._calibration.size != size:
            self._calibration = self._calibration.for_size(frame.size).for_size(size)
        boxes = people_in(moved.view(np.uint8), self._calibration)
        boxes[:, :4] *= np.tile(np.divide(frame.size, size), 2)
        return boxes


def _change(picture: NDArray[Any], empty: Pixels) -> Pixels:
    red, green, blue = cv2.split(cv2.absdiff(picture, empty))
    return np.asarray(np.maximum(np.maximum(red, green), blue), np.uint8)


def _median(pictures: Iterable[Pixels]) -> Pixels:
    """Each pixel's median, by half a bubble sort of whole pictures: ten times as fast as sorting each."""
    rows = [picture.copy() for picture in pictures]
    middle, spare = (len(rows) - 1) // 2, np.empty_like(rows[0])
    for end in range(len(rows) - 1, middle - 1, -1):
        for at in range(end):
            np.minimum(rows[at], rows[at + 1], out=spare)
            np.maximum(rows[at], rows[at + 1], out=rows[at + 1])
            rows[at], spare = spare, rows[at]
    return rows[middle]
