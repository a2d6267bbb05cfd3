from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from sounding import babble, numbers_shown, recorded, write_sound, write_video

from alongside.capture.sync import Clock, Placed, synchronise
from alongside.capture.sync.trimming import read_cut, trim
from alongside.capture.video import read_frames
from alongside.errors import AlongsideError

START, PPM = 2.3217, 900
STEADY = np.arange(600) / 30
UNEVEN = np.r_[0, np.random.default_rng(0).uniform(0.02, 0.06, 480).cumsum()]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """B is on its side, has an uneven frame rate and a slow clock, and its sound begins 0.5 s late."""
    folder, voice = tmp_path_factory.mktemp("sources"), babble(25, 0)
    late = recorded(voice, START + 0.5 * (1 + PPM / 1e6), 19, ppm=PPM, seed=1)
    return [
        write_video(folder / "a.mp4", STEADY, recorded(voice, 0, 20)),
        write_video(folder / "b.mp4", UNEVEN, late, sound_delay=0.5, rotation=90),
    ]


@pytest.fixture(scope="module")
def clips(sources, tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("clips"), [path.read_bytes() for path in sources]
    trim(synchronise(*sources), folder, names=["leader", "helper"])
    assert before == [path.read_bytes() for path in sources]
    return [folder / f"mp4s/{role}_trimmed_sync.mp4" for role in ("leader", "helper")]


def test_frame_n_is_the_same_instant_in_each_view(clips):
    leader, helper = map(numbers_shown, clips)
    assert leader.tolist() == list(range(70, 600))
    misses = np.abs(START + UNEVEN * (1 + PPM / 1e6) - STEADY[leader, None])
    assert misses[np.arange(len(helper)), helper] == pytest.approx(misses.min(axis=1), abs=2e-4)


def test_the_clips_sound_has_no_offset_or_drift_left(clips):
    clock = synchronise(*clips)[1].clock
    assert clock.to_reference([0, 17]) == pytest.approx([0, 17], abs=2e-4)


def test_browsers_can_play_and_seek(clips):
    content = clips[1].read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    with av.open(str(clips[1])) as container:
        video = container.streams.video[0]
        assert (video.codec_context.name, video.pix_fmt, video.average_rate) == ("h264", "yuv420p", 30)
        assert (
            np.diff([n for n, packet in enumerate(container.demux(video)) if packet.is_keyframe]).max() <= 15
        )


def test_the_record_maps_each_source_to_the_clips(clips):
    cut = read_cut(clips[0].parents[1])
    assert cut.clips["helper"].clock.to_reference(0) == pytest.approx(START - 70 / 30, abs=2e-4)


def test_the_first_version_of_the_record_opens():
    cut = read_cut(Path(__file__).with_name("sync_version1"))
    assert (cut.fps, cut.frames, cut.start_s, list(cut.clips)) == (30, 530, 2.5, ["leader", "helper"])
    assert cut.clips["helper"].clock == (-0.25, 50, ((10, 0.5),))


def test_a_damaged_tail_ends_the_clips_early(sources, tmp_path):
    (tmp_path / "cut.mp4").write_bytes((content := sources[0].read_bytes())[: len(content) // 3])
    cut = trim(synchronise(sources[0], tmp_path / "cut.mp4"), tmp_path, start=3)
    numbers = numbers_shown(tmp_path / cut.clips["cut"].file)
    assert 60 < len(numbers) == cut.frames < 150
    assert numbers[:-3].tolist() == list(range(90, 87 + cut.frames))


def test_nothing_is_replaced_unasked_and_a_source_never(tmp_path):
    placed = [Placed(write_sound(tmp_path / "a.wav", babble(1, 0)), Clock(), "reference")]
    clip = tmp_path / trim(placed, tmp_path).clips["a"].file
    with pytest.raises(AlongsideError, match="--force"):
        trim(placed, tmp_path)
    with pytest.raises(AlongsideError, match="never replaced"):
        trim([placed[0]._replace(path=clip)], tmp_path, names=["a"], force=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": ["x", "X"]}, "different names"),
        ({"names": ["../x", "y"]}, "cannot begin"),
        ({"start": 1}, "--start must be"),
        ({"end": 99}, "--end must be"),
    ],
)
def test_mistakes_write_nothing(sources, tmp_path, options, message):
    placed = [Placed(path, Clock(2 * number), "sound") for number, path in enumerate(sources)]
    with pytest.raises(AlongsideError, match=message):
        trim(placed, tmp_path, **options)
    assert not any(tmp_path.iterdir())


def test_a_clip_of_an_earlier_cut_is_not_left_beside_new_ones(tmp_path):
    placed = [Placed(write_sound(tmp_path / "a.wav", babble(1, 0)), Clock(), "reference")]
    trim(placed, tmp_path)
    with pytest.raises(AlongsideError, match=r"a_trimmed_sync\.wav is of an earlier cut"):
        trim(placed, tmp_path, names=["b"], force=True)


@pytest.mark.parametrize(("rotation", "size"), [(0, (144, 32)), (90, (96, 48))])
def test_oblong_pixels_are_made_square(tmp_path, rotation, size):
    source = write_video(tmp_path / "a.mp4", STEADY[:5], rotation=rotation, aspect=Fraction(3, 2))
    cut = trim([Placed(source, Clock(), "reference")], tmp_path)
    assert next(read_frames(tmp_path / cut.clips["a"].file)).size == size
