"""A video's frames in order, upright, and with their own times."""

import re
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.capture.media import FFmpegError, open_media, start_of
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

Pixels = NDArray[np.uint8]  # (height, width, 3) in RGB, or (height, width) in grey
Size = tuple[int, int]  # width, height

SHORTFALL = 0.5  # s by which an intact video's last frame may end before the time that its header gives


class Frame(NamedTuple):
    """Decoded, but not yet converted, which can take as long again."""

    number: int  # from 0, in the order shown
    time: float
    picture: "VideoFrame"

    @property
    def size(self) -> Size:
        return self._turned((self.picture.width, self.picture.height))

    def size_within(self, longest: int) -> Size:
        """Its size, shrunk if need be so that neither side is longer."""
        width, height = self.size
        factor = min(longest / max(width, height), 1)
        return max(round(width * factor), 1), max(round(height * factor), 1)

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


def count_frames(path: Path) -> int | None:
    """From the header, so an estimate."""
    with open_media(path) as container:
        stream = video_stream(container, path)
        return stream.frames or round(_duration(container, stream) * float(stream.average_rate or 0)) or None


def read_frames(
    path: Path, fps: float | None = None, on_damage: Callable[[str], object] | None = None
) -> Generator[Frame]:
    """`fps` replaces the file's times. Damage is an error unless `on_damage` takes the news of it."""

    def damaged(how: str) -> None:
        if on_damage is None or not shown:
            raise AlongsideError(f"{path} {how}. Copy or export it again.")
        on_damage(f"{path} {how}.")

    with open_media(path) as container:
        stream, start = video_stream(container, path), start_of(container)
        if not fps and container.format.name == "avi" and stream.codec_context.has_b_frames:
            fps = float(stream.average_rate or 0)  # its stamps are in the order stored, not that shown
        shown, lost, time, end = 0, 0, 0.0, 0.0
        for picture in _pictures(container, stream):
            if picture is None or picture.is_corrupt:
                lost += 1
                continue
            if picture.pts is None and not fps:
                raise AlongsideError(f"{path} has no timestamps. Give its frame rate with --fps (fps=).")
            time = (shown + lost) / fps if fps else picture.time - start
            if picture.pts is not None:
                end = max(end, picture.time - start + picture.duration * float(stream.time_base or 0))
            yield Frame(shown + lost, time, picture)
            shown += 1
        if not shown:
            damaged("has no frame that can be decoded")
        elif end and end < _duration(container, stream) - SHORTFALL:
            damaged(f"is cut off or damaged after {time:.2f} s")
        elif lost:
            damaged(f"is damaged: {lost:,} of its frames cannot be decoded")


def _pictures(container: "InputContainer", stream: "VideoStream") -> Iterator["VideoFrame | None"]:
    """None stands for a frame that is lost."""
    try:
        for packet in container.demux(stream):
            try:
                yield from [None] if packet.is_corrupt else packet.decode()
            except FFmpegError:
                yield None
    except FFmpegError:
        yield None


def _duration(container: "InputContainer", stream: "VideoStream") -> float:
    """What the header promises of the video, in seconds, or 0. The sound may last longer."""
    if container.format.name == "avi" and stream.average_rate:  # whose duration shrinks with the file
        return float(stream.frames / stream.average_rate)
    if stream.duration:
        return stream.duration * float(stream.time_base or 0)
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):  # Matroska
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) - start_of(container)
    return 0.0
