"""A recording's sound, as one channel at a chosen rate."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alongside.capture.media import open_media, start_of
from alongside.errors import AlongsideError

Sound = NDArray[np.float32]  # (samples,), from -1 to 1


def read_sound(path: Path, rate: int, start: float, end: float) -> Sound:
    """The sound from `start` to `end` in seconds, with silence where the file has none."""
    from av import AudioResampler

    sound = np.zeros(round((end - start) * rate), np.float32)
    with open_media(path) as container:
        if not container.streams.audio:
            raise AlongsideError(f"{path} has no sound. Give a recording that has.")
        zero, resampler = start_of(container) + start, AudioResampler("flt", "mono", rate)
        container.seek(round(max(zero - 1, 0) * 1e6))  # a decoder needs some sound before what it gives
        for stored in container.decode(audio=0):
            for block in resampler.resample(stored):
                at, samples = round(((block.time or 0) - zero) * rate), block.to_ndarray()[0]
                if at >= len(sound):
                    return sound
                part = samples[max(-at, 0) : len(sound) - at]
                sound[max(at, 0) : max(at, 0) + len(part)] = part
    return sound
