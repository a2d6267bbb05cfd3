"""Decoding the frames with given numbers exactly, without decoding the whole video."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import chain, dropwhile, groupby, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from alongside.capture.media import open_media, start_of
from alongside.capture.timestamps import MOST_REORDERING, read_timestamps
from alongside.capture.video import Frame, video_stream
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from av import Packet, VideoFrame, VideoStream

    Packets = Iterator[Packet[VideoStream]]
    Numbered = Iterator[tuple[int, VideoFrame]]

MOST_DECODERS = 8
AHEAD = 6  # frames that each decoder may hold ready
FALLBACKS = 4  # key frames to go back, as a seek may overshoot and a picture may need earlier ones


class FrameIndex:
    """Random access to a video's frames. Frame n is the nth that is shown, even at a variable rate."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_media(path) as container:
            stream = video_stream(container, path)
            self._stamps, self._keys, self._lag = read_timestamps(container, stream, path)
            self.times = self._stamps * float(stream.time_base or 0) - start_of(container)

    def __len__(self) -> int:
        return len(self._stamps)

    def pick(self, numbers: Iterable[int]) -> Generator[Frame, None, None]:
        """Yield these frames in rising order, each once. Groups of pictures are decoded in parallel."""
        wanted = sorted(set(map(int, numbers)))
        for number in (number for number in wanted if not 0 <= number < len(self)):
            raise AlongsideError(f"{self.path} has {len(self)} frames, so no frame {number}.")
        runs = [list(run) for _, run in groupby(wanted, self._key_of)]
        cores = min(os.cpu_count() or 1, MOST_DECODERS)
        # Long runs would wait for each other, so there one decoder gets all the threads.
        count = min(cores, len(runs)) if len(wanted) <= 2 * AHEAD * len(runs) else 1
        with ExitStack() as stack:
            decoders = []
            for decoder in range(count):
                frames = stack.enter_context(closing(self._decode(runs[decoder::count], cores // count)))
                decoders.append((frames, thread := ThreadPoolExecutor(1)))
                stack.callback(thread.shutdown, cancel_futures=True)
            coming = deque[Future[Frame]]()
            for frames, thread in (decoders[turn % count] for turn, run in enumerate(runs) for _ in run):
                coming.append(thread.submit(frames.__next__))
                if len(coming) > AHEAD * count:
                    yield coming.popleft().result()
            while coming:
                yield coming.popleft().result()

    def _latest_start(self, number: int) -> int:
        return int(self._stamps[max(number - MOST_REORDERING, 0) if self._lag else number])

    def _key_of(self, number: int) -> int:
        return max(int(self._keys.searchsorted(self._latest_start(number), "right")) - 1, 0)

    def _decode(self, runs: list[list[int]], threads: int) -> Generator[Frame, None, None]:
        from av import FFmpegError

        with open_media(self.path) as container:
            stream = video_stream(container, self.path)
            stream.codec_context.thread_count = threads
            before_all = int(self._keys[0] - 1 / (stream.time_base or 1))
            for left in map(deque, runs):
                keys = self._keys[: self._key_of(left[0]) + 1][::-1][:FALLBACKS].tolist()
                for start in [self._latest_start(left[0]), *keys, before_all][: FALLBACKS + 1]:
                    with suppress(FFmpegError):
                        container.seek(start, stream=stream)
                        packets = dropwhile(lambda packet: not packet.is_keyframe, container.demux(stream))
                        yield from self._take(left, stream, packets)
                    if not left:
                        break
                else:
                    raise AlongsideError(f"{self.path} is damaged at frame {left[0]}. Copy it again.")

    def _take(self, left: deque[int], stream: "VideoStream", packets: "Packets") -> Iterator[Frame]:
        """Yield the wanted frames that these packets give, and remove their numbers from `left`."""
        for number, picture in self._counted(packets) if self._lag else self._stamped(left, stream, packets):
            if number == left[0] and not picture.is_corrupt:
                yield Frame(left.popleft(), float(self.times[number]), picture)
            if not left or number >= left[0]:
                return

    def _stamped(self, numbers: deque[int], stream: "VideoStream", packets: "Packets") -> "Numbered":
        """Number the decoded frames by their presentation timestamps."""
        wanted = {int(self._stamps[number]): number for number in numbers}
        for packet in _needed(set(wanted), stream, packets):
            for picture in stream.codec_context.decode(packet):
                if picture.pts in wanted:
                    yield wanted[picture.pts], picture

    def _counted(self, packets: "Packets") -> "Numbered":
        """Number the frames by counting: frame n leaves the decoder as packet n + lag enters it."""
        number = None
        for picture in (picture for packet in packets for picture in packet.decode()):
            if picture.dts is not None:
                number = int(self._stamps.searchsorted(picture.dts)) - self._lag
            elif number is None:
                number = max(len(self) - self._lag, 0)
            else:
                number += 1
            yield number, picture


def _needed(
    stamps: set[int], stream: "VideoStream", packets: "Packets"
) -> Iterator["Packet[VideoStream] | None"]:
    """Yield the packets up to the last with one of `stamps`, and then None, which flushes the decoder."""
    first = next(packets, None)
    if first is None or first.pts is None or first.pts > min(stamps):
        return
    codec = stream.codec_context
    for packet in takewhile(lambda packet: packet.size, chain([first], packets)):
        # In H.264 nothing refers to a frame that says so. With HEVC's temporal layers, something may.
        codec.skip_frame = "NONREF" if codec.name == "h264" and packet.pts not in stamps else "DEFAULT"
        yield packet
        if not packet.is_discard:
            stamps -= {packet.pts}
        if not stamps:
            break
    yield None
