"""The kernel's passes that tell each rollout how far it is from the goal, and which way to head.

A rollout's *aim* is a virtual goal: it lies in the direction to go, as far away as the goal is along the
route. So the straight-line distance to the aim is the cost-to-go.
"""

import math

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.global_path.guidance import UNKNOWN
from alongside.plan.motion.braking import stopping_speed
from alongside.plan.mppi.block import FAR, Array, cell_at, lanes, where, whole
from alongside.world.geometry import HALF, ONE, TINY, ZERO, Scalar, clip, greater, lesser

LANE = np.float32(0.5)  # m from a given path, beyond which the penalty grows no more
OFF_PATH = np.float32(0.6)  # m more to go for each metre off a given path
LAST_METRES = np.float32(1.5)  # of a path that is to be kept to, in which errors count for more and more
AT_END = np.float32(4)  # m of penalty there, for each metre and each radian of error
NEARLY_THERE = np.float32(1e-3)  # m


@inline
def follow_field(block: Record, guidance: Record, field: Array) -> None:
    """Set each aim from the cost-to-go field. Where the cost-to-go is unknown, the aim stays as it was."""
    x_min, y_min, size, side, per_metre = (
        guidance.x_min,
        guidance.y_min,
        guidance.cell,
        guidance.side,
        ONE / guidance.cell,
    )
    for k in lanes(block):
        block.cell[k] = cell_at((block.x[k] - x_min) * per_metre, (block.y[k] - y_min) * per_metre, side)
    for k in lanes(block):
        cell = np.uint32(np.int32(block.cell[k]))
        block.found[k], block.found_x[k], block.found_y[k] = field[cell, 0], field[cell, 1], field[cell, 2]
        block.penalties[k] += block.live[k] * field[cell, 3]
    for k in lanes(block):
        column, row = (block.x[k] - x_min) * per_metre, (block.y[k] - y_min) * per_metre
        past = (column - whole(column) - HALF) * block.found_x[k] + (row - whole(row) - HALF) * block.found_y[
            k
        ]
        block.found[k] -= past * size
    _aim(block, guidance)


@inline
def follow_path(block: Record, guidance: Record, segments: Array, reach: Scalar, steps: int) -> None:
    """Aim by pure pursuit, from the nearest point among the segments that begin within `reach` metres.

    The penalty for being off the path is multiplied by `steps`, the number that this call stands for.
    """
    for k in lanes(block):
        block.gap[k] = FAR
    for index in range(int(guidance.segments)):
        if segments[0].left - segments[index].left <= reach:
            _project(block, segments[index])
    penalty, exact = guidance.penalty * np.float32(steps), guidance.exact
    at_end, off_path = AT_END * exact, OFF_PATH * (ONE - exact)
    for k in lanes(block):
        off, x, y = math.sqrt(block.gap[k]), block.found_x[k] - block.x[k], block.found_y[k] - block.y[k]
        per_metre = ONE / math.sqrt(x * x + y * y + TINY)
        block.found_x[k], block.found_y[k] = x * per_metre, y * per_metre
        block.penalties[k] += block.live[k] * penalty * lesser(off / LANE, ONE)
        # On an exact path, a rollout that has stopped at the end goes on paying for its error.
        ending = greater(ONE - block.found[k] / LAST_METRES, ZERO)
        block.penalties[k] += at_end * ending * (off + abs(block.cell[k]))
        block.found[k] += off_path * off
    _aim(block, guidance)


