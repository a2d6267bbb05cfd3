"""Getting there: the mean time by which a rollout trails the shortest route, driven at full speed.

    C = weight · [ Σ_t (d_t + p_t - d*_t) / (steps · v_max) + (1 - cos θ) / (4 ω_max) ]

d_t is the distance left after step t, d*_t that on the shortest route, and p_t a penalty for leaving a given
path. θ is the angle by which the rollout ends up facing away. Without that part, a robot too slow to turn
round within the horizon would see no gain in starting to.
"""

from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.mppi.block import FAR, lanes, whole
from alongside.world.geometry import HALF, ONE, TINY, ZERO, Scalar, clip, greater


@dataclass(frozen=True)
class Goal(BuiltInTerm):
    """The mean time by which a rollout trails the shortest route, plus a little for ending up facing away.

    With `squared`, Bi³'s released form instead: (sum over steps of the distance in metres)².
    """

    name = "goal"

    weight: float = 1.0
    squared: bool = False

    @staticmethod
    @inline
    def add(block: Record, problem: Record, step: int, row: int) -> None:
        arrival = problem.now.arrival
        for k in lanes(block):
            block.sums[row, k] += block.live[k] * greater(block.miss[k] - arrival, ZERO)

    @staticmethod
    @inline
    def bound(block: Record, problem: Record, step: int, row: int) -> None:
        """From d away, the next n steps add n (d - arrival - stride (n + 1) / 2) or more."""
        now, (shortest, linear, square) = problem.now, _scales(problem)
        under_way = whole(greater(now.to_goal - now.arrival, ZERO) / now.stride) - np.float32(step + 1)
        n = clip(under_way, ZERO, np.float32(now.steps - 1 - step))
        gained = now.arrival + HALF * now.stride * (n + ONE)
        for k in lanes(block):
            to_come = block.live[k] * n * (block.to_goal[k] - gained)
            metres = greater(block.sums[row, k] + block.penalties[k] + to_come - shortest, ZERO)
            block.costs[row, k] = metres * (linear + square * metres)

    @staticmethod
    @inline
    def finish(block: Record, problem: Record, row: int) -> None:
        robot, (shortest, linear, square) = problem.robot, _scales(problem)
        pivots = robot.steers > 0 and robot.min_turn_radius == 0 and not problem.goal.squared
        turning = problem.goal.weight * HALF * HALF / robot.max_turn_rate if pivots else ZERO
        # Near a wall, the cost-to-go falls faster than the robot drives.
        least = -FAR if problem.guidance.steepest > ONE else ZERO
        for k in lanes(block):
            ahead = (block.aim_x[k] - block.x[k]) * block.cos[k] + (block.aim_y[k] - block.y[k]) * block.sin[
                k
            ]
            facing_away = block.live[k] * (ONE - ahead / (block.to_goal[k] + TINY))
            metres = block.sums[row, k] + block.penalties[k] - shortest
            block.costs[row, k] = greater(metres * (linear + square * metres) + turning * facing_away, least)


@inline
def _scales(problem: Record) -> tuple[Scalar, Scalar, Scalar]:
    """Σ d*_t, and the factors of the metres beyond that and of their square."""
    now, weight = problem.now, problem.goal.weight
    if problem.goal.squared:
        return ZERO, ZERO, weight
    distance, stride, steps = now.to_goal - now.arrival, now.dt * now.max_speed, np.float32(now.steps)
    n = whole(clip(distance / stride, ZERO, steps))  # the steps after which it is still under way
    return n * (distance - HALF * stride * (n + ONE)), weight / (steps * now.max_speed), ZERO
