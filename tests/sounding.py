"""Made-up sounds, rooms and recorders with known clocks."""

from fractions import Fraction

import av
import numpy as np
from scipy import signal

RATE = 16_000


def babble(seconds, seed):
    """One voice's syllables: a gliding pitch and some breath, through two resonances, with pauses."""
    rng, parts, count = np.random.default_rng(seed), [], 0
    while count < seconds * RATE:
        length = int(rng.uniform(0.1, 0.35) * RATE)
        cycles = np.cumsum(np.linspace(*rng.uniform(100, 140, 2), length)) / RATE
        sound = np.diff(np.floor(cycles), prepend=0) + 0.02 * rng.standard_normal(length)
        for formant in (rng.uniform(300, 900), rng.uniform(1000, 2600)):
            sound = signal.lfilter([1], [1, -1.9 * np.cos(2 * np.pi * formant / RATE), 0.9025], sound)
        parts += [0.1 * sound / sound.std() * np.hanning(length), np.zeros(int(rng.exponential(0.08) * RATE))]
        count += length + len(parts[-1])
    return np.concatenate(parts)[: int(seconds * RATE)]


def music(seconds, seed):
    """The same drum on each beat, under notes that do not repeat."""
    rng, time = np.random.default_rng(seed), np.arange(RATE // 2) / RATE
    drum = 0.2 * rng.standard_normal(len(time)) * np.exp(-40 * time)
    notes = (
        sum(np.sin(2 * np.pi * pitch * overtone * time) / overtone for overtone in range(1, 7))
        for pitch in 220 * 2 ** (rng.integers(0, 24, int(2 * seconds)) / 12)
    )
    return np.concatenate([drum + 0.05 * note * np.exp(-4 * time) for note in notes])


def in_room(sound, echoes=((0, 1),), tail=0.0, seed=0):
    """`echoes` are delays and amplitudes, and `tail` the energy of a reverberation of 0.6 s."""
    time = np.arange(int(0.6 * RATE)) / RATE
    response = np.random.default_rng(seed).standard_normal(len(time)) * np.exp(-11.5 * time) * (time > 0.003)
    response *= np.sqrt(tail / np.square(response).sum())
    for delay, amplitude in echoes:
        response[round(delay * RATE)] += amplitude
    return signal.oaconvolve(sound, response / np.linalg.norm(response))[: len(sound)]


def recorded(sound, start, seconds, *, ppm=0.0, rate=RATE, snr=20.0, seed=0):
    """What a recorder holds whose time t is the sound's `start + t (1 + ppm / 1e6)`."""
    first = int(start * RATE)
    fine = signal.resample_poly(sound[first : first + int(seconds * 1.002 * RATE) + 9].astype("f4"), 4, 1)
    places = (start + np.arange(round(seconds * rate)) / rate * (1 + ppm / 1e6)) * RATE - first
    heard = np.interp(4 * places, np.arange(len(fine)), fine)
    return heard + heard.std() * 10 ** (-snr / 20) * np.random.default_rng(seed).standard_normal(len(heard))


def write_sound(path, sound, rate=RATE):
    """`sound` is (samples,) or (2, samples), and the suffix chooses the codec."""
    with av.open(str(path), "w") as output:
        layout = "stereo" if sound.ndim == 2 else "mono"
        encode_sound(output, output.add_stream(output.default_audio_codec, rate, layout=layout), sound)
    return path


def encode_sound(output, stream, sound, delay=0.0):
    frame = av.AudioFrame.from_ndarray(
        np.atleast_2d(sound).astype("f4").clip(-1, 1), "fltp", stream.layout.name
    )
    frame.sample_rate, frame.time_base, frame.pts = (
        stream.rate,
        Fraction(1, stream.rate),
        round(delay * stream.rate),
    )
    output.mux(stream.encode(frame) + stream.encode(None))


def write_video(path, times, sound=None, *, sound_delay=0.0, rotation=0, began=None, aspect=1):
    """Each frame shows its number, as 12 bars of black or white from left to right once upright."""
    with av.open(str(path), "w", options={"movflags": "+faststart", "max_interleave_delta": "0"}) as output:
        output.metadata.update({"creation_time": began} if began else {})
        video = output.add_stream("h264", 30, options={"preset": "veryfast", "g": "30"})
        video.width, video.height = (32, 96) if rotation % 180 else (96, 32)
        video.codec_context.time_base = Fraction(1, 30_000)
        video.codec_context.sample_aspect_ratio = Fraction(aspect)
        video.set_display_rotation(rotation)
        if sound is not None:
            encode_sound(output, output.add_stream("aac", RATE, layout="mono"), sound, sound_delay)
        for number, time in enumerate(times):
            bars = np.tile(np.repeat(255 * (number >> np.arange(12) & 1), 8), (32, 1)).astype("u1")
            frame = av.VideoFrame.from_ndarray(np.rot90(bars, -rotation // 90).copy(), "gray")
            frame.pts, frame.time_base = round(time * 30_000), Fraction(1, 30_000)
            output.mux(video.encode(frame))
        output.mux(video.encode(None))
    return path


def numbers_shown(path):
    with av.open(str(path)) as container:
        rows = [frame.to_ndarray(format="gray")[16, 4::8] for frame in container.decode(video=0)]
    return (np.array(rows) > 127) @ (1 << np.arange(12))
