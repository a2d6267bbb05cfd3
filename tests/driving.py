"""Closing the loop around a planner."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import shapely

from alongside import Robot
from alongside.plan.costs import NAMES
from alongside.world.delay import InFlight

DIFFERENTIAL = Robot("differential", radius=0.3, max_speed=1.0, max_turn_rate=2.0)
HOLONOMIC = Robot("holonomic", radius=0.3, max_speed=1.0)
CONTACT = 0.55  # the robot's radius and the default person's


@dataclass
class Drive:
    times: np.ndarray
    poses: np.ndarray
    plans: list
    nearest: float  # to anyone's true position

    @property
    def arrived(self):
        return self.plans[-1].status == "arrived"

    @property
    def commands(self):
        return np.array([plan.command for plan in self.plans])

    @property
    def length(self):
        return np.linalg.norm(np.diff(self.poses[:, :2], axis=0), axis=1).sum()

    def gap(self, robot, shape):
        """The least from the robot's body to a Shapely shape."""
        if robot.footprint:
            return shapely.distance(
                shapely.polygons([robot.corners(pose) for pose in self.poses]), shape
            ).min()
        return shapely.distance(shapely.points(self.poses[:, :2]), shape).min() - robot.radius


def walls(workspace):
    return shapely.multilinestrings(workspace.edges[:, :4].reshape(-1, 2, 2))


def dots(*corners, spacing=0.03):
    return shapely.get_coordinates(shapely.segmentize(shapely.LineString(corners), spacing))


def laser(workspace, reach=8.0, view=math.tau, beams=360):
    """A scan with hidden parts and, for beams without a return, rows that are not finite."""
    starts, ends = workspace.edges[:, :2] @ (1, 1j), workspace.edges[:, 2:4] @ (1, 1j)

    def scan(time, pose):
        here, rays = complex(*pose[:2]), np.exp(1j * (pose[2] + np.linspace(-view, view, beams) / 2))
        a, b = (starts - here) / rays[:, None], (ends - here) / rays[:, None]
        with np.errstate(all="ignore"):
            hits = a.real - a.imag * (b - a).real / (b - a).imag
            ranges = np.where((a.imag * b.imag < 0) & (hits > 0) & (hits < reach), hits, np.inf).min(axis=1)
            return pose[:2] + ranges[:, None] * np.column_stack([rays.real, rays.imag])

    return scan


def drive(
    planner,
    goal,
    people=lambda time: {},
    *,
    start=(0, 0, 0),
    seconds=30,
    periods=(0.1,),
    sense=None,
    epoch=0,
    robot=None,
    scan=None,
    path=None,
):
    """Until the robot has arrived and stopped. `sense` turns true positions into what the planner is told.

    `robot` is the true one, where the planner is told of another. `scan(time, pose)` gives live points.
    """
    base = InFlight(robot or planner.robot)
    time, pose, times, poses, plans, nearest = 0.0, start, [], [], [], math.inf
    for period in itertools.cycle(periods):
        true = people(time)
        nearest = min([nearest, *(math.dist(pose[:2], position) for position in true.values())])
        seen = {"obstacles": scan and scan(time, pose), "path": path}
        plan = planner.step(epoch + time, pose, goal, sense(true) if sense else true, **seen)
        base.send(time, plan.command)
        times.append(time)
        poses.append(pose)
        plans.append(plan)
        if time >= seconds or (plan.status == "arrived" and not any(plan.command)):
            break
        time, pose = time + period, base.move(pose, time, period)
    return Drive(np.array(times), np.array(poses), plans, nearest)


def sample_costs(planner):
    """The kernel's cost of each of the last step's samples, by term."""
    results = planner._optimizer.samples.read("results")
    return dict(zip(NAMES, results["costs"].T, strict=True)) | {"contacts": results["contacts"]}


def ring(radius, count=16):
    return {
        i: (radius * math.cos(a), radius * math.sin(a))
        for i, a in enumerate(np.arange(count) * math.tau / count)
    }
