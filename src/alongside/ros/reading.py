"""Reading each kind of message into the world frame, with the transforms at its stamp."""

import math
from typing import Any, NamedTuple

import numpy as np

from alongside.formats.common.ros_types import CAPTURE_FRAME, ODOMETRY, SINGLES
from alongside.ros.accompanying import PersonChoice
from alongside.ros.config import Config
from alongside.ros.connection import Received
from alongside.ros.messages import Body, StopError, bodies_of, header_of, scan_points
from alongside.ros.tf_buffer import TransformBuffer
from alongside.world.arrays import Floats
from alongside.world.robot import Command, Point, Pose
from alongside.world.transforms.matrices import yaw_of
from alongside.world.transforms.single import as_matrix

UPRIGHT = 0.5  # the cosine of the tilt beyond which a turn is not one about the vertical


class Reading(NamedTuple):
    since: float  # s: its stamp or its arrival, whichever is earlier. Its age counts from then
    value: Any = None


class Location(NamedTuple):
    stamp: float
    pose: Pose
    velocity: Command | None = None  # if measured


class MessageReader:
    """Has a method for each input in [topics] but `people` and `cancel`. A bad message raises StopError."""

    def __init__(self, config: Config) -> None:
        self._config, self._timeouts = config, config.timeouts
        self.frames = TransformBuffer(config.frames.world, config.timeouts.transform)
        self.base = config.frames.base or "base_link"

    def tf(self, received: Received, now: float, is_static: bool = False) -> Reading:
        for body in bodies_of(received):
            self.frames.add(body._replace(stamp=self.measured_at(body.stamp, now)), now, is_static)
        return Reading(now)

    def tf_static(self, received: Received, now: float) -> Reading:
        return self.tf(received, now, is_static=True)

    def pose(self, received: Received, now: float) -> Reading:
        bodies = bodies_of(received, capture_frame=self.capture_frame(received.topic))
        wanted, child = self._config.bodies.robot, self.base
        if received.type in SINGLES:
            child = bodies[0].name or child
            self.base = self._config.frames.base or child
        elif not (bodies := [body for body in bodies if body.name == wanted]):
            raise StopError(
                f"it lists no body called {wanted!r}: the robot is lost, or bodies.robot is wrong"
            )
        elif not math.isfinite(sum(bodies[0].pose[:3])):
            raise StopError(f"the robot's body {wanted} is lost")
        stamp = self.measured_at(bodies[0].stamp, now, self._timeouts.pose)
        self.frames.add_robot(bodies[0]._replace(name=child, stamp=stamp))
        pose, velocity = self._pose_in_world(self.base, stamp, on_robot=True), None
        if received.type == ODOMETRY and child == self.base:
            twist = received.message.twist.twist  # in the robot's own frame
            if not math.isfinite(twist.linear.x + twist.linear.y + twist.angular.z):
                raise StopError("its velocity is not finite")
            in_world = (*rotated(twist.linear.x, twist.linear.y, pose[2]), twist.angular.z)
            velocity = self._config.robot.command_for(in_world, pose[2])
        return Reading(min(stamp, now), Location(stamp, pose, velocity))

    def scan(self, received: Received, now: float) -> Reading:
        frame, stamp = header_of(received.message)
        points, stamp = scan_points(received.message), self.measured_at(stamp, now, self._timeouts.scan)
        return Reading(min(stamp, now), self.in_world(points, frame, stamp))

    def map(self, received: Received, now: float) -> Reading:
        frame, _ = header_of(received.message)
        if frame != self._config.frames.world:  # walls are built once, but a transform may drift
            raise StopError(f"its frame is {frame!r}; set frames.world to that")
        return Reading(now, received.message)

    def path(self, received: Received, now: float) -> Reading:
        return Reading(now, self.positions_in_world(bodies_of(received), now))

    def goal(self, received: Received, now: float) -> Reading:
        """A pose, or the end of a path."""
        if not (ends := bodies_of(received)[-1:]):
            return Reading(now)
        return Reading(now, (*self.positions_in_world(ends, now)[0].tolist(), *self.heading(ends[0], now)))

    def accompany(self, received: Received, now: float) -> Reading:
        return Reading(now, PersonChoice(received.message.data.strip()))

    def accompany_at(self, received: Received, now: float) -> Reading:
        x, y = self.positions_in_world(bodies_of(received), now)[0].tolist()
        return Reading(now, PersonChoice((x, y)))

    def speed_limit(self, received: Received, now: float) -> Reading:
        """In m/s, or None. Nav2 sends 0 for no limit, whereas a plain number of 0 holds the robot."""
        _, kind, message = received
        if kind == "nav2_msgs/SpeedLimit":
            unit = self._config.robot.max_speed / 100 if message.percentage else 1
            limit = message.speed_limit * unit or math.inf
        elif kind in ("std_msgs/Float32", "std_msgs/Float64"):
            limit = message.data
        else:
            raise StopError(f"a speed limit is a nav2_msgs/SpeedLimit, Float32 or Float64, and not a {kind}")
        if not limit >= 0:
            raise StopError(f"the speed limit is {limit:g}, and must be 0 or more")
        return Reading(now, None if math.isinf(limit) else float(limit))

    def locate(self, now: float) -> Location:
        """The robot's pose from tf, for use without a pose topic."""
        return Location(
            self.last_seen(self.base, now, self._timeouts.pose), self._pose_in_world(self.base, now)
        )

    def last_seen(self, frame: str, now: float, timeout: float) -> float:
        stamp = min(self.frames.known_until(frame), now)
        if now - stamp > timeout:
            raise StopError(f"the frame {frame} is stale, as its transform is over {timeout:g} s old")
        return stamp

    def capture_frame(self, topic: str) -> str:
        """For motion capture that names no frame. If it also places the robot, its frame is the world."""
        return self._config.frames.world if topic == self._config.topics.pose else CAPTURE_FRAME

    def measured_at(self, stamp: float, now: float, timeout: float = math.inf) -> float:
        """When a message was measured: its stamp, or now if it has none."""
        if not (stamp and self._config.use_stamps):
            return now
        if abs(now - stamp) > timeout:
            raise StopError(
                f"its stamp is {abs(now - stamp):.3g} s {'behind' if stamp < now else 'ahead of'} the node's "
                "clock; synchronise the clocks, and check use_sim_time"
            )
        return stamp

    def heading(self, goal: Body, now: float) -> list[float]:
        """The goal's yaw in the world as a list of one, or an empty list if it has no heading.

        Unless `goal_heading` is "always", a quaternion whose x, y and z are 0 counts as not set.
        """
        (x, y, z, w), mode = goal.pose[3:], self._config.goal_heading
        if mode == "never" or not (math.hypot(x, y, z, w if mode == "always" else 0) > 0):  # a point has NaN
            return []
        return [float(yaw_of(self.frames.to_world(goal.frame, now) @ as_matrix(goal.pose)))]

    def _pose_in_world(self, frame: str, stamp: float, on_robot: bool = False) -> Pose:
        matrix = self.frames.to_world(frame, stamp, on_robot=on_robot)
        if matrix[2, 2] < UPRIGHT:
            raise StopError(
                f"the z axis of {frame} does not point up in {self._config.frames.world}; check [frames]"
            )
        return planar_pose(matrix)

    def in_world(self, points: Floats, frame: str, stamp: float) -> Floats:
        if not np.isfinite(points).all():
            raise StopError("a position is not finite")
        matrix = self.frames.to_world(frame, stamp)
        return np.asarray(points @ matrix[:2, :3].T + matrix[:2, 3])

    def positions_in_world(self, bodies: list[Body], stamp: float) -> Floats:
        positions = np.empty((len(bodies), 2))
        for frame in dict.fromkeys(body.frame for body in bodies):
            rows = [row for row, body in enumerate(bodies) if body.frame == frame]
            positions[rows] = self.in_world(np.array([bodies[row].pose[:3] for row in rows]), frame, stamp)
        return positions


def planar_pose(matrix: Floats) -> Pose:
    """The x, y and yaw of a 4 by 4 transform."""
    x, y = matrix[:2, 3].tolist()
    return x, y, float(yaw_of(matrix))


def rotated(x: float, y: float, angle: float) -> Point:
    cos, sin = math.cos(angle), math.sin(angle)
    return cos * x - sin * y, sin * x + cos * y
