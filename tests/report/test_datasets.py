"""The tables of data sets, and their page in real Chromium."""

import numpy as np
import pytest
from dataset_scenes import scene_of, seconds, track
from playwright.sync_api import expect

from alongside import read_scenes
from alongside.analysis.summary import compare_datasets
from alongside.errors import AlongsideError
from alongside.report import dataset_tables, maps, write_dataset_report
from alongside.report.track_plots import track_plots
from alongside.world.workspace import Workspace

T = seconds(10)
WALKERS = scene_of(track("a", T, 1.5 * T, 0), track("b", T, 1.5 * T, 1), left_out={"lost": 3})


def trial(site="um", condition="cv", speed=0.5, place="station", **columns):
    """The robot drives north, with someone 1 m north and 2 m east of it."""
    return scene_of(
        track("robot", T, 0, speed * T, "robot", **columns),
        track("a", T, 2, speed * T + 1),
        agents={"agent": ["a"], "response": ["avoidance"]},
        workspace=Workspace.box(-1, -1, 3, 7),
        site=site,
        condition=condition,
        places={place: (1, 1)},
    )


def points(plot, name):
    trace = next(trace for trace in plot.figure["data"] if trace["name"] == name)
    return list(zip(trace["x"], trace["y"], strict=True))


def test_only_tables_that_apply_are_given():
    contents, tracks, speeds = dataset_tables(compare_datasets({"hall": WALKERS}))
    assert contents.rows == [["hall", "1", "2", "0", "0", "202", "10.0 s", "10", "0"]]
    assert "3 (lost)" in contents.note
    assert tracks.rows == [["hall", "10.00±0.00", "0.00±0.00", "0.00±0.00", "1.00±0.00"]]
    assert speeds.rows == [["hall", "1.50±0.00", "1.50", "1.00±0.00"]]


def test_tables_of_two_data_sets():
    *_, tests, influence, each, responses, motion, clearance = dataset_tables(
        compare_datasets({"hall": WALKERS, "lab": trial()})
    )
    assert tests.rows[0][:3] + tests.rows[0][4:] == ["hall vs lab", "2 / 1", "2", "+1.00", "large"]
    assert influence.rows == [  # Wilson's intervals: z² / (n + z²) is 65.8% for 2 people, and 79.3% for one
        ["hall", "2", "0", "0", "0", "0.0 (0.0 to 65.8)", "–"],
        ["lab", "1", "1", "1", "1", "100.0 (21 to 100)", "–"],
    ]
    assert each.rows == [["robot, moving", "data", "1", "100.0 (21 to 100)", "–"]]
    assert responses.rows == [["robot, moving", "data", "1", "0.0", "0.0", "100.0", "2.24", "2.24"]]
    assert responses.title.endswith(": lab")
    assert responses.note.endswith("Labels: 1 from the data.")
    assert motion.rows == [["um, cv", "1", "2.24", "0.00", "0.50", "1.00"]]
    assert clearance.rows == [["um, cv", "1", "0.50", "5.00", "0.00", "1.84"]]


def test_real_tables_fit_100_columns(data):
    folders = {"eth_original": "eth_original", "navwareset": "navwareset/selected_tracks/25_poses"}
    tables = dataset_tables(compare_datasets({name: read_scenes(data / at) for name, at in folders.items()}))
    assert len(tables) == 9
    for _, header, rows, _ in tables:
        assert sum(3 + max(map(len, column)) for column in zip(header, *rows, strict=True)) - 1 <= 100


@pytest.mark.parametrize(
    ("options", "seen_at", "source"),
    [
        ({"yaw": np.pi}, (-2, -1), "the robot's yaw"),
        ({"yaw": np.nan}, (1, -2), "the robot's direction of travel"),
        ({"speed": 0}, (2, 1), "the world's axes"),
    ],
)
def test_the_robots_frame_follows_the_best_heading_and_says_which(options, seen_at, source):
    around, _ = track_plots({"": trial(**options)}, seed=0)
    assert set(points(around, "avoidance")) == {seen_at, (None, None)}
    assert f"follows {source} (1)" in around.caption
    assert np.hypot(*np.transpose(points(around, "3 m zone")[:-1])) == pytest.approx(3, abs=0.01)


def test_a_crowd_is_drawn_by_its_closest_approaches():
    people = (track(f"{n}", T, 5 - T, 0.6 + n / 20) for n in range(30))
    around, _ = track_plots({"": scene_of(*people, track("robot", T, 0, 0, "robot"))}, seed=0)
    dots = [one for one in around.figure["data"] if one["mode"] == "markers" and one["name"] != "robot"]
    found = np.array([point for one in dots for point in zip(one["x"], one["y"], strict=True)], float)
    assert np.nanmax(abs(found[:, 0])) < 0.15
    assert np.unique(found[:, 1])[:30] == pytest.approx(0.6 + np.arange(30) / 20)


