import json
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sounding import RATE, babble, write_sound, write_video

from alongside.capture.audio import read_sound
from alongside.capture.speech import Transcriber, to_segments
from alongside.capture.transcript import Segment, Transcript, Word, read_transcript
from alongside.capture.transcript_files import as_webvtt, transcript_paths, write_transcript
from alongside.errors import AlongsideError

UNTIDY = """{"segments": [
    {"start": NaN, "end": null, "text": " Add 2 eggs", "speaker": NaN, "words": [
        {"word": "Add", "start": 1, "end": 1.5, "score": NaN}, {"word": "2"}, null, {"word": null},
        {"word": "eggs", "start": 2, "end": NaN, "speaker": "SPEAKER_00"}]},
    {"start": 3, "end": 4, "text": " Yes", "words": null, "chars": null}]}"""


def test_whisperx_leaves_gaps(tmp_path):
    (tmp_path / "a.json").write_text(UNTIDY)
    words = (
        Word(word="Add", start=1, end=1.5),
        Word(word="2"),
        Word(word="eggs", start=2, speaker="SPEAKER_00"),
    )
    assert read_transcript(tmp_path / "a.json").segments == (
        Segment(start=1, end=2, text=" Add 2 eggs", words=words),
        Segment(start=3, end=4, text=" Yes"),
    )


@given(at=st.integers(0, len(UNTIDY)), length=st.integers(0, 9), junk=st.text(max_size=3))
def test_a_damaged_transcript_opens_or_is_named(tmp_path_factory, at, length, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(UNTIDY[:at] + junk + UNTIDY[at + length :])
    try:
        outcome = bool(read_transcript(path).segments)
    except AlongsideError as error:
        outcome = path.name in str(error)
    assert outcome


def test_a_real_file_is_written_as_it_was(data, tmp_path):
    original = data / "whisperx_sample/aligned_transcript.json"
    write_transcript(read_transcript(original), tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == json.loads(original.read_text())


def test_webvtt_text_stays_text():
    transcript = Transcript(segments=[Segment(start=3599.9996, end=3661.25, text=" <b>&\n\n0 --> 1")])
    assert as_webvtt(transcript) == "WEBVTT\n\n01:00:00.000 --> 01:01:01.250\n&lt;b&gt;&amp; 0 --&gt; 1\n"


def test_transcripts_go_where_comind_has_them(tmp_path):
    (tmp_path / "mp4s").mkdir()
    clip = write_video(tmp_path / "mp4s/leader_trimmed_sync.mp4", [0, 1], babble(1, 0))
    mute = write_video(tmp_path / "mp4s/top_trimmed_sync.mp4", [0, 1])
    expected = {clip: tmp_path / "transcripts/leader_trimmed_sync_transcript.json"}
    assert transcript_paths(tmp_path) == transcript_paths(clip) == expected
    with pytest.raises(AlongsideError, match="has no sound"):
        transcript_paths(mute)
    write_transcript(Transcript(segments=()), expected[clip])
    with pytest.raises(AlongsideError, match="--force"):
        transcript_paths(tmp_path)


def test_words_keep_out_of_pauses():
    speech = np.array([[11, 12], [51, 52]]) * RATE  # heard from 1 to 2 s, and from 4 to 5 s
    words = [
        SimpleNamespace(word=word, start=start, end=end, probability=1)
        for word, start, end in ((" one", 0, 1.5), (" two", 1.5, 4.1), (" three", 4.1, 6))
    ]
    segments = list(to_segments([SimpleNamespace(words=words)], speech + np.array([-RATE, RATE]), speech))
    assert [one.text for one in segments] == [" one two", " three"]
    times = [(word.start, word.end) for one in segments for word in one.words]
    assert times == [(11, 11.5), (11.5, 12), (51.1, 52)]


@pytest.fixture(scope="module")
def tiny():
    return Transcriber("openai/whisper-tiny")


@pytest.mark.models
def test_word_times_agree_with_whisperx_all_through_a_long_recording(tiny, data, tmp_path):
    sample = read_sound(data / "whisperx_sample/audio_en.mp3", RATE, 0, 56)
    (truth,) = read_transcript(data / "whisperx_sample/aligned_transcript.json").segments
    transcript = tiny.transcribe(write_sound(tmp_path / "a.wav", np.tile(sample, 3)))
    assert transcript.language == "en"
    for start in (0, 56, 112):  # the last is spoken across the end of what is read at once
        words = [word for one in transcript.segments for word in one.words if 0 < word.start - start < 56]
        assert (words[0].start - start, words[-1].end - start) == pytest.approx(
            (truth.start, truth.end), abs=0.15
        )
        assert [word.start - start for word in words if word.word == "quality"] == [
            pytest.approx(8.374, abs=0.15)
        ]


@pytest.mark.models
@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_noise_have_no_words(tiny, tmp_path, level):
    noise = level * np.random.default_rng(0).standard_normal(20 * RATE)
    assert tiny.transcribe(write_sound(tmp_path / "a.wav", noise)).segments == ()
