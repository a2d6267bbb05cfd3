"""Getting there."""

from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.block import LANES
from alongside.plan.dynamics import stopping_speed
from alongside.plan.terms import BuiltInTerm
from alongside.world.geometry import HALF, ONE, TINY, ZERO, greater, lesser


@dataclass(frozen=True)
class Goal(BuiltInTerm):
    """The mean time by which a rollout trails the straight line, plus a little for ending up facing away.

    With `squared`, Bi³'s released form instead: (sum over steps of the distance in metres)².
    """

    name = "goal"

    weight: float = 1.0
    squared: bool = False


@inline
def add(block: Record, robot: Record, now: Record) -> None:
    """Measure the distance to the goal. A rollout that has arrived pays nothing from the next step on."""
    goal_x, goal_y, arrival = now.goal_x, now.goal_y, now.arrival
    for k in range(LANES):
        dx, dy = goal_x - block.x[k], goal_y - block.y[k]
        block.to_goal[k] = block.miss[k] = np.sqrt(dx * dx + dy * dy)
    if arrival > 0 and robot.inverse_acceleration > 0:
        _count_overshoot(block, robot, now)
    for k in range(LANES):
        block.live[k] = ZERO if block.miss[k] < arrival else block.live[k]
        block.goal[k] += block.live[k] * (block.miss[k] - arrival)


@inline
def _count_overshoot(block: Record, robot: Record, now: Record) -> None:
    """Flying through the goal is not arriving: the point where braking would end must be near it too."""
    goal_x, goal_y, holonomic = now.goal_x, now.goal_y, robot.holonomic > 0
    half_inverse = HALF * robot.inverse_acceleration
    for k in range(LANES):
        vx = block.velocity_a[k] if holonomic else block.velocity_a[k] * block.cos[k]
        vy = block.velocity_b[k] if holonomic else block.velocity_a[k] * block.sin[k]
        seconds = np.sqrt(vx * vx + vy * vy) * half_inverse
        dx, dy = goal_x - block.x[k] - vx * seconds, goal_y - block.y[k] - vy * seconds
        block.miss[k] = greater(block.miss[k], np.sqrt(dx * dx + dy * dy))


@inline
def slow_down_on_approach(block: Record, robot: Record, now: Record) -> None:
    """Cap each rollout's speed at what it can still stop from, so that none overshoots or circles."""
    max_speed, hold, inverse_acceleration = robot.max_speed, now.hold, robot.inverse_acceleration
    for k in range(LANES):
        block.top_speed[k] = lesser(stopping_speed(block.to_goal[k], hold, inverse_acceleration), max_speed)


@inline
def finish(block: Record, term: Record, robot: Record, now: Record, steps: int) -> None:
    weight = term.weight
    if term.squared:
        for k in range(LANES):
            block.goal[k] *= weight * block.goal[k]
        return
    straight = ZERO
    for step in range(steps):
        straight += greater(now.to_goal - now.arrival - np.float32(step + 1) * now.dt * robot.max_speed, ZERO)
    seconds_per_metre = ONE / (np.float32(steps) * robot.max_speed)
    # Without this, a robot too slow to turn round within the horizon would see no gain in starting to.
    turn_cost = ZERO if robot.holonomic else HALF / robot.max_turn_rate
    goal_x, goal_y = now.goal_x, now.goal_y
    for k in range(LANES):
        ahead = (goal_x - block.x[k]) * block.cos[k] + (goal_y - block.y[k]) * block.sin[k]
        facing_away = HALF * (ONE - ahead / (block.to_goal[k] + TINY))
        turning = block.live[k] * facing_away * turn_cost
        block.goal[k] = weight * greater((block.goal[k] - straight) * seconds_per_metre + turning, ZERO)
