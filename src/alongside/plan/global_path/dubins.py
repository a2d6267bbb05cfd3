"""The curves of a turn, a straight line and a turn, by which a car gets from one pose to another (Dubins)."""

import math

from alongside.jit import routine
from alongside.world.robot import Pose


@routine
def turn_straight_turn(start: Pose, goal: Pose, first: float, last: float) -> tuple[float, float, float]:
    """The lengths of the three pieces, or a negative first length if there is no such curve.

    `first` and `last` are the turns' radii, positive to the left. A `last` of 0 leaves the goal's yaw free.
    """
    (x, y, yaw), (goal_x, goal_y, goal_yaw) = start, goal
    # From the centre of the first circle to that of the last.
    dx = goal_x - last * math.sin(goal_yaw) - (x - first * math.sin(yaw))
    dy = goal_y + last * math.cos(goal_yaw) - (y + first * math.cos(yaw))
    straight2 = dx * dx + dy * dy - (first - last) * (first - last)
    if straight2 < 0:
        return -1.0, 0.0, 0.0
    straight = math.sqrt(straight2)
    tangent = math.atan2(dy, dx) + math.atan2(first - last, straight)
    return _turn_length(tangent - yaw, first), straight, _turn_length(goal_yaw - tangent, last)


@routine
def after_arc(pose: Pose, curvature: float, length: float) -> Pose:
    """A negative length is driven backwards."""
    (x, y, yaw), half = pose, curvature * length / 2
    chord = length * math.sin(half) / half if half else length
    return x + chord * math.cos(yaw + half), y + chord * math.sin(yaw + half), yaw + 2 * half


@routine
def _turn_length(angle: float, radius: float) -> float:
    """An angle that is negative only by rounding is no turn, and not a whole circle."""
    return abs(radius) * abs(((angle if radius > 0 else -angle) + 1e-3) % math.tau - 1e-3)
