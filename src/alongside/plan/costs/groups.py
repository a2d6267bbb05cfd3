"""Not driving between two people who are together.

    C = weight · Σ_t Σ_pairs [the step crosses the line between the two]

The line moves with the pair. A robot that the pair overtakes on its route is not charged, as it did not
choose that. One that turns round to be overtaken is.
"""

from dataclasses import dataclass

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs.term import BuiltInTerm
from alongside.plan.mppi.block import floats, lanes
from alongside.world.geometry import ONE, ZERO, crossing

MOST_PAIRS = 12
# One of the two, relative to the robot; the offset to the other; and their velocity.
PAIRS = floats("x y dx dy vx vy", MOST_PAIRS)


@dataclass(frozen=True)
class Groups(BuiltInTerm):
    """The seconds of detour that the robot accepts so as not to split a pair, where there is room for one."""

    name = "groups"

    weight: float = 4.0

    @staticmethod
    @inline
    def add(block: Record, problem: Record, step: int, row: int) -> None:
        pairs, dt, weight = problem.pairs, problem.now.dt, problem.groups.weight
        for pair in range(problem.now.pairs):
            walk_x, walk_y, dx, dy = pairs.vx[pair] * dt, pairs.vy[pair] * dt, pairs.dx[pair], pairs.dy[pair]
            at_x, at_y = pairs.x[pair] + np.float32(step) * walk_x, pairs.y[pair] + np.float32(step) * walk_y
            pair_across = walk_x * dy - walk_y * dx
            goes_its_way = walk_x * problem.now.aim_x + walk_y * problem.now.aim_y > ZERO
            for k in lanes(block):
                x, y = at_x - block.from_x[k], at_y - block.from_y[k]
                own_x, own_y = block.x[k] - block.from_x[k], block.y[k] - block.from_y[k]
                crosses = abs(crossing(own_x - walk_x, own_y - walk_y, x, y, x + dx, y + dy))
                own_across = own_x * dy - own_y * dx
                is_overtaken = goes_its_way & (own_across * (pair_across - own_across) > ZERO)
                block.costs[row, k] += block.live[k] * weight * crosses * (ZERO if is_overtaken else ONE)
