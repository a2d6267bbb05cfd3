"""A scenario of the simulator as a robot on ROS, on which to try `alongside ros`.

    python examples/ros_robot.py [SCENARIO]
    alongside ros examples/ros_robot.toml

Like a real one, it has the frames map, odom, base_link and laser, and they all differ.
"""

import cmath
import os
import sys
import time
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import shapely
from geometry_msgs.msg import Pose, PoseArray, PoseStamped, TransformStamped, Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan

from alongside.simulate import load_scenario
from alongside.simulate.simulation import Simulation

ODOM, LASER = (2.0, -1.0, 0.7), (0.1, 0.0, 3.0)  # x, y and yaw: in map, and in base_link
REACH, CELL = 8.0, 0.05


class Ros1:
    def __init__(self):
        import rospy

        rospy.init_node("robot", argv=[], disable_signals=True)
        self._rospy, self.Time, self.now = rospy, rospy.Time, rospy.Time.now

    def publisher(self, topic, kind, mode):
        return self._rospy.Publisher(topic, kind, queue_size=1, latch=mode == "latched", tcp_nodelay=True)

    def listen(self, topic, kind, callback):
        return self._rospy.Subscriber(topic, kind, callback, tcp_nodelay=True)

    def drop(self, end):
        end.unregister()

    def wait(self, seconds):
        time.sleep(min(seconds, 0.002))


class Ros2:
    def __init__(self):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

        rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self._node, self._executor = rclpy.create_node("robot"), SingleThreadedExecutor()
        self._executor.add_node(self._node)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._qos = {"sensor": qos_profile_sensor_data, "latched": latched, "reliable": 10}

    def now(self):
        return self._node.get_clock().now().to_msg()

    def publisher(self, topic, kind, mode):
        return self._node.create_publisher(kind, topic, self._qos[mode])

    def listen(self, topic, kind, callback):
        return self._node.create_subscription(kind, topic, callback, 100)

    def drop(self, end):
        self._node.destroy_publisher(end) or self._node.destroy_subscription(end)

    def wait(self, seconds):
        self._executor.spin_once(seconds)


def connect():
    return {"1": Ros1, "2": Ros2}[os.environ["ROS_VERSION"]]()


