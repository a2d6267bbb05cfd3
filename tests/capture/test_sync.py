import numpy as np
import pytest
from sounding import RATE, babble, in_room, music, recorded, write_sound

from alongside.capture.sync import Clock, Jump, synchronise
from alongside.errors import AlongsideError

START = 7.3217
ECHOES = ((0, 0.5), (0.031, 1), (0.074, 0.6))
TIME = np.arange(45 * RATE) / RATE


@pytest.fixture(scope="module")
def voice():
    return babble(45, 0)


@pytest.fixture
def place(tmp_path):
    def call(*sounds):
        return synchronise(*(write_sound(tmp_path / f"{n}.wav", 0.5 * one) for n, one in enumerate(sounds)))[
            -1
        ]

    return call


def worst_error(placed, start, ppm, seconds):
    ends = np.array([0, seconds])
    return np.abs(placed.clock.to_reference(ends) - (start + ends * (1 + ppm / 1e6))).max()


@pytest.mark.parametrize(
    ("change", "seconds", "ppm", "snr"),
    [
        (lambda sound: sound, 20, 400, 20),
        (lambda sound: -sound, 35, -120, 20),
        (lambda sound: sound, 20, 50, -10),
        (lambda sound: sound, 3, 0, 5),
        (lambda sound: sound + np.sin(2 * np.pi * 50 * TIME), 20, 50, 30),
        (lambda sound: sound * (TIME % 8 < 2), 20, 50, 20),
        (lambda sound: in_room(sound, ECHOES, 2), 20, 50, 20),
    ],
    ids=["drift", "inverted and longer", "noise", "short", "hum", "silences", "loud echo"],
)
def test_times_agree_within_a_fifth_of_a_millisecond(voice, place, change, seconds, ppm, snr):
    placed = place(recorded(voice, 0, 30, seed=1), recorded(change(voice), START, seconds, ppm=ppm, snr=snr))
    assert worst_error(placed, START, ppm, seconds) < 2e-4
    assert placed.confidence > 0.6
    assert not placed.clock.jumps


def test_an_earlier_start_is_negative_and_the_echo_may_be_in_the_reference(voice, place):
    placed = place(recorded(in_room(voice, ECHOES), START, 20, seed=1), recorded(voice, 0, 15))
    assert worst_error(placed, -START, 0, 15) < 2e-4


def test_a_tune_tells_one_beat_from_the_next(place):
    tune = music(20, 0)
    assert worst_error(place(recorded(tune, 0, 19, seed=1), recorded(tune, START, 8)), START, 0, 8) < 2e-4


def test_drift_that_cannot_be_measured_is_zero_and_says_so(voice, place):
    placed = place(recorded(voice, 0, 20, snr=0, seed=1), recorded(voice, START, 3, ppm=5, snr=0))
    assert (placed.clock.drift_ppm, placed.drift_measured) == (0, False)


@pytest.mark.parametrize("loser", [0, 1])
def test_lost_samples_are_a_jump(voice, place, loser):
    sounds = [recorded(voice, 0, 40, seed=1), recorded(voice, START, 30)]
    sounds[loser] = np.delete(sounds[loser], slice(13 * RATE, 14 * RATE))
    clock = place(*sounds).clock
    assert clock.offset_s == pytest.approx(START, abs=2e-4)
    ((at, by),) = clock.jumps
    assert by == pytest.approx(1 if loser else -1, abs=2e-4)
    assert at == pytest.approx(13 if loser else 14 - START, abs=0.6)


def test_a_recording_is_placed_through_another(voice, place):
    sounds = [recorded(voice, start, 15, ppm=ppm, seed=ppm) for start, ppm in ((0, 0), (9, 200), (18, 50))]
    assert worst_error(place(*sounds), 18, 50, 15) < 3e-4


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda voice: babble(10, 1), "share no sound"),
        (lambda voice: np.r_[babble(4, 1), voice[:RATE], babble(4, 2)], "share no sound"),
        (lambda voice: voice[:100], "share no sound"),
        (lambda voice: 0 * voice, r"1\.wav is silent"),
        (lambda voice: voice[RATE : 6 * RATE], "as the sound repeats"),
    ],
    ids=["the same voice", "one word in common", "a moment", "silence", "a loop"],
)
def test_no_offset_is_made_up(voice, place, other, message):
    with pytest.raises(AlongsideError, match=message):
        place(recorded(np.r_[voice[: 7 * RATE], voice[RATE : 8 * RATE]], 0, 13), other(voice))


def test_clocks_invert_and_compose():
    inner, outer = Clock(2, 300, (Jump(10, 1), Jump(20, -2))), Clock(-5, -100, (Jump(1, 3), Jump(15, 0.5)))
    times = np.array([1.0, 11, 16, 30])
    assert inner.to_reference(30) == pytest.approx(2 + 30.009 - 1)
    assert inner.to_own(inner.to_reference(times)) == pytest.approx(times)
    assert inner.to_own(12.5) == 10
    assert inner.inverse().to_reference(inner.to_reference(times)) == pytest.approx(times)
    assert inner.then(outer).to_reference(times) == pytest.approx(
        outer.to_reference(inner.to_reference(times))
    )


def test_loud_echoes_at_both_microphones_are_seen_through(voice, place):
    """102 - 39 ms in one room is 39 + 88 - 64 ms across both, which looks like one more path."""
    first = in_room(voice, ((0, 1), (0.039, 1.7), (0.102, 0.9)), 2, 1)
    second = in_room(voice, ((0, 1), (0.011, 1.2), (0.064, 1.8), (0.088, 1.4)), 2, 2)
    placed = place(recorded(first, 0, 32, snr=10, seed=1), recorded(second, START, 24, snr=10))
    assert placed.clock.offset_s == pytest.approx(START, abs=3e-4)


def test_an_offset_that_reverberation_drowns_is_given_only_on_request(voice, place, tmp_path):
    first, second = (in_room(voice, tail=20, seed=seed) for seed in (1, 2))
    with pytest.raises(AlongsideError, match=r"about 7\.\d+ s.*--rough"):
        place(recorded(first, 0, 30, seed=1), recorded(second, START, 22))
    placed = synchronise(tmp_path / "0.wav", tmp_path / "1.wav", rough=True)[1]
    assert placed.clock.offset_s == pytest.approx(START, abs=0.1)
    assert placed.confidence <= 0.5
