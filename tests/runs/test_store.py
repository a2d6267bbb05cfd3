import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scripted import WALKER, Straight, paper_run, recording, standing

from alongside import AlongsideError, read_run
from alongside.plan import Settings
from alongside.report import score_episodes, write_report
from alongside.report.comparison import compare, table_rows
from alongside.simulate import replay, run_experiment

VERSION_1 = Path(__file__).parent / "version1"  # `paper_run` as format 1 stored it. Never make it again.
VERSION_2 = Path(__file__).parent / "version2"  # `back_and_forth`, and a run without a robot. Likewise.
VERSION_3 = Path(__file__).parent / "version3"  # a rectangle that senses as in the field. Likewise.


@pytest.fixture(params=["made now", "version 1"])
def run(request, tmp_path):
    return read_run(VERSION_1) if request.param == "version 1" else paper_run(tmp_path / "run")


def test_episodes_and_settings(run):
    assert [episode[:3] for episode in run.episodes] == [
        ("full", "hall/w", "success"),
        ("half", "hall/w", "collision"),
    ]
    assert [one.settings for one in run.info.controllers] == [{"speed": 1.0}, {"speed": 0.5}]
    assert (run.info.scenario, run.info.robot.drive, run.info.protocol["tick"]) == (
        "replay",
        "differential",
        0.1,
    )


def test_the_scene_has_the_robot_in_the_persons_place(run):
    scene = run.scene(run.episodes[1])
    assert scene.agents.select("agent", "kind", "radius", "goal").rows() == [
        ("aside", "person", 0.2, None),
        ("late", "person", 0.2, None),
        ("robot", "robot", 0.3, [8.05, 0]),
    ]
    robot = scene.tracks.filter(agent="robot").select("time", "x", "y", "yaw").to_numpy()
    np.testing.assert_allclose(robot, np.arange(112)[:, None] * (0.1, 0.05, 0, 0), atol=1e-9)
    assert scene.tracks.filter(agent="late")["time"].min() == pytest.approx(10)


def test_each_cycle_has_its_prediction_goal_and_command(run):
    cycles = run.cycles(run.episodes[1])
    assert cycles["people"].to_list() == [["aside"]] * 100 + [["aside", "late"]] * 11
    assert cycles["prediction"].list.len().to_list() == [1] * 100 + [2] * 11
    cycle = cycles.row(104, named=True)
    assert (cycle["goal"], cycle["command"], cycle["status"]) == ([8.05, 0], [0.5, 0], "moving")
    assert (cycle["time"], *cycle["pose"]) == pytest.approx((10.4, 5.2, 0, 0))
    np.testing.assert_allclose(cycle["path"], [(5.2, 0), (7.2, 0)])
    expected = [[(x, y + step / 10) for step in range(1, 13)] for x, y in ((4, 2), (6.02, 0))]
    np.testing.assert_allclose(cycle["prediction"], expected)


def test_version_1_still_gives_a_report(tmp_path):
    page = write_report(read_run(VERSION_1), tmp_path / "report.html")
    assert "hall/w (full: success, half: collision)" in page.read_text(encoding="utf-8")


def test_version_2_has_sequences_and_runs_without_a_robot(tmp_path):
    sequence, unsteered = (read_run(VERSION_2 / name) for name in ("sequence", "unsteered"))
    assert score_episodes(sequence)["goals_reached", "human_collisions"].rows() == [(2, 2), (1, 1)]
    assert score_episodes(unsteered).rows() == [("no robot", "0", "finished", 1)]
    for run in (sequence, unsteered):
        assert write_report(run, tmp_path / "report.html", force=True).is_file()
    with pytest.raises(AlongsideError, match="no robot was steered"):
        unsteered.cycles(unsteered.episodes[0])


def test_a_planners_settings_and_the_versions_are_stored(small_run):
    stored = json.loads((small_run.path / "run.json").read_text())
    assert stored["controllers"][1]["settings"] == {"predictor": "cv", "costs": [], **Settings().flat()}
    assert stored["versions"]["numpy"] == np.__version__
    assert {"alongside", "python", "numba"} <= set(stored["versions"])


