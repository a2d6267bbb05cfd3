"""The gap from the robot's body to a point, swept over the parts into which a step is cut."""

import math

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.motion.dynamics import pose_during
from alongside.plan.mppi.block import lanes
from alongside.world.geometry import HALF, ONE, TINY, ZERO, Scalar, greater, lesser, nearest_squared


@inline
def take_part(block: Record, part: int, parts: Scalar) -> None:
    """Set poses 0 and 1 to the two ends of one part of the step. Parts count back from the step's end."""
    fraction = ONE - np.float32(part + 1) / parts
    if not part:
        for k in lanes(block):
            block.x0[k], block.y0[k] = block.x[k], block.y[k]
            block.cos0[k], block.sin0[k] = block.cos[k], block.sin[k]
    for k in lanes(block):
        block.x1[k], block.y1[k] = block.x0[k], block.y0[k]
        block.cos1[k], block.sin1[k] = block.cos0[k], block.sin0[k]
        block.x0[k], block.y0[k], block.cos0[k], block.sin0[k] = pose_during(block, k, fraction)


@inline
def lower_gap(
    block: Record, robot: Record, back_x: Scalar, back_y: Scalar, radius: Scalar, pad: Scalar
) -> None:
    """Lower `block.gap` to the least during the part, from a disc of `radius` or the rectangle plus `pad`.

    The point ends the part at (found_x, found_y), and began it (back_x, back_y) from there.
    """
    length, width = robot.half_length, robot.half_width
    if length > ZERO:
        for k in lanes(block):
            x, y = block.found_x[k], block.found_y[k]
            gap = _swept_gap(block, k, x + back_x, y + back_y, x, y, length, width) - pad
            block.gap[k] = lesser(block.gap[k], gap)
    else:
        for k in lanes(block):
            x, y = block.found_x[k] - block.x1[k], block.found_y[k] - block.y1[k]
            dx, dy = back_x + block.x1[k] - block.x0[k], back_y + block.y1[k] - block.y0[k]
            block.gap[k] = lesser(block.gap[k], math.sqrt(nearest_squared(x, y, dx, dy)) - radius)


@inline
def _swept_gap(
    block: Record, k: int, x0: Scalar, y0: Scalar, x1: Scalar, y1: Scalar, length: Scalar, width: Scalar
) -> Scalar:
    """The least gap, negative inside, from the rectangle to a point that moves from 0 to 1 during the part.

    `length` and `width` are halves. In the robot's frame the point's track is taken to be straight.
    """
    x0, y0, x1, y1 = x0 - block.x0[k], y0 - block.y0[k], x1 - block.x1[k], y1 - block.y1[k]
    x0, y0 = x0 * block.cos0[k] + y0 * block.sin0[k], y0 * block.cos0[k] - x0 * block.sin0[k]
    x1, y1 = x1 * block.cos1[k] + y1 * block.sin1[k], y1 * block.cos1[k] - x1 * block.sin1[k]
    dx, dy = x1 - x0, y1 - y0
    side = ONE if x0 * dy > y0 * dx else -ONE
    normal_x, normal_y = side * dy, -side * dx  # from the centre towards the track
    corner_x, corner_y = length if normal_x > ZERO else -length, width if normal_y > ZERO else -width

    # They overlap unless one of three axes separates them. The least overlap is the depth.
    size2 = dx * dx + dy * dy
    across = ((x0 - corner_x) * normal_x + (y0 - corner_y) * normal_y) / math.sqrt(size2 + TINY)
    separation = greater(HALF * (abs(x0 + x1) - abs(dx)) - length, HALF * (abs(y0 + y1) - abs(dy)) - width)
    separation = greater(separation, across) if size2 > np.float32(1e-8) else separation

    ends = lesser(_outside_squared(x0, y0, length, width), _outside_squared(x1, y1, length, width))
    apart = math.sqrt(lesser(ends, nearest_squared(x0 - corner_x, y0 - corner_y, dx, dy)))
    return apart if separation > ZERO else separation


@inline
def _outside_squared(x: Scalar, y: Scalar, length: Scalar, width: Scalar) -> Scalar:
    x, y = greater(abs(x) - length, ZERO), greater(abs(y) - width, ZERO)
    return x * x + y * y
