"""Going through a video's frames once, and keeping what was seen in them."""

import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from alongside.capture.tracking.colours import CHANNELS, clothing
from alongside.capture.tracking.detectors import Detector
from alongside.capture.tracking.detectors.background import Background
from alongside.capture.tracking.robot import Marker
from alongside.capture.tracking.sightings import Journal, Sightings
from alongside.capture.video import Frame
from alongside.errors import AlongsideError
from alongside.world.arrays import as_array

SAVE_EVERY = 10.0  # s of work
STRAYS = 16  # frames in a row that may be out of order, as damage leaves them
INSTANT = 0.0009  # s; frames closer together are one


def paced(frames: Iterable[Frame], rate: float | None, source: object) -> Iterator[Frame]:
    """With rising times and one size, and at most `rate` in a second."""
    last: Frame | None = None
    behind = 0
    for frame in frames:
        if last and frame.size != last.size:
            raise AlongsideError(f"{source} changes its size at {frame.time:.2f} s. Cut it there.")
        behind = behind + 1 if last and frame.time <= last.time else 0
        if behind > STRAYS:
            raise AlongsideError(
                f"{source} goes back in time at frame {frame.number - STRAYS}. Give --fps (fps=)."
            )
        slots = [(one.time + INSTANT) * (rate or 0) // 1 for one in (last or frame, frame)]
        if not last or (frame.time > last.time + INSTANT and not (rate and slots[0] == slots[1])):
            yield (last := frame)


def watch(
    frames: Iterable[Frame],
    detector: Detector,
    marker: Marker | None,
    by_colour: bool,
    journal: Journal,
    on_frame: Callable[[int], object],
) -> int:
    """Returns the video's count of frames. Those that the journal lacks are added to it, however it ends."""
    count = 0
    reached, unsaved, saved_at = journal.reached, list[Sightings](), time.monotonic()
    try:
        for frame in frames:
            if frame.time > reached:
                unsaved.append(_look(frame, detector, marker, by_colour))
            elif isinstance(detector, Background):
                detector.watch(frame)
            if time.monotonic() > saved_at + SAVE_EVERY:
                ready, unsaved, saved_at = unsaved, [], time.monotonic()
                journal.add(ready)
            on_frame(count := frame.number + 1)
    finally:
        journal.add(unsaved)
    return count


def _look(frame: Frame, detector: Detector, marker: Marker | None, by_colour: bool) -> Sightings:
    found = detector(frame)
    boxes = as_array("A detector's boxes", found, ("boxes", 5)) if len(found) else np.empty((0, 5))
    boxes = boxes[np.isfinite(boxes).all(axis=1) & (boxes[:, 2:4] > boxes[:, :2]).all(axis=1)]
    colours = clothing(frame, boxes) if by_colour else np.full((len(boxes), CHANNELS), np.nan)
    marks = marker.find(frame) if marker else np.empty((0, 8))
    boxes, marks = (np.column_stack([np.full(len(rows), frame.time), rows]) for rows in (boxes, marks))
    return Sightings(np.array([frame.time]), boxes, colours, marks)
