"""Make up two people's videos of a red cup, begun 2.7 s apart, and the events that they hold.

python make_data.py FOLDER [SPEECH]

Both hear the sound file SPEECH, or else knocks.
"""

import json
import sys
from pathlib import Path

import av
import numpy as np

from alongside.capture.audio import read_sound

STARTS = {"anna": 0.0, "ben": 2.7}  # on the room's clock, in seconds, as is END
END = 17
EVENTS = (10, 11.5, 13)  # from when both are recording, which is the synchronised clips' time
FPS, RATE, SIDE, CUP = 30, 16_000, 176, 24  # the last two in pixels


def cup_seen_by(name, time):
    """Its left and top. It keeps moving, so a clip that is cut wrongly shows it in the wrong place."""
    swing = 60 * np.sin(1.3 * time)
    return (round(76 + swing), 110) if name == "anna" else (round(76 - swing), 50)


def knocks(rng):
    sound = np.zeros(END * RATE)
    for start in rng.integers(0, len(sound) - 2000, 5 * END):
        sound[start : start + 2000] += rng.normal(0, 0.2, 2000) * np.exp(-np.arange(2000) / 400)
    return sound


def record(path, name, room, rng):
    heard = room[round(STARTS[name] * RATE) :]
    with av.open(path, "w") as file:
        video = file.add_stream("h264", FPS, width=SIDE, height=SIDE, options={"preset": "ultrafast"})
        audio = file.add_stream("aac", RATE, layout="mono")
        for time in np.arange(STARTS[name], END, 1 / FPS):
            picture, (left, top) = np.full((SIDE, SIDE, 3), 200, np.uint8), cup_seen_by(name, time)
            picture[top : top + CUP, left : left + CUP] = (220, 30, 30)
            file.mux(video.encode(av.VideoFrame.from_ndarray(picture)))
        noisy = heard + rng.normal(0, 0.002, (1, len(heard)))
        frame = av.AudioFrame.from_ndarray(noisy.astype(np.float32), "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        file.mux([*video.encode(), *audio.encode(frame), *audio.encode()])


def event(time):
    """Boxes are x, y, width and height, with the two views side by side and 704 pixels each."""
    boxes = [
        (704 / SIDE * np.add((*cup_seen_by(name, time + STARTS["ben"]), CUP, CUP), (view * SIDE, 0, 0, 0)))
        for view, name in enumerate(STARTS)
    ]
    when = {"frame": round(time * FPS), "time": time, "start": time, "end": time + 1}
    return when | {"boxes": [box.tolist() for box in boxes], "cues": ["gaze"], "noun": "cup"}


def main(folder, speech=None):
    folder.mkdir(parents=True)
    rng = np.random.default_rng(0)
    room = read_sound(speech, RATE, 0, END) if speech else knocks(rng)
    for name in STARTS:
        record(folder / f"{name}.mp4", name, room, rng)
    (folder / "events.json").write_text(json.dumps([event(time) for time in EVENTS]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:] or ["raw"]))
