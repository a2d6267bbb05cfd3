from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence
from scripted import paper_run

from alongside import AlongsideError
from alongside.report import export_picture
from alongside.report.playback import _grid, play_back
from alongside.report.replays import cases_by_interest
from alongside.runs import Episode, Run
from alongside.web.colours import COLOURS

SVG = "{http://www.w3.org/2000/svg}"
SCALE = 300 / 11.05  # pixels per metre: the 8.05 m to the goal, and 1.5 m on either side


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return paper_run(tmp_path_factory.mktemp("run"), ("<b>a & b</b>", "half"))


def test_svg_is_to_scale_with_y_up_and_names_as_text(run, tmp_path):
    export_picture(run, tmp_path / "paths.svg")
    root = ElementTree.parse(tmp_path / "paths.svg").getroot()
    captions = [text.text for text in root.iter(f"{SVG}text")]
    assert captions == [
        "<b>a & b</b>",
        "success after 7.8 s",
        "half",
        "drove into someone (late) after 11.1 s",
    ]
    discs = {
        disc.get("fill"): np.array([float(disc.get(key)) for key in ("cx", "cy", "r")]) / SCALE
        for disc in root.find(f"{SVG}g").iter(f"{SVG}circle")
    }
    assert discs[COLOURS["robot"]] - discs[COLOURS["goal"]] == pytest.approx((-0.25, 0, 0), abs=0.01)
    assert discs[COLOURS["person"]] - discs[COLOURS["goal"]] == pytest.approx((-4.05, -2, -0.1), abs=0.01)


def test_gif_plays_in_real_time_on_white(run, tmp_path):
    export_picture(run, tmp_path / "case.gif")
    with Image.open(tmp_path / "case.gif") as gif:
        frames = [(np.array(one.convert("RGB")), one.info["duration"]) for one in ImageSequence.Iterator(gif)]
    assert sum(duration for _, duration in frames[:-1]) == 11_100
    assert frames[0][0][0, 0].tolist() == [255, 255, 255]

    def metres(frame, colour, left):
        panel = frames[frame][0][6:186, left : left + 300]
        return np.nonzero((panel == ImageColor.getrgb(COLOURS[colour])).all(axis=2))[1].mean() / SCALE - 1.5

    seen = metres(40, "robot", 6), metres(40, "robot", 312), metres(-1, "hit", 312)
    assert seen == pytest.approx((4, 2, 5.6), abs=0.1)


def test_a_gif_of_a_crossing_fits_a_readme(small_run, tmp_path):
    export_picture(small_run, tmp_path / "case.gif")
    assert (tmp_path / "case.gif").stat().st_size < 600_000


def test_between_ticks_everyone_moves_on_with_their_prediction(small_run):
    playback = play_back(small_run, "0")[1]
    before, after, now = *playback.frames[2:4], playback.until(0.6)[-1]
    np.testing.assert_allclose(now.robot, 0.6 * before.robot + 0.4 * after.robot)
    np.testing.assert_allclose(now.people, 0.6 * before.people + 0.4 * after.people)
    moves = np.diff(before.predictions[:, :2], axis=1)[:, 0]  # in 0.4 s
    np.testing.assert_allclose(before.predictions[:, 0], before.people, atol=0.02)
    np.testing.assert_allclose(now.predictions[:, 0], before.predictions[:, 0] + moves / 4)


def test_cases_with_differing_outcomes_come_first():
    outcomes = {
        "easy": ("success", "success"),
        "hard": ("timeout", "timeout"),
        "mixed": ("success", "timeout"),
    }
    episodes = [Episode("", case, one, 1, 0, "") for case, pair in outcomes.items() for one in pair]
    assert cases_by_interest(Run(None, None, episodes)) == ["mixed", "hard", "easy"]


@pytest.mark.parametrize(
    ("name", "case", "message"), [("a.png", None, ".gif, .svg"), ("a.gif", "x", "hall/w")]
)
def test_a_mistake_says_what_would_do_and_leaves_no_file(run, tmp_path, name, case, message):
    with pytest.raises(AlongsideError, match=message):
        export_picture(run, tmp_path / name, case=case)
    assert list(tmp_path.iterdir()) == []


def test_a_far_goal_does_not_make_a_grid_of_millions_of_lines():
    assert len(_grid(np.zeros(2), np.array([20.0, 12.0]))) == 32
    assert len(_grid(np.zeros(2), np.array([5e6, 3e6]))) == 800
