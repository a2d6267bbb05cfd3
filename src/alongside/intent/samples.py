"""Events with what a model is given for each, read from the recordings only when asked for."""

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
from alongside.intent.moment import Inputs, Sample, Schooling
from alongside.intent.splits import default_split, read_split
from alongside.intent.tasks import RATE, Task, task_named

if TYPE_CHECKING:
    from alongside.intent.recordings import Recording
    from alongside.intent.sampler import Sampler


class Unreadable(NamedTuple):
    event: Event
    reason: str


class Samples(Sequence[Sample]):
    """By recording and frame. Going through them decodes each video once; an index seeks."""

    def __init__(
        self, data: PathLike, task: str | Task, split: str | None = None, inputs: Inputs | None = None
    ) -> None:
        self.data, self.task, self.inputs = Path(data), task_named(task), inputs or Inputs()
        self.inputs.check(self.task)
        self.annotations = self.data / "annotations" / self.task.file_name
        events = read_events(self.annotations, self.task)
        self.split = split or default_split(self.data)
        names = read_split(self.data, self.split)
        events = sorted((one for one in events if names is None or one.recording in names), key=_place)
        self.events = [event for event in events if not event.is_skipped]
        self.skipped = len(events) - len(self.events)
        self._samplers: dict[str, Sampler] = {}  # a megabyte or two each
        if not self.events:
            raise AlongsideError(
                f"{self.annotations} has no events in the split {self.split}. Choose another."
            )

    def only(self, events: Iterable[Event]) -> Self:
        chosen = copy.copy(self)
        chosen.events = sorted(events, key=_place)
        return chosen

    def first(self, count: int) -> Self:
        """Those with videos go first, as a download may be partial."""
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
        for sample in self.attempts():
            if isinstance(sample, Unreadable):
                raise AlongsideError(sample.reason)
            yield sample

    def attempts(self) -> Iterator[Sample | Unreadable]:
        """As going through them, but a missing or damaged file stops only the events that need it."""
        from alongside.intent.sampler import Sampler  # which needs PyAV

        for name, events in groupby(self.events, lambda event: event.recording):
            left, is_suspect = deque(events), False
            while left:
                batch, is_suspect = [left[0]] if is_suspect else list(left), False
                try:
                    if name not in self._samplers:
                        self._samplers[name] = Sampler(self._recording(name), self.task, self.inputs)
                    for sample in self._samplers[name].samples(batch):
                        left.popleft()
                        yield sample
                except AlongsideError as error:
                    # The damaged frame may be one that only a later event needs, so this one is tried alone.
                    if not (is_suspect := len(batch) > 1):
                        yield Unreadable(left.popleft(), str(error))

    def unseen(self) -> Iterator[Sample]:
        """With speech and gaze alone. Where there is no video, frames are taken to come at RATE."""
        from alongside.intent.surroundings import Surroundings

        for name, grouped in groupby(self.events, lambda event: event.recording):
            recording, events = self._recording(name), list(grouped)
            times = {event.frame: event.frame / RATE for event in events}
            if not self.missing_video(events[0]):
                from alongside.intent.footage import Footage

                with suppress(AlongsideError):
                    footage = Footage(recording, self.task)
                    times.update((frame, footage.time_of(footage.shown_for(frame))) for frame in [*times])
            surroundings = Surroundings(recording, self.task, self.inputs)
            yield from (Sample(one, surroundings.moment(times[one.frame], one.key)) for one in events)

    def schooling(self) -> Schooling:
        """Of a model that learns from them."""
        recordings = sorted({event.recording for event in self.events if event.label})
        return Schooling(task=self.task.name, inputs=self.inputs, recordings=tuple(recordings))

    def _recording(self, name: str) -> "Recording":
        from alongside.intent.recordings import Recording  # scoring is spared the import of Polars

        return Recording(self.data / "recordings" / name)


def _place(event: Event) -> tuple[str, int]:
    return event.recording, event.frame
