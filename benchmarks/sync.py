"""Sync by sound: accuracy, speed and memory beside three peers, and false accepts.

See docs/benchmarks/capture.md.

    python benchmarks/sync.py long FOLDER [--minutes 180] [--suffix m4a] [--peers FOLDER_OF_VENVS]
    python benchmarks/sync.py rooms FOLDER
    python benchmarks/sync.py unrelated FOLDER

The peers need ffmpeg, and syncstart 21 GB of memory for 30 minutes.
Speech comes from espeak-ng, which reads the manual's words in random order. Inputs are kept in FOLDER.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from time import perf_counter

import av
import numpy as np

from alongside.capture.audio import read_sound
from alongside.capture.sync import synchronise
from alongside.errors import AlongsideError

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from sounding import RATE, babble, in_room, music, recorded, write_sound  # noqa: E402

OFFSET, PPM = 37.3125, 50
AUDALIGN = """
import sys, audalign
found = audalign.align_files(*sys.argv[1:], recognizer=audalign.CorrelationRecognizer())
print({name: shift for name, shift in found.items() if isinstance(shift, (int, float))})
"""
# A child inherits its parent's peak memory, so a small process starts each command.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, file=sys.stderr)
"""


def speech(seconds, seed, folder):
    path = folder / "speech.wav"
    words = re.findall(r"\b[a-z]{2,}\b", (ROOT / "docs/planner.md").read_text())
    text = " ".join(np.random.default_rng(seed).choice(words, int(4 * seconds) + 9))
    subprocess.run(["espeak-ng", "-w", path, "--stdin"], input=text.encode(), check=True)
    return read_sound(path, RATE, 0, seconds)


def long_pair(folder, minutes, suffix):
    """A at 48 kHz and B at 44.1 kHz, each in its own room, with noise 10 dB down."""
    paths = [folder / f"{name}{minutes}.{suffix}" for name in "ab"]
    if paths[1].exists():
        return paths
    source = np.concatenate([speech(60, seed, folder) for seed in range(minutes + 2)])
    recorders = [(0, 0, 48_000, ((0, 1), (0.023, 0.4))), (OFFSET, PPM, 44_100, ((0, 1), (0.041, 0.6)))]
    for number, (path, (offset, ppm, rate, echoes)) in enumerate(zip(paths, recorders, strict=True)):
        with av.open(str(path), "w") as output:
            stream = output.add_stream(output.default_audio_codec, rate, layout="mono")
            for minute in range(minutes):
                start = offset + 60 * minute * (1 + ppm / 1e6)
                first = max(int(start) - 1, 0)
                room = in_room(source[first * RATE : (first + 63) * RATE], echoes, 0.5, number)
                sound = recorded(room, start - first, 60, ppm=ppm, rate=rate, snr=10, seed=[number, minute])
                frame = av.AudioFrame.from_ndarray(0.5 * sound[None].astype("f4"), "flt", "mono")
                frame.sample_rate = rate
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
    return paths


def measure(name, *command):
    started = perf_counter()
    done = subprocess.run([sys.executable, "-c", MEASURE, *map(str, command)], capture_output=True, text=True)
    cpu, megabytes = map(float, done.stderr.split())
    print(f"{name}: {perf_counter() - started:.2f} s, {cpu:.2f} CPU s, {megabytes:.0f} MB", flush=True)
    return done.stdout


def long(options):
    a, b = long_pair(options.folder, options.minutes, options.suffix)
    found = json.loads(
        measure("alongside", sys.executable, "-m", "alongside", "capture", "sync", a, b, "--json")
    )
    ends = np.array([0, 60 * options.minutes])
    errors = found["offset_s"] - OFFSET + ends * (found["drift_ppm"] - PPM) / 1e6
    print(f"  worst error {1000 * np.abs(errors).max():.4f} ms, {len(found['jumps'])} jumps")
    peers = {
        "syncstart": ["syncstart", a, b, "--take", ends[1], "--show", "--quiet"],
        "audalign": ["python", "-c", AUDALIGN, a, b],
        "audio-offset-finder": ["audio-offset-finder", "--find-offset-of", b, "--within", a, "--json"],
    }
    os.environ.pop("PYTHONPATH", None)
    for name, (program, *arguments) in peers.items() if options.peers else ():
        print(" ", measure(name, options.peers / name / "bin" / program, *arguments).strip()[-120:])


def found_offset(folder, first, second):
    try:
        paths = (write_sound(folder / name, 0.5 * one) for name, one in (("1.wav", first), ("2.wav", second)))
        return synchronise(*paths)[1].clock.offset_s
    except AlongsideError:
        return None


def rooms(options):
    """Each microphone has up to three echoes of 3 to 120 ms, from 0.2 to 1.8 times the direct sound."""
    counts, source = Counter(), speech(70, options.seed, options.folder)
    for seed in range(options.seed, options.seed + options.pairs):
        rng, kind = np.random.default_rng(seed), ("A's room", "B's room", "both rooms")[seed % 3]
        heard = []
        for own in "AB":
            echoes = [(0, 1), *rng.uniform((0.003, 0.2), (0.12, 1.8), (rng.integers(1, 4), 2))]
            is_dry = kind != "both rooms" and not kind.startswith(own)
            heard.append(source if is_dry else in_room(source, echoes, rng.uniform(0, 3), [seed, ord(own)]))
        start, snr = rng.uniform(0, 25), rng.uniform(0, 20, 2)
        first = recorded(heard[0], 0, 60, snr=snr[0], seed=[seed, 0])
        second = recorded(heard[1], start, 40, ppm=rng.uniform(-300, 300), snr=snr[1], seed=[seed, 1])
        found = found_offset(options.folder, first, second)
        counts[
            kind, "refused" if found is None else "within 1 ms" if abs(found - start) < 1e-3 else "off"
        ] += 1
    print(*(f"{kind}, {result}: {count}" for (kind, result), count in sorted(counts.items())), sep="\n")


def unrelated(options):
    """From 3 to 30 s against 60 s, with noise 10 to 60 dB down."""
    voice = speech(600, options.seed, options.folder)
    kinds = {
        "one voice, other words": lambda seed: voice[seed % 9 * 65 * RATE :][: 65 * RATE],
        "made-up syllables": lambda seed: babble(65, seed),
        "music of one tempo": lambda seed: music(65, seed),
    }
    for kind, make in kinds.items():
        accepted = 0
        for seed in range(options.seed, options.seed + options.pairs):
            rng = np.random.default_rng(seed)
            seconds, snr = rng.choice([3, 5, 10, 30]), rng.uniform(10, 60)
            first = recorded(make(2 * seed), 0, 60, snr=snr, seed=[seed, 0])
            second = recorded(make(2 * seed + 1), rng.uniform(0, 30), seconds, snr=snr, seed=[seed, 1])
            accepted += found_offset(options.folder, first, second) is not None
        print(f"{kind}: {accepted} of {options.pairs} accepted", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("part", choices=["long", "rooms", "unrelated"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--suffix", default="wav")
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--pairs", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    {"long": long, "rooms": rooms, "unrelated": unrelated}[arguments.part](arguments)
