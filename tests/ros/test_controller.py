import math
import threading
import time
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from numpy.testing import assert_allclose
from ros_messages import (
    ROBOT,
    START,
    TOPICS,
    Rig,
    array,
    goal,
    grid,
    header,
    odometry,
    people,
    point,
    scan,
    stamped,
    tf,
)

from alongside.predict.baselines import ConstantVelocity
from alongside.ros import maps
from alongside.ros.connection import Received
from alongside.ros.decision import STILL

NOW = START + 0.1
WITH_MAP = ROBOT + TOPICS + 'map = "map"'


def settled(rig, now, *batch):
    """The first decision after the map has been read."""
    for step in range(1, 5000):
        decision = rig.cycle(now + step / 1000, *batch[: 9 * (step == 1)])
        if decision.reason != "reading the map":
            return decision
        time.sleep(0.002)
    raise TimeoutError


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (odometry(NOW, math.nan, 0), "odom: the pose of base_link in map is not finite"),
        (odometry(NOW, 0, 0, velocity=(math.inf, 0, 0)), "odom: its velocity is not finite"),
        (odometry(NOW, 0, 0, frame="odom"), "odom: no transform relates the frame 'odom' to 'map'"),
        (odometry(NOW + 5, 0, 0), "5 s ahead of the node's clock"),
        (odometry(NOW - 5, 0, 0), "5 s behind the node's clock"),
        (
            Received("odom", "geometry_msgs/PointStamped", Fields(header=header(NOW), point=point())),
            "no orient",
        ),
        (people(NOW, a=(math.nan, 0)), "people: the position of a is lost or not finite"),
        (people(NOW, "camera", a=(1, 0)), "people: no transform relates the frame 'camera' to 'map'"),
        (people(NOW, "", a=(1, 0)), "people: no transform relates the frame ''"),
        (people(NOW, **{str(n): (n, 9) for n in range(1001)}), "over 1000 people"),
        (people(NOW, a=(1e12, 0)), "the planner raised AlongsideError"),
        (Received("people", "std_msgs/String", Fields(data="")), "finds no positions in a std_msgs/String"),
        (array("vision_msgs/Detection2DArray", "detections", [], NOW), "finds no positions"),
        (Received("/tf", "std_msgs/String", Fields(data="")), "/tf: the node finds no positions"),
        (goal(1, 1, frame="elsewhere"), "goal_pose: no transform"),
        (goal(math.nan, 1), "goal_pose: a position is not finite"),
    ],
)
def test_bad_input_stops_the_robot_and_says_why(tmp_path, message, reason):
    decision = Rig(tmp_path).under_way().cycle(NOW, message)
    assert (decision.status, decision.twist) == ("stopped", STILL)
    assert reason in decision.reason


@pytest.mark.parametrize("silent", ["odom", "people", "scan", "/tf"])
def test_a_silent_input_stops_the_robot_until_it_is_back(tmp_path, silent):
    rig = Rig(tmp_path, ROBOT + TOPICS + 'scan = "scan"')

    def cycle(step, *more, without=None):
        now = START + step / 20
        batch = tf(now, "map", "odom"), odometry(now, 0, 0, frame="odom"), people(now), scan(now, [9.0])
        return rig.decide(now, *(one for one in batch if one.topic != without), *more)

    assert cycle(0, goal(5, 0)).status == "moving"
    decisions = [cycle(step, without=silent) for step in range(1, 13)]
    assert decisions[4].twist[0] > 0
    assert all(
        one.twist == STILL and "stale" in one.reason for one in decisions[6 if silent == "odom" else 10 :]
    )
    assert cycle(13).twist[0] > 0


def test_a_broken_scan_stops_the_robot(tmp_path):
    rig = Rig(tmp_path, ROBOT + TOPICS + 'scan = "scan"').under_way(scan(START, [math.inf]))
    assert rig.cycle(NOW, scan(NOW, [math.nan] * 4)).reason == "scan: the scan has no valid range"
    assert "cannot serve as topics.scan" in rig.cycle(NOW, stamped("scan", NOW)).reason


