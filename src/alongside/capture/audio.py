"""A recording's sound, as one channel at a chosen rate, on the clock that a player shows."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from alongside.capture.media import open_media, start_of
from alongside.errors import AlongsideError

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

Sound = NDArray[np.float32]  # (samples,), from -1 to 1

BLOCK = 1 << 17  # samples handled at once
JITTER = 0.01  # s by which a timestamp may be off without meaning a gap
LONGEST = 48 * 3600  # s


class _Block(NamedTuple):
    began: float  # the timestamp of the unbroken run that it belongs to
    rate: int
    sound: Sound


def read_sound(path: Path, rate: int, start: float, end: float) -> Sound:
    """The sound from `start` to `end` in seconds, with silence where the file has none."""
    sound = np.zeros(round((end - start) * rate), np.float32)
    for at, samples in stream_sound(path, rate, start):
        if at >= len(sound):
            break
        part = samples[: len(sound) - at]
        sound[at : at + len(part)] = part
    return sound


def has_sound(path: Path) -> bool:
    with open_media(path) as container:
        return bool(container.streams.audio)


def stream_sound(path: Path, rate: int, start: float = 0.0) -> Iterator[tuple[int, Sound]]:
    """Yield blocks of sound, each with the index of its first sample after `start`. Damage is skipped."""
    with open_media(path) as container:
        if not container.streams.audio:
            raise AlongsideError(f"{path} has no sound. Give a recording that has.")
        zero = start_of(container) + start
        if start > 1:  # a decoder needs some sound before what it gives
            container.seek(round((zero - 1) * 1e6))
        for (began, _), run in groupby(_blocks(container), key=lambda block: block[:2]):
            at = round((began - zero) * rate)
            for samples in _resampled(run, rate):
                if at > LONGEST * rate:
                    raise AlongsideError(f"{path} runs past {LONGEST // 3600} hours. Cut it into parts.")
                if at + len(samples) > 0:
                    yield max(at, 0), samples[max(-at, 0) :]
                at += len(samples)


def _decoded(container: "InputContainer") -> Iterator["AudioFrame"]:
    from av import FFmpegError
    from av.stream import Discard

    own = container.streams.audio[0]
    for stream in container.streams:  # the pictures are most of a file, and need not be read
        stream.discard = Discard.default if stream.index == own.index else Discard.all
    with suppress(FFmpegError):  # a file that is cut off ends there
        for packet in container.demux(own):
            try:
                frames = packet.decode()
            except FFmpegError:
                continue
            yield from frames


def _blocks(container: "InputContainer") -> Iterator[_Block]:
    """Gather the codec's short frames into blocks. Converting each would take longer than decoding."""
    from av import AudioFifo

    waiting, began, count, form = AudioFifo(), 0.0, 0, (1, "", 0)
    for frame in _decoded(container):
        due, time = began + count / form[0], frame.time
        own_form = (frame.sample_rate, frame.format.name, frame.layout.nb_channels)
        breaks = own_form != form or (time is not None and abs(time - due) > JITTER)
        if (breaks or waiting.samples >= BLOCK) and (gathered := waiting.read()):
            yield _Block(began, form[0], _mixed(gathered))
        if breaks:
            waiting, began, count, form = AudioFifo(), due if time is None else time, 0, own_form
        count += frame.samples
        frame.pts = None
        waiting.write(frame)
    if gathered := waiting.read():
        yield _Block(began, form[0], _mixed(gathered))


def _mixed(frame: "AudioFrame") -> Sound:
    """Mix down to mono. A channel with reversed polarity is inverted first, or it would cancel the rest."""
    count, kind = frame.layout.nb_channels, frame.format.packed.name
    dtype = np.dtype({"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}[kind])
    # Through the planes, since PyAV's own conversion does not take every layout.
    planes = [
        np.frombuffer(cast("bytes", plane), dtype, frame.samples * count // len(frame.planes))
        for plane in frame.planes
    ]
    stored = planes if frame.format.is_planar else planes[0].reshape(-1, count).T
    channels = np.array(stored, np.float32, order="C")
    if dtype.kind != "f":
        channels *= 2.0 ** (1 - 8 * dtype.itemsize)
        if dtype.kind == "u":
            channels -= 1
    elif not np.isfinite(channels).all():
        channels[~np.isfinite(channels)] = 0
    if count == 1:
        return np.asarray(channels[0])
    some = channels[:, ::16].astype(np.float64)
    products = np.einsum("in,jn->ij", some, some)
    power = products.diagonal()
    opposed = products[power.argmax()] < -0.7 * np.sqrt(power * power.max())
    return np.asarray(np.einsum("i,in->n", np.where(opposed, -1, 1).astype(np.float32) / count, channels))


def _resampled(run: Iterator[_Block], rate: int) -> Iterator[Sound]:
    from av import AudioFrame, AudioResampler

    resampler = AudioResampler("flt", "mono", rate, options={"filter_size": "16"}, threads=1)
    for block in run:
        frame = AudioFrame.from_ndarray(block.sound[None], "flt", "mono")
        frame.sample_rate = block.rate
        yield from (np.asarray(one.to_ndarray()[0], np.float32) for one in resampler.resample(frame))
    yield from (np.asarray(one.to_ndarray()[0], np.float32) for one in resampler.resample(None) if one)
