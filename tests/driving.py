"""Closing the loop around a planner."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from alongside import Robot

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


def drive(
    planner, goal, people=lambda time: {}, *, start=(0, 0, 0), seconds=30, periods=(0.1,), sense=None, epoch=0
):
    """Until the robot has arrived and stopped. `sense` turns true positions into what the planner is told."""
    time, pose, times, poses, plans, nearest = 0.0, start, [], [], [], math.inf
    for period in itertools.cycle(periods):
        true = people(time)
        nearest = min([nearest, *(math.dist(pose[:2], position) for position in true.values())])
        plan = planner.step(epoch + time, pose, goal, sense(true) if sense else true)
        times.append(time)
        poses.append(pose)
        plans.append(plan)
        if time >= seconds or (plan.status == "arrived" and not any(plan.command)):
            break
        time, pose = time + period, planner.robot.move(pose, plan.command, period)
    return Drive(np.array(times), np.array(poses), plans, nearest)


def ring(radius, count=16):
    return {
        i: (radius * math.cos(a), radius * math.sin(a))
        for i, a in enumerate(np.arange(count) * math.tau / count)
    }
