import json

import numpy as np
import pytest
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore
from sounding import babble, numbers_shown, recorded, write_sound, write_video

NOON = 1_772_366_400  # 2026-03-01 12:00 UTC


@pytest.fixture
def files(tmp_path):
    """A bag from noon for 4 s, a video from 1 s before, and a microphone from 2 s into the video."""
    voice = babble(12, 0)
    write_video(
        tmp_path / "top.mp4", np.arange(240) / 30, recorded(voice, 0, 8), began="2026-03-01T11:59:59Z"
    )
    write_video(tmp_path / "mute.mp4", [0, 1])
    write_sound(tmp_path / "mic.wav", recorded(voice, 2, 8, seed=1))
    with Writer(tmp_path / "run.bag") as bag:
        topic = bag.add_connection("/tick", "std_msgs/msg/Empty", typestore=get_typestore(Stores.ROS1_NOETIC))
        for second in (0, 4):
            bag.write(topic, (NOON + second) * 10**9, b"")


def test_two_files_give_offset_drift_and_confidence(alongside, files):
    found = json.loads(alongside("capture sync mic.wav top.mp4 --json")[1])
    assert found["offset_s"] == pytest.approx(-2, abs=1e-4)
    assert abs(found["drift_ppm"]) < 10
    assert 0.8 < found["confidence"] <= 1
    assert "-2.0000" in alongside("capture sync mic.wav top.mp4")[1]


def test_a_bag_is_tied_to_the_video_by_timestamps_and_the_rest_by_sound(alongside, files):
    found = json.loads(alongside("capture sync run.bag top.mp4 mic.wav --out cut --json")[1])
    assert [one["offset_s"] for one in found["recordings"]] == pytest.approx([0, -1, 1], abs=1e-4)
    assert [one["method"] for one in found["recordings"]] == ["reference", "timestamps", "sound"]
    assert numbers_shown(found["clips"]["top"]).tolist() == list(range(60, 151))


def test_began_replaces_the_metadata(alongside, files):
    found = json.loads(
        alongside("capture sync top.mp4 run.bag --began 2026-03-01T12:59:58.25+01:00 --json")[1]
    )
    assert (found["offset_s"], found["confidence"], found["start_ns"]) == (1.75, None, NOON * 10**9)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("top.mp4", "two recordings or more"),
        ("top.mp4 mute.mp4", "mute.mp4 has no sound"),
        ("top.mp4 gone.wav", "gone.wav is no file"),
        ("run.bag mute.mp4", "does not say when"),
        ("run.bag top.mp4 --began 2026-03-01T13:00Z", "do not overlap"),
        ("run.bag top.mp4 --began 2026-03-01T12:00", "needs a time zone"),
        ("mic.wav top.mp4 --began 2026-03-01T12:00Z", "Leave it out"),
        ("mic.wav top.mp4 --fps 25", "without --out"),
        ("run.bag top.mp4 --rough", "matched by sound"),
    ],
)
def test_mistakes(alongside, files, line, message):
    status, output, messages = alongside(f"capture sync {line}")
    assert (status, output) == (2, "")
    assert message in messages
