"""What the node hands on to the planner: stamps, trackers' estimates, headings and speed limits."""

import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from numpy.testing import assert_allclose
from ros_messages import ROBOT, START, TOPICS, Rig, array, goal, odometry, people, point, pose, stamped, tf

from alongside import Planner, read_scene
from alongside.report import score_episodes
from alongside.ros.connection import Received
from alongside.ros.decision import STILL
from alongside.ros.log import RunLog
from alongside.ros.start import describe
from alongside.runs import read_run
from alongside.world.motion import DRIVES


def test_a_late_trackers_people_are_planned_for_where_they_are_now(tmp_path):
    rig = Rig(tmp_path)
    for step in range(20):  # reports at 10 Hz that are 0.3 s old, and two cycles for each
        seen = step // 2 / 10
        decision = rig.cycle(START + 0.3 + step / 20, people(START + seen, a=(3, seen)))
    assert_allclose(decision.plan.forecast.origin, [(3, 0.3 + 19 / 20)], atol=0.01)


def test_someone_whom_the_tracker_drops_is_carried_on(tmp_path):
    rig = Rig(tmp_path)
    for step in range(10):
        rig.cycle(START + step / 10, people(START + step / 10, a=(3, step / 10)))
    decision = rig.cycle(START + 1)
    assert (decision.people, decision.plan.ids) == ({}, ("a",))


def test_someone_new_counts_although_their_stamp_precedes_the_last_report(tmp_path):
    rig = Rig(tmp_path).under_way()
    assert rig.cycle(START + 0.1, people(START - 0.1, a=(2, 0))).plan.ids == ("a",)


def tracked(frame, velocity, variances):
    of_pose, of_twist = (np.diag([one, 2 * one, *[1e6] * 4]).ravel() for one in variances)
    twist = Fields(twist=Fields(linear=point(*velocity)), covariance=of_twist)
    one = Fields(track_id=7, pose=Fields(pose=pose(3, 0), covariance=of_pose), twist=twist)
    return array("spencer_tracking_msgs/TrackedPersons", "tracks", [one], frame=frame)


WALKING = array("people_msgs/People", "people", [Fields(name="7", position=point(3), velocity=point(1, 0))])


@pytest.mark.parametrize(
    ("setting", "message", "velocity", "variances"),
    [
        ("", tracked("odom", (1, 0), (0.01, 0.1)), (0, 1), (0.02, 0.01, 0.2, 0.1)),  # odom is turned by 90°
        ("", tracked("map", (0, 0), (0.01, 0.1)), None, (0.01, 0.02)),
        ("", tracked("map", (1, 0), (0, 1e6)), None, None),
        ("", tracked("map", (math.nan, 0), (math.nan, 0)), None, None),
        ("", tracked("base_link", (1, 0), (0.01, 0.1)), None, None),
        ("", WALKING, (1, 0), None),
        ("use_velocities = false\n", WALKING, None, None),
    ],
)
def test_a_trackers_estimates_count_where_they_are_filled_in_and_unambiguous(
    tmp_path, monkeypatch, setting, message, velocity, variances
):
    rig, step, given = Rig(tmp_path, setting + ROBOT + TOPICS), Planner.step, {}
    monkeypatch.setattr(Planner, "step", lambda *given_, **more: given.update(more) or step(*given_, **more))
    frames = tf(START, "map", "odom", yaw=math.pi / 2), odometry(START, frame="odom")
    assert rig.decide(START, *frames, message, goal(5, 5)).status == "moving"
    assert given["velocities"] == (velocity and {"7": pytest.approx(velocity)})
    assert given["covariances"] == (variances and {"7": pytest.approx(np.diag(variances))})


@pytest.mark.parametrize(
    ("mode", "yaw", "expected"),
    [("if_set", 0.5, [1.5]), ("if_set", 0, []), ("always", 0, [1]), ("never", 0.5, [])],
)
def test_a_goals_heading_counts_unless_it_is_the_default(tmp_path, mode, yaw, expected):
    rig = Rig(tmp_path, f'goal_heading = "{mode}"\n' + ROBOT + TOPICS)
    decision = rig.cycle(START, goal(2, 0, yaw, frame="base_link"), at=(0, 0, 1))
    assert decision.goal == pytest.approx((2 * math.cos(1), 2 * math.sin(1), *expected))


