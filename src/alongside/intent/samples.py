"""A task's samples in one split. Frames are decoded only when a sample is read."""

import copy
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, overload

from typing_extensions import Self

from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike
from alongside.intent.events import Event, read_events
from alongside.intent.moment import Inputs, Sample, TrainingData
from alongside.intent.splits import default_split, read_split
from alongside.intent.tasks import RATE, Task, task_named

if TYPE_CHECKING:
    from alongside.intent.recordings import Recording
    from alongside.intent.sample_reader import SampleReader


class Unreadable(NamedTuple):
    event: Event
    reason: str


class Samples(Sequence[Sample]):
    """A sequence ordered by recording and frame. Iterating decodes each video once, and indexing seeks."""

    def __init__(
        self, data: PathLike, task: str | Task, split: str | None = None, inputs: Inputs | None = None
    ) -> None:
        self.data, self.task, self.inputs = Path(data), task_named(task), inputs or Inputs()
        self.inputs.check(self.task)
        self.annotations = self.data / "annotations" / self.task.file_name
        events = read_events(self.annotations, self.task)
        self.split = split or default_split(self.data)
        names = read_split(self.data, self.split)
        events = sorted((one for one in events if names is None or one.recording in names), key=_order)
        self.events = [event for event in events if not event.is_skipped]
        self.skipped = len(events) - len(self.events)
        self._readers: dict[str, SampleReader] = {}  # a megabyte or two each
        if not self.events:
            raise AlongsideError(
                f"{self.annotations} has no events in the split {self.split}. Choose another."
            )

    def only(self, events: Iterable[Event]) -> Self:
        chosen = copy.copy(self)
        chosen.events = sorted(events, key=_order)
        return chosen

    def first(self, count: int) -> Self:
        """The first `count` samples. Those with a video come first, as a download may be partial."""
        check_count("limit", count, 1, 10**9)
        return self.only(sorted(self.events, key=lambda event: bool(self.missing_video(event)))[:count])

    def missing_video(self, event: Event) -> Path | None:
        videos = self._recording(event.recording).videos(self.task.views)
        return next((path for path in videos if not path.is_file()), None)

    def __len__(self) -> int:
        return len(self.events)

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Sample | Self:
        if isinstance(index, slice):
            return self.only(self.events[index])
        (sample,) = self.only([self.events[index]])
        return sample

    def __iter__(self) -> Iterator[Sample]:
        for sample in self.read_each():
            if isinstance(sample, Unreadable):
                raise AlongsideError(sample.reason)
            yield sample

    def read_each(self) -> Iterator[Sample | Unreadable]:
        """Iterate, but yield `Unreadable` for each event whose files are missing or damaged."""
        from alongside.intent.sample_reader import SampleReader  # which needs PyAV

        for name, events in groupby(self.events, lambda event: event.recording):
            left, is_suspect = deque(events), False
            while left:
                batch, is_suspect = [left[0]] if is_suspect else list(left), False
                try:
                    if name not in self._readers:
                        self._readers[name] = SampleReader(self._recording(name), self.task, self.inputs)
                    for sample in self._readers[name].samples(batch):
                        left.popleft()
                        yield sample
                except AlongsideError as error:
                    # The damaged frame may be one that only a later event needs, so this one is tried alone.
                    if not (is_suspect := len(batch) > 1):
                        yield Unreadable(left.popleft(), str(error))

    def without_frames(self) -> Iterator[Sample]:
        """Iterate with speech and gaze only. Without a video, frame times assume RATE."""
        from alongside.intent.speech_and_gaze import SpeechAndGaze

        for name, grouped in groupby(self.events, lambda event: event.recording):
            recording, events = self._recording(name), list(grouped)
            times = {event.frame: event.frame / RATE for event in events}
            if not self.missing_video(events[0]):
                from alongside.intent.frames import FrameReader

                with suppress(AlongsideError):
                    frames = FrameReader(recording, self.task)
                    times.update((frame, frames.time_of(frames.shown_for(frame))) for frame in [*times])
            speech_and_gaze = SpeechAndGaze(recording, self.task, self.inputs)
            yield from (Sample(one, speech_and_gaze.moment(times[one.frame], one.key)) for one in events)

    def schooling(self) -> TrainingData:
        """What to record in the card of a model that is trained on these samples."""
        recordings = sorted({event.recording for event in self.events if event.label})
        return TrainingData(task=self.task.name, inputs=self.inputs, recordings=tuple(recordings))

    def _recording(self, name: str) -> "Recording":
        from alongside.intent.recordings import Recording  # late, so that scoring does not import Polars

        return Recording(self.data / "recordings" / name)


def _order(event: Event) -> tuple[str, int]:
    return event.recording, event.frame
