"""The closed loop over real ROS, and each reason to stop."""

import json
import os
import signal
import subprocess
import time

import pytest
from geometry_msgs.msg import Twist
from ros_trial import ALONGSIDE, EXAMPLE, EXAMPLES, IS_ROS_1, SETTINGS, START_UP, case_of, hall
from std_msgs.msg import Empty

from alongside.runs import read_run
from alongside.world.robot import Robot
from alongside.world.workspace import Workspace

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


def test_it_stops_for_a_competing_publisher_but_not_for_an_idle_publisher(trial):
    trial.start(hall(), prepare=lambda robot: robot.send("cmd_vel", Twist(), "reliable"))
    assert not trial.robot.run(1.5, lambda: trial.status == "stopped")
    teleoperated = Twist()
    teleoperated.angular.z = 0.01
    trial.robot.send("cmd_vel", teleoperated, "reliable")
    trial.stops("another node also commands cmd_vel (one of /robot)")
    assert not trial.robot.run(1.5, lambda: trial.speed > 0)


def test_the_check_drives_nothing_and_its_settings_drive_the_robot(trial):
    robot = EXAMPLE["SimulatedRobot"](trial.ros, hall())
    with subprocess.Popen([*ALONGSIDE, "ros", "--check", "--json"], stdout=subprocess.PIPE) as check:
        assert robot.run(START_UP, lambda: check.poll() is not None)
        found = json.load(check.stdout)
    robot.close()
    assert (robot.heard, found["commands"]["/cmd_vel"]["type"]) == (0, "geometry_msgs/Twist")
    assert (found["topics"]["/scan"]["frame"], found["frames"]) == (
        "laser",
        {"odom": "map", "laser": "base_link"},
    )
    assert 0.3 < found["topics"]["/odom"]["rate_hz"] * robot.world.case.tick < 1.1
    trial.start(hall(), found["toml"])
