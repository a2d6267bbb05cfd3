"""`alongside ros` and the simulator as two processes, over the ROS that `confined` has set up."""

import json
import math
import os
import runpy
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import Empty
from visualization_msgs.msg import MarkerArray

from alongside.runs import read_run
from alongside.simulate import load_scenario
from alongside.world.robot import Robot
from alongside.world.workspace import Workspace

EXAMPLES = Path(__file__).parents[3] / "examples"
EXAMPLE, SETTINGS = runpy.run_path(EXAMPLES / "ros_robot.py"), (EXAMPLES / "ros_robot.toml").read_text()
ALONGSIDE, IS_ROS_1 = [sys.executable, "-m", "alongside"], os.environ["ROS_VERSION"] == "1"
START_UP = 300  # s; the first start compiles the planner
PREDICTOR = """
import pathlib, time
from alongside import load_predictor

class Moody:
    def predict(self, history):
        while pathlib.Path("hang").exists():
            time.sleep(0.01)
        assert not pathlib.Path("raise").exists()
        return load_predictor("cv").predict(history)
"""


@pytest.fixture(scope="session")
def ros():
    return EXAMPLE["connect"]()


class Trial:
    def __init__(self, ros, folder):
        self.ros, self.folder, self.statuses, self.markers = ros, folder, [], []
        self._listeners = [
            ros.listen("alongside/status", DiagnosticStatus, self.statuses.append),
            ros.listen("alongside/markers", MarkerArray, self.markers.append),
        ]

    def start(self, case, settings=SETTINGS, arguments=(), out="run", prepare=None, env=None, **options):
        """The robot is there first, so that its map has to be latched."""
        self.robot = EXAMPLE["SimulatedRobot"](self.ros, case, **options)
        if prepare:
            prepare(self.robot)
        (self.folder / "robot.toml").write_text(settings)
        command = [*ALONGSIDE, "ros", "robot.toml", "--json", "--out", out, "--", *arguments]
        self.node = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, env=env)
        self.robot.send("goal_pose", self.robot.goal(), "latched")  # in ROS 2, this one must not count
        self.robot.step = lambda: None
        assert self.robot.run(START_UP, lambda: self.node.poll() or self.status in ("waiting", "moving"))
        assert self.node.poll() is None
        assert IS_ROS_1 or not self.robot.run(0.5, lambda: self.status == "moving")
        del self.robot.step
        self.robot.send("goal_pose", self.robot.goal())
        assert self.robot.run(5, lambda: self.speed > 0.1)

    @property
    def status(self):
        return self.statuses[-1].message if self.statuses else None

    @property
    def said(self):
        return " ".join(value.value for value in self.statuses[-1].values)

    @property
    def speed(self):
        twist = self.robot.twist
        return math.hypot(twist.linear.x, twist.linear.y, twist.angular.z)

    def stops(self, why, **options):
        assert self.robot.run(2, lambda: self.speed == 0 and why in self.said, **options), self.said

    def moves(self):
        assert self.robot.run(5, lambda: self.speed > 0.1), self.said

    def end(self, number=signal.SIGINT):
        self.node.send_signal(number)
        assert self.robot.run(60, lambda: self.node.poll() is not None)
        assert (self.node.returncode, self.speed) == (0, 0)
        return json.load(self.node.stdout)["run"]

    def report(self):
        command = [*ALONGSIDE, "report", self.folder / "run", "--json"]
        (scores,) = json.loads(subprocess.check_output(command))["controllers"].values()
        return {name: score["value"] if isinstance(score, dict) else score for name, score in scores.items()}

    def close(self):
        if hasattr(self, "node"):
            self.node.kill()
            self.node.communicate()
            self.robot.close()
        for listener in self._listeners:
            self.ros.drop(listener)


@pytest.fixture
def trial(ros, tmp_path):
    made = Trial(ros, tmp_path)
    yield made
    made.close()


def case_of(name, **changes):
    return replace(load_scenario(name, episodes=1, sensing="exact", ignore_robot=0).cases[0], **changes)


def hall():
    return case_of("frontal-approach", workspace=Workspace.box(-8, -4, 40, 4), goal=(38, 0), ticks=10**6)


def test_it_drives_through_a_door_past_a_person_and_the_report_agrees(trial):
    trial.start(case_of("doorway"))
    assert trial.robot.run(45, lambda: trial.robot.world.outcome)
    assert trial.robot.world.outcome == "success"
    assert trial.robot.run(5, lambda: trial.status == "arrived")
    assert {marker.ns for marker in trial.markers[-1].markers} == {"person", "prediction", "plan", "goal"}
    assert trial.end() == "run"
    scores = trial.report()
    assert (scores["success"], scores["human_collisions"], scores["wall_collisions"]) == (1, 0, 0)
    assert 7.9 < scores["path_length"] < 14


def test_a_holonomic_robot_that_faces_sideways_avoids_a_box_that_only_the_scan_shows(trial):
    mapped, box = Workspace.box(-8, -3, 8, 3), [(-3.4, -0.5), (-2.6, -0.5), (-2.6, 0.5), (-3.4, 0.5)]
    changes = {"robot": Robot("holonomic", 0.3, 1.0), "start": (-5, 0, 2.0), "goal": (-1, 0)}
    case = case_of("frontal-approach", workspace=Workspace(mapped.boundary, [box]), **changes)
    settings = "stamped = true\n" + SETTINGS.replace("differential", "holonomic")
    trial.start(case, settings, stamped=True, mapped=mapped)
    assert trial.robot.run(30, lambda: trial.robot.world.outcome)
    assert trial.robot.world.outcome == "success"


