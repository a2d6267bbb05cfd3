"""When a video that was exported and trimmed elsewhere was shot, by the glasses' own clock."""

import re
from itertools import pairwise

import numpy as np
from scipy.signal import correlate

from alongside.capture.aria.clocks import Clock
from alongside.capture.aria.wearer import Wearer
from alongside.capture.media import open_media
from alongside.capture.seeking import FrameIndex
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.world.arrays import Floats

with needing("capture", "Reading video"):
    import cv2

STRETCH = 300  # frames that are compared with the head's turns
PLACES = (0.1, 0.5, 0.9)  # in the video, since dropped frames make the offset drift
SIDE, STEP = 160, 0.005  # pixels of the compared pictures, and s between the offsets that are tried
LEAST_MATCH, LEAST_LEAD = 0.7, 0.1  # correlation, and its lead over any offset more than half a second away
SAME_LENGTH = 1.0  # s


def clock_of_video(wearer: Wearer) -> Clock:
    frames = FrameIndex(path := wearer.files["video"])
    start, end = wearer.span()
    with open_media(path) as container:  # Meta's vrs_to_mp4 lists each frame's time there, and so do we
        stamps = np.array(re.findall(r"\d+", container.metadata.get("description", "")), float) / 1e9
    if len(stamps) == len(frames) > 0 and stamps[0] <= end and start <= stamps[-1]:
        return Clock(stamps, frames.times, "the times stored in the video")
    if wearer.trajectory and wearer.camera and len(frames) > 30:
        firsts = {round(place * max(len(frames) - STRETCH, 0)) for place in PLACES}
        stretches = (range(first, min(first + STRETCH, len(frames))) for first in sorted(firsts))
        matches = np.array([match for numbers in stretches if (match := _match(wearer, frames, numbers))])
        if len(matches) and np.ptp(matches[:, 0] - matches[:, 1]) < SAME_LENGTH:
            return Clock(matches[:, 0], matches[:, 1], "the head's turns, as seen in the video")
    if len(frames) and abs(frames.times[-1] - (end - start)) <= SAME_LENGTH:
        return Clock.starting(start, "the video's equal length, good to about a second")
    raise AlongsideError(
        f"{path} cannot be placed in the recording of {wearer.name}, which runs from {start:.3f} to "
        f"{end:.3f} s. Give the time of its first frame with --start {wearer.name}=SECONDS (starts=)."
    )


def _match(wearer: Wearer, frames: FrameIndex, numbers: range) -> tuple[float, float] | None:
    """One instant by the glasses' clock and by the video's. The picture slides as the head turns."""
    times = frames.times[numbers.start : numbers.stop]
    ticks = np.arange(times[0], times[-1], STEP)
    seen = np.column_stack(
        [np.interp(ticks, (times[1:] + times[:-1]) / 2, s) for s in _slides(frames, numbers).T]
    )
    own = np.arange(wearer.span()[0] - SAME_LENGTH, wearer.span()[1] + SAME_LENGTH, STEP)
    expected, seen = _expected_slides(wearer, own, float(np.median(np.diff(times)))), seen - seen.mean(0)
    if len(expected) < len(seen):
        return None
    power = correlate((expected**2).sum(1), np.ones(len(seen)), "valid")
    scores = correlate(expected, seen, "valid")[:, 0] / np.sqrt(np.maximum(power * (seen**2).sum(), 1e-9))
    best = int(scores.argmax())
    others = scores[np.abs(np.arange(len(scores)) - best) > 0.5 / STEP]
    if scores[best] < max(LEAST_MATCH, others.max(initial=0) + LEAST_LEAD):
        return None
    return own[best + len(ticks) // 2], ticks[len(ticks) // 2]


def _slides(frames: FrameIndex, numbers: range) -> Floats:
    """(n - 1, 2) in pixels, to the right and down."""
    window = cv2.createHanningWindow((SIDE, SIDE), cv2.CV_32F)
    greys = (frame.pixels((SIDE, SIDE), grey=True).astype(np.float32) for frame in frames.pick(numbers))
    windowed = ((grey - grey.mean()) * window for grey in greys)
    slides = np.array([cv2.phaseCorrelate(*pair)[0] for pair in pairwise(windowed)])
    return np.where(np.abs(slides) < SIDE / 6, slides, 0)  # beyond any turn of the head: a failure


def _expected_slides(wearer: Wearer, own: Floats, interval: float) -> Floats:
    """In radians, over one frame's interval about each time."""
    before, after = (wearer.camera_poses(own + half)[:, :3, :3] for half in (-interval / 2, interval / 2))
    ahead = np.einsum("nji,nj->ni", after, before[:, :, 2])  # where the middle of the picture has gone
    return np.asarray(np.nan_to_num(ahead[:, :2]))