def test_no_line_crosses_a_gap():
    (world,) = track_plots({"": scene_of(track("a", [*T, *T + 20], [*T, *T + 20], 0))}, seed=0)
    along = np.array(points(world, "no label"), float)[:, 0]
    assert (np.nanmin(along), np.nanmax(along)) == (0, 30)
    assert np.nanmax(np.diff(along)) < 0.3


def test_a_long_track_is_shown_around_its_closest_approach_even_if_that_is_a_lone_point():
    person = track("a", [*T, 100.05, *T + 200], 0, [9] * 101 + [1] + [9] * 101)
    around, world = track_plots({"": scene_of(person, track("robot", seconds(210), 0, 0, "robot"))}, seed=0)
    assert set(points(around, "neutral")) == set(points(world, "neutral")) == {(0, 1), (None, None)}


def test_the_sample_is_small_and_seeded_and_keeps_scenes_apart(monkeypatch):
    monkeypatch.setattr(maps, "MOST_WALLS", 2)
    t = seconds(3600, 1)
    people = (track(f"{i}", t, t, i) for i in range(130))
    crowd = scene_of(*people, workspace=Workspace.box(0, -1, 3600, 130))
    (plot,) = track_plots({"crowd": crowd}, seed=1)
    assert "120 of 130" in plot.caption
    assert "Only the 2 nearest wall" in plot.caption
    assert (len(points(plot, "no label")), len(points(plot, "walls"))) == (120 * 163, 2 * 3)
    assert [plot] == track_plots({"crowd": crowd}, seed=1) != track_plots({"crowd": crowd}, seed=2)

    _, *worlds = track_plots({f"{i}": trial(site="rare" if i == 0 else "usual") for i in range(20)}, seed=0)
    assert [world.figure["layout"]["title"]["text"] for world in worlds] == ["rare, cv"] + ["usual, cv"] * 4
    assert {points(world, "avoidance").count((None, None)) for world in worlds} == {1}


def test_the_page_on_a_phone(open_page, tmp_path):
    settings = [("um", "cv", 0.2), ("um", "hst", 0.3), ("laas", "cv", 0.4), ("laas", "hst", 0.5)]
    datasets = {"hall": WALKERS, "lab": {f"{i}": trial(*one) for i, one in enumerate(settings)}}
    page = open_page(write_dataset_report(datasets, tmp_path / "page.html"), width=375)
    cells = [
        cell for table in dataset_tables(compare_datasets(datasets)) for r in table.rows for cell in r[1:]
    ]
    expect(page.locator("td")).to_have_text(cells)
    expect(page.locator(".chart .gtitle")).to_have_count(4 + 4 + 1 + 5)
    speed = (
        page.locator("#robots .chart").nth(2).evaluate("c => c.data.map(bars => [bars.name, bars.x, bars.y])")
    )
    assert speed == [
        ["laas", ["cv", "hst"], pytest.approx([0.4, 0.5])],
        ["um", ["cv", "hst"], pytest.approx([0.2, 0.3])],
    ]
    assert page.locator(".chart").first.evaluate(
        "c => c.data.map(d => d.y.slice(0, -1).reduce((a, b) => a + b))"
    ) == (
        pytest.approx([10, 10], abs=0.01)  # densities over bins of 0.1 m/s
    )
    legend = page.locator("#tracks .chart").last.locator(".legendtext")
    expect(legend).to_have_text(["walls", "avoidance", "robot", "places"])
    expect(page.locator("#tracks")).to_contain_text("A random sample (seed 0)")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_names_stay_text(open_page, tmp_path):
    name, tag = "</script><i id=mine>{{ 1 }}", "<a href=x>b</a>"
    scenes = {name: trial(tag, tag, place=tag), "other": trial()}
    page = open_page(write_dataset_report({name: scenes, "hall": WALKERS}, tmp_path / "page.html"))
    expect(page.locator("#table-1 tbody th")).to_have_text([name, "hall"])
    expect(page.locator(".chart").first.locator(".legendtext")).to_have_text([name, "hall"])
    expect(page.locator("#tracks .textpoint").first).to_have_text(tag)
    expect(page.locator("#mine, .chart svg a")).to_have_count(0)


def test_writing_is_guarded(tmp_path):
    path, lone = tmp_path / "page.html", scene_of(track("a", [0], 0, 0))
    with pytest.raises(AlongsideError, match="other data sets"):
        write_dataset_report({"a": lone}, path, comparison=compare_datasets({"b": lone}))
    assert list(tmp_path.iterdir()) == []
    write_dataset_report({"first": scene_of(track("a", [], 0, 0))}, path)
    with pytest.raises(AlongsideError, match="force"):
        write_dataset_report({"second": lone}, path)
    write_dataset_report({"second": lone}, path, force=True)
    assert "Data set: second" in path.read_text(encoding="utf-8")
