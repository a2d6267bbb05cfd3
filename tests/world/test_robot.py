import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside import AlongsideError, Robot

PAIRS = st.tuples(st.floats(-5, 5), st.floats(-5, 5))
CAR = Robot(
    "ackermann", 0.3, 1, min_turn_radius=2, max_reverse_speed=0.5, max_acceleration=1, max_turn_acceleration=1
)


@pytest.mark.parametrize(
    ("drive", "command", "pose"),
    [
        ("differential", (1, 0), (1, 4, math.pi / 2)),
        ("differential", (math.pi / 4, -math.pi / 4), (2, 3, 0)),  # a quarter of a circle of 1 m
        ("differential", (0, math.pi / 2), (1, 2, -math.pi / 2)),
        ("holonomic", (0.5, -0.25), (2, 1.5, math.pi / 2)),
        ("holonomic", (0.5, -0.25, -0.5), (2, 1.5, math.pi / 2 - 1)),  # turning does not bend its line
        ("ackermann", (-math.pi / 4, math.pi / 4), (2, 1, math.pi)),  # a quarter of a circle, backwards
    ],
)
def test_two_seconds_of_a_command(drive, command, pose):
    robot = Robot(drive, 0.3, 1, min_turn_radius=1 if drive == "ackermann" else None)
    assert robot.move((1, 2, math.pi / 2), command, 2) == pytest.approx(pose)


def test_differential_limits():
    assert Robot("differential", 0.3, 1, 2).limit((-1, -9), (0, 0), 0.1) == (0, -2)
    assert Robot("differential", 0.3, 1, max_reverse_speed=0.2).limit((-1, 1), (0, 0), 0.1) == (-0.2, 1)
    heavy = Robot("differential", 0.3, 1, max_acceleration=1, max_turn_acceleration=2)
    assert heavy.limit((0, 2), (1, 0.5), 0.1) == pytest.approx((0.9, 0.7))


def test_a_holonomic_limit_keeps_the_direction():
    assert Robot("holonomic", 0.3, 1).limit((3, 4), (0, 0), 0.1) == pytest.approx((0.6, 0.8))


@given(PAIRS, PAIRS)
def test_a_holonomic_command_is_within_both_limits(first, second):
    robot = Robot("holonomic", 0.3, 1, max_acceleration=2)
    current = robot.limit(first, (0, 0), 10)
    command = robot.limit(second, current, 0.1)
    assert math.hypot(*command) <= 1
    assert math.dist(command, current) <= 0.2 + 1e-9


def test_a_holonomic_turn_has_limits_of_its_own():
    robot = Robot("holonomic", 0.3, 1, 1.5, max_turn_acceleration=2)
    assert robot.limit((1, 0, 9), (0, 0), 0.1) == pytest.approx((1, 0, 0.2))
    assert robot.limit((1, 0, 9), (0, 0, 1.4), 0.1) == (1, 0, 1.5)
    assert robot.limit((1, 0), (1, 0, 1), 0.1) == pytest.approx((1, 0, 0.8))


def test_a_car_cannot_turn_on_the_spot():
    assert CAR.limit((0, 1), (0, 0), 10) == (0, 0)
    assert CAR.limit((-2, -2), (0, 0), 10) == (-0.5, -0.25)


@given(PAIRS, PAIRS)
def test_a_cars_command_is_within_its_curvature_and_acceleration(first, second):
    current = CAR.limit(first, (0, 0), 10)
    v, omega = CAR.limit(second, current, 0.1)
    assert abs(omega) <= abs(v) / 2 + 1e-12
    assert max(abs(v - current[0]), abs(omega - current[1])) <= 0.1 + 1e-9


def test_a_car_brakes_along_its_arc():
    angle = 0.5 / 2  # v²/2a over the radius
    rest = 2 * math.sin(angle), 2 - 2 * math.cos(angle), angle
    pose, command = (0, 0, 0), (1, 0.5)
    assert CAR.stopping_pose(pose, command) == pytest.approx(rest)
    while any(command := CAR.limit((0, 0), command, 0.001)):
        pose = CAR.move(pose, command, 0.001)
    assert pose == pytest.approx(rest, abs=1e-3)


@pytest.mark.parametrize(("drive", "radius"), [("ackermann", None), ("ackermann", 0), ("differential", 1)])
def test_a_turning_radius_is_for_cars_alone(drive, radius):
    with pytest.raises(AlongsideError, match="min_turn_radius"):
        Robot(drive, 0.3, 1, min_turn_radius=radius)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("drive", "tank"),
        ("radius", -0.3),
        ("radius", "0.3"),
        ("max_speed", math.nan),
        ("max_speed", True),
        ("max_reverse_speed", 2),
        ("max_acceleration", 0),
    ],
)
def test_mistakes_are_named(name, value):
    with pytest.raises(AlongsideError, match=f"^{name} must"):
        Robot(**{"drive": "differential", "radius": 0.3, "max_speed": 1} | {name: value})
