"""Scoring while the predictor watches, building a memory from recordings, and the pages of both."""

import json

import numpy as np
import pytest
from dataset_scenes import scene_of, seconds, track

from alongside import AlongsideError, History, Scene, load_predictor, write_scene
from alongside.predict.scoring import score_predictors
from alongside.report.learned_flow import flow_plots
from alongside.world.meta import Meta

HOUR = 3600 * 10**9  # ns


def corner(passes):
    """Every 12 s, someone new walks east to the origin and then north."""
    time = seconds(11.6, 2.5)
    along = 1.2 * (time - 5.6)
    return scene_of(
        *(track(str(n), 12 * n + time, along.clip(max=0), along.clip(min=0)) for n in range(passes))
    )


class Spy:
    """Predicts like `cv`, and checks that it has watched up to the present and no further."""

    def __init__(self):
        self.latest, self.frames = None, 0

    def watch(self, time, people):
        self.latest, self.frames = people, self.frames + 1

    def predict(self, history):
        if self.frames:
            assert self.latest == dict(zip(history.ids, map(tuple, history.positions[:, -1]), strict=True))
        forecast = load_predictor("cv").predict(history)
        forecast.positions[..., 1] += self.frames  # so that the error tells how much it has seen
        return forecast


def straight(start_ns, site="hall"):
    """20 points, which give one window: its present is the 8th."""
    time = seconds(7.6, 2.5)
    return Scene(track("a", time, time, 0), meta=Meta(site=site), start_ns=start_ns)


@pytest.mark.parametrize(
    ("second", "frames"),
    [(straight(2 * HOUR), 28), (straight(2 * HOUR, "yard"), 8), (straight(HOUR + 10**9), 8)],
    ids=["later", "elsewhere", "at the same time"],
)
def test_a_predictor_is_shown_the_past_of_its_own_site_and_nothing_else(second, frames):
    spy = Spy()
    scores = score_predictors({"second": second, "first": straight(HOUR)}, spy, online=True).scenes
    assert scores["first"]["Spy"]["ade"].value == pytest.approx(8)
    assert scores["second"]["Spy"]["ade"].value == pytest.approx(frames)
    assert scores["second"]["Spy, not watching"]["ade"].value == pytest.approx(0)
    assert spy.frames == 0


def test_the_command_shows_the_error_falling(alongside, tmp_path):
    write_scene(corner(10), "corner.parquet")
    status, out, _ = alongside("predict score corner.parquet --online --from-minute 1 --plot a.html --json")
    assert status == 0
    scores = json.loads(out)["overall"]
    assert scores["cv"]["samples"] == 5 * 11
    assert scores["stride"]["ade"]["value"] < 0.3 * scores["stride, not watching"]["ade"]["value"]
    first, second = scores["stride"]["by_minute"]
    assert second["ade"] == pytest.approx(scores["stride"]["ade"]["value"])
    assert first["ade"] > 1.5 * second["ade"]
    assert "Minutes watched" in (tmp_path / "a.html").read_text()


def test_a_memory_is_built_from_a_recording_and_grows(alongside):
    write_scene(corner(4), "corner.parquet")
    first = json.loads(alongside("predict watch corner.parquet --json")[1])
    past = [[(0.48 * step, 0.0) for step in range(-9, -1)]]
    end = load_predictor("site.safetensors").predict(History(past)).positions[0, 0, -1]
    np.testing.assert_allclose(end, (0, 4.8), atol=0.5)
    second = json.loads(alongside("predict watch corner.parquet --from site.safetensors --force --json")[1])
    assert second["walks"] == 2 * first["walks"]
    scores = json.loads(alongside("predict score corner.parquet --predictor site.safetensors --json")[1])
    assert scores["overall"]["site.safetensors"]["trained_on"] == {"corner": "this scene"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score corner.parquet --plot a.html", "Add --online"),
        ("score corner.parquet --from-minute 1", "Add --online"),
        ("score corner.parquet --online --force", "Add --plot"),
        ("score corner.parquet --online --predictor static", "learns by watching"),
        ("score corner.parquet --online --from-minute 9", "earlier one"),
        ("watch corner.parquet --from cv", "Only stride"),
        ("watch corner.parquet --out stride", "built-in"),
        ("watch corner.parquet --out corner.parquet", "exists"),
    ],
)
def test_mistakes_are_refused(alongside, line, message):
    write_scene(corner(1), "corner.parquet")
    status, _, err = alongside(f"predict {line}")
    assert status == 2
    assert message in err


def test_only_a_scene_can_be_watched():
    with pytest.raises(AlongsideError, match="read_scene"):
        load_predictor("stride").watch_scene("corner.parquet")


def test_the_learned_flow_points_the_way_that_people_walk():
    assert flow_plots({"brief": corner(2)}) == []
    ((figure, _),) = flow_plots({"corner": corner(20)})
    arrows = {trace["name"]: trace for trace in figure["data"]}
    assert arrows.keys() == {"to +x", "to +y"}
    assert {x for x in arrows["to +x"]["x"] if x is not None and x < -2}
    assert max(y for y in arrows["to +y"]["y"] if y is not None) > 1
