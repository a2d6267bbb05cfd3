import random
from fractions import Fraction

import av
import numpy as np
import pytest

from alongside import AlongsideError
from alongside.capture.seeking import FrameIndex

B_FRAMES = {"x264-params": "keyint=24:bframes=3:b-adapt=0:scenecut=0"}
OPEN_GOP = {"x264-params": "keyint=23:bframes=3:b-adapt=0:scenecut=0:open-gop=1"}
KINDS = {
    "b-frames.mp4": ("h264", B_FRAMES, range(130)),
    "open.mp4": ("h264", OPEN_GOP, range(130)),
    "edit-list.mp4": ("h264", B_FRAMES, range(-31, 99)),
    "variable.mp4": ("h264", B_FRAMES, [n + n // 7 * 3 for n in range(130)]),
    "one-key.mp4": ("h264", {}, range(130)),
    "hevc.mp4": ("hevc", {"x265-params": "keyint=23:log-level=none"}, range(130)),
    "open.mkv": ("h264", OPEN_GOP, [n + n // 7 * 3 for n in range(130)]),
    "open.ts": ("h264", OPEN_GOP, range(130)),
    "b-frames.avi": ("h264", B_FRAMES, range(130)),
    "open.avi": ("h264", OPEN_GOP, range(130)),
    "mpeg4.avi": ("mpeg4", {"bf": "2", "g": "12"}, range(130)),
    "plain.avi": ("mpeg4", {"g": "12"}, range(130)),
}


def write(path, codec, options, stamps):
    texture = np.random.default_rng(0).integers(0, 256, (16, 64, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, 30, options, width=64, height=64)
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(texture[:, number : number + 64].copy())
            frame.pts, frame.time_base = stamp, Fraction(1, 30)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


@pytest.mark.parametrize("name", KINDS)
def test_picked_frames_are_those_of_decoding_it_all(name, tmp_path):
    path, shown = write(tmp_path / name, *KINDS[name]), [stamp for stamp in KINDS[name][2] if stamp >= 0]
    with av.open(path) as file:
        every = [frame.to_ndarray() for frame in file.decode(video=0)]
    index, rng = FrameIndex(path), random.Random(0)
    assert len(index) == len(every) == len(shown)
    assert index.times - index.times[0] == pytest.approx(np.array(shown) / 30, abs=1e-3)
    alone = ([number] for number in (0, 1, *range(20, 26), *range(44, 50), len(every) - 2, len(every) - 1))
    for numbers in (*alone, rng.choices(range(len(every)), k=25), range(len(every)), []):
        frames = list(index.pick(numbers))
        assert [frame.number for frame in frames] == sorted(set(numbers))
        assert all(np.array_equal(frame.picture.to_ndarray(), every[frame.number]) for frame in frames)


def test_a_frame_that_is_absent_or_damaged_is_named(tmp_path):
    path = write(tmp_path / "a.mp4", *KINDS["b-frames.mp4"])
    with pytest.raises(AlongsideError, match="130 frames, so no frame 130"):
        list(FrameIndex(path).pick([3, 130]))
    with av.open(path) as file:
        key = file.streams.video[0].index_entries[48]
        place, size = key.pos, key.size
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"\xff" * size)
    with pytest.raises(AlongsideError, match="damaged at frame 48"):
        list(FrameIndex(path).pick([48]))
