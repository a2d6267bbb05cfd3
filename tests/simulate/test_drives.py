"""Every drive, and goals with a heading, from a scenario's file to the stored run."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from alongside import AlongsideError, read_run
from alongside.plan import Settings
from alongside.report import score_episodes
from alongside.report.playback import play_back
from alongside.simulate import Orca, PolicyController, WithController, WithPlanner, run_experiment
from alongside.simulate.environment import NavigationEnv
from alongside.simulate.episode import play
from alongside.simulate.experiment import impossible_settings
from alongside.world.motion import DRIVES

ROBOT = "time_limit = 20\nepisodes = 1\nplaces.desk = [2, 0]\n[robot]\nstart = [0, 0]\nyaw = 0\n"
HOLONOMIC = ROBOT + 'drive = "holonomic"\n'
CAR = "min_turn_radius = 0.5\nmax_reverse_speed = 0.5\n"


@pytest.mark.parametrize("drive", DRIVES)
def test_the_planner_brings_each_drive_to_a_pose(written, tmp_path, drive):
    own = "" if DRIVES[drive].turns_on_the_spot else CAR
    scenario = written(f'{ROBOT}drive = "{drive.title()}"\n{own}goal = [3, 1, 2]')
    run_experiment(scenario, {"cv": WithPlanner("cv", threads=1)}, tmp_path / "run", workers=1)
    run = read_run(tmp_path / "run")
    assert (run.episodes[0].outcome, run.info.robot) == ("success", scenario.cases[0].robot)
    last = run.scene(run.episodes[0]).tracks["x", "y", "yaw"].row(-1)
    assert last == pytest.approx((3, 1, 2), abs=0.3)


def drive_then_turn(time, pose, goal, people, goal_yaw):
    x, _ = goal
    return (1, 0) if pose[0] < x - 0.05 else (0, 0, math.copysign(9, goal_yaw))


def test_success_waits_for_the_heading_and_the_turn_is_stored_and_drawn(written, tmp_path):
    scenario = written(HOLONOMIC + 'max_turn_rate = 0.5\nheading_tolerance = 0.12\ngoal = ["desk", -1]')
    unaware = WithController(lambda time, pose, goal, people: np.subtract(goal, pose[:2]))
    run = run_experiment(scenario, {"a": WithController(drive_then_turn), "b": unaware}, tmp_path / "run")
    # 2 m at 1 m/s, and then 0.9 rad at 0.5 rad/s.
    assert score_episodes(run)["outcome", "success", "goals_reached", "time_to_goal", "spl"].rows() == [
        ("success", True, 1, pytest.approx(3.8), pytest.approx(1)),
        ("timeout", False, 0, None, 0),
    ]
    assert run.cycles(run.episodes[0])["command"].to_list() == [[1, 0, 0]] * 20 + [[0, 0, -0.5]] * 18
    assert run.scene(run.episodes[0]).tracks["goal_yaw"].unique().to_list() == [-1]
    turned, unturned = (one.frames[-1].nose - one.frames[-1].robot for one in play_back(run, "0"))
    assert (math.atan2(turned[1], turned[0]), *unturned) == pytest.approx((-0.9, 0, 0))


def test_a_turn_on_the_spot_has_a_time_but_no_ratio(written, tmp_path):
    scenario = written(HOLONOMIC + 'max_turn_rate = 0.5\nheading_tolerance = 0.12\ngoal = ["desk", -1]')
    at_the_desk = replace(scenario, cases=[replace(scenario.cases[0], start=(2.0, 0.0, 0.0))])
    run = run_experiment(at_the_desk, {"a": WithController(drive_then_turn)}, tmp_path / "run")
    assert score_episodes(run)["time_to_goal", "time_ratio"].rows() == [(pytest.approx(1.8), None)]


def test_a_holonomic_robot_faces_its_travel_without_a_heading(written):
    (case,) = written(HOLONOMIC + "max_turn_acceleration = 4\ngoal = [0, 3]").cases
    played = play(case, WithPlanner("cv", Settings(face_travel=True), threads=1).start(case))
    assert (played.outcome, played.moments[-1].pose[2]) == ("success", pytest.approx(math.pi / 2, abs=0.3))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('goal = "desk"\ndrive = "tank"', "robot: drive must be one of"),
        ('goal = "desk"\ndrive = "ackermann"', "robot: min_turn_radius, for the ackermann drive,"),
        ('goal = "desk"\nmin_turn_radius = 1', "Leave min_turn_radius out"),
        ('goal = "desk"\nheading_tolerance = 1', "heading_tolerance does not apply"),
        ("goal = [2, 0, 90]", "robot.goal: The goal's yaw, in radians,"),
        ("goal = [2, 0, 1, 1]", "robot.goal: Write a point as [x, y]"),
        ("[[people]]\nstart = [3, 3]\ngoal = [2, 0, 1]", "Only a robot's goal can have a yaw"),
    ],
)
def test_mistakes_are_named(written, text, message):
    with pytest.raises(AlongsideError, match=re.escape(message)):
        written(ROBOT + text)


def test_controllers_that_cannot_meet_the_heading_say_so(written):
    scenario = written(HOLONOMIC + "heading_tolerance = 0.1\ngoal = [2, 0, 1]")
    assert [change for _, change in impossible_settings(scenario, Settings())] == ["heading_tolerance=0.1"]
    with pytest.raises(AlongsideError, match="does not turn"):
        Orca().start(scenario.cases[0])


def test_a_policy_sees_the_heading_and_turns_to_it(written):
    def policy(observation):
        return 30 * observation[0], 30 * observation[1], 3 * observation[64]

    scenario = written(HOLONOMIC + "goals = [[2, 0], [2, 2, 1.5]]")
    env = NavigationEnv(scenario)
    check_env(env, skip_render_check=True)
    observation, info = env.reset(seed=0)
    assert observation[63:].tolist() == [0, 0]
    while "outcome" not in info:
        observation, *_, info = env.step(policy(observation))
    error = 1.5 - env.simulation.pose[2]
    assert (info["outcome"], *observation[63:]) == (
        "success",
        *np.float32([math.cos(error), math.sin(error)]),
    )
    played = play(scenario.cases[0], WithController(PolicyController(policy)).start(scenario.cases[0]))
    assert played.moments[-1].pose == env.simulation.pose
    with pytest.raises(AlongsideError, match="different sizes"):
        NavigationEnv([scenario, written(ROBOT + 'goal = "desk"')])


def test_a_cars_action_is_a_share_of_its_tightest_turn(written):
    env = NavigationEnv(written(f'{ROBOT}drive = "ackermann"\n{CAR}goal = "desk"'))
    env.reset(seed=0)
    env.step((0.4, -0.5))
    assert env.simulation.command == pytest.approx((0.4, -0.5 * 0.4 / 0.5))


def test_caution_is_set_on_the_command_line_and_varied_in_a_sweep(alongside, tmp_path, in_process):
    (tmp_path / "car.toml").write_text(f'{ROBOT}drive = "ackermann"\n{CAR}goal = [1, 0, 0]')
    assert alongside("run car.toml --predictor cv --set caution=0.8 --out run")[0] == 0
    assert read_run(tmp_path / "run").info.controllers[0].settings["caution"] == 0.8
    (tmp_path / "grid.toml").write_text(
        'scenarios = "car.toml"\npredictors = "cv"\nsettings.caution = [0, 1]'
    )
    status, table, errors = alongside("sweep grid.toml --out sweep")
    assert (status, "caution=0" in table, "caution=1" in table) == (0, True, True), errors
