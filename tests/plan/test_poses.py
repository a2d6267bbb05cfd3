"""Goals with a heading, cars, holonomic robots that turn, and the speed limit."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import shapely
from driving import CONTACT, dots, drive, laser, walls

import alongside
from alongside import AlongsideError, Robot, Workspace
from alongside.plan import Settings
from alongside.plan.global_path.dubins import after_arc, turn_straight_turn
from alongside.plan.settings import BI3

Planner = partial(alongside.Planner, predictor="cv", samples=500, threads=1)
PI = math.pi
LIMITS = {"max_acceleration": 0.8, "max_turn_acceleration": 2.0}
DIFFERENTIAL, HOLONOMIC = (Robot(name, 0.3, 1.0, **LIMITS) for name in ("differential", "holonomic"))
CAR = Robot("ackermann", 0.3, 1.0, min_turn_radius=0.7, max_reverse_speed=0.5, **LIMITS)
FORWARDS = replace(CAR, max_reverse_speed=0)
ROBOTS = {"differential": DIFFERENTIAL, "holonomic": HOLONOMIC, "car": CAR, "forwards only": FORWARDS}
every_drive = pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)
both_cars = pytest.mark.parametrize("robot", [CAR, FORWARDS], ids=["car", "forwards only"])

DOOR = Workspace.box(-2, -3, 8, 3, [shapely.box(3, -3, 3.15, 0.5), shapely.box(3, 1.6, 3.15, 3)])
WALL = Workspace(obstacles=[[(3, -1.5), (3, 1.5)]])
QUARTER = np.exp(1j * np.linspace(0, PI / 2, 20))


def park(robot, goal, preset="default", workspace=None, **options):
    """Drive until it stands at the goal, and check every command on the way."""
    run = drive(Planner(robot, preset=preset, workspace=workspace), goal, **{"seconds": 60} | options)
    x, y, yaw = run.poses[-1]
    assert run.arrived
    assert math.dist((x, y), goal[:2]) <= 0.2
    assert all(abs(math.remainder(yaw - heading, math.tau)) <= 0.2 for heading in goal[2:])
    if robot.min_turn_radius:
        v, omega = run.commands.T
        assert (abs(omega) <= abs(v) / robot.min_turn_radius + 1e-12).all()
        assert v.min() >= -robot.max_reverse_speed
    return run


def points(*pieces):
    return (
        np.concatenate([np.atleast_1d(piece) for piece in pieces]).astype(complex).view(float).reshape(-1, 2)
    )


@every_drive
@pytest.mark.parametrize("goal", [(-2, 0, 0), (0, 0.6, 0), (0, 0, PI), (3, 1, -2)], ids=str)
def test_parks_behind_beside_and_turned_round(robot, goal):
    run = park(robot, goal)
    statuses = [plan.status for plan in run.plans]
    assert set(statuses[statuses.index("arrived") :]) == {"arrived"}
    assert run.times[-1] < 14


@every_drive
def test_a_rectangle_parks_beyond_a_door(robot):
    robot = replace(robot, footprint=(0.9, 0.5))
    assert park(robot, (5.5, -1, PI), workspace=DOOR).gap(robot, walls(DOOR)) > 0


def test_a_holonomic_rectangle_turns_lengthwise_for_a_door():
    robot = replace(HOLONOMIC, footprint=(1.2, 0.5))
    run = park(robot, (5.5, 1, PI / 2), workspace=DOOR, start=(0, 0, 1.2))
    assert run.gap(robot, walls(DOOR)) > 0


def test_a_rectangle_does_not_turn_into_a_wall():
    robot, corridor = replace(DIFFERENTIAL, footprint=(1.2, 0.5)), Workspace.box(-2, -0.5, 4, 0.5)
    run = drive(Planner(robot, workspace=corridor), (1, 0, PI), seconds=6)
    assert run.plans[-1].reason == "there is no room to turn on the spot"
    assert run.gap(robot, walls(corridor)) > 0


def test_a_car_backs_up_to_a_near_goal_and_turns_round_for_a_far_one():
    assert park(CAR, (-1.5, 0, 0)).commands[:, 0].max() <= 0.01
    assert park(CAR, (-15, 0)).times[-1] < 22  # backwards it would take 30 s


def test_a_car_turns_round_in_a_corridor_only_if_it_can_reverse():
    corridor = Workspace.box(-3, -0.9, 3, 0.9)
    assert park(CAR, (0, 0, PI), workspace=corridor).gap(CAR, walls(corridor)) > 0
    plan = Planner(FORWARDS, workspace=corridor).step(0, (0, 0, 0), (0, 0, PI), {})
    assert (plan.command, plan.status, plan.reason) == (
        (0, 0),
        "blocked",
        "there is no room to steer to the goal",
    )


@pytest.mark.parametrize("radius", [0.3, 1.0, 3.0])
def test_a_u_turn_is_nearly_a_half_circle(radius):
    robot = replace(FORWARDS, min_turn_radius=radius, max_turn_rate=4)
    assert park(robot, (0, 2.5 * radius, PI)).length == pytest.approx(1.25 * PI * radius, abs=0.25)


@pytest.mark.parametrize(
    ("delay", "periods"), [(0.4, (0.1,)), (0, (0.5,)), (0, (0.005,)), (0.1, (0.005, 0.3, 0.02, 0.5))], ids=str
)
def test_a_car_parks_with_a_delay_and_at_any_rate(delay, periods):
    assert park(replace(CAR, delay=delay), (0.5, 1, 1), periods=periods).times[-1] < 10


def test_a_car_parks_at_a_far_goal_in_utm_coordinates():
    run = park(FORWARDS, (500_020, 5_400_005, 1), start=(500_000, 5_400_000, 0))
    assert run.length < 1.1 * math.hypot(20, 5)


def test_a_car_keeps_to_smaller_tolerances():
    x, y, yaw = park(CAR, (3, 1, 1), Settings(goal_tolerance=0.05, heading_tolerance=0.05)).poses[-1]
    assert max(math.dist((x, y), (3, 1)), abs(yaw - 1)) <= 0.05


def test_a_car_follows_a_goal_that_moves():
    planner, pose = Planner(FORWARDS), (0, 0, 0)
    for time in np.arange(0, 12, 0.1):
        goal = (3 + 0.5 * time, math.sin(time / 3), 0)
        pose = FORWARDS.move(pose, planner.step(time, pose, goal, {}).command, 0.1)
        assert abs(pose[2]) < PI / 2  # it drives no loop
    assert math.dist(pose[:2], goal[:2]) < 2


@pytest.mark.parametrize(
    ("robot", "path"),
    [
        (FORWARDS, points(0, 3 + 1j - 1j * QUARTER, 3 + 1j + QUARTER, 2j)),
        (CAR, points(0, 2 + 1.5j - 1.5j * QUARTER, 5 + 1.5j - 1.5 * QUARTER, 6)),
    ],
    ids=["U-turn", "cusp"],
)
def test_a_car_keeps_to_a_given_path(robot, path):
    run = park(robot, tuple(path[-1]), path=path)
    driven = shapely.LineString(run.poses[:, :2])
    assert shapely.distance(shapely.points(run.poses[:, :2]), shapely.LineString(path)).max() < 0.15
    assert shapely.distance(shapely.points(dots(*path)), driven).max() < 0.3


@both_cars
def test_a_car_goes_round_what_its_laser_finds(robot):
    assert park(robot, (6, 0, 0), scan=laser(WALL, reach=2.5)).gap(robot, walls(WALL)) > 0


@both_cars
@pytest.mark.parametrize(
    "people",
    [
        lambda time: {1: (2.0, 0.0)},
        lambda time: {1: (9 - 1.2 * time, 0.0)},
        lambda time: {1: (4, max(2.5 - time, 0))},
    ],
    ids=["standing", "head-on", "stops on the path"],
)
def test_a_car_passes_a_person(robot, people):
    run = park(robot, (7, 0, 0), people=people)
    assert run.nearest > CONTACT
    assert run.times[-1] < 14


def test_a_car_waits_for_someone_to_leave_its_goal():
    run = park(FORWARDS, (4, 0, 0), people=lambda time: {1: (4.0, max(time - 6, 0))})
    assert run.plans[55].reason == "something is on the goal, or too near it"
    assert run.length < 4.5


def test_a_car_that_is_not_to_find_its_way_stops_at_the_wall():
    run = drive(Planner(CAR, workspace=WALL, preset=Settings(find_way=False)), (6, 0, 0), seconds=8)
    assert run.plans[-1].status == "blocked"
    assert abs(run.poses[:, 1]).max() < 0.5
    assert run.gap(CAR, walls(WALL)) > 0


@pytest.mark.parametrize("stops", [True, False])
def test_a_car_brakes_for_its_goal_only_if_it_is_to_stop(stops):
    run = drive(Planner(FORWARDS, preset=Settings(stop_at_goal=stops)), (4, 1, 0), seconds=7)
    speed = run.commands[[plan.status for plan in run.plans].index("arrived") - 1, 0]
    assert speed < 0.6 if stops else speed > 0.9


def test_a_car_takes_the_bi3_preset_without_its_turn_on_the_spot():
    with pytest.raises(AlongsideError, match="cannot turn on the spot"):
        Planner(CAR, preset="bi3")
    run = drive(Planner(FORWARDS, preset=replace(BI3, turn_on_the_spot=None)), (1, 2), seconds=15)
    assert "arrived" in {plan.status for plan in run.plans}
    assert run.commands[:, 0].max() == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("robot", "name", "value"),
    [(DIFFERENTIAL, "face_travel", True), (CAR, "turn_on_the_spot", 1), (HOLONOMIC, "turn_on_the_spot", 1)],
)
def test_a_setting_that_cannot_apply_is_refused(robot, name, value):
    with pytest.raises(AlongsideError, match=r"face_travel|turn_on_the_spot"):
        Planner(robot, preset=Settings(**{name: value}))


def test_a_holonomic_robot_turns_only_if_asked():
    assert park(HOLONOMIC, (0, 3)).commands.shape[1] == 2
    run = park(HOLONOMIC, (0, 5, PI), Settings(face_travel=True, turn_rate_limit=0.9))
    assert run.poses[35, 2] == pytest.approx(PI / 2, abs=0.05)
    assert abs(run.commands[:, 2]).max() == pytest.approx(0.9)
    assert abs(np.diff(run.commands[:, 2])).max() <= 0.1 * HOLONOMIC.max_turn_acceleration + 1e-9


def test_a_holonomic_robot_can_face_its_next_goal_before_it_sets_off():
    planner = Planner(HOLONOMIC, preset=Settings(face_travel=True, turn_on_the_spot=1))
    assert planner.step(0, (0, 0, 0), (0, 0), {}).status == "arrived"
    assert planner.step(0.5, (0, 0, 0), (0, -3), {}).command == (0, 0, -1)


@every_drive
def test_keeps_to_a_speed_limit_that_changes(robot):
    planner, pose, speeds, reasons = Planner(robot), (0, 0, 0), [], []
    for tick, limit in enumerate([0.6] * 20 + [None] * 20 + [0.2] * 20 + [0] * 10 + [5] * 20):
        plan = planner.step(tick / 10, pose, (20, 3), {}, speed_limit=limit)
        pose, speed = robot.move(pose, plan.command, 0.1), math.hypot(*robot.twist(plan.command)[:2])
        if limit is not None:  # above it, the robot brakes as hard as it can
            assert speed <= max(limit, (speeds or [0])[-1] - 0.99 * 0.1 * robot.max_acceleration)
        speeds.append(speed)
        reasons.append(plan.reason)
    assert [speeds[tick] for tick in (19, 39, 59, 69, 89)] == pytest.approx([0.6, 1, 0.2, 0, 1], abs=0.03)
    assert reasons[69] == "the speed limit is 0"


def test_the_speed_limit_holds_in_reverse():
    planner, pose = Planner(CAR), (0, 0, 0)
    for tick in range(20):
        command = planner.step(tick / 10, pose, (-2, 0, 0), {}, speed_limit=0.2).command
        pose = CAR.move(pose, command, 0.1)
        assert command[0] >= -0.2
    assert command[0] < -0.19


@pytest.mark.parametrize("limit", [-1, math.nan, "1"])
def test_a_wrong_speed_limit_is_named(limit):
    with pytest.raises(AlongsideError, match=r"^speed_limit"):
        Planner(HOLONOMIC).step(0, (0, 0, 0), (1, 0), {}, speed_limit=limit)


@pytest.mark.parametrize(
    ("goal", "radii", "lengths"),
    [
        ((5, 0, 0), (1, 1), (0, 5, 0)),
        ((0, 5, PI), (1, 1), (PI / 2, 3, PI / 2)),
        ((4, -7, 0), (-2, 2), (PI, 3, PI)),
        ((-3, 0, 0), (1, 1), (PI, 3, PI)),
        ((1, 4, 0), (1, 0), (PI / 2, 3, 0)),  # at any heading
        ((0, 1, 0), (1, 0), (-1, 0, 0)),  # inside the turning circle
    ],
)
def test_dubins_curves(goal, radii, lengths):
    assert turn_straight_turn((0, 0, 0), goal, *radii) == pytest.approx(lengths, abs=1e-9)


def test_an_arc_backwards():
    assert after_arc((1, 1, 0), 0.5, -PI) == pytest.approx((-1, 3, -PI / 2))
