import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from scripted import back_and_forth

from alongside import AlongsideError
from alongside.plan import Plan
from alongside.predict import Forecast
from alongside.report import compare, export_picture, score_episodes, write_report
from alongside.report.playback import play_back
from alongside.simulate import WithController, load_scenario, run_experiment
from alongside.simulate.episode import play

OPEN = "time_limit = 2\nrobot = { start = [0, 0], goal = [9, 0], max_acceleration = 2, max_turn_rate = 1 }"


def test_the_robots_limits_are_enforced(written):
    case = written(OPEN).cases[0]
    commands = [
        cycle.command for cycle in play(case, WithController(lambda *_: (50, -50)).start(case)).cycles
    ]
    np.testing.assert_allclose(commands[:6], [(speed, -1) for speed in (0.2, 0.4, 0.6, 0.8, 1, 1)])


@pytest.mark.parametrize("command", [None, 1.0, (1, 2, 3), (math.nan, 0), "go", {"v": 1, "omega": 0}])
def test_a_bad_command_names_the_controller_and_the_moment(written, tmp_path, command):
    own = WithController(lambda time, *_: command if time > 0.25 else (1, 0))
    with pytest.raises(AlongsideError, match=r"mine: At 0.3 s of case 0, the command must be \(v, omega\)"):
        run_experiment(written(OPEN), {"mine": own}, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_each_episode_has_a_fresh_copy_that_is_shown_the_case(written, tmp_path):
    firsts = []

    class Remembering:
        calls = 0

        def prepare(self, case):
            self.case = case.name

        def step(self, time, pose, goal, people):
            self.calls += 1
            firsts.extend([self.case] * (self.calls == 1))
            return 0, 0

    run_experiment(written(OPEN, episodes=2), {"a": WithController(Remembering())}, tmp_path / "run")
    assert firsts == ["0", "1"]


def test_a_sequence_goes_on_after_a_contact_and_is_scored_as_on_paper(tmp_path):
    scores = score_episodes(back_and_forth(tmp_path))
    expected = {"goals_reached": 2, "human_collisions": 2, "leg_efficiency": 1, "time_to_goal": 7.3}
    assert scores["outcome"].to_list() == ["success", "timeout"]
    assert scores.select(*expected).row(0, named=True) == pytest.approx(expected)
    assert scores.select("success", "timeout", "goals_reached", "human_collisions").row(1) == (
        False,
        True,
        1,
        1,
    )
    assert compare(scores)["slow"].estimates["leg_efficiency"].value == pytest.approx(1)


@pytest.mark.parametrize(("allowed", "ticks"), [("false", 18), ("true", 20)])
def test_a_wall_ends_an_episode_at_the_robots_edge_or_if_contact_is_allowed_at_its_centre(
    written, allowed, ticks
):
    case = written(f"""
        allow_contact = {allowed}
        workspace.obstacles = [[[2.03, -1], [2.03, 1]]]
        robot = {{ start = [0, 0], goal = [4, 0], yaw = 0 }}
    """).cases[0]
    played = play(case, WithController(lambda *_: (1, 0)).start(case))
    assert (played.outcome, len(played.cycles)) == ("collision", ticks)


@pytest.mark.parametrize(("is_open", "ticks"), [("false", 20), ("true", 40)])
def test_an_open_boundary_can_be_crossed_but_an_obstacle_cannot(written, is_open, ticks):
    case = written(f"""
        allow_contact = true
        open_boundary = {is_open}
        workspace.boundary = [[-2, -2], [2.03, -2], [2.03, 2], [-2, 2]]
        workspace.obstacles = [[[4.03, -1], [4.03, 1]]]
        robot = {{ start = [0, 0], goal = [-1, 0], yaw = 0 }}
    """).cases[0]
    played = play(case, WithController(lambda *_: (1, 0)).start(case))
    assert (played.outcome, len(played.cycles)) == ("collision", ticks)


def test_an_open_boundary_is_refused_where_it_would_do_nothing(written):
    with pytest.raises(AlongsideError, match="open_boundary needs allow_contact and a boundary"):
        written("open_boundary = true\nrobot = { start = [0, 0], goal = [1, 0] }")


def test_controllers_are_refused_where_nothing_is_steered(tmp_path):
    with pytest.raises(AlongsideError, match="no robot to steer"):
        run_experiment(load_scenario("plaza", variant="moving"), {"a": WithController(print)}, tmp_path)


def test_the_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = runpy.run_path(Path(__file__).parents[2] / "examples/own_controller.py", run_name="__main__")["run"]
    summaries = compare(score_episodes(run))
    assert list(summaries) == ["cv", "polite", "beeline"]
    assert summaries["polite"].estimates["success"].value > 0.5


def test_a_plan_with_its_own_ids_and_a_footprint_through_a_door_are_reported(written, tmp_path):
    scenario = written("""
        episodes = 1
        allow_contact = true
        workspace.obstacles = [[[2, 0.3], [2, 2]], [[2, -0.3], [2, -2]]]
        robot = { start = [0, 0], goal = [4, 0], footprint = [1.0, 0.4] }
        people = [{ start = [4, 0.55] }]
    """)
    forecast = Forecast(np.ones((1, 2, 12, 2)))
    plan = Plan((1, 0), "moving", "", np.zeros((1, 2)), {}, forecast, (7, "mine"))
    run = run_experiment(scenario, {"own": WithController(lambda *_: plan)}, tmp_path / "run")
    (scores,) = score_episodes(run).to_dicts()
    assert (scores["outcome"], scores["collisions"]) == ("success", 0)
    assert scores["wall_clearance_min"] == pytest.approx(0.1, abs=0.002)
    (playback,) = play_back(run, "0")
    assert not any(frame.hit for frame in playback.frames)
    assert playback.frames[0].predictions.shape == (2, 13, 2)
    assert write_report(run).is_file()
    export_picture(run, tmp_path / "paths.svg")
    assert "<polygon" in (tmp_path / "paths.svg").read_text()