def test_a_recorded_agent_may_be_called_robot(tmp_path):
    run = run_experiment(
        replay({"s": recording(w=WALKER, robot=standing(4, 2))}), {"a": Straight()}, tmp_path
    )
    assert score_episodes(run)["min_distance"][0] == pytest.approx(2)


def cut_off(path):
    path.write_bytes(path.read_bytes()[:50])


def newer(path):
    path.write_text('{"version": 4, "all": "changed"}')


def pointing_outside(path):
    pl.read_parquet(path.read_bytes()).with_columns(folder=pl.lit("../other")).write_parquet(path)


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("run.json", newer, "version 4.*Upgrade"),
        ("run.json", cut_off, "run.json is damaged"),
        ("run.json", Path.unlink, "is not a run"),
        ("episodes.parquet", cut_off, "episodes.parquet.*damaged"),
        ("episodes.parquet", pointing_outside, "episodes.parquet.*damaged"),
        ("episodes/00001-hall-w-half/scene.parquet", Path.unlink, "half.scene.parquet.*missing"),
        ("episodes/00001-hall-w-half/cycles.parquet", cut_off, "half.cycles.parquet.*damaged"),
    ],
)
def test_a_newer_or_damaged_run_is_named(tmp_path, file, damage, message):
    folder = shutil.copytree(VERSION_1, tmp_path / "run")
    damage(folder / file)
    with pytest.raises(AlongsideError, match=message):
        score_episodes(read_run(folder))


def test_a_robots_log_of_version_2_opens_whole():
    run = read_run(VERSION_1.with_name("version2") / "robot")
    assert [(one.case, one.outcome) for one in run.episodes] == [
        ("goal 1", "success"),
        ("goal 2", "cancelled"),
    ]
    scene, cycles = run.scene(run.episodes[1]), run.cycles(run.episodes[1])
    assert (scene.start_ns, scene.tracks.row(0)) == (
        1700000001700000000,
        (0, "robot", "person", 3.3, 0.1, None),
    )
    assert cycles["goal", "status", "people"].rows() == [([8, 0], "moving", ["robot"])] * 3
    summaries = compare(score_episodes(run))
    rows = dict(table_rows(summaries, headline=True))
    assert (rows["Episodes"], rows["Time-out"][0][0]) == ([("2", "(1 cancelled)")], "0.000")


def test_version_3_has_what_was_sensed_and_the_footprint(tmp_path):
    run = read_run(VERSION_3)
    scene, cycles = run.scene(run.episodes[0]), run.cycles(run.episodes[0])
    assert scene.agents.filter(kind="robot")["footprint_length", "footprint_width"].row(0) == (0.8, 0.4)
    assert (cycles["time"] - cycles["seen_at"]).to_list() == pytest.approx([0.2] * len(cycles))
    seen = cycles.filter(pl.col("sensed_ids") == ["post"])["sensed"].explode().to_numpy()
    assert 0.01 < seen.std(axis=0).max() < 0.2
    assert seen.mean(axis=0) == pytest.approx(scene.tracks.filter(agent="post")["x", "y"].row(0), abs=0.15)
    assert score_episodes(run)["outcome", "contact"].rows() == [("collision", "drove_into")]
    assert write_report(run, tmp_path / "report.html").is_file()


def test_a_run_of_version_2_gets_its_footprint_and_kind_of_collision_from_what_it_stored(tmp_path):
    folder = shutil.copytree(VERSION_2 / "sequence", tmp_path / "run")
    info = json.loads((folder / "run.json").read_text())
    info["robot"]["footprint"] = [1.0, 0.4]
    (folder / "run.json").write_text(json.dumps(info))
    assert score_episodes(read_run(folder))["min_gap"].to_list() == pytest.approx([-0.45, -0.45])
    assert score_episodes(read_run(VERSION_1))["contact"].to_list() == [None, "drove_into"]