def test_a_clock_that_stands_still_stops_the_robot(tmp_path):
    rig = Rig(tmp_path).under_way()
    assert [rig.cycle(NOW).reason for _ in range(9)][-1] == "the clock stands still"
    assert rig.cycle(NOW + 0.01).twist[0] > 0


def test_a_jump_back_in_time_drops_the_goal_but_a_small_correction_does_not(tmp_path):
    rig = Rig(tmp_path).under_way()
    assert rig.cycle(START + 0.03).twist[0] > 0
    decision = rig.cycle(5.0)
    assert (decision.status, decision.twist, decision.goal) == ("waiting", STILL, None)
    assert "jumped back" in decision.reason
    assert rig.cycle(5.05, goal(5, 0)).twist[0] > 0


@pytest.mark.parametrize("pause", [[people(NOW, a=(math.nan, 0))], []])
def test_after_a_stop_or_a_jump_ahead_the_speed_ramps_up_from_rest(tmp_path, pause):
    rig = Rig(tmp_path, ROBOT + "max_acceleration = 1.0\n" + TOPICS).under_way()
    rig.cycle(NOW, *pause)
    assert 0 < rig.cycle(NOW + 60).twist[0] <= 0.01


def test_after_a_cancelled_goal_the_speed_ramps_up_from_rest(tmp_path):
    rig = Rig(tmp_path, ROBOT + "max_acceleration = 1.0\n" + TOPICS)

    def cycle(step, *more):  # without odometry, the planner knows only its own commands
        now = START + step / 20
        return rig.decide(now, stamped("odom", now), people(now), *more).twist

    assert [cycle(step, goal(9, 0)) for step in range(20)][-1][0] > 0.7
    assert cycle(20, Received("alongside/cancel", "std_msgs/Empty", Fields())) == STILL
    assert 0 < cycle(21, goal(9, 0))[0] < 0.051


def test_a_robot_whose_z_axis_points_down_is_not_steered(tmp_path):
    """Every turn would go the wrong way."""
    message = odometry(NOW, 0, 0)
    message.message.pose.pose.orientation = Fields(x=1.0, y=0.0, z=0.0, w=0.0)
    decision = Rig(tmp_path).under_way().cycle(NOW, message)
    assert (decision.twist, "z axis of base_link does not point up" in decision.reason) == (STILL, True)


@pytest.mark.parametrize(
    ("x", "moves"), [(-5.5, True), (-6.5, False), (-500, False), (8.5, True), (11, False)]
)
def test_a_robot_far_from_the_maps_free_space_is_not_steered(tmp_path, x, moves):
    rig, cells = Rig(tmp_path, WITH_MAP), np.zeros((20, 40))
    cells[4:16, 26:38] = -1  # from x = 8 to 14
    settled(rig, START, grid(cells, -5, -5), goal(0, 0.5))
    decision = rig.cycle(START + 10, at=(x, 0, 0))
    assert (decision.twist != STILL, "localisation" not in decision.reason) == (moves, moves)


def test_an_error_in_the_planner_stops_the_robot_and_is_shown_once(tmp_path, monkeypatch, caplog):
    rig = Rig(tmp_path, ROBOT + TOPICS + '[planner]\npredictor = "cv"').under_way()
    monkeypatch.setattr(ConstantVelocity, "predict", lambda *_: 1 / 0)
    for now in (NOW, NOW + 0.05):
        decision = rig.cycle(now)
        assert (decision.twist, decision.reason[:36]) == (STILL, "the planner raised ZeroDivisionError")
    assert len(caplog.records) == 1


def test_a_plan_that_comes_late_is_not_carried_out(tmp_path, monkeypatch):
    rig = Rig(tmp_path).under_way()
    monkeypatch.setattr("alongside.ros.controller.perf_counter", iter([0, 1]).__next__)
    assert rig.cycle(NOW)[:2] == ("stopped", "planning took over 0.25 s")


def test_a_holonomic_command_and_velocity_are_turned_between_the_frames(tmp_path):
    rig = Rig(tmp_path, ROBOT.replace("differential", "holonomic") + TOPICS)
    facing_north = odometry(START, 0, 0, math.pi / 2, velocity=(0.5, 0, 0))
    decision = rig.cycle(START, facing_north, goal(5, 0))
    (east, north), twist = decision.plan.command, decision.twist
    assert east > 0.3
    assert_allclose([*twist, *decision.location.velocity], [north, -east, 0, 0, 0.5], atol=1e-12)


