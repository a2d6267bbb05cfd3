"""Getting there."""

import math
from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.block import Array, cell_at, lanes, whole
from alongside.plan.dynamics import stopping_speed
from alongside.plan.terms import BuiltInTerm
from alongside.world.geometry import HALF, ONE, TINY, ZERO, Scalar, clip, greater, lesser


@dataclass(frozen=True)
class Goal(BuiltInTerm):
    """The mean time by which a rollout trails the shortest way, plus a little for ending up facing away.

    With `squared`, Bi³'s released form instead: (sum over steps of the distance in metres)².
    """

    name = "goal"

    weight: float = 1.0
    squared: bool = False


Prospect = tuple[Scalar, Scalar, Scalar, Scalar, Scalar]

UNKNOWN = np.float32(1e9)  # a field's distance in a cell that the robot cannot reach


@inline
def follow(block: Record, way: Record, field: Array) -> None:
    """Move each aim to where the field points. Off the field it stays, and near its target it is the end."""
    x_min, y_min, size, side, steepest = way.x_min, way.y_min, way.cell, way.side, way.steepest
    end_x, end_y, home, per_metre = way.end_x, way.end_y, way.home, ONE / way.cell
    for k in lanes(block):
        block.cell[k] = cell_at((block.x[k] - x_min) * per_metre, (block.y[k] - y_min) * per_metre, side)
    for k in lanes(block):
        cell = np.uint32(np.int32(block.cell[k]))
        block.found[k], block.found_x[k], block.found_y[k] = field[cell, 0], field[cell, 1], field[cell, 2]
        block.goal[k] += block.live[k] * field[cell, 3]
    for k in lanes(block):
        x, y, to_x, to_y = block.x[k], block.y[k], block.found_x[k], block.found_y[k]
        column, row = (x - x_min) * per_metre, (y - y_min) * per_metre
        past = (column - whole(column) - HALF) * to_x + (row - whole(row) - HALF) * to_y
        # Beyond a wall, or across a bend of a given path, the goal is much nearer. That must not pay.
        dx, dy = x - block.from_x[k], y - block.from_y[k]
        least = block.to_goal[k] - steepest * math.sqrt(dx * dx + dy * dy)
        distance = greater(block.found[k] - past * size, least)
        known, at_home = block.found[k] < UNKNOWN, lesser(distance, block.to_goal[k]) < home
        block.aim_x[k] = end_x if at_home else x + to_x * distance if known else block.aim_x[k]
        block.aim_y[k] = end_y if at_home else y + to_y * distance if known else block.aim_y[k]


@inline
def add(block: Record, robot: Record, now: Record) -> None:
    """Measure the distance to the goal. A rollout that has arrived pays nothing from the next step on."""
    arrival = now.arrival
    for k in lanes(block):
        dx, dy = block.aim_x[k] - block.x[k], block.aim_y[k] - block.y[k]
        block.to_goal[k] = block.miss[k] = math.sqrt(dx * dx + dy * dy)
    if arrival > 0 and robot.inverse_acceleration > 0:
        _count_overshoot(block, robot)
    for k in lanes(block):
        block.live[k] = ZERO if block.miss[k] < arrival else block.live[k]
        block.goal[k] += block.live[k] * (block.miss[k] - arrival)


@inline
def _count_overshoot(block: Record, robot: Record) -> None:
    """Flying through the goal is not arriving: the point where braking would end must be near it too."""
    holonomic = robot.holonomic > 0
    half_inverse = HALF * robot.inverse_acceleration
    for k in lanes(block):
        vx = block.velocity_a[k] if holonomic else block.velocity_a[k] * block.cos[k]
        vy = block.velocity_b[k] if holonomic else block.velocity_a[k] * block.sin[k]
        seconds = math.sqrt(vx * vx + vy * vy) * half_inverse
        dx, dy = block.aim_x[k] - block.x[k] - vx * seconds, block.aim_y[k] - block.y[k] - vy * seconds
        block.miss[k] = greater(block.miss[k], math.sqrt(dx * dx + dy * dy))


@inline
def slow_down_on_approach(block: Record, robot: Record, now: Record) -> None:
    """Cap each rollout's speed at what it can still stop from, so that none overshoots or circles."""
    max_speed, hold, inverse_acceleration = robot.max_speed, now.hold, robot.inverse_acceleration
    for k in lanes(block):
        block.top_speed[k] = lesser(stopping_speed(block.to_goal[k], hold, inverse_acceleration), max_speed)


@inline
def finish(block: Record, term: Record, robot: Record, now: Record, steps: int) -> None:
    weight = term.weight
    if term.squared:
        for k in lanes(block):
            block.goal[k] *= weight * block.goal[k]
        return
    straight, seconds_per_metre = _shortest_way(robot, now, steps)
    # Without this, a robot too slow to turn round within the horizon would see no gain in starting to.
    turn_cost = ZERO if robot.holonomic else HALF / robot.max_turn_rate
    least = -UNKNOWN if now.on_field else ZERO  # a field falls faster than the robot drives, near a wall
    for k in lanes(block):
        ahead = (block.aim_x[k] - block.x[k]) * block.cos[k] + (block.aim_y[k] - block.y[k]) * block.sin[k]
        facing_away = HALF * (ONE - ahead / (block.to_goal[k] + TINY))
        turning = block.live[k] * facing_away * turn_cost
        block.goal[k] = weight * greater((block.goal[k] - straight) * seconds_per_metre + turning, least)


@inline
def prospect(term: Record, robot: Record, now: Record, step: int, steps: int) -> Prospect:
    """For `at_least`. From d away, the next n steps add n (d - arrival - stride (n + 1) / 2) or more."""
    under_way = whole(greater(now.to_goal - now.arrival, ZERO) / now.stride) - np.float32(step + 1)
    n = clip(under_way, ZERO, np.float32(steps - 1 - step))
    gained = now.arrival + HALF * now.stride * (n + ONE)
    if term.squared:
        return n, gained, ZERO, ZERO, term.weight
    straight, seconds_per_metre = _shortest_way(robot, now, steps)
    return n, gained, straight, term.weight * seconds_per_metre, ZERO


@inline
def at_least(block: Record, k: int, prospect: Prospect) -> Scalar:
    """The least that `finish` can give, if the rollout makes straight for the goal from here, off a field."""
    n, gained, straight, linear, square = prospect
    metres = greater(block.goal[k] + block.live[k] * n * (block.to_goal[k] - gained) - straight, ZERO)
    return metres * (linear + square * metres)


@inline
def _shortest_way(robot: Record, now: Record, steps: int) -> tuple[Scalar, Scalar]:
    """Its sum of distances, and the seconds of trailing that a metre more stands for."""
    straight = ZERO
    for step in range(steps):
        straight += greater(now.to_goal - now.arrival - np.float32(step + 1) * now.dt * robot.max_speed, ZERO)
    return straight, ONE / (np.float32(steps) * robot.max_speed)
