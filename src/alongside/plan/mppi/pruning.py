"""Early termination of a block of rollouts once none of them can affect the plan. The result is unchanged.

Costs only grow along a rollout, and a sample that costs `now.slack` more than the best has an MPPI weight of
exactly 0. If every sample collides, they are ranked by their collision costs instead. So until some sample is
free of contact, a block is pruned only if it loses in that ranking too.
"""

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.costs import table
from alongside.plan.mppi.block import lanes
from alongside.plan.mppi.update import TIE_BREAK, collision_and_rest
from alongside.world.geometry import ONE, ZERO, Scalar, lesser

# The total and the collision cost above which a sample does not matter. The second is negative once some
# sample is free of contact.
Limits = tuple[Scalar, Scalar]
PRUNED = np.float32(1e30)  # each cost of a sample that was given up
NO_LIMITS = (PRUNED, PRUNED)
PARTS, LARGEST = np.float32(100), np.float32(1e7)  # as in `block.bounds`, minima are taken of integers
ROUNDING = np.float32(1.0001)
# Checks in a look-ahead, at most. Among few people, a step costs too little to be worth one each.
CHECKS, FEW_CHECKS, FEW_PEOPLE = 12, 4, 3


@inline
def gives_up(block: Record, problem: Record, limits: Limits, step: int) -> bool:
    """Whether the block can be pruned after `step`. If so, its costs are set to PRUNED.

    Only some steps are checked, and none in the first quarter of the horizon, where pruning is rare.
    """
    (most, most_collision), steps, candidates = limits, problem.now.steps, ZERO
    checks = CHECKS if problem.now.person_steps > FEW_PEOPLE * steps else FEW_CHECKS
    if most == PRUNED or not steps <= 4 * (step + 1) < 4 * steps or step % (1 + (steps - 1) // checks):
        return False
    table.bound(block, problem, step)
    for k in lanes(block):
        collision, rest = collision_and_rest(block, k)
        candidates += (
            ONE
            if (collision + rest <= most) | ((collision if block.contacts[k] else ZERO) <= most_collision)
            else ZERO
        )
    for row in range(0 if candidates else len(block.costs)):
        for k in lanes(block):
            block.costs[row, k] = PRUNED
    return bool(candidates == 0)


@inline
def tightened(block: Record, slack: Scalar, limits: Limits) -> Limits:
    """Lower the `limits` to `slack` above the best sample of a block that was rolled out to the end."""
    least = least_collision = np.int32(LARGEST * PARTS)
    for k in lanes(block):
        collision, rest = collision_and_rest(block, k)
        ranked = collision + np.float32(TIE_BREAK) * rest if block.contacts[k] else -ONE
        least = lesser(least, np.int32(PARTS * lesser(collision + rest, LARGEST)))
        least_collision = lesser(least_collision, np.int32(PARTS * lesser(ranked, LARGEST)))
    if least >= np.int32(LARGEST * PARTS):
        return limits
    most_collision = -ONE if least_collision < 0 else _above(least_collision, slack)
    return lesser(limits[0], _above(least, slack)), lesser(limits[1], most_collision)


@inline
def _above(parts: Scalar, slack: Scalar) -> Scalar:
    return ROUNDING * (np.float32(parts) + ONE) / PARTS + slack
