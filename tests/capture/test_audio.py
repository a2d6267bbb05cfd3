import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sounding import RATE, babble, encode_sound, write_sound, write_video

from alongside.capture.audio import read_sound
from alongside.errors import AlongsideError


def chirp(times):
    return 0.5 * np.sin(2 * np.pi * (100 + 40 * times) * times)


@pytest.mark.parametrize(
    ("suffix", "rate"), [("wav", 8000), ("flac", 22_050), ("mp3", 44_100), ("m4a", 48_000), ("opus", 48_000)]
)
@pytest.mark.parametrize("start", [0.1, 3.3])
def test_samples_lie_at_their_times_whatever_the_codec(tmp_path, suffix, rate, start):
    path = write_sound(tmp_path / f"a.{suffix}", chirp(np.arange(4 * rate) / rate), rate)
    expected = chirp(start + np.arange(4000) / 8000)
    assert np.abs(read_sound(path, 8000, start, start + 0.5) - expected).mean() < 0.05


def test_there_is_silence_around_the_recording(tmp_path):
    sound = read_sound(write_sound(tmp_path / "a.wav", np.full(RATE, 0.5)), 8000, -1, 2)
    assert sound.reshape(3, -1).mean(axis=1) == pytest.approx([0, 0.5, 0], abs=1e-3)


def test_opposed_channels_do_not_cancel(tmp_path):
    sound = babble(1, 0)
    path = write_sound(tmp_path / "a.wav", np.array([sound, -sound]))
    assert np.abs(read_sound(path, RATE, 0, 1)) == pytest.approx(np.abs(sound), abs=1e-4)


def test_a_gap_in_the_timestamps_is_kept(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as output:
        stream = output.add_stream("pcm_s16le", RATE, layout="mono")
        for second in (0, 2):
            frame = av.AudioFrame.from_ndarray(np.full((1, RATE), 16384, "i2"), "s16", "mono")
            frame.sample_rate, frame.pts = RATE, second * RATE
            output.mux(stream.encode(frame))
    sound = read_sound(tmp_path / "a.mkv", 8000, 0, 3)
    assert sound.reshape(3, -1).mean(axis=1) == pytest.approx([0.5, 0, 0.5], abs=1e-3)


@pytest.mark.parametrize(
    ("codec", "layout"), [("pcm_u8", "mono"), ("pcm_s24le", "7.1"), ("pcm_f64le", "quad")]
)
def test_any_depth_and_number_of_channels(tmp_path, codec, layout):
    sound = babble(1, 0)
    with av.open(str(tmp_path / "a.wav"), "w") as output:
        stream = output.add_stream(codec, RATE, layout=layout)
        encode_sound(output, stream, np.tile(sound, (stream.layout.nb_channels, 1)))
    assert read_sound(tmp_path / "a.wav", RATE, 0, 1) == pytest.approx(sound, abs=0.01)


def test_a_video_without_sound_is_refused(tmp_path):
    with pytest.raises(AlongsideError, match=r"a\.mp4 has no sound"):
        read_sound(write_video(tmp_path / "a.mp4", [0, 1]), RATE, 0, 1)


@pytest.fixture(scope="module", params=["wav", "flac", "mp3", "m4a"])
def whole(request, tmp_path_factory):
    return write_sound(tmp_path_factory.mktemp("sound") / f"a.{request.param}", babble(1, 0))


@given(place=st.floats(0, 1), junk=st.binary(max_size=30), is_cut=st.booleans())
def test_a_damaged_file_gives_sound_or_a_message(whole, place, junk, is_cut):
    content, path = whole.read_bytes(), whole.with_stem("damaged")
    at = int(place**4 * len(content))
    path.write_bytes(content[:at] + junk + (b"" if is_cut else content[at + len(junk) :]))
    try:
        outcome = np.isfinite(read_sound(path, 8000, 0, 1)).all()
    except AlongsideError as error:
        outcome = path.name in str(error)
    assert outcome
