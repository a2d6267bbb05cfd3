"""The curves of a turn, a straight line and a turn, by which a car gets from one pose to another (Dubins)."""

import math

from alongside.jit import routine


@routine
def turn_straight_turn(
    x: float, y: float, yaw: float, goal_x: float, goal_y: float, goal_yaw: float, first: float, last: float
) -> tuple[float, float, float]:
    """The lengths of the three pieces, or a negative first if there is no such curve.

    `first` and `last` are the turns' radii, positive to the left. A `last` of 0 leaves the goal's yaw free.
    """
    dx = (
        goal_x - last * math.sin(goal_yaw) - (x - first * math.sin(yaw))
    )  # from one circle's centre to the other's
    dy = goal_y + last * math.cos(goal_yaw) - (y + first * math.cos(yaw))
    straight2 = dx * dx + dy * dy - (first - last) * (first - last)
    if straight2 < 0:
        return -1.0, 0.0, 0.0
    straight = math.sqrt(straight2)
    tangent = math.atan2(dy, dx) + math.atan2(first - last, straight)
    return _arc(tangent - yaw, first), straight, _arc(goal_yaw - tangent, last)


@routine
def drive(x: float, y: float, yaw: float, curvature: float, length: float) -> tuple[float, float, float]:
    """The pose after an arc. A negative length is driven backwards."""
    half = curvature * length / 2
    chord = length * math.sin(half) / half if half else length
    return x + chord * math.cos(yaw + half), y + chord * math.sin(yaw + half), yaw + 2 * half


@routine
def _arc(angle: float, radius: float) -> float:
    """An angle that is negative only by rounding is none, and not a whole circle."""
    return abs(radius) * abs(((angle if radius > 0 else -angle) + 1e-3) % math.tau - 1e-3)
