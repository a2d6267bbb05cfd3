"""`alongside ros` and the simulator as two processes, over the ROS that `confined` has set up."""

import json
import math
import os
import runpy
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticStatus
from visualization_msgs.msg import MarkerArray

from alongside.simulate import load_scenario
from alongside.world.workspace import Workspace

EXAMPLES = Path(__file__).parents[1] / "examples"
EXAMPLE, SETTINGS = runpy.run_path(EXAMPLES / "ros_robot.py"), (EXAMPLES / "ros_robot.toml").read_text()
ALONGSIDE, IS_ROS_1 = [sys.executable, "-m", "alongside"], os.environ["ROS_VERSION"] == "1"
START_UP = 300  # s; the first start compiles the planner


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


def case_of(name, **changes):
    return replace(load_scenario(name, episodes=1, sensing="exact", ignore_robot=0).cases[0], **changes)


def hall():
    return case_of("frontal-approach", workspace=Workspace.box(-8, -4, 40, 4), goal=(38, 0), ticks=10**6)
