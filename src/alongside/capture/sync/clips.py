"""Re-encoding one recording on another clock."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from heapq import merge
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from alongside.capture.audio import has_sound
from alongside.capture.encoding import add_h264, nearest, open_output, shown_size
from alongside.capture.seeking import FrameIndex
from alongside.capture.sound_buffer import SoundBuffer
from alongside.capture.sync.clock import Times
from alongside.capture.video import Frame

if TYPE_CHECKING:
    from av import AudioFrame, VideoFrame, VideoStream
    from av.container import OutputContainer

RATE = 48_000


def write_clip(
    source: Path,
    frames: FrameIndex | None,
    target: Path,
    source_time: Callable[[Times], Times],
    count: int,
    fps: int,
    advance: Callable[[], None],
) -> None:
    """Write `count` frames and their sound. `source_time` maps the clip's times to the source's."""
    import av

    with ExitStack() as stack:
        output = stack.enter_context(open_output(target))
        pictures: Iterator[VideoFrame] = iter(())
        sounds: Iterator[AudioFrame] = iter(())
        if frames:
            video = _add_video(output, frames, fps)
            pictures = _pictures(frames, source_time(np.arange(count) / fps), video, fps)
        if has_sound(source):
            audio = output.add_stream("aac" if frames else "pcm_s16le", RATE, layout="mono")
            buffer = stack.enter_context(SoundBuffer(source, RATE)).fill()
            sounds = _sounds(buffer, source_time, round(count / fps * RATE))
        for frame in merge(pictures, sounds, key=lambda one: one.time or 0):
            if isinstance(frame, av.VideoFrame):
                output.mux(video.encode(frame))
                advance()
            elif isinstance(frame, av.AudioFrame):
                output.mux(audio.encode(frame))
        output.mux([packet for stream in output.streams.video for packet in stream.encode(None)])
        output.mux([packet for stream in output.streams.audio for packet in stream.encode(None)])


def _add_video(output: "OutputContainer", frames: FrameIndex, fps: int) -> "VideoStream":
    first = next(frames.pick([0]))
    stream = add_h264(output, shown_size(frames.path, first), fps)
    codec, picture = stream.codec_context, first.picture
    if not picture.format.is_rgb:
        codec.colorspace, codec.color_primaries = picture.colorspace, picture.color_primaries
        codec.color_trc = picture.color_trc
    return stream


def _pictures(frames: FrameIndex, times: Times, stream: "VideoStream", fps: int) -> Iterator["VideoFrame"]:
    """Yield the frame nearest to each time. Drift and a variable rate thus repeat or drop some frames."""
    numbers = nearest(frames.times, times)
    picked, shown = frames.pick(numbers), -1
    for place, number in enumerate(numbers):
        if number > shown:
            picture, shown = _upright(next(picked), stream.width, stream.height), number
        picture.pts, picture.time_base = place, Fraction(1, fps)
        yield picture


def _upright(frame: Frame, width: int, height: int) -> "VideoFrame":
    from av import VideoFrame

    across, down = frame.turned((width, height))
    stored = frame.picture.reformat(across, down, "yuv420p", dst_color_range="MPEG").to_ndarray().ravel()
    luma, chroma = np.split(stored, [across * down])
    planes = (luma.reshape(down, across), *chroma.reshape(2, down // 2, across // 2))
    turned = np.concatenate([frame.upright(plane).ravel() for plane in planes])
    return VideoFrame.from_ndarray(turned.reshape(-1, width), "yuv420p")


def _sounds(
    buffer: SoundBuffer, source_time: Callable[[Times], Times], samples: int
) -> Iterator["AudioFrame"]:
    from av import AudioFrame

    for first in range(0, samples, RATE // 2):
        sound = buffer.at(source_time(np.arange(first, min(first + RATE // 2, samples)) / RATE))
        frame = AudioFrame.from_ndarray(sound[None], "flt", "mono")
        frame.sample_rate, frame.pts, frame.time_base = RATE, first, Fraction(1, RATE)
        yield frame
