"""Opening a recording. Its time is that which a player shows: seconds from the start of the file."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alongside.errors import AlongsideError
from alongside.extras import needing

with needing("capture", "Reading video or sound"):
    import av
    from av.container import InputContainer
    from av.sidedata.sidedata import SideDataContainer, Type

FFmpegError, VideoFrame = av.FFmpegError, av.VideoFrame


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """Only ever a local file: a name is not taken for a URL, and a playlist can fetch nothing."""
    if not path.is_file():
        raise AlongsideError(f"{path} is no file. Check the path.")
    try:
        container = av.open(f"file:{path}", options={"protocol_whitelist": "file"}, metadata_errors="replace")
    except av.FFmpegError as error:
        raise AlongsideError(
            f"{path} is no recording, or is damaged ({error.strerror}). Copy or export it again."
        ) from error
    with container:
        yield container


def start_of(container: InputContainer) -> float:
    """The file's first timestamp in seconds, which a player shows as time 0."""
    return (container.start_time or 0) / av.time_base


def display_matrix(picture: av.VideoFrame) -> tuple[int, ...]:
    """a, b, c and d: a player shows the stored pixel (x, y) at (a x + c y, b x + d y), up to a scale."""
    # `picture.side_data` would make a reference cycle, so that decoded frames piled up in memory.
    matrix = SideDataContainer(picture).get(Type.DISPLAYMATRIX)  # type: ignore[call-arg]
    return (1, 0, 0, 1) if matrix is None else struct.unpack_from("=2i4x2i", bytes(matrix))
