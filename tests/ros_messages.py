"""Stand-ins for ROS's messages, with the fields of their real definitions, and a node's core to feed."""

import math
from types import SimpleNamespace as Fields

import numpy as np

from alongside.ros.config import read_config
from alongside.ros.connection import Received
from alongside.ros.controller import Controller

START = 1_700_000_000.0
ROBOT = '[robot]\ndrive = "differential"\nradius = 0.3\nmax_speed = 1.0\n'
TOPICS = '[topics]\npose = "odom"\npeople = "people"\n'


def header(time, frame="map"):
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return Fields(stamp=Fields(sec=sec, nanosec=nanosec), frame_id=frame)


def point(x=0.0, y=0.0, z=0.0):
    return Fields(x=x, y=y, z=z)


def turn(yaw=0.0):
    return Fields(x=0.0, y=0.0, z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def pose(x=0.0, y=0.0, yaw=0.0):
    return Fields(position=point(x, y), orientation=turn(yaw))


def stamped(topic, time, *place, frame="map"):
    return Received(topic, "geometry_msgs/PoseStamped", Fields(header=header(time, frame), pose=pose(*place)))


def goal(*place, frame="map"):
    return stamped("goal_pose", 0, *place, frame=frame)


def odometry(time, *place, frame="map", child="base_link", velocity=(0.0, 0.0, 0.0)):
    twist = Fields(twist=Fields(linear=point(*velocity[:2]), angular=point(z=velocity[2])))
    fields = {"child_frame_id": child, "pose": Fields(pose=pose(*place)), "twist": twist}
    return Received("odom", "nav_msgs/Odometry", Fields(header=header(time, frame), **fields))


def array(kind, field, members, time=START, frame="map", topic="people"):
    return Received(topic, kind, Fields(header=header(time, frame), **{field: members}))


def people(time, frame="map", **places):
    members = [Fields(name=name, position=point(*place), velocity=point()) for name, place in places.items()]
    return array("people_msgs/People", "people", members, time, frame)


def tf(time, parent, child, x=0.0, y=0.0, yaw=0.0, rotation=None, topic="/tf"):
    transform = Fields(translation=point(x, y), rotation=rotation or turn(yaw))
    one = Fields(header=header(time, parent), child_frame_id=child, transform=transform)
    return Received(topic, "tf2_msgs/TFMessage", Fields(transforms=[one]))


def scan(time, ranges, frame="base_link"):
    limits = {"angle_min": 0.0, "angle_increment": math.pi / 2, "range_min": 0.1, "range_max": 10.0}
    return Received(
        "scan", "sensor_msgs/LaserScan", Fields(header=header(time, frame), ranges=ranges, **limits)
    )


def grid(cells, *origin, frame="map"):
    height, width = np.shape(cells)
    info = Fields(resolution=0.5, width=width, height=height, origin=pose(*origin))
    message = Fields(header=header(0, frame), info=info, data=np.ravel(cells).tolist())
    return Received("map", "nav_msgs/OccupancyGrid", message)


def settings(folder, text):
    quick = "" if "[planner]" in text else '\n[planner]\npredictor = "cv"'
    (folder / "robot.toml").write_text(text + quick)
    return read_config(folder / "robot.toml")


class Rig:
    def __init__(self, folder, text=ROBOT + TOPICS):
        self.config, self.arguments, workspace = settings(folder, text)
        self.controller, self.wall = Controller(self.config, self.arguments, workspace), 0.0

    def decide(self, time, *batch):
        self.wall += 0.05
        self.controller.receive(batch, time, self.wall)
        return self.controller.decide(self.wall)

    def cycle(self, time, *more, at=(0.0, 0.0, 0.0)):
        """With a fresh pose and nobody in view, unless `more` says otherwise."""
        return self.decide(time, odometry(time, *at), people(time), *more)

    def under_way(self, *more):
        self.cycle(START, goal(5, 0), *more)
        decision = self.cycle(START + 0.05)
        assert decision.twist[0] > 0, decision.reason
        return self
