"""A video's frames in order, upright, and with their own times."""

import re
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.capture.media import FFmpegError, display_matrix, open_media, start_of
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

Pixels = NDArray[np.uint8]  # (height, width, 3) in RGB, or (height, width) in grey
Size = tuple[int, int]  # width, height

SHORTFALL = 0.5  # s by which an intact video's last frame may end before the time that its header gives


class Frame(NamedTuple):
    """A decoded frame. Its pixels are converted only on request, which can take as long as decoding."""

    number: int  # from 0, in the order shown
    time: float
    picture: "VideoFrame"

    @property
    def size(self) -> Size:
        return self.turned((self.picture.width, self.picture.height))

    def size_within(self, longest: int) -> Size:
        """Its size, shrunk if need be so that neither side is longer."""
        width, height = self.size
        factor = min(longest / max(width, height), 1)
        return max(round(width * factor), 1), max(round(height * factor), 1)

    def pixels(self, size: Size | None = None, *, grey: bool = False) -> Pixels:
        width, height = self.turned(size or self.size)
        stored = self.picture.to_ndarray(
            width=width, height=height, format="gray" if grey else "rgb24", interpolation="AREA"
        )
        return np.ascontiguousarray(self.upright(stored), np.uint8)

    def upright(self, stored: NDArray[Any]) -> NDArray[Any]:
        """Rotate and mirror a stored picture as a player does. The first two axes are rows and columns."""
        transposed, across, down = self._orientation
        return (stored.swapaxes(0, 1) if transposed else stored)[::down, ::across]

    def turned(self, size: Size) -> Size:
        """From a stored picture's size to the upright one's, or back."""
        return (size[1], size[0]) if self._orientation[0] else size

    @property
    def _orientation(self) -> tuple[bool, int, int]:
        """Whether the picture is transposed, and the signs of x and y. An angle cannot express a mirror."""
        a, b, c, d = display_matrix(self.picture)
        transposed = abs(b) + abs(c) > abs(a) + abs(d)
        across, down = (c, b) if transposed else (a, d)
        return transposed, -1 if across < 0 else 1, -1 if down < 0 else 1


def video_stream(container: "InputContainer", path: Path) -> "VideoStream":
    if not (stream := next(_video_streams(container), None)):
        raise AlongsideError(f"{path} has no video. Give a video file.")
    stream.thread_type = "AUTO"
    return stream


def has_video(path: Path) -> bool:
    with open_media(path) as container:
        return any(_video_streams(container))


def count_frames(path: Path) -> int | None:
    """Estimate the number of frames from the file's header."""
    with open_media(path) as container:
        stream = video_stream(container, path)
        return stream.frames or round(_duration(container, stream) * float(stream.average_rate or 0)) or None


def read_frames(
    path: Path, fps: float | None = None, on_damage: Callable[[str], object] | None = None
) -> Generator[Frame]:
    """`fps` replaces the file's times. Damage raises an error, or is described to `on_damage` if given."""

    def damaged(how: str) -> None:
        if on_damage is None or number < 0:
            raise AlongsideError(f"{path} {how}. Copy or export it again.")
        on_damage(f"{path} {how}.")

    with open_media(path) as container:
        stream, start = video_stream(container, path), start_of(container)
        number, latest, end, damaged_at = -1, 0.0, 0.0, None
        for picture in _pictures(container, stream):
            if picture is None or picture.is_corrupt:
                damaged_at = latest if damaged_at is None else damaged_at
                continue
            if picture.pts is None and not fps:
                raise AlongsideError(f"{path} has no timestamps. Give its frame rate with --fps (fps=).")
            own = latest if picture.pts is None else picture.time - start
            # Lost frames keep their numbers, and only the times tell how many they were.
            number += 1 if damaged_at is None else max(round((own - latest) * (stream.average_rate or 0)), 1)
            latest = max(latest, own)
            end = latest and latest + picture.duration * float(stream.time_base or 0)
            yield Frame(number, number / fps if fps else own, picture)
        if number < 0:
            damaged("has no frame that can be decoded")
        elif end and end < _duration(container, stream) - SHORTFALL:
            damaged(f"is cut off or damaged after {latest:.2f} s")
        elif damaged_at is not None:
            damaged(f"is damaged after {damaged_at:.2f} s, and some frames cannot be decoded")


def _video_streams(container: "InputContainer") -> Iterator["VideoStream"]:
    """All but a sound file's cover picture, which FFmpeg counts as a video stream."""
    return (one for one in container.streams.video if not one.disposition & one.disposition.attached_pic)


def _pictures(container: "InputContainer", stream: "VideoStream") -> Iterator["VideoFrame | None"]:
    """Yield the decoded pictures, and None for each damaged part."""
    is_reordered = container.format.name == "avi" and stream.codec_context.has_b_frames
    stamps: list[int] = []
    try:
        for packet in container.demux(stream):
            try:
                for picture in [None] if packet.is_corrupt else packet.decode():
                    if picture and is_reordered:
                        _restamp(picture, stamps)
                    yield picture
            except FFmpegError:
                yield None
    except FFmpegError:
        yield None


def _restamp(picture: "VideoFrame", stamps: list[int]) -> None:
    """Give a picture its display time. AVI stamps frames in stored order, which B-frames change."""
    guess = 2 * stamps[-1] - stamps[-2] if len(stamps) > 1 else sum(stamps) + 1  # the last few have none
    stamps[1:] = [*stamps[1:][-1:], guess if picture.dts is None else picture.dts]
    picture.pts = stamps[-1] - stamps[0]


def _duration(container: "InputContainer", stream: "VideoStream") -> float:
    """The video's duration by the header, in seconds, or 0 if unknown. The sound may last longer."""
    if container.format.name == "avi" and stream.average_rate:  # whose duration shrinks with the file
        return float(stream.frames / stream.average_rate)
    if stream.duration:
        return stream.duration * float(stream.time_base or 0)
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):  # Matroska
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) - start_of(container)
    return 0.0