def test_a_goal_in_the_robots_frame_stays_put_and_ends_on_arrival_or_cancelling(tmp_path):
    rig = Rig(tmp_path)
    assert rig.cycle(START, goal(2, 0, frame="base_link"), at=(1, 1, math.pi / 2)).goal == pytest.approx(
        (1, 3)
    )
    assert rig.cycle(START + 0.1, at=(1, 3, 0)).status == "arrived"
    pushed_away = rig.cycle(START + 0.2, at=(1, 0, 0))
    assert (pushed_away.status, pushed_away.twist) == ("arrived", STILL)
    assert rig.cycle(START + 0.3, goal(5, 0)).twist[0] > 0
    cancelled = rig.cycle(START + 0.4, Received("alongside/cancel", "std_msgs/Empty", Fields()))
    assert (cancelled.status, cancelled.twist) == ("waiting", STILL)


def test_a_path_counts_only_if_it_ends_at_the_goal(tmp_path):
    def path(*corners):
        members = [stamped("", 0, *corner).message for corner in corners]
        return array("nav_msgs/Path", "poses", members, topic="plan")

    rig = Rig(tmp_path, ROBOT + TOPICS + 'path = "plan"')
    assert "no path ends within" in rig.cycle(START, goal(5, 0), path((0, 0), (0, 5))).reason
    decisions = [rig.cycle(START + step / 20, path((0, 0), (0, 5), (5, 5), (5, 0))) for step in range(1, 9)]
    assert decisions[-1].plan.path[-1][1] > 2
    by_path_alone = Rig(tmp_path, ROBOT + TOPICS + 'path = "plan"\ngoal = "plan"')
    assert by_path_alone.cycle(START, path((0, 0), (4, 1))).goal == (4, 1)


def test_a_map_becomes_the_workspace_with_unknown_cells_as_walls(tmp_path):
    rig, cells = Rig(tmp_path, WITH_MAP), np.zeros((8, 20), int)
    assert rig.cycle(START).reason == "no map yet"
    cells[6, 2], cells[2, 10], cells[4, 4] = 100, -1, 20
    assert settled(rig, START, grid(cells, 2, -5, math.pi / 2)).status == "waiting"
    workspace = rig.controller.builder.current.workspace
    assert_allclose(workspace.boundary.bounds, (-2, -5, 2, 5), atol=1e-9)
    centres = sorted(shape.centroid.coords[0] for shape in workspace.obstacles)
    assert_allclose(centres, [(-1.25, -3.75), (0.75, 0.25)], atol=1e-9)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (grid([[-1, 100]]), "no cell is free"),
        (grid([[0]], math.nan), "origin"),
        (grid([[0]], frame="a"), "'a'"),
    ],
)
def test_an_unusable_map_stops_the_robot(tmp_path, message, reason):
    decision = settled(Rig(tmp_path, WITH_MAP), START, message, goal(5, 0))
    assert (decision.twist, reason in decision.reason) == (STILL, True)


def test_fresh_commands_go_on_while_a_new_map_is_read(tmp_path, monkeypatch):
    rig, go_on, build = Rig(tmp_path, WITH_MAP), threading.Event(), maps.grid_workspace
    settled(rig, START, grid(np.zeros((20, 40)), -5, -5), goal(5, 0))
    first = rig.controller.builder.current
    monkeypatch.setattr(maps, "grid_workspace", lambda *given: go_on.wait(10) and build(*given))
    assert rig.cycle(START + 10, grid(np.zeros((30, 40)), -5, -5)).twist[0] > 0
    assert rig.cycle(START + 10.05, people(START + 10.05, a=(math.nan, 0))).twist == STILL
    go_on.set()
    for step in range(5000):
        assert rig.cycle(START + 10.1 + step / 1000, at=(step / 2000, 0, 0)).status == "moving"
        if rig.controller.builder.current is not first:
            break
        time.sleep(0.002)
    assert rig.controller.builder.current.workspace.boundary.area == 300
