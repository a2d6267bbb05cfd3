import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alongside import AlongsideError, Robot

PAIRS = st.tuples(st.floats(-5, 5), st.floats(-5, 5))


@pytest.mark.parametrize(
    ("drive", "command", "pose"),
    [
        ("differential", (1, 0), (1, 4, math.pi / 2)),
        ("differential", (math.pi / 4, -math.pi / 4), (2, 3, 0)),  # a quarter of a circle of 1 m
        ("differential", (0, math.pi / 2), (1, 2, -math.pi / 2)),
        ("holonomic", (0.5, -0.25), (2, 1.5, math.pi / 2)),
    ],
)
def test_two_seconds_of_a_command(drive, command, pose):
    assert Robot(drive, 0.3, 1).move((1, 2, math.pi / 2), command, 2) == pytest.approx(pose)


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