class SimulatedRobot:
    """It holds the last command for ever, as a base without a watchdog would."""

    def __init__(self, ros, case, *, stamped=False, mapped=None, beams=360):
        Simulation(case).step((0, 0))  # compiles the crowd before time matters
        self.ros, self.world, self.now, self.beams = ros, Simulation(case), ros.now, beams
        self.twist, self.heard = Twist(), 0.0  # the last command, and when it came
        self._ends = {"command": ros.listen("cmd_vel", TwistStamped if stamped else Twist, self._obey)}
        self.send("map", self._grid(mapped or case.workspace), "latched")
        self.send("/tf_static", self._transform("base_link", "laser", LASER), "latched")

    def send(self, topic, message, mode="sensor"):
        if topic not in self._ends:
            self._ends[topic] = self.ros.publisher(topic, type(message), mode)
        self._ends[topic].publish(message)

    def close(self):
        for end in self._ends.values():
            self.ros.drop(end)

    def step(self):
        linear, yaw = complex(self.twist.linear.x, self.twist.linear.y), self.world.pose[2]
        velocity = linear * cmath.exp(1j * yaw)
        self.world.step(
            self.world.case.robot.command_for((velocity.real, velocity.imag, self.twist.angular.z), yaw)
        )

    def localisation(self):
        return self._transform("map", "odom", ODOM)

    def goal(self):
        return self._stamped(PoseStamped(pose=_pose(*self.world.goal, self.world.heading or 0.0)), "map")

    def odometry(self):
        message = self._stamped(Odometry(child_frame_id="base_link"), "odom")
        message.pose.pose, message.twist.twist = _pose(*_within(ODOM, self.world.pose)), self.twist
        return message

    def people(self):
        poses = [_pose(*_within(ODOM, (x, y, 0))) for x, y in self.world.in_view().values()]
        return self._stamped(PoseArray(poses=poses), "odom")

    def scan(self):
        (x, y, yaw), step = self.world.pose, 2 * np.pi / self.beams
        origin = complex(x, y) + complex(*LASER[:2]) * cmath.exp(1j * yaw)
        back = np.exp(-1j * (yaw + LASER[2] + np.arange(self.beams) * step))[:, None]  # beams onto +x
        edges = self.world.case.workspace.edges
        a, b = ((edges[:, at] + 1j * edges[:, at + 1] - origin) * back for at in (0, 2))
        people = (np.reshape(list(self.world.in_view().values()), (-1, 2)) @ (1, 1j) - origin) * back
        with np.errstate(all="ignore"):
            walls = np.where(a.imag * b.imag < 0, a.real + (b - a).real * a.imag / (a - b).imag, np.nan)
            hits = np.hstack([walls, people.real - np.sqrt(0.15**2 - people.imag**2)])
        ranges = np.where((hits > 0) & (hits < REACH), hits, np.inf).min(axis=1).tolist()
        limits = {"angle_increment": step, "range_min": 0.05, "range_max": REACH}
        return self._stamped(LaserScan(ranges=ranges, **limits), "laser")

    def run(self, seconds, until=lambda: False, without=()):
        """In real time. Returns whether `until` came true."""
        tick = self.world.case.tick
        sources = {"/tf": self.localisation, "odom": self.odometry, "people": self.people, "scan": self.scan}
        for _ in range(round(seconds / tick)):
            end = time.monotonic() + tick
            for topic in sources.keys() - without:
                self.send(topic, sources[topic]())
            while (left := end - time.monotonic()) > 0:
                self.ros.wait(left)
            if until():
                return True
            if self.heard:  # people wait for the robot's start
                self.step()
        return False

    def _obey(self, message):
        self.twist, self.heard = getattr(message, "twist", message), time.perf_counter()

    def _stamped(self, message, frame):
        message.header.frame_id, message.header.stamp = frame, self.now()
        return message

    def _transform(self, parent, child, place):
        message, pose = self._stamped(TransformStamped(child_frame_id=child), parent), _pose(*place)
        message.transform.translation.x, message.transform.translation.y = place[:2]
        message.transform.rotation = pose.orientation
        if not find_spec("tf2_msgs"):  # as in the wheels that test ROS 2; the node takes either
            return message
        from tf2_msgs.msg import TFMessage

        return TFMessage(transforms=[message])

    def _grid(self, workspace):
        message, bounds = self._stamped(OccupancyGrid(), "map"), np.reshape(workspace.boundary.bounds, (2, 2))
        xs, ys = (np.arange(low - 1 + CELL / 2, high + 1, CELL) for low, high in bounds.T)
        floor = shapely.difference(workspace.boundary, workspace.solid or shapely.Polygon())
        message.data = np.where(shapely.contains_xy(floor, xs, ys[:, None]), 0, 100).ravel().tolist()
        message.info.resolution, message.info.width, message.info.height = CELL, len(xs), len(ys)
        message.info.origin = _pose(*bounds[0] - 1, 0.0)
        return message


def _within(frame, pose):
    place = complex(pose[0] - frame[0], pose[1] - frame[1]) * cmath.exp(-1j * frame[2])
    return place.real, place.imag, pose[2] - frame[2]


def _pose(x, y, yaw):
    pose, half = Pose(), cmath.exp(0.5j * yaw)
    pose.position.x, pose.position.y = float(x), float(y)
    pose.orientation.z, pose.orientation.w = half.imag, half.real
    return pose


def main(scenario="doorway"):
    case = load_scenario(scenario, episodes=1, sensing="exact", ignore_robot=0).cases[0]
    robot = SimulatedRobot(connect(), replace(case, ticks=10**9))
    print("Waiting for alongside ros.")
    robot.run(3600, until=lambda: robot.heard)
    while robot.world.outcome is None:
        robot.send("goal_pose", robot.goal(), "reliable")
        robot.run(1, until=lambda: robot.world.outcome)
    print(f"{robot.world.outcome} after {robot.world.time:.1f} s")
    robot.run(2)


if __name__ == "__main__":
    main(*sys.argv[1:])