def steer_to_a_pose(rig):
    """The decisions, while a base carries out each twist in its own frame."""
    place, yaw, twist = 0j, 0.0, STILL
    for step in range(400):
        now = START + step / 20
        batch = odometry(now, place.real, place.imag, yaw, velocity=twist), people(now, a=(-3, 0))
        yield (decision := rig.decide(now, *batch, *[goal(3, 1, 2)] * (step == 0)))
        if not decision.goal:
            return
        twist = decision.twist
        place += complex(*twist[:2]) * np.exp(1j * (yaw + twist[2] / 40)) / 20
        yaw += twist[2] / 20


@pytest.mark.parametrize("drive", DRIVES)
def test_each_drive_is_steered_to_a_pose(tmp_path, drive):
    own = "" if DRIVES[drive].turns_on_the_spot else "min_turn_radius = 0.5\nmax_reverse_speed = 0.5\n"
    rig = Rig(tmp_path, ROBOT.replace("differential", drive) + own + "max_turn_acceleration = 4\n" + TOPICS)
    decisions = list(steer_to_a_pose(rig))
    assert decisions[-1].status == "arrived"
    assert decisions[-1].location.pose == pytest.approx((3, 1, 2), abs=0.2)
    ahead, left, turn = np.transpose([decision.twist for decision in decisions])
    assert left.any() == rig.config.robot.holonomic
    assert (abs(turn) * (rig.config.robot.min_turn_radius or 0) <= abs(ahead) + 1e-9).all()


def test_the_log_has_the_footprint_the_heading_and_the_turn(tmp_path):
    rig = Rig(tmp_path, ROBOT.replace("differential", "holonomic") + "footprint = [0.8, 0.4]\n" + TOPICS)
    log = RunLog(tmp_path / "run", describe(rig.config, rig.arguments, rig.controller), 0.25)
    for decision in (decisions := list(steer_to_a_pose(rig))):
        log.add(decision, None)
    log.close()
    run = read_run(tmp_path / "run")
    scene, scores = read_scene(run.path / "episodes/00000/scene.parquet"), score_episodes(run)
    assert scene.agents.filter(kind="robot")["footprint_length", "footprint_width"].row(0) == (0.8, 0.4)
    assert scene.tracks.filter(kind="robot")["goal_yaw"][0] == pytest.approx(2)
    assert run.cycles(run.episodes[0])["command"].to_numpy()[:, 2].max() > 1
    assert scores["time_to_goal"][0] == pytest.approx(decisions[-2].time - START, abs=0.01)
    assert scores["min_gap"][0] == pytest.approx(3 - 0.4 - 0.25, abs=0.02), "from its rear, at the start"


def test_a_speed_limit_holds_until_the_next(tmp_path):
    rig, steps = Rig(tmp_path, ROBOT + TOPICS + 'speed_limit = "limit"'), iter(range(1000))

    def after(kind, **fields):
        for batch in [[Received("limit", kind, Fields(**fields)), goal(20, 0)], *[[]] * 9]:
            step = next(steps)
            now = START + step / 20
            decision = rig.decide(now, stamped("odom", now, step / 50), people(now), *batch)
        return decision

    assert 0.2 < after("nav2_msgs/SpeedLimit", percentage=True, speed_limit=30.0).twist[0] <= 0.3
    assert 0.4 < after("nav2_msgs/SpeedLimit", percentage=False, speed_limit=0.5).twist[0] <= 0.5
    assert after("nav2_msgs/SpeedLimit", percentage=False, speed_limit=0.0).twist[0] > 0.8
    assert 0.1 < after("std_msgs/Float64", data=0.2).twist[0] <= 0.2
    assert after("std_msgs/Float32", data=0.0).reason == "the speed limit is 0"
    for kind, data in [("std_msgs/Float32", math.nan), ("std_msgs/Float32", -1.0), ("std_msgs/Int32", 1)]:
        decision = after(kind, data=data)
        assert (decision.status, decision.twist, decision.reason[:6]) == ("stopped", STILL, "limit:")
    assert after("std_msgs/Float32", data=math.inf).twist[0] > 0.8
