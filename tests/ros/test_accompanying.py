"""Walking with someone, and making way after arrival, in closed loop."""

import math
from types import SimpleNamespace as Fields

import pytest
from ros_messages import ROBOT, START, TOPICS, Rig, goal, header, odometry, people, point

from alongside.ros.connection import Received
from alongside.ros.decision import STILL

TICK = 0.1
CANCEL = Received("alongside/cancel", "std_msgs/Empty", None)


def named(name):
    return Received("alongside/accompany", "std_msgs/String", Fields(data=name))


def clicked(x, y, frame="map"):
    message = Fields(header=header(0, frame), point=point(x, y))
    return Received("alongside/accompany_at", "geometry_msgs/PointStamped", message)


class Walk:
    """By default Ada walks along y = 1 at 0.6 m/s, and Bo stands farther off."""

    def __init__(self, folder, text=""):
        self.rig, self.time, self.pose = Rig(folder, ROBOT + TOPICS + text), 0.0, (0.0, 0.0, 0.0)
        self.crowd = lambda time: {"ada": (0.6 * time, 1.0), "bo": (-1.0, -2.0)}
        self.go(0.5)

    def go(self, seconds, *messages):
        decisions = []
        for _ in range(round(seconds / TICK)):
            self.time += TICK
            now, crowd = START + self.time, self.crowd(self.time)
            seen = [] if crowd is None else [people(now, **crowd)]
            last = self.twist if hasattr(self, "twist") else STILL
            decision = self.rig.decide(now, odometry(now, *self.pose, velocity=last), *seen, *messages)
            self.twist, messages = decision.twist, ()
            self.pose = self.rig.config.robot.move(self.pose, decision.twist[::2], TICK)
            decisions.append(decision)
        return decisions


@pytest.mark.parametrize("message", [named("ada"), named(" Nearest"), clicked(0.8, 1.3)])
def test_it_walks_beside_the_chosen_person_until_it_is_cancelled(tmp_path, message):
    walk = Walk(tmp_path, "[accompany]\ndistance = 1.2")
    last = walk.go(6, message)[-1]
    assert walk.pose[:2] == pytest.approx((0.6 * walk.time, -0.2), abs=0.35)
    assert (last.status, last.goal) == ("moving", (0.6 * walk.time, 1.0))
    assert {(one.status, one.twist) for one in walk.go(1, CANCEL)} == {("waiting", STILL)}


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (named("cy"), "nobody has the id 'cy'; in view: ada, bo"),
        (clicked(5, 5), "nobody is within 1 m of (5.0, 5.0)"),
        (clicked(0, 1, "camera"), "no transform relates the frame 'camera'"),
    ],
)
def test_a_choice_of_nobody_stops_the_robot_until_the_next_goal(tmp_path, message, reason):
    walk = Walk(tmp_path)
    walk.go(0.5, goal(9, 0))
    decisions = walk.go(0.5, message)
    assert {(one.status, one.twist) for one in decisions} == {("stopped", STILL)}
    assert reason in decisions[-1].reason
    assert walk.go(0.3, goal(9, 0))[-1].status == "moving"


def test_it_stops_for_a_lost_person_and_does_not_take_a_stranger_with_their_id(tmp_path):
    walk = Walk(tmp_path)
    walk.go(3, named("ada"))
    walk.crowd = lambda time: {"bo": (-1.0, -2.0)}
    lost = walk.go(4)[-1]
    assert (lost.status, lost.twist, "lost" in lost.reason) == ("blocked", STILL, True)
    walk.go(6)
    walk.crowd = lambda time: {"ada": (0.6 * time - 5, 1.0)}
    decisions = walk.go(2)
    assert {(one.status, one.twist) for one in decisions} == {("stopped", STILL)}
    assert "choose someone again" in decisions[-1].reason


def test_after_a_silent_tracker_someone_must_be_chosen_again(tmp_path):
    walk = Walk(tmp_path)
    walk.go(2, named("ada"))
    crowd, walk.crowd = walk.crowd, lambda time: None
    walk.go(1)
    walk.crowd = crowd
    last = walk.go(1)[-1]
    assert (last.twist, "accompanies nobody: people: stale" in last.reason) == (STILL, True)
    assert walk.go(1, named("ada"))[-1].twist[0] > 0


@pytest.mark.parametrize(
    ("allowed", "then", "moves"), [(True, [], True), (True, [CANCEL], False), (False, [], False)]
)
def test_an_arrived_robot_makes_way_only_if_allowed_and_not_told_to_stop(tmp_path, allowed, then, moves):
    walk = Walk(tmp_path, f"[planner]\npredictor = 'cv'\nmake_way = {str(allowed).lower()}")
    walk.crowd = lambda time: {"cy": (8 - time, 0.0)}
    assert walk.go(0.5, goal(0.1, 0))[-1].status == "arrived"
    decisions = walk.go(14, *then)
    farthest = max(math.hypot(*one.location.pose[:2]) for one in decisions)
    assert farthest > 0.5 if moves else farthest == 0
    assert math.hypot(*walk.pose[:2]) < 0.35
    assert {one.goal for one in decisions} == {None}, "the log's episode has ended"
