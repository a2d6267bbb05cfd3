"""Taking bends gently:  C = weight · Σ_t dt · (v_t · omega_t)²,  the squared sideways acceleration.

This file is the example of docs/extending.md. It belongs in src/alongside/plan/costs/.
"""

from dataclasses import dataclass

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.mppi.block import lanes


@dataclass(frozen=True)
class Cornering(BuiltInTerm):
    """Turning at speed, which would spill what the robot carries."""

    name = "cornering"

    weight: float = 0.0  # so that it is off until someone asks for it

    @staticmethod
    @inline
    def add(block: Record, problem: Record, step: int, row: int) -> None:
        weight = problem.cornering.weight / problem.now.dt  # since `turn` is omega · dt
        for k in lanes(block):
            speed_squared, turn = block.vx[k] * block.vx[k] + block.vy[k] * block.vy[k], block.turn[k]
            block.costs[row, k] += block.live[k] * weight * speed_squared * turn * turn
