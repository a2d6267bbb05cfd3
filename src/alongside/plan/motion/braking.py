"""How fast the robot may drive and still stop. a is its braking, and T the time until that begins."""

import math

from alongside.jit import inline
from alongside.world.geometry import HALF, TWO, Scalar


@inline
def stopping_distance(speed: Scalar, hold: Scalar, inverse_acceleration: Scalar) -> Scalar:
    """d = v T + v² / 2a."""
    return speed * (hold + HALF * speed * inverse_acceleration)


@inline
def stopping_speed(distance: Scalar, hold: Scalar, inverse_acceleration: Scalar) -> Scalar:
    """The inverse of `stopping_distance`."""
    return TWO * distance / (hold + math.sqrt(hold * hold + TWO * distance * inverse_acceleration))


def speed_to_meet(gap: float, walking_speed: float, hold: float, inverse_acceleration: float) -> float:
    """The v from which it stands before it meets someone who walks at it.

    With w their speed:  gap = v T + v² / 2a + w (T + v / a)
    """
    left = max(gap - walking_speed * hold, 0.0)
    return float(stopping_speed(left, hold + walking_speed * inverse_acceleration, inverse_acceleration))
