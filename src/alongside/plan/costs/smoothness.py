"""Changing velocity gently. For the controls a and b:

C = weight · Σ_t [ (Δa_t / a_max)² + (Δb_t / b_max)² ]
"""

from dataclasses import dataclass

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.mppi.block import lanes
from alongside.world.geometry import ZERO


@dataclass(frozen=True)
class Smoothness(BuiltInTerm):
    """The sum of squared changes in velocity, each as a fraction of the robot's limit.

    The first change is made within one control period, so it counts for as much more as that is shorter.
    """

    name = "smoothness"

    weight: float = 0.02

    @staticmethod
    @inline
    def add(block: Record, problem: Record, step: int, row: int) -> None:
        now = problem.now
        weight = problem.smoothness.weight if step else problem.smoothness.weight * now.urgency
        per_a, per_b = weight / (now.max_speed * now.max_speed), weight / (now.range_b * now.range_b)
        # The first is from the last command: a base that has not yet moved must not hold the next one back.
        lag_a = ZERO if step else now.command_a - now.velocity_a
        lag_b = ZERO if step else now.command_b - now.velocity_b
        for k in lanes(block):
            a, b = block.change_a[k] - lag_a, block.change_b[k] - lag_b
            block.costs[row, k] += block.live[k] * (per_a * a * a + per_b * b * b)
