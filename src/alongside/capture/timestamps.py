"""When each frame of a video is shown, and where decoding can start."""

from collections.abc import Iterable
from itertools import dropwhile, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from av import Packet, VideoStream
    from av.container import InputContainer

MOST_REORDERING = 16  # frames by which H.264 and HEVC may store a frame out of display order
IN_STORED_ORDER = ("avi", "asf")  # containers that do not say when a frame is shown


class Timestamps(NamedTuple):
    """Rising timestamps of all frames and of the key frames, in the stream's time base."""

    frames: NDArray[np.int64]
    keys: NDArray[np.int64]  # may be a few frames early
    lag: int = 0  # frames by which the decoder trails, where the stamps are in the stored order


def read_timestamps(container: "InputContainer", stream: "VideoStream", path: Path) -> Timestamps:
    from av import FFmpegError

    lag = stream.codec_context.reorder_depth if container.format.name in IN_STORED_ORDER else 0
    try:
        if "mp4" in container.format.name and len(stream.index_entries) > 4 * MOST_REORDERING:
            if steady := _from_table(container, stream):
                return steady
            container.seek(stream.index_entries[0].timestamp, stream=stream)
        packets = [
            (stamp, packet.is_keyframe, packet.is_discard)
            for packet in dropwhile(lambda packet: not packet.is_keyframe, container.demux(stream))
            if (stamp := packet.dts if lag else packet.pts) is not None
        ]
    except FFmpegError as error:
        raise AlongsideError(f"{path} is damaged ({error.strerror}). Copy or export it again.") from error
    # What is shown before the first key frame refers to frames that were cut off.
    frames = [stamp for stamp, _, hidden in packets if not hidden and stamp >= packets[0][0]]
    if not frames:
        raise AlongsideError(f"{path} has no frames with times. Export it again as MP4.")
    return Timestamps(np.sort(frames), np.sort([stamp for stamp, is_key, _ in packets if is_key]), lag)


def _from_table(container: "InputContainer", stream: "VideoStream") -> Timestamps | None:
    """Read the times from an MP4 file's index, which spares reading the file. None for a variable rate."""
    entries = [(entry.timestamp, entry.flags) for entry in stream.index_entries]
    decoded, flags = np.array(entries).T
    is_key, is_hidden = flags & 1 > 0, flags & 2 > 0
    steps = np.unique(np.diff(decoded))
    if len(steps) > 1 or not is_key[0]:
        return None
    head = list(islice(container.demux(stream), int(is_hidden.argmin()) + MOST_REORDERING + 1))
    container.seek(int(decoded[-MOST_REORDERING - 1]), stream=stream)
    first, last = _shown(head), _shown(container.demux(stream))
    if not (first and last) or min(first) < (head[0].pts or 0):
        return None
    frames = min(first) + steps[0] * np.arange(np.count_nonzero(~is_hidden))
    if max(last) != frames[-1] or not np.isin(first + last, frames).all():
        return None
    return Timestamps(frames, decoded[is_key] + (head[0].pts or 0) - decoded[0])


def _shown(packets: Iterable["Packet[VideoStream]"]) -> list[int]:
    return [packet.pts for packet in packets if packet.pts is not None and not packet.is_discard]
