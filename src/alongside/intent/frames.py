"""Reading a recording's frames and sound, at a task's size and with its views side by side."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing

import numpy as np

from alongside.capture.audio import Sound, read_sound
from alongside.capture.seeking import FrameIndex
from alongside.capture.video import Pixels, Size
from alongside.errors import AlongsideError
from alongside.intent.moment import SOUND_RATE, Still
from alongside.intent.recordings import Recording
from alongside.intent.tasks import CONTEXT, RATE, Task

SLACK = 1e-3  # seconds by which containers round times


class FrameReader:
    """Frame numbers are the first video's. A second video gives its last frame up to the same time."""

    def __init__(self, recording: Recording, task: Task) -> None:
        self._videos = [FrameIndex(path) for path in recording.videos(task.views)]
        self._size = task.size[0] // len(self._videos), task.size[1]
        self._times = self._videos[0].times

    def shown_for(self, frame: int) -> int:
        """The frame to show for an event. As in CoMind's release, one just past the end gets the last."""
        number = min(frame, len(self._times) - 1)
        for video in self._videos:
            if frame >= len(self._times) + RATE or self._times[number] > video.times[-1] + 1:
                raise AlongsideError(
                    f"{video.path} ends over a second before frame {frame}. Copy the whole video again."
                )
        return number

    def time_of(self, number: int) -> float:
        time = float(self._times[number])
        return number / RATE if abs(time - number / RATE) < SLACK else time

    def numbers_for(self, frame: int, context: int) -> list[int]:
        """The numbers of `context` frames, spread evenly over the 10 s before `frame`, and then its own."""
        number = self.shown_for(frame)
        first = int(self._times.searchsorted(self._times[number] - CONTEXT - SLACK))
        spread = np.linspace(0, number - first - 1, min(context, number - first), dtype=int)
        return [*(first + spread).tolist(), number]

    def stills(self, wanted: list[list[int]]) -> Generator[tuple[Still, ...], None, None]:
        """Decode each list of frame numbers. Lists in rising order take one pass through the video."""
        with ExitStack() as stack:
            views = [
                stack.enter_context(closing(_pictures(video, self._numbers_in(video, wanted), self._size)))
                for video in self._videos
            ]
            for numbers, *parts in zip(wanted, *views, strict=True):
                joined = parts[0] if len(parts) == 1 else map(np.hstack, zip(*parts, strict=True))
                times = self._times[numbers] - self._times[numbers[-1]]
                yield tuple(map(Still, times.tolist(), joined))

    def sound(self, start: float, end: float) -> Sound:
        sounds = [read_sound(video.path, SOUND_RATE, start, end) for video in self._videos]
        return np.asarray(np.mean(sounds, axis=0), np.float32)

    def _numbers_in(self, video: FrameIndex, wanted: list[list[int]]) -> list[list[int]]:
        if video is self._videos[0]:
            return wanted
        latest = (video.times.searchsorted(self._times[numbers] + SLACK) - 1 for numbers in wanted)
        return [numbers.clip(0).tolist() for numbers in latest]


def _pictures(video: FrameIndex, wanted: list[list[int]], size: Size) -> Generator[list[Pixels], None, None]:
    """Each frame is decoded once, and kept only until its last use."""
    uses, ready = Counter(number for numbers in wanted for number in numbers), dict[int, Pixels]()

    def use(numbers: list[int]) -> Iterator[Pixels]:
        for number in numbers:
            while number not in ready:
                frame = next(frames)
                ready[frame.number] = frame.pixels(size)
                ready[frame.number].flags.writeable = False  # several samples may share it
            uses[number] -= 1
            yield ready[number] if uses[number] else ready.pop(number)

    with closing(video.pick(uses)) as frames:
        for numbers in wanted:
            yield list(use(numbers))
