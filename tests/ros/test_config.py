import re
import sys
from pathlib import Path

import pytest
from ros_messages import ROBOT, TOPICS, settings
from typer.testing import CliRunner

from alongside.cli import app
from alongside.errors import AlongsideError
from alongside.ros.config import read_config

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOPICS, "robot: It is missing"),
        (ROBOT, "Name topics.people or frames.people"),
        (ROBOT + "max_sped = 1\n" + TOPICS, "robot: There is no key 'max_sped'. Did you mean 'max_speed'"),
        (ROBOT.replace("radius = 0.3", "") + TOPICS, "robot: radius is missing"),
        (ROBOT.replace("1.0", "nan") + TOPICS, "robot: max_speed must be a finite number"),
        (ROBOT.replace("differential", "ackermann") + TOPICS, "robot: min_turn_radius"),
        (ROBOT + TOPICS + "scans = 'a'", "topics: There is no key 'scans'"),
        (ROBOT + TOPICS + "stamped = true", "topics: There is no key 'stamped'"),
        (ROBOT + TOPICS + "goal = 3", "topics.goal: Input should be a valid string, not 3"),
        (ROBOT + TOPICS + "[planner]\ncolision.margin = 1", "planner: There is no setting 'colision.margin'"),
        (ROBOT + TOPICS + "[planner]\npredictor = 'vc'", "planner: There is no predictor 'vc'"),
        (ROBOT + TOPICS + "[planner]\nsamples = 'many'", "planner: samples must be"),
        (ROBOT + TOPICS + "[timeouts]\npose = 60", "timeouts.pose: Input should be less than or equal to 2"),
        (ROBOT + TOPICS + "[timeouts]\nscan = 1", "scan does not apply"),
        (ROBOT + TOPICS + "map = 'map'\n[workspace]\nobstacles = []", "either topics.map or [workspace]"),
        (ROBOT + "[topics]\npeople = '/tf'", "name them in [frames]"),
        (ROBOT + TOPICS + "[types]\nodometry = 'nav_msgs/Odometry'", "'odometry', which is no input"),
        (ROBOT + TOPICS + "[types]\nodom = 'Odometry'", "types.odom: "),
        (ROBOT + TOPICS + "goal = 'goal_pose'\n[nav2]", "Nav2 sends the goals and paths"),
        (ROBOT + TOPICS + "[nav2]\n[planner]\nmake_way = true", "make_way does not apply with [nav2]"),
        (ROBOT + TOPICS + "[accompany]\nwhere = 'ahead'", "accompany: where must be one of"),
        (
            ROBOT + TOPICS + "[accompany]\ndistance = 0.4",
            "accompany: Accompany's distance is between centres",
        ),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(tmp_path, text, message):
    with pytest.raises(AlongsideError, match=f"robot.toml: .*{re.escape(message)}"):
        settings(tmp_path, text)


def test_broken_toml_is_named_with_its_line(tmp_path):
    with pytest.raises(AlongsideError, match=r"robot\.toml is not valid TOML: .*line 5"):
        settings(tmp_path, ROBOT + "[topics")


def test_the_planners_table_reaches_the_planner(tmp_path):
    table = "[planner]\npreset = 'bi3'\nseed = 3\ncollision.margin = 0.4\nspeed_limit = 'none'"
    config, arguments, _ = settings(tmp_path, ROBOT + "footprint = [0.8, 0.5]\n" + TOPICS + table)
    preset = arguments["preset"]
    assert (preset.goal_tolerance, preset.collision.margin, preset.speed_limit) == (0.5, 0.4, None)
    assert (arguments["seed"], config.robot.footprint) == (3, (0.8, 0.5))


def test_the_example_and_the_manuals_files_are_valid(tmp_path):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/ros.md").read_text(), re.DOTALL)
    configs = [settings(tmp_path, text if "[robot]" in text else ROBOT + text)[0] for text in blocks]
    assert len(configs) > 1
    assert read_config(ROOT / "examples/ros_robot.toml")[0].topics.scan == ["scan"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "ROS_VERSION is not set"),
        (["--ros", "3"], "--ros must be one of 1, 2"),
        (["--ros", "2", "--out", "."], "never replaced"),
        (["--ros", "2", "--out", "new", "--no-log"], "--out does not apply"),
        (["--ros", "2", "--out", "new", "--check"], "--out does not apply with --check"),
        (["--example", "stretch"], "--example only writes files"),
        (["--ros", "2", "--check"], "This Python cannot import ROS 2"),
        (["--ros", "2"], "This Python cannot import ROS 2"),
    ],
)
def test_the_command_refuses_what_cannot_work(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ROS_VERSION", raising=False)
    monkeypatch.setitem(sys.modules, "rclpy", None)  # even where ROS is installed
    settings(tmp_path, ROBOT + TOPICS)
    error = CliRunner().invoke(app, ["ros", "robot.toml", *options]).exception
    assert isinstance(error, AlongsideError)
    assert message in str(error)
    assert [path.name for path in tmp_path.iterdir()] == ["robot.toml"]


def test_a_settings_file_counts_from_the_nodes_own(tmp_path):
    (tmp_path / "fitted.toml").write_text("goal.weight = 2.5")
    (tmp_path / "robot.toml").write_text(f"{ROBOT}{TOPICS}[planner]\npreset = 'fitted.toml'\ntemperature = 1")
    preset = read_config(tmp_path / "robot.toml")[1]["preset"]
    assert (preset.goal.weight, preset.temperature) == (2.5, 1)