@inline
def _project(block: Record, segment: Record) -> None:
    """Project each rollout on the segment and, if it is the nearest so far, record the result in the block.

    `gap` gets the squared distance, `found` the metres to go, `found_x` and `found_y` the pursuit target, and
    `cell` the sine of the heading error.
    """
    x0, y0, left, pursue_x, pursue_y = segment.x, segment.y, segment.left, segment.pursue_x, segment.pursue_y
    dx, dy, d_left, d_pursue_x, d_pursue_y = (
        segment.dx,
        segment.dy,
        segment.d_left,
        segment.d_pursue_x,
        segment.d_pursue_y,
    )
    cos, sin, d_cos, d_sin = segment.cos, segment.sin, segment.d_cos, segment.d_sin
    per_length2 = ONE / (dx * dx + dy * dy + TINY)
    for k in lanes(block):
        x, y = block.x[k] - x0, block.y[k] - y0
        along = clip((x * dx + y * dy) * per_length2, ZERO, ONE)
        x, y = x - along * dx, y - along * dy
        error = block.sin[k] * (cos + along * d_cos) - block.cos[k] * (sin + along * d_sin)
        nearer = x * x + y * y <= block.gap[k]
        block.gap[k] = lesser(x * x + y * y, block.gap[k])
        block.found[k] = where(nearer, left + along * d_left, block.found[k])
        block.found_x[k] = where(nearer, pursue_x + along * d_pursue_x, block.found_x[k])
        block.found_y[k] = where(nearer, pursue_y + along * d_pursue_y, block.found_y[k])
        block.cell[k] = where(nearer, error, block.cell[k])


@inline
def _aim(block: Record, guidance: Record) -> None:
    """Set each aim from the distance to go in `found` and the unit direction in (found_x, found_y)."""
    end_x, end_y, home, steepest = guidance.end_x, guidance.end_y, guidance.home, guidance.steepest
    for k in lanes(block):
        # Beyond a wall, or across a bend of a given path, the goal is much nearer. That must not pay.
        dx, dy = block.x[k] - block.from_x[k], block.y[k] - block.from_y[k]
        least = greater(block.to_goal[k] - steepest * math.sqrt(dx * dx + dy * dy), NEARLY_THERE)
        distance = greater(block.found[k], least)
        known, at_home = distance < HALF * UNKNOWN, lesser(distance, block.to_goal[k]) < home
        x, y = block.x[k] + block.found_x[k] * distance, block.y[k] + block.found_y[k] * distance
        block.aim_x[k] = where(at_home, end_x, where(known, x, block.aim_x[k]))
        block.aim_y[k] = where(at_home, end_y, where(known, y, block.aim_y[k]))


@inline
def measure_goal(block: Record, problem: Record, is_near: bool) -> None:
    """Set `to_goal`, the distance to the aim, and `miss`, the same or, if more, that left after braking.

    Arrival is tested on `miss`, so that passing through the goal at speed does not count.
    """
    half_inverse = HALF * problem.robot.inverse_acceleration
    for k in lanes(block):
        dx, dy = block.aim_x[k] - block.x[k], block.aim_y[k] - block.y[k]
        block.to_goal[k] = block.miss[k] = math.sqrt(dx * dx + dy * dy)
    for k in range(len(block.x) if is_near and half_inverse > ZERO else 0):
        vx, vy = block.vx[k], block.vy[k]
        seconds = math.sqrt(vx * vx + vy * vy) * half_inverse
        dx, dy = block.aim_x[k] - block.x[k] - vx * seconds, block.aim_y[k] - block.y[k] - vy * seconds
        block.miss[k] = greater(block.miss[k], math.sqrt(dx * dx + dy * dy))


@inline
def approach(block: Record, problem: Record) -> None:
    """Cap each speed at what can still be stopped at the goal, so that no rollout overshoots or circles."""
    max_speed, hold, inverse_acceleration = (
        problem.now.max_speed,
        problem.now.hold,
        problem.robot.inverse_acceleration,
    )
    for k in lanes(block):
        block.top_speed[k] = lesser(
            stopping_speed(block.to_goal[k], hold, inverse_acceleration) + TINY, max_speed
        )


@inline
def arrive(block: Record, arrival: Scalar) -> None:
    """End the rollouts that have come within `arrival` metres of the goal."""
    for k in lanes(block):
        block.live[k] = where(block.miss[k] < arrival, ZERO, block.live[k])
