"""A VRS file's pictures and sound as an MP4 file: upright, at a steady rate, and on the timeline."""

from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alongside.capture.aria.vrs import Vrs
from alongside.capture.aria.wearer import Wearer
from alongside.capture.encoding import add_h264, nearest, open_output
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.world.arrays import Floats

with needing("aria", "Writing video"):
    import av

LONGEST = 12 * 3600  # s


def frames_at(wearer: Wearer, rate: float) -> tuple[Floats, list[int]]:
    """Steady times from the timeline's start to the last frame, and the frame nearest to each."""
    shot = wearer.clock.to_timeline(wearer.needs(wearer.vrs, "VRS file").frame_times)
    if not 0 <= shot[-1] <= LONGEST:
        raise AlongsideError(f"The video of {wearer.name} ends at {shot[-1]:.0f} s. Check its start.")
    times = np.arange(round(shot[-1] * rate) + 1) / rate
    return times, nearest(shot, times)


def write_movie(wearer: Wearer, path: Path) -> None:
    vrs = wearer.needs(wearer.vrs, "VRS file")
    rate = max(round(vrs.frame_rate), 1)
    times, numbers = frames_at(wearer, rate)
    with open_output(path) as movie:
        movie.metadata["description"] = str(np.round(wearer.clock.to_own(times) * 1e9).astype(int).tolist())
        video = add_h264(movie, (vrs.camera.size, vrs.camera.size), rate)
        audio = movie.add_stream("aac", vrs.sound_rate, layout="mono") if vrs.sound_rate else None
        gain = _gain(vrs) if audio else 1
        for count, number in enumerate(numbers):
            picture = av.VideoFrame.from_ndarray(vrs.picture(number), "rgb24")
            picture.pts = count
            movie.mux(video.encode(picture))
            if audio and count % rate == 0:
                ticks = np.arange(
                    count * audio.rate // rate, min(count + rate, len(times)) * audio.rate // rate
                )
                sound = gain * _sound_at(vrs, wearer.clock.to_own(ticks / audio.rate))
                block = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
                block.sample_rate, block.pts, block.time_base = (
                    audio.rate,
                    int(ticks[0]),
                    Fraction(1, audio.rate),
                )
                movie.mux(audio.encode(block))
        movie.mux(video.encode())
        if audio:
            movie.mux(audio.encode())


def _sound_at(vrs: Vrs, own: Floats) -> NDArray[np.float32]:
    """The mean of the microphones, and silence where none recorded."""
    time, samples = vrs.sound(own[0] - 0.01, own[-1] + 0.01)
    if not len(time):
        return np.zeros(len(own), np.float32)
    rows = np.array(nearest(time, own))
    return np.asarray(samples.mean(1)[rows] * (np.abs(time[rows] - own) < 0.001), np.float32)


def _gain(vrs: Vrs) -> float:
    """The gain that brings the loudest moment near full scale. Speech fills little of the range."""
    starts = np.arange(vrs.frame_times[0] - 1, vrs.frame_times[-1] + 1, 10)
    peak = max(np.abs(vrs.sound(start, start + 10).samples.mean(1)).max(initial=0) for start in starts)
    return 0.9 / max(float(peak), 1e-6)