def test_it_stops_for_every_fault_and_goes_on_after_it(trial):
    (trial.folder / "moody.py").write_text(PREDICTOR)
    trial.start(hall(), SETTINGS + '[planner]\npredictor = "moody:Moody"')
    robot = trial.robot
    for topic in ("odom", "people", "scan", "/tf"):
        trial.stops("stale", without=[topic])
        trial.moves()

    honest = robot.people
    robot.people = lambda: robot._stamped(honest(), "camera")
    trial.stops("no transform relates the frame 'camera'")
    del robot.people
    trial.moves()

    for mood, why in (("raise", "AssertionError"), ("hang", "")):
        (trial.folder / mood).touch()
        trial.stops(why)
        (trial.folder / mood).unlink()
        trial.moves()

    assert robot.run(5, lambda: robot.send("alongside/cancel", Empty(), "reliable") or trial.speed == 0)
    trial.stops("for a goal")
    robot.run(0.5)
    robot.send("goal_pose", robot.goal())
    trial.moves()
    trial.end(signal.SIGTERM)
    report = trial.report()
    assert (report["cancelled"], report["timeout"]) == (report["episodes"], 0)


def test_it_stops_for_a_frozen_pose_and_for_the_end_of_a_lists_publisher(trial):
    def rename(robot):  # under this name, the node takes a topic as it takes ROS4HRI's lists
        send = robot.send
        robot.send = lambda topic, *more: send(topic.replace("people", "persons/tracked"), *more)

    trial.start(hall(), SETTINGS.replace('"people"', '"persons/tracked"'), prepare=rename)
    robot, last = trial.robot, trial.robot.odometry()
    robot.odometry = lambda: robot._stamped(last, "odom")
    trial.stops("pose is frozen")
    del robot.odometry
    trial.moves()
    robot.ros.drop(robot._ends.pop("persons/tracked"))
    trial.stops("publisher has gone", without=["people"])
    trial.moves()


def test_the_log_is_finished_when_the_node_is_killed(trial):
    trial.start(hall())
    trial.robot.run(2)
    trial.node.kill()
    assert trial.robot.run(30, (trial.folder / "run/run.json").exists)
    run = read_run(trial.folder / "run")
    assert len(run.cycles(run.episodes[0])) > 10
    report = trial.report()
    assert (report["cancelled"], report["timeout"]) == (report["episodes"], 0)


def test_a_full_disk_does_not_stop_control(trial):
    disk = trial.folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", disk], check=True)
    (disk / "filler").write_bytes(bytes(64 << 10))
    trial.start(hall(), out="disk/run", env=os.environ | {"ROS_HOME": str(disk / "ros")})
    assert trial.robot.run(30, lambda: "No space left" in trial.said), trial.said
    trial.moves()
    assert trial.end() is None


def test_it_follows_simulated_time_through_a_pause_and_a_reset(trial):
    from rosgraph_msgs.msg import Clock

    clock = {"start": time.monotonic() - 1000, "paused": False}

    def simulate_time(robot):
        message = Clock()

        def now():
            if not clock["paused"]:
                stamp, (whole, part) = message.clock, divmod(time.monotonic() - clock["start"], 1)
                for name, value in zip(
                    ("secs", "nsecs") if IS_ROS_1 else ("sec", "nanosec"), (whole, part * 1e9), strict=True
                ):
                    setattr(stamp, name, int(value))
                robot.send("/clock", message, "reliable")
            return message.clock

        robot.now = now

    arguments = [] if IS_ROS_1 else ["--ros-args", "-p", "use_sim_time:=true"]
    if IS_ROS_1:
        subprocess.run(["rosparam", "set", "/use_sim_time", "true"], check=True)
    try:
        trial.start(hall(), arguments=arguments, prepare=simulate_time)
    finally:
        if IS_ROS_1:
            subprocess.run(["rosparam", "delete", "/use_sim_time"], check=True)
    clock["paused"] = True
    trial.stops("the clock stands still")
    clock["paused"] = False
    trial.moves()
    clock["start"] += 900
    trial.stops("the clock has jumped back")
    trial.robot.send("goal_pose", trial.robot.goal())
    trial.moves()
    trial.end()


@pytest.mark.skipif(not IS_ROS_1, reason="only ROS 1 ends nodes itself")
def test_it_stops_when_ros_ends_it(trial):
    from xmlrpc.client import ServerProxy

    trial.start(hall())
    *_, address = ServerProxy(os.environ["ROS_MASTER_URI"]).lookupNode("/robot", "/alongside")
    ServerProxy(address).shutdown("/robot", "as rosnode kill does")
    assert trial.robot.run(60, lambda: trial.node.poll() is not None)
    assert (trial.node.returncode, trial.speed) == (0, 0)


def test_a_setting_among_ross_arguments_is_refused(tmp_path):
    arguments = ["_max_speed:=0.1"] if IS_ROS_1 else ["--ros-args", "-p", "max_speed:=0.1"]
    command = [*ALONGSIDE, "ros", EXAMPLES / "ros_robot.toml", "--", *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=START_UP)
    assert (result.returncode, "Settings go in the TOML file" in result.stderr) == (2, True)
