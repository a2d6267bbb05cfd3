"""A video's frames in order, upright, and with their own times."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.capture.media import open_media, start_of
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

Pixels = NDArray[np.uint8]  # (height, width, 3) in RGB, or (height, width) in grey
Size = tuple[int, int]  # width, height


class Frame(NamedTuple):
    """Decoded, but not yet converted, which can take as long again."""

    number: int  # from 0, in the order shown
    time: float
    picture: "VideoFrame"

    @property
    def size(self) -> Size:
        return self._turned((self.picture.width, self.picture.height))

    def pixels(self, size: Size | None = None, *, grey: bool = False) -> Pixels:
        width, height = self._turned(size or self.size)
        stored = self.picture.to_ndarray(
            width=width, height=height, format="gray" if grey else "rgb24", interpolation="AREA"
        )
        return np.ascontiguousarray(np.rot90(stored, self._quarter_turns), np.uint8)

    @property
    def _quarter_turns(self) -> int:
        return round(self.picture.rotation / 90)

    def _turned(self, size: Size) -> Size:
        return (size[1], size[0]) if self._quarter_turns % 2 else size


def video_stream(container: "InputContainer", path: Path) -> "VideoStream":
    if not container.streams.video:
        raise AlongsideError(f"{path} has no video. Give a video file.")
    stream = container.streams.video[0]
    stream.thread_type = "AUTO"
    return stream


def read_frames(path: Path) -> Iterator[Frame]:
    with open_media(path) as container:
        start = start_of(container)
        for number, picture in enumerate(container.decode(video_stream(container, path))):
            yield Frame(number, picture.time - start, picture)
