"""Finding the way, following a path, live points, a rectangular footprint and a delay."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import shapely
from driving import CONTACT, DIFFERENTIAL, HOLONOMIC, dots, drive, laser, walls

import alongside
from alongside import AlongsideError, Robot, Workspace
from alongside.formats import read_map
from alongside.plan import Settings, Stopping
from alongside.plan.global_path.cost_to_go import CostToGo
from alongside.plan.global_path.fast_marching import CELLS, SIDE
from alongside.plan.global_path.local_map import LocalMap
from alongside.routes import Routes

Planner = partial(alongside.Planner, predictor="cv")
LIMITS = {"max_acceleration": 0.8, "max_turn_acceleration": 2.0}
both_drives = pytest.mark.parametrize("robot", [DIFFERENTIAL, HOLONOMIC], ids=lambda robot: robot.drive)
limited_or_not = pytest.mark.parametrize("limits", [{}, LIMITS], ids=["free", "limited"])

U = [(-1, 1.5), (2, 1.5), (2, -1.5), (-1, -1.5)]
DEAD_END = [[(-12, 1), (2, 1)], [(2, 1), (2, -1)], [(2, -1), (-12, -1)]]
TWO_DOORS = Workspace.box(-3, -3, 9, 15, [[(3, -3), (3, -0.5)], [(3, 0.5), (3, 12)], [(3, 13), (3, 15)]])
CLOSED = Workspace(TWO_DOORS.boundary, [*TWO_DOORS.obstacles, [(3, -0.5), (3, 0.5)]])
DOOR = Workspace.box(-2, -3, 8, 3, [shapely.box(3, -3, 3.15, -0.4), shapely.box(3, 0.4, 3.15, 3)])
CART = Robot("differential", 0.56, 1.0, footprint=(1.0, 0.5))


def shortest(workspace, robot, start, goal):
    return Routes(workspace, robot.inner_radius).lengths(np.array([start], float), np.array([goal], float))[0]


def outcome(run):
    return run.plans[-1].status, run.plans[-1].reason


@both_drives
@limited_or_not
@pytest.mark.parametrize(
    ("workspace", "goal"),
    [
        (Workspace(obstacles=DEAD_END), (3, 0)),
        (Workspace(obstacles=[[(20, -6), (20, 7)]]), (40, 0)),
        (CLOSED, (6, 0)),
        (Workspace(shapely.LineString([(0, 0), (9, 0), (9, 2), (0, 2)]).buffer(0.6)), (0, 2)),
    ],
    ids=["dead end", "far wall", "far door", "hairpin"],
)
def test_takes_the_shortest_way_and_is_never_blocked(robot, limits, workspace, goal):
    robot = replace(robot, **limits)
    run = drive(Planner(robot, workspace=workspace), goal, seconds=60)
    assert run.arrived
    assert run.length < 1.12 * shortest(workspace, robot, (0, 0), goal)
    assert run.gap(robot, walls(workspace)) > 0
    assert "blocked" not in {plan.status for plan in run.plans}


@both_drives
@pytest.mark.parametrize(
    ("name", "start", "goal"), [("laas", (1, -4), (9, 21)), ("tb3_sandbox", (-2, -0.5), (1.7, 1.7))]
)
def test_crosses_real_maps(data, robot, name, start, goal):
    workspace, robot = read_map(data / "ros_maps" / f"{name}.yaml"), replace(robot, radius=0.25, **LIMITS)
    run = drive(Planner(robot, workspace=workspace), goal, start=(*start, 0), seconds=60)
    assert run.arrived
    assert run.length < 1.25 * shortest(workspace, robot, start, goal)
    assert run.gap(robot, walls(workspace)) > 0


def test_does_not_arrive_through_a_wall():
    workspace = Workspace(obstacles=[[(0.4, -2), (0.4, 2)]])
    run = drive(Planner(HOLONOMIC, workspace=workspace, preset=Settings(goal_tolerance=1)), (0.8, 0))
    assert run.arrived
    assert run.poses[-1, 0] > 0.4


ROOM = Workspace.box(-2, -4, 12, 4, [shapely.box(4, -2, 9, 2), [(10, -4), (10, 4)]])


@both_drives
@pytest.mark.parametrize("goal", [(11, 0), (6.5, 0), (30, 0)], ids=["walled off", "deep in", "outside"])
def test_stands_if_there_is_no_way(robot, goal):
    run = drive(Planner(robot, workspace=ROOM), goal, seconds=1)
    assert outcome(run) == ("blocked", "there is no way to the goal")
    assert not run.commands.any()


@both_drives
@pytest.mark.parametrize(("beside", "arrives"), [(0.28, True), (0.05, False), (-0.3, False)])
def test_comes_as_near_as_it_can_to_a_goal_by_a_wall(robot, beside, arrives):
    run = drive(Planner(robot, workspace=ROOM), (6, 2 + beside), seconds=14)
    assert math.dist(run.poses[-1, :2], (6, 2.35)) < 0.25
    assert arrives or math.dist(run.poses[-1, :2], run.poses[-10, :2]) < 0.05
    assert run.arrived if arrives else outcome(run) == ("blocked", "the goal is in a wall, or too near one")


@both_drives
@pytest.mark.parametrize("x", [3.68, 3.8, 4.2], ids=["in the margin", "touching", "inside"])
def test_leaves_a_wall_that_it_starts_at(robot, x):
    run = drive(Planner(robot, workspace=ROOM), (6, 3), start=(x, 0, 0))
    assert run.arrived
    assert run.poses[:, 0][run.poses[:, 1] < 1.5].max() < max(x + 0.05, 3.7)


def test_follows_a_goal_that_moves_at_every_call():
    planner, pose = Planner(DIFFERENTIAL, workspace=CLOSED, caution=0), (0, 0, 0)  # or the door slows it
    walk = shapely.LineString([(1, 1), (2, 12.5), (4, 12.5), (4, 0)])
    for time in np.arange(0, 27, 0.1):
        goal = walk.interpolate(1.4 * time).coords[0]
        pose = DIFFERENTIAL.move(pose, planner.step(time, pose, goal, {}).command, 0.1)
    assert math.dist(pose[:2], goal) < 0.5


@both_drives
@pytest.mark.parametrize(
    "path", [None, [(0, 0), (5, 0), (1, 0), (1, 2), (2, 0), (6, 0)]], ids=["map", "path"]
)
def test_at_a_high_rate_steps_share_the_work(robot, path, monkeypatch):
    planner, steps = Planner(robot, workspace=DOOR, samples=300), {"LocalMap": [], "CostToGo": []}

    def noted(name, make):
        return lambda *given, **more: steps[name].append(planner._memory.time) or make(*given, **more)

    monkeypatch.setattr(LocalMap, "__init__", noted("LocalMap", LocalMap.__init__))
    monkeypatch.setattr(CostToGo, "of", noted("CostToGo", CostToGo.of))
    run = drive(planner, (6, 2), start=(0, 1, 0), periods=(0.025,), scan=laser(DOOR), path=path)
    assert run.arrived
    assert run.gap(robot, walls(DOOR)) > 0
    assert path is None or run.poses[:400, 0].max() > 4.5
    assert len(steps["CostToGo"]) > 10
    assert len(set(steps["LocalMap"]) & set(steps["CostToGo"])) <= 2  # where it has no field to go on with


def test_a_jump_of_the_pose_or_a_new_goal_is_answered_at_once():
    planner, scan = Planner(HOLONOMIC, workspace=CLOSED), dots((-2, -2), (-1, -2))
    for steps in range(19, 28):  # at any stage of the work on the next leg
        for pose, goal in ((6, 14, 0), (0, -2)), ((0, 0, 0), (30, 0)):
            planner.reset()
            for time in np.arange(steps) / 100:
                planner.step(time, (0, 0, 0), (6, 0), {}, obstacles=scan)
            plan = planner.step(steps / 100, pose, goal, {}, obstacles=scan)
            assert plan.path[-1, 0] < 5 if goal[0] == 0 else plan.reason == "there is no way to the goal"


@pytest.mark.parametrize("share", [777, CELLS])
def test_a_march_over_an_open_floor_gives_straight_lines_until_well_past_the_robot(share):
    local_map = LocalMap(HOLONOMIC, (0, 0, 0), np.empty((0, 5)), np.empty((0, 2)), np.zeros(2))
    march = local_map.march(np.array([4.025, 2.025]), 10.0, None, 0)
    while not march.advance(share):
        pass
    row, column = np.divmod(np.arange(CELLS), SIDE)
    offsets = 4.025 + 2.025j - complex(*local_map.corner) - 0.05 * (column + 1j * row + 0.5 + 0.5j)
    near = (abs(offsets) > 0.01) & (abs(offsets) < 7.3) & local_map.reachable.ravel()
    np.testing.assert_allclose(march.field[near, 0], 10 + abs(offsets[near]), atol=0.1)
    assert abs(np.angle(march.field[near, 1:3] @ (1, 1j) / offsets[near])).max() < math.radians(8)
    assert (march.field[abs(offsets) > 7.7, 0] > 1e8).all()


@both_drives
@pytest.mark.parametrize(
    "path", [None, [(3, 0)], [(0, 0), (0, 0)], [(0, 0), (3, 0), (3, 0), (5, 0)]], ids=str
)
def test_finds_the_way_in_a_turned_building_at_utm_coordinates(robot, path):
    def placed(points):
        return np.array(points, float) @ [[0.8, 0.6], [-0.6, 0.8]] + (691_000, 9_334_000)

    workspace = Workspace(shapely.transform(DOOR.boundary, placed), shapely.transform(DOOR.obstacles, placed))
    start, goal = placed([(0, 2), (6, 2)])
    planner, path = Planner(robot, workspace=workspace), path and placed(path)
    run = drive(planner, goal, start=(*start, 0), scan=laser(workspace), path=path, epoch=1.7e9)
    assert run.arrived
    assert run.gap(robot, walls(workspace)) > 0


@pytest.mark.parametrize("mapped", [True, False], ids=["mapped", "scanned"])
@pytest.mark.parametrize(("start", "goal"), [(0, 1e3), (0, 1e8), (-1e4, 5)])
def test_gets_on_towards_a_far_goal(mapped, start, goal):
    planner = Planner(HOLONOMIC, workspace=Workspace(obstacles=[shapely.LineString(U)]) if mapped else None)
    run = drive(planner, (goal, 0), start=(start, 0, 0), scan=lambda *_: dots(*U), seconds=12)
    assert run.poses[-1, 0] > start + 4


def test_too_large_a_workspace_is_refused_unless_it_need_not_find_the_way():
    workspace = Workspace.box(-1, -500, 999, 500, [[(3, 1), (3, 2)]])
    with pytest.raises(AlongsideError, match="spans 1,000 by 1,000 m"):
        Planner(HOLONOMIC, workspace=workspace)
    assert drive(Planner(HOLONOMIC, workspace=workspace, preset=Settings(find_way=False)), (5, 0)).arrived


PATHS = {
    "detour": [(0, 0), (0, 4), (9, 4), (9, 0)],
    "hairpin": [(0, 0), (6, 0), (6, 0.4), (0, 0.4)],
    "there and back": [(0, 0), (5, 0), (1, 0)],
    "loop": [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0)],
    "crossing itself": [(0, 0), (4, 0), (4, 2), (2, 2), (2, -3)],
}


@both_drives
@limited_or_not
@pytest.mark.parametrize("path", PATHS.values(), ids=PATHS)
def test_follows_a_given_path(robot, limits, path):
    run = drive(Planner(replace(robot, **limits)), path[-1], path=path)
    assert run.arrived
    assert (
        shapely.hausdorff_distance(shapely.LineString(run.poses[:, :2]), shapely.LineString(path), 0.05) < 0.8
    )
    assert run.times[-1] < shapely.LineString(path).length + 7


@both_drives
def test_leaves_the_path_for_a_person_and_a_box_and_returns(robot):
    box, path = dots((9, -0.4), (9, 0.4), (9.6, 0.4), (9.6, -0.4), (9, -0.4)), [(0, 0), (15, 0), (15, 4)]
    run = drive(Planner(robot), (15, 4), lambda time: {1: (3, 0)}, path=path, scan=lambda *_: box)
    assert run.arrived
    assert run.nearest > CONTACT
    assert run.gap(robot, shapely.multipoints(box)) > 0
    assert abs(run.poses[abs(run.poses[:, 0] - 13).argmin(), 1]) < 0.2


def test_joins_a_far_path_and_leaves_it_where_it_passes_the_goal():
    run = drive(
        Planner(HOLONOMIC, workspace=CLOSED), (8, 2), path=[(5, 5), (5, 1), (8, 1), (8, 14)], seconds=45
    )
    assert run.arrived
    assert run.gap(HOLONOMIC, walls(CLOSED)) > 0


@both_drives
@limited_or_not
@pytest.mark.parametrize("view", [None, math.tau, math.pi], ids=["all known", "360°", "180°"])
def test_gets_out_of_a_u_of_live_points(robot, limits, view):
    robot, hidden = replace(robot, **limits), Workspace(obstacles=[shapely.LineString(U)])
    view = math.tau if view and robot.holonomic else view
    run = drive(Planner(robot), (5, 0), scan=laser(hidden, view=view) if view else lambda *_: dots(*U))
    assert run.arrived
    assert run.gap(robot, walls(hidden)) > 0


@both_drives
@pytest.mark.parametrize("reach", [2.5, 10])
def test_reroutes_when_live_points_close_a_door(robot, reach):
    run = drive(Planner(robot, workspace=TWO_DOORS), (6, 0), scan=laser(CLOSED, reach), seconds=35)
    assert run.arrived
    assert run.gap(robot, walls(CLOSED)) > 0


@both_drives
def test_waits_at_the_only_door_until_it_opens(robot):
    door = dots((3, -0.4), (3, 0.4))
    run = drive(Planner(robot, workspace=DOOR), (6, 2), scan=lambda time, pose: door if time < 8 else [])
    assert run.plans[75].reason == "something bars the only way to the goal"
    assert math.dist(run.poses[75, :2], (3, 0)) < 1
    assert run.arrived
    assert run.times[-1] < 15


@pytest.mark.parametrize(("radius", "speed"), [(0.3, 1.0), (0.05, 4.0), (0.0, 2.0)])
def test_does_not_jump_a_thin_ring_of_points(radius, speed):
    ring = dots(*shapely.Point(0, 0).buffer(3).exterior.coords)
    run = drive(Planner(Robot("holonomic", radius, speed)), (6, 0), scan=lambda *_: ring, seconds=6)
    assert 2 < np.linalg.norm(run.poses[:, :2], axis=1).max() < 3 - radius
    assert outcome(run) == ("blocked", "something bars the only way to the goal")


@pytest.mark.parametrize(
    "points",
    [[], np.empty((0, 2)), [(math.nan, 1), (math.inf, -math.inf), (0, 0)], [(2.1, 0.2), (1.8, -0.3)]],
    ids=["empty", "empty array", "no returns", "legs"],
)
def test_points_that_do_not_count_change_nothing(points):
    plans = [
        Planner(DIFFERENTIAL).step(0, (0, 0, 0), (5, 0), {1: (2, 0)}, obstacles=p) for p in (None, points)
    ]
    np.testing.assert_equal(plans[0].path, plans[1].path)


@limited_or_not
@pytest.mark.parametrize("mapped", [True, False], ids=["mapped", "scanned"])
@pytest.mark.parametrize("start", [(0, 0, 0), (0, 2, 3), (2.3, -2, 1.5), (2.3, 0.8, 0)])
def test_a_rectangle_passes_a_door_that_its_circle_cannot(limits, mapped, start):
    robot = replace(CART, **limits)
    planner = Planner(robot, workspace=DOOR if mapped else None)
    run = drive(planner, (4, 2), start=start, scan=None if mapped else laser(DOOR, beams=720))
    assert run.arrived
    assert run.gap(robot, walls(DOOR)) > 0


@pytest.mark.parametrize(("yaw", "arrives"), [(0, True), (math.pi / 2, False)])
def test_a_holonomic_rectangle_keeps_its_yaw(yaw, arrives):
    robot = replace(CART, drive="holonomic")
    run = drive(Planner(robot, workspace=DOOR), (6, 1), start=(0, 1, yaw), seconds=12)
    assert run.arrived == arrives
    assert run.gap(robot, walls(DOOR)) > 0


def test_a_rectangle_does_not_turn_where_it_would_hit_something():
    lane = Workspace.box(-5, -0.4, 1, 0.4)
    assert drive(Planner(CART, workspace=lane), (-4, 0), seconds=6).gap(CART, walls(lane)) > 0
    run = drive(Planner(CART), (-4, 0), lambda time: {1: (0, 0.6), 2: (0, -0.6)})
    assert run.arrived
    assert run.gap(CART, shapely.multipoints([(0, 0.6), (0, -0.6)])) > 0.25


@both_drives
@pytest.mark.parametrize("periods", [(0.1,), (0.03, 0.17, 0.08)], ids=["steady", "uneven"])
def test_stating_the_delay_helps(robot, periods):
    late = replace(robot, delay=0.55)
    told, untold = (
        drive(Planner(one, workspace=DOOR), (4, 2), start=(1, 2, 0), robot=late, periods=periods, seconds=15)
        for one in (late, robot)
    )
    assert told.arrived
    assert math.dist(told.poses[-1, :2], (4, 2)) <= 0.2
    assert told.gap(robot, walls(DOOR)) > 0 > untold.gap(robot, walls(DOOR))


def test_a_delayed_robot_plans_as_a_prompt_one_would_later():
    late = Planner(replace(HOLONOMIC, delay=0.5), costs=[Stopping(weight=0)])  # which counts the delay
    prompt = Planner(HOLONOMIC, preset=late.settings)  # a delay widens the margins
    for time in (0.0, 0.2):
        told = late.step(time, (0, 0, 0), (0, 0) if time == 0 else (6, 0), {1: (4 - time, 0.1)})
        later = prompt.step(time, (0, 0, 0), (0, 0) if time == 0 else (6, 0), {1: (3.5 - time, 0.1)})
    assert told.costs["collision"] + told.costs["personal_space"] > 0
    np.testing.assert_allclose(told.path, later.path, atol=1e-3)
