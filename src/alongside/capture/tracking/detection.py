"""Running the detector over a video's frames once, and storing the observations."""

import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from alongside.capture.tracking.colours import CHANNELS, clothing
from alongside.capture.tracking.detectors import Detector
from alongside.capture.tracking.detectors.background import Background
from alongside.capture.tracking.observations import Observations, ObservationStore
from alongside.capture.tracking.robot import Marker
from alongside.capture.video import Frame
from alongside.errors import AlongsideError
from alongside.world.arrays import as_array

SAVE_EVERY = 10.0  # s of work
MOST_OUT_OF_ORDER = 16  # frames in a row that may be out of order, as damage leaves them
INSTANT = 0.0009  # s; frames closer together are one


def ordered_frames(frames: Iterable[Frame], rate: float | None, source: object) -> Iterator[Frame]:
    """Yield frames with rising times and of one size, at most `rate` in a second."""
    last: Frame | None = None
    behind = 0
    for frame in frames:
        if last and frame.size != last.size:
            raise AlongsideError(f"{source} changes its size at {frame.time:.2f} s. Cut it there.")
        behind = behind + 1 if last and frame.time <= last.time else 0
        if behind > MOST_OUT_OF_ORDER:
            raise AlongsideError(
                f"{source} goes back in time at frame {frame.number - MOST_OUT_OF_ORDER}. Give --fps (fps=)."
            )
        slots = [(one.time + INSTANT) * (rate or 0) // 1 for one in (last or frame, frame)]
        if not last or (frame.time > last.time + INSTANT and not (rate and slots[0] == slots[1])):
            yield (last := frame)


def detect_in_frames(
    frames: Iterable[Frame],
    detector: Detector,
    marker: Marker | None,
    by_colour: bool,
    store: ObservationStore,
    on_frame: Callable[[int], object],
) -> int:
    """Add the frames that `store` lacks to it, even if interrupted. Return the video's frame count."""
    count = 0
    reached, unsaved, saved_at = store.reached, list[Observations](), time.monotonic()
    try:
        for frame in frames:
            if frame.time > reached:
                unsaved.append(_observe(frame, detector, marker, by_colour))
            elif isinstance(detector, Background):
                detector.watch(frame)
            if time.monotonic() > saved_at + SAVE_EVERY:
                ready, unsaved, saved_at = unsaved, [], time.monotonic()
                store.add(ready)
            on_frame(count := frame.number + 1)
    finally:
        store.add(unsaved)
    return count


def _observe(frame: Frame, detector: Detector, marker: Marker | None, by_colour: bool) -> Observations:
    found = detector(frame)
    boxes = as_array("A detector's boxes", found, ("boxes", 5)) if len(found) else np.empty((0, 5))
    boxes = boxes[np.isfinite(boxes).all(axis=1) & (boxes[:, 2:4] > boxes[:, :2]).all(axis=1)]
    colours = clothing(frame, boxes) if by_colour else np.full((len(boxes), CHANNELS), np.nan)
    marks = marker.find(frame) if marker else np.empty((0, 8))
    boxes, marks = (np.column_stack([np.full(len(rows), frame.time), rows]) for rows in (boxes, marks))
    return Observations(np.array([frame.time]), boxes, colours, marks)
