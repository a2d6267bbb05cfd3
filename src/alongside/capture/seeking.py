"""Exactly the frames with given numbers, without decoding the whole video."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from alongside.capture.media import open_media, start_of
from alongside.capture.video import Frame, video_stream
from alongside.errors import AlongsideError


class FrameIndex:
    """Frame n is the nth that is shown, at any frame rate, steady or not."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_media(path) as container:
            stream = video_stream(container, path)
            packets = [
                (packet.pts, packet.is_keyframe, packet.is_discard)
                for packet in container.demux(stream)
                if packet.pts is not None
            ]
            self._stamps = np.sort([stamp for stamp, _, hidden in packets if not hidden])
            self._keys = np.sort([stamp for stamp, is_key, _ in packets if is_key])
            self.times = self._stamps * float(stream.time_base or 0) - start_of(container)

    def __len__(self) -> int:
        return len(self._stamps)

    def pick(self, numbers: Iterable[int]) -> Iterator[Frame]:
        """In rising order, each once."""
        with open_media(self.path) as container:
            stream = video_stream(container, self.path)
            pictures, reached = container.decode(stream), self._keys[0]
            for number in sorted(set(numbers)):
                if not 0 <= number < len(self):
                    raise AlongsideError(f"{self.path} has {len(self)} frames, so no frame {number}.")
                stamp = self._stamps[number]
                key = self._keys[max(np.searchsorted(self._keys, stamp, "right") - 1, 0)]
                if key > reached:
                    container.seek(int(key), stream=stream)
                    pictures = container.decode(stream)
                picture = next((one for one in pictures if one.pts >= stamp), None)
                if picture is None or picture.pts != stamp:
                    raise AlongsideError(f"{self.path} is damaged at frame {number}. Copy it again.")
                reached = stamp
                yield Frame(number, float(self.times[number]), picture)
