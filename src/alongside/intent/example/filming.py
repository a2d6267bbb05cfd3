"""Rendering the synthetic example's scripted episodes as each person's video, transcript and gaze."""

import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from alongside.capture.transcript import Segment, Transcript, Word
from alongside.extras import needing
from alongside.intent.example.drawing import SIZE, draw, pose_at
from alongside.intent.example.script import LENGTH, POINTS, PREDICTION, SPEAKS, Episode, seen_by
from alongside.intent.recordings import Recording
from alongside.intent.tasks import RATE, ROLES, Role

with needing("intent", "Making the example"):
    import av

SOUND_RATE, GAZE_RATE = 8000, 10
HOLD = 3  # frames that show one drawing
_PITCHES = {"leader": 150, "helper": 220}  # Hz


def film(recording: Recording, episodes: list[Episode], counter: str, rng: random.Random) -> None:
    for folder in ("mp4s", "transcripts", "gaze"):
        (recording.folder / folder).mkdir(parents=True)
    for role in ROLES:
        _write_video(recording.video(role), episodes, role, counter)
        recording.transcript_path(role).write_text(
            _transcript(episodes, role).model_dump_json(exclude_none=True)
        )
        _gaze(episodes, role, rng).write_csv(recording.folder / "gaze" / f"{role}.csv", float_precision=3)
    shared = [(one.start + POINTS, one.start + PREDICTION + one.delay) for one in episodes]
    table = pl.DataFrame(shared, ["start", "end"], orient="row")
    table.write_csv(recording.folder / "gaze" / "shared.csv", float_precision=3)


def _write_video(path: Path, episodes: list[Episode], view: Role, counter: str) -> None:
    with av.open(f"file:{path}", "w") as container:
        options = {"preset": "ultrafast", "crf": "22", "g": str(2 * RATE), "threads": "1"}
        video = container.add_stream("h264", RATE, options, width=SIZE, height=SIZE)
        audio = container.add_stream("aac", SOUND_RATE, {"aac_coder": "fast", "b": "16k"}, layout="mono")
        last, reformatter = None, av.video.reformatter.VideoReformatter()
        for number in range(round(len(episodes) * LENGTH * RATE)):
            turn, within = divmod(number, round(LENGTH * RATE))
            if within % HOLD == 0 and (turn, pose := pose_at(episodes[turn], within / RATE)) != last:
                pixels = np.asarray(draw(episodes[turn], pose, view, counter))
                frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
                frame, last = reformatter.reformat(frame, format="yuv420p", threads=1), (turn, pose)
            frame.pts, frame.time_base = number, Fraction(1, RATE)
            container.mux(video.encode(frame))
        sound = av.AudioFrame.from_ndarray(_hum(episodes, view)[None], format="fltp", layout="mono")
        sound.sample_rate, sound.pts = SOUND_RATE, 0
        container.mux([*video.encode(None), *audio.encode(sound), *audio.encode(None)])


def _hum(episodes: list[Episode], wearer: Role) -> NDArray[np.float32]:
    """A tone for each word, louder in the speaker's own glasses."""
    sound = np.zeros(round(len(episodes) * LENGTH * SOUND_RATE), np.float32)
    for episode in episodes:
        for word, start, end in episode.words():
            time = np.arange(round((end - start) * SOUND_RATE)) / SOUND_RATE
            pitch = _PITCHES[episode.asker] * 2 ** (sum(word.encode()) % 8 / 12)
            loudness = (0.3 if episode.asker == wearer else 0.1) * np.hanning(len(time))
            sound[round(start * SOUND_RATE) :][: len(time)] = loudness * np.sin(2 * np.pi * pitch * time)
    return sound


def _transcript(episodes: list[Episode], wearer: Role) -> Transcript:
    """The helper's glasses also hear the leader. As from WhisperX, numerals have no times."""
    segments = []
    for episode in (one for one in episodes if one.sentence and wearer in ("helper", one.asker)):
        timed = episode.words()
        words = (
            Word(word=w) if w.isdigit() else Word(word=w, start=start, end=end) for w, start, end in timed
        )
        segments.append(
            Segment(start=timed[0][1], end=timed[-1][2], text=episode.sentence, words=tuple(words))
        )
    return Transcript(segments=tuple(segments), language="en")


def _gaze(episodes: list[Episode], role: Role, rng: random.Random) -> pl.DataFrame:
    """The asker looks at the target first, and the other's eyes wander until they follow."""
    rows = []
    for episode in episodes:
        wandering = rng.choice(list(episode.things.values()))
        for time in (step / GAZE_RATE for step in range(round(LENGTH * GAZE_RATE))):
            has_found = time >= (SPEAKS if role == episode.asker else POINTS)
            x, y = seen_by(role, pose_at(episode, time).target if has_found else wandering)
            rows.append((episode.start + time, rng.gauss(x, 0.02), rng.gauss(y, 0.02)))
    return pl.DataFrame(rows, ["time", "x", "y"], orient="row")
