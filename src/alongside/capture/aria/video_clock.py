"""When a video that was exported and trimmed elsewhere was shot, by the glasses' own clock."""

import re
from itertools import pairwise

import numpy as np
from scipy.signal import correlate

from alongside.capture.aria.clocks import TimelineClock
from alongside.capture.aria.wearer import Wearer
from alongside.capture.media import open_media
from alongside.capture.seeking import FrameIndex
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.world.arrays import Floats

with needing("capture", "Reading video"):
    import cv2

STRETCH = 300  # frames that are compared with the head's turns
PLACES = (0, 0.25, 0.5, 0.75, 1)  # in the video, since repeated and skipped frames make the offset drift
SIDE, STEP = 160, 0.005  # pixels of the compared pictures, and s between the offsets that are tried
LEAST_MATCH, LEAST_LEAD = 0.7, 0.1  # correlation, and its lead over any offset more than half a second away
SAME_LENGTH = 1.0  # s
OVERHANG = 4.0  # s by which the video may begin before the glasses' streams, or end after them
FROZEN = 0.5  # of a grey level, the mean difference under which a frame is a copy of the last one


def clock_of_video(wearer: Wearer) -> TimelineClock:
    frames = FrameIndex(path := wearer.files["video"])
    start, end = wearer.span()
    with open_media(path) as container:  # Meta's vrs_to_mp4 lists each frame's time there, and so do we
        stamps = np.array(re.findall(r"\d+", container.metadata.get("description", "")), float) / 1e9
    if len(stamps) == len(frames) > 0 and stamps[0] <= end and start <= stamps[-1]:
        return TimelineClock(stamps, frames.times, "the times stored in the video")
    live = _live_frames(frames)
    if wearer.trajectory and wearer.camera and live > 30 and (clock := _by_turns(wearer, frames, live)):
        return clock
    if live and np.abs(frames.times[[live - 1, -1]] - (end - start)).min() <= SAME_LENGTH:
        return TimelineClock.starting(start, "the video's equal length, good to about a second")
    raise AlongsideError(
        f"{path} cannot be placed in the recording of {wearer.name}, which runs from {start:.3f} to "
        f"{end:.3f} s. Give the time of its first frame with --start {wearer.name}=SECONDS (starts=)."
    )


def _live_frames(frames: FrameIndex) -> int:
    """Count the frames before any copies of the last one, with which a video may have been padded."""
    numbers = range(max(len(frames) - STRETCH, 0), len(frames))
    greys = np.array([frame.pixels((SIDE, SIDE), grey=True) for frame in frames.pick(numbers)], np.int16)
    moving = [at for at, grey in enumerate(greys) if np.abs(grey - greys[-1]).mean() > FROZEN]
    return numbers[moving[-1] + 1] + 1 if moving else len(frames)


def _by_turns(wearer: Wearer, frames: FrameIndex, live: int) -> TimelineClock | None:
    """Match the picture's motion with the head's rotation in several stretches, most of which must agree."""
    firsts = sorted({round(place * max(live - STRETCH, 0)) for place in PLACES})
    stretches = [range(first, min(first + STRETCH, live)) for first in firsts]
    seen = [(frames.times[numbers], _image_shifts(frames, numbers)) for numbers in stretches]
    (start, end), length = wearer.span(), frames.times[live - 1]
    # People repeat their movements. So those offsets come first at which one recording contains the other.
    for offsets in (sorted((start, end - length)), (start - length, end)):
        matches = np.array([match for one in seen if (match := _match(wearer, *one, *offsets))])
        if len(matches):
            found = matches[:, 0] - matches[:, 1]
            agreeing = matches[np.abs(found - np.median(found)) < SAME_LENGTH / 2]
            if 2 * len(agreeing) > len(matches):
                return TimelineClock(agreeing[:, 0], agreeing[:, 1], "the head's turns, as seen in the video")
    return None


def _match(
    wearer: Wearer, times: Floats, shifts: Floats, least: float, most: float
) -> tuple[float, float] | None:
    """Return one instant on the glasses' clock and on the video's, at an offset from `least` to `most`."""
    ticks, (start, end) = np.arange(times[0], times[-1], STEP), wearer.span()
    seen = np.column_stack([np.interp(ticks, (times[1:] + times[:-1]) / 2, axis) for axis in shifts.T])
    own = np.arange(max(start, least + times[0]) - OVERHANG, min(end, most + times[-1]) + OVERHANG, STEP)
    if len(own) < len(seen):
        return None
    expected, seen = _expected_shifts(wearer, own, float(np.median(np.diff(times)))), seen - seen.mean(0)
    power = correlate((expected**2).sum(1), np.ones(len(seen)), "valid")
    scores = correlate(expected, seen, "valid")[:, 0] / np.sqrt(np.maximum(power * (seen**2).sum(), 1e-9))
    best = int(scores.argmax())
    others = scores[np.abs(np.arange(len(scores)) - best) > 0.5 / STEP]
    if scores[best] < max(LEAST_MATCH, others.max(initial=0) + LEAST_LEAD):
        return None
    return own[best + len(ticks) // 2], ticks[len(ticks) // 2]


def _image_shifts(frames: FrameIndex, numbers: range) -> Floats:
    """How far the picture shifts between frames: (n - 1, 2) in pixels, to the right and down."""
    window = cv2.createHanningWindow((SIDE, SIDE), cv2.CV_32F)
    greys = (frame.pixels((SIDE, SIDE), grey=True).astype(np.float32) for frame in frames.pick(numbers))
    windowed = ((grey - grey.mean()) * window for grey in greys)
    shifts = np.array([cv2.phaseCorrelate(*pair)[0] for pair in pairwise(windowed)])
    return np.where(np.abs(shifts) < SIDE / 6, shifts, 0)  # beyond any turn of the head: a failure


def _expected_shifts(wearer: Wearer, own: Floats, interval: float) -> Floats:
    """The picture's shift that the head's rotation predicts over one frame, in radians, at each time."""
    before, after = (wearer.camera_poses(own + half)[:, :3, :3] for half in (-interval / 2, interval / 2))
    ahead = np.einsum("nji,nj->ni", after, before[:, :, 2])  # where the middle of the picture has gone
    return np.asarray(np.nan_to_num(ahead[:, :2]))
