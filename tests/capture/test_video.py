import numpy as np
import pytest
from filming import film, picture_of, write_video
from PIL import ExifTags, Image, ImageOps

from alongside.capture.sync import Clock, Placed
from alongside.capture.sync.trimming import trim
from alongside.capture.video import count_frames, read_frames
from alongside.errors import AlongsideError

TIMES = np.arange(40) / 10


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_uneven_frames_keep_their_own_times(tmp_path, suffix):
    times = [0, 0.03, 0.1, 0.5, 0.54, 2.0]
    path = film(tmp_path / f"uneven{suffix}", times=times)
    assert [frame.time for frame in read_frames(path)] == pytest.approx(times)
    assert [frame.time for frame in read_frames(path, fps=4)] == pytest.approx(np.arange(6) / 4)


@pytest.mark.parametrize("suffix", [".avi", ".mp4", ".mkv", ".ts"])
def test_reordered_frames_have_rising_times(tmp_path, suffix):
    path = film(tmp_path / f"reordered{suffix}", times=TIMES, bf="2")
    assert [frame.time for frame in read_frames(path)] == pytest.approx(TIMES)


@pytest.mark.parametrize("turns", [1, 2, -1])
def test_a_turned_video_is_upright(tmp_path, turns):
    upright = picture_of([(-2, 0)])
    path = write_video(tmp_path / "turned.mp4", [np.rot90(upright, -turns)], [0], rotation=90 * turns)
    (frame,) = read_frames(path)
    assert frame.size == (320, 240)
    assert np.abs(frame.pixels() - upright.astype(float)).mean(axis=-1).max() < 80


@pytest.mark.parametrize("turns", range(4))
def test_a_mirrored_video_is_read_and_cut_as_a_player_shows_it(tmp_path, turns):
    shown = picture_of([(-2, 0)])
    stored = np.rot90(shown[:, ::-1], -turns)
    path = write_video(tmp_path / "a.mp4", [stored] * 3, TIMES[:3], rotation=90 * turns, mirrored=True)
    clip = tmp_path / trim([Placed(path, Clock(), "reference")], tmp_path).clips["a"].file
    for frame in (next(read_frames(path)), next(read_frames(clip))):
        assert np.abs(frame.pixels() - shown.astype(float)).mean(axis=-1).max() < 80


@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_orientation_of_a_photograph_is_as_in_pillow(tmp_path, orientation):
    image = Image.fromarray(picture_of([(-2, 0)]))
    (exif := image.getexif())[ExifTags.Base.Orientation] = orientation
    image.save(tmp_path / "a.jpg", exif=exif)
    with Image.open(tmp_path / "a.jpg") as stored:
        shown = np.array(ImageOps.exif_transpose(stored), float)
    assert np.abs(next(read_frames(tmp_path / "a.jpg", 1)).pixels() - shown).mean(axis=-1).max() < 80


@pytest.mark.parametrize("suffix", [".avi", ".mp4", ".mkv"])
def test_a_cut_video_is_refused_or_reported(tmp_path, suffix):
    path, notes = film(tmp_path / f"cut{suffix}", times=TIMES), []
    assert count_frames(path) == 40 or suffix == ".mkv"
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(AlongsideError, match="cut off or damaged after"):
        list(read_frames(path))
    times = [frame.time for frame in read_frames(path, on_damage=notes.append)]
    assert 15 < len(times) < 35
    assert times == pytest.approx(TIMES[: len(times)])
    assert len(notes) == 1


def test_frames_after_a_hole_keep_their_numbers(tmp_path):
    path, notes = film(tmp_path / "hole.mp4", times=TIMES, g="5"), []
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2] + bytes(1500) + whole[len(whole) // 2 + 1500 :])
    frames = list(read_frames(path, on_damage=notes.append))
    assert (len(frames) < 40, len(notes), frames[-1].number) == (True, 1, 39)
