"""A robot that obeys its commands, whose reported pose may lag or freeze."""

import math
from types import SimpleNamespace as Fields

import pytest
from ros_messages import ROBOT, START, TOPICS, Rig, goal, people, stamped

from alongside.ros.connection import Received
from alongside.ros.decision import STILL
from alongside.ros.frozen_pose import FrozenPoseCheck
from alongside.ros.messages import StopError
from alongside.world.robot import Robot

TICK = 0.05


def stopped_at(command, report, drive="differential", delay=0.0):
    """The time of the first stop within 20 s. `report` gives the pose from a time and the true poses."""
    robot, poses = Robot(drive, 0.3, 1.0, delay=delay), [(0.0, 0.0, 0.0)]
    progress = FrozenPoseCheck(robot, 0.3)
    for step in range(400):
        held = command(step * TICK) if step else (0, 0)
        poses.append(robot.move(poses[-1], held, TICK))
        try:
            progress.check(report(step, poses), held, TICK)
        except StopError:
            return step * TICK
    return None


@pytest.mark.parametrize(
    ("drive", "command"),
    [
        ("differential", (1, 0)),
        ("differential", (-0.3, 0.2)),
        ("differential", (0, 1)),
        ("holonomic", (0, 1)),
    ],
)
@pytest.mark.parametrize(("frozen", "within"), [(0, 1.3), (100, 0.6)])
def test_a_frozen_pose_is_found(drive, command, frozen, within):
    time = stopped_at(lambda _: command, lambda step, poses: poses[min(step, frozen) + 1], drive)
    assert 0 < time - frozen * TICK <= within


def test_noise_or_a_live_heading_does_not_hide_a_frozen_position():
    assert stopped_at(lambda _: (1, 0.5), lambda step, poses: (step % 2 / 1000, 0, poses[-1][2])) <= 1.3


@pytest.mark.parametrize("command", [lambda t: (1, 0), lambda t: (0.02, 0), lambda t: (t % 8 < 4, t % 6 > 3)])
@pytest.mark.parametrize(("every", "phase"), [(1, 0), (10, 0), (20, 0), (20, 17)])
def test_a_slow_localisation_is_no_fault(command, every, phase):
    assert stopped_at(command, lambda step, poses: poses[max(step - (step + phase) % every, 0)]) is None


def test_standing_starting_late_and_steering_against_a_drift_are_no_faults():
    assert stopped_at(lambda _: (0, 0), lambda step, poses: poses[0]) is None
    assert stopped_at(lambda t: (t % 8 < 4, 0), lambda step, poses: poses[max(step - 16, 0)]) is None
    assert stopped_at(lambda _: (1, 0), lambda step, poses: poses[max(step - 38, 0)], delay=2) is None
    assert stopped_at(lambda _: (0.3, 0.2), lambda step, poses: (0.3 * step * TICK, 0, 0)) is None


def test_the_robot_stays_stopped_until_its_pose_changes_or_the_goal_is_cancelled(tmp_path):
    rig, steps = Rig(tmp_path, ROBOT + TOPICS), iter(range(1000))

    def cycle(x, *more):
        now = START + next(steps) * TICK
        return rig.decide(now, stamped("odom", now, x, 0), people(now), *more)

    decisions = [cycle(0, goal(9, 0)) for _ in range(80)]
    assert 0.3 < math.fsum(one.twist[0] * TICK for one in decisions) <= 1.3
    assert all(one.twist == STILL and "pose is frozen" in one.reason for one in decisions[30:])
    assert cycle(0, Received("alongside/cancel", "std_msgs/Empty", Fields())).status == "waiting"
    assert cycle(0, goal(9, 0)).twist[0] > 0
    assert [cycle(0) for _ in range(30)][-1].status == "stopped"
    assert cycle(1).twist[0] > 0
