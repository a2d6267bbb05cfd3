"""`alongside ros --check` on stand-ins for real robots' topics, and the files that `--example` writes."""

import json
import runpy
import sys
from types import SimpleNamespace as Fields

import pytest
import yaml
from ros_messages import ROBOT, START, array, grid, odometry, people, scan, tf
from typer.testing import CliRunner

from alongside.cli import app
from alongside.cli.ros_setup import ROBOTS, SHARE
from alongside.errors import AlongsideError
from alongside.ros import connection as links
from alongside.ros.check import listening
from alongside.ros.config import read_config
from alongside.ros.connection import Received, TopicInfo


class Graph:
    """Each source is a topic's rate in Hz, and a function from the time to a message. It cannot publish."""

    def __init__(self, sources, others):
        self.sources, self.others, self.tick, self.wanted = sources, others, 0, set()

    def now(self):
        return START + self.tick / 100

    def message_class(self, name):
        if name.startswith("zed"):
            raise AlongsideError("Install zed_msgs.")

    def topics(self):
        made = [
            TopicInfo(name, make(START).type, ["/driver"], []) for name, (_, make) in self.sources.items()
        ]
        return made + self.others

    def subscribe(self, topic, delivery, expected):
        assert topic not in self.wanted
        self.wanted.add(topic)

    def receive(self, timeout):
        self.tick += 1
        return [
            make(self.now())._replace(topic=topic)
            for topic in sorted(self.wanted)
            for rate, make in filter(None, [self.sources.get("/" + topic.lstrip("/"))])
            if (self.tick % (100 // rate) == 0 if rate else self.tick == 1)
        ]

    def close(self):
        pass


def taken(name, kind="Twist"):
    return TopicInfo(name, f"geometry_msgs/{kind}", [], ["/base"])


def stretch():
    return {
        "/odom": (25, lambda now: odometry(now - 0.02, frame="odom")),
        "/scan": (5, lambda now: scan(now - 0.2, [0.15, 3], "laser")),
        "/scan_filtered": (5, lambda now: scan(now - 0.2, [2, 3], "laser")),
        "/tf": (50, lambda now: tf(now, *[("map", "odom"), ("odom", "base_link")][round(now * 50) % 2])),
        "/tf_static": (0, lambda now: tf(0, "base_link", "laser")),
        "/map": (0, lambda now: grid([[0]])),
        "/global_costmap/costmap": (1, lambda now: grid([[0]])),
        "/particlecloud": (2, lambda now: array("geometry_msgs/PoseArray", "poses", [], now)),
        "/mode": (25, lambda now: Received("", "std_msgs/String", Fields(data="position"))),
    }


@pytest.fixture
def check(monkeypatch, tmp_path):
    def go(sources, others=(), *words):
        graph = Graph(sources, list(others))
        monkeypatch.setattr(
            links, "connect", lambda version, arguments, name: setattr(go, "arguments", arguments) or graph
        )
        monkeypatch.setattr(listening, "monotonic", lambda: graph.tick / 100)
        monkeypatch.setenv("ROS_SUPER_CLIENT", "False")
        result = CliRunner().invoke(app, ["ros", "--check", "--ros", "2", *words], catch_exceptions=False)
        found = json.loads(result.stdout) if "--json" in words else result.stdout
        text = found["toml"] if "--json" in words else found.partition("# A starting robot.toml")[2]
        (tmp_path / "found.toml").write_text(text + '\n[planner]\npredictor = "cv"')
        return found, read_config(tmp_path / "found.toml")[0]

    return go


def test_it_measures_a_stretch_and_writes_settings_that_would_drive_it(check, tmp_path):
    found, config = check(stretch(), [taken("/stretch/cmd_vel")], "--json")
    measured = found["topics"]["/scan_filtered"]
    assert (measured["frame"], measured["type"]) == ("laser", "sensor_msgs/LaserScan")
    assert (measured["rate_hz"], measured["latency_s"]) == pytest.approx((5, 0.2), abs=1e-3)
    topics = config.topics
    assert (topics.pose, topics.scan, topics.map, topics.people) == ("/odom", ["/scan_filtered"], "/map", [])
    assert (topics.command, config.stamped, config.nav2) == ("/stretch/cmd_vel", False, None)
    assert (config.frames.world, config.robot.delay) == ("map", 0.02)
    assert 0.7 <= config.timeouts.scan <= 0.8
    assert found["notes"] == ["A Stretch in position mode ignores commands. Call /switch_to_navigation_mode."]
    assert check(stretch(), [], str(tmp_path / "found.toml"), "--json")[0]["stop"] == ""


def test_with_nav2_commands_go_to_its_smoother_and_a_tracker_is_used(check):
    sources = {f"/j100{name}": source for name, source in stretch().items()}
    sources |= {"/j100/people": (10, people)}
    status = TopicInfo("/j100/navigate_to_pose/_action/status", "action_msgs/GoalStatusArray", ["/bt"], [])
    others = [taken("/j100/cmd_vel", "TwistStamped"), taken("/j100/cmd_vel_nav", "TwistStamped"), status]
    text, config = check(sources, others, "--", "--ros-args", "-p", "use_sim_time:=true")
    assert check.arguments == ["--ros-args", "-p", "use_sim_time:=true"]
    assert (config.topics.command, config.stamped, bool(config.nav2)) == ("/j100/cmd_vel_nav", True, True)
    assert (config.topics.tf, config.types["/j100/people"]) == ("/j100/tf", "people_msgs/People")
    assert "__ns:=/j100" in text
    assert "map > odom > base_link > laser" in text


def test_it_names_what_would_stop_the_robot(check, tmp_path):
    sources = {
        "/odom": (25, lambda now: odometry(now - 37, frame="odom")),
        "/scan": stretch()["/scan"],
        "/objects": (10, lambda now: array("zed_msgs/ObjectsStamped", "objects", [], now)),
    }
    (tmp_path / "mine.toml").write_text(
        ROBOT + "[topics]\npose = 'odom'\npeople = []\n[planner]\npredictor = 'cv'"
    )
    found, config = check(sources, [], str(tmp_path / "mine.toml"), "--json")
    notes = " ".join(found["notes"])
    for part in (
        "37 s behind",
        "No transform relates laser",
        "1 returns",
        "Install zed_msgs",
        "No node takes",
    ):
        assert part in notes
    assert (config.frames.world, found["stop"].startswith("odom: its stamp is 37 s")) == ("odom", True)


def test_on_an_empty_network_it_says_where_to_look(check):
    assert "ROS_DOMAIN_ID" in check({})[0]


@pytest.mark.parametrize("robot", ROBOTS)
def test_an_example_is_valid_and_replaces_no_edited_file(robot, tmp_path):
    words = ["ros", "--example", robot, "--out", str(tmp_path / "new")]
    assert CliRunner().invoke(app, words).exit_code == 0
    with (settings := tmp_path / "new" / f"{robot}.toml").open("a") as file:
        file.write('[planner]\npredictor = "cv"')
    assert read_config(settings)[0].nav2
    assert "exists, and differs" in str(CliRunner().invoke(app, words).exception)
    layout = yaml.safe_load((tmp_path / "new/alongside.rviz").read_text())["Visualization Manager"]
    assert layout["Displays"][-1]["Topic"]["Value"] == "alongside/markers"


def test_the_launch_file_sets_nav2s_own_server_aside(monkeypatch):
    class Recording:
        def __getattr__(self, name):
            return lambda *words, **options: Fields(words=words, **options)

    for name in [
        "launch",
        "launch.actions",
        "launch.launch_description_sources",
        "launch_ros.actions",
        "nav2_common.launch",
    ]:
        monkeypatch.setitem(sys.modules, name, Recording())
    *declared, opaque = runpy.run_path(str(SHARE / "alongside.launch.py"))[
        "generate_launch_description"
    ]().words[0]
    given = {one.words[0]: one.default_value for one in declared}
    given |= {"settings": "a.toml", "nav2_launch": "nav2.py", "nav2_params": "nav2.yaml", "namespace": "/r1"}
    node, group = opaque.function(Fields(launch_configurations=given))
    assert " ".join(node.cmd).startswith(
        "alongside ros a.toml --ros 2 -- --ros-args -p use_sim_time:=false -r __ns:=/r1 "
    )
    *moved, included = group.words[0]
    assert [one.words[0] for one in moved] == [
        "controller_server:~/change_state",
        "controller_server:~/get_state",
    ]
    assert dict(included.launch_arguments)["params_file"].param_rewrites == {"default_server_timeout": "500"}
