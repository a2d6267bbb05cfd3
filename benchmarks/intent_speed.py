"""Building samples from a 30-minute video against OpenCV's seeks, and scoring 10,000 answers.

Arguments: a folder that keeps the made-up inputs, and the cases whose names contain any further words.
"""

import json
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import av
import cv2
import numpy as np

from alongside.intent import Samples
from alongside.intent.events import Event, write_events
from alongside.intent.recordings import Recording
from alongside.intent.tasks import HANDOVER, JOINT_ATTENTION, RATE

FRAMES, CLIP = 30 * 60 * RATE, 250
# Events, and the minutes that they lie in, at the rates of CoMind's Table S7. Dense is the highest rate with
# context frames, over a fifth of the video, as OpenCV needs minutes for the whole.
CASES = {"sparse": (HANDOVER, 7, 30), "dense": (HANDOVER, 21, 6), "single frames": (JOINT_ATTENTION, 105, 30)}


def write_video(path, interval):
    """A panning texture in H.264 with B-frames. One clip is encoded, and its packets are repeated."""
    path.parent.mkdir(parents=True)
    (width, height), rng, clip = HANDOVER.size, np.random.default_rng(0), path.with_name("clip.mp4")
    coarse = rng.integers(0, 256, (90, 180, 3), np.uint8)
    texture = cv2.resize(coarse, (width + 2 * CLIP, height + CLIP), interpolation=cv2.INTER_CUBIC)
    with av.open(clip, "w") as file:
        options = {"preset": "veryfast", "g": str(interval), "sc_threshold": "0"}
        stream = file.add_stream("h264", RATE, options, width=width, height=height)
        for at in range(CLIP // interval * interval):
            view = texture[at : at + height, 2 * at : 2 * at + width].copy()
            file.mux(stream.encode(av.VideoFrame.from_ndarray(view)))
        file.mux(stream.encode())
    with av.open(clip) as source, av.open(path, "w") as file:
        stream = file.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux() if packet.size]
        for number in range(FRAMES):
            turn, at = divmod(number, len(packets))
            old, new = packets[at], av.Packet(bytes(packets[at]))
            shift = round(turn * len(packets) / RATE / old.time_base)
            new.pts, new.dts, new.duration = old.pts + shift, old.dts + shift, old.duration
            new.stream, new.time_base, new.is_keyframe = stream, old.time_base, old.is_keyframe
            file.mux(new)


def by_opencv(path, frames, task):
    video = cv2.VideoCapture(str(path))
    for frame in frames:
        for back in (300, 226, 151, 76, 1, 0)[-task.context_frames - 1 :]:
            video.set(cv2.CAP_PROP_POS_FRAMES, frame - back)
            yield cv2.cvtColor(video.read()[1], cv2.COLOR_BGR2RGB)


def timed(pictures):
    """Seconds, CPU seconds, and a few pixels of each picture."""
    wall, cpu = time.perf_counter(), time.process_time()
    kept = np.array([picture[::64, ::64].astype(int) for picture in pictures])
    return time.perf_counter() - wall, time.process_time() - cpu, kept


def sampling(name, data, interval, task, count, minutes):
    video = Recording(data / "recordings" / "one").video(*task.views)
    if not video.exists():
        write_video(video, interval)
    frames = sorted(random.Random(0).sample(range(300, minutes * 60 * RATE), count))
    events = [Event("one", frame, None) for frame in frames]
    write_events(events, data / "annotations" / task.file_name, version="made up", force=True)
    ours = timed(still.pixels for sample in Samples(data, task) for still in sample.moment.stills)
    theirs = timed(by_opencv(video, frames, task))
    print(
        f"{name}: {ours[0]:.2f} s against OpenCV's {theirs[0]:.2f} s, a share of {ours[0] / theirs[0]:.2f} "
        f"({ours[1] / theirs[1]:.2f} in CPU time). Pixels differ by up to {abs(ours[2] - theirs[2]).max()}. "
        f"Peak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB.",
        flush=True,
    )


def scoring(folder):
    """Of joint attention, whose two average precisions make it the slowest."""
    rng, data, answers = random.Random(0), {}, folder / "answers"
    answers.mkdir(parents=True, exist_ok=True)
    for number in range(10_000):
        recording, frame, x = f"recording-{number // 125}", f"{number:06d}", rng.uniform(0, 100)
        label = {"bounding_boxes": [[50, 50, 90, 90], [754, 50, 90, 90]], "cue_types": ["gaze", "action"]}
        label |= {f"object_category_level_{n}": f"thing {rng.randrange(300 // n**3)}" for n in (1, 2, 3)}
        data.setdefault(recording, {})[frame] = label | {"transcript_10s": "word " * 25}
        said = {"cue type": rng.sample(["<gaze>", "<action>", "<verbal>"], 2), "object category": "thing 1"}
        said |= {
            "left object bounding box": [x, 50, 140, 140],
            "right object bounding box": [704 + x, 50, 844, 140],
        }
        (answers / f"{recording}_{frame}.txt").write_text(f"```json\n{json.dumps([said], indent=2)}\n```")
    (folder / "labels.json").write_text(json.dumps({"data": data}))
    command = [sys.executable, "-m", "alongside", "intent", "score", "--task", "joint-attention", "--json"]
    command += ["--annotations", folder / "labels.json", "--answers", answers]
    for _ in range(3):
        start, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, check=True, capture_output=True)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
        print(f"scoring: {time.perf_counter() - start:.2f} s, {cpu:.2f} s of CPU time", flush=True)


if __name__ == "__main__":
    folder, words = Path(sys.argv[1]), sys.argv[2:] or [""]
    if any(word in "scoring" for word in words):
        scoring(folder / "scoring")
    for interval in (30, 250):
        for case, events in CASES.items():
            if any(word in (name := f"{case}, key frame every {interval}") for word in words):
                sampling(name, folder / f"every-{interval}", interval, *events)
