"""Giving up a block of rollouts once none of them can matter. The plan is the same as if it went on.

Costs only grow along a rollout, and a sample that costs `now.slack` more than another weighs exactly nothing.
Until some sample has come through untouched, they may yet be ranked by harm alone, so that must hold too.
"""

import numpy as np

from alongside.jit import Record, inline
from alongside.plan.block import lanes
from alongside.plan.terms import goal
from alongside.plan.update import TIE_BREAK
from alongside.world.geometry import ONE, ZERO, Scalar, lesser

# The cost and the harm above which a sample does not matter. The harm is negative once one is untouched.
Limits = tuple[Scalar, Scalar]
ANY = np.float32(1e30)
NO_LIMITS = (ANY, ANY)
PARTS, LARGEST = np.float32(100), np.float32(1e7)  # as in `block.bounds`, minima are taken of integers
ROUNDING = np.float32(1.0001)


@inline
def is_hopeless(block: Record, problem: Record, limits: Limits, step: int, steps: int) -> bool:
    """After `step`. It is not asked in the first third of the look-ahead, where it seldom is."""
    now, (most, most_harm), left = problem.now, limits, steps - 1 - step
    if most == ANY or not 0 < 3 * left < 2 * steps:
        return False
    space = ZERO if problem.personal_space.squared else problem.personal_space.weight * now.dt
    prospect, hopes = goal.prospect(problem.goal, problem.robot, now, step, steps), ZERO
    for k in lanes(block):
        harm = block.collision[k] + block.workspace[k]
        rest = goal.at_least(block, k, prospect) + space * block.personal_space[k]
        cost = harm + rest + block.smoothness[k] + block.detour[k]
        hopes += ONE if (cost <= most) | ((harm if block.contacts[k] else ZERO) <= most_harm) else ZERO
    return bool(hopes == 0)


@inline
def tightened(block: Record, slack: Scalar, limits: Limits) -> Limits:
    """After a block that went to the end."""
    least = least_harm = np.int32(LARGEST * PARTS)
    for k in lanes(block):
        harm = block.collision[k] + block.workspace[k]
        rest = block.goal[k] + block.personal_space[k] + block.smoothness[k] + block.detour[k]
        ranked = harm + np.float32(TIE_BREAK) * rest if block.contacts[k] else -ONE
        least = lesser(least, np.int32(PARTS * lesser(harm + rest, LARGEST)))
        least_harm = lesser(least_harm, np.int32(PARTS * lesser(ranked, LARGEST)))
    if least >= np.int32(LARGEST * PARTS):
        return limits
    most_harm = -ONE if least_harm < 0 else _above(least_harm, slack)
    return lesser(limits[0], _above(least, slack)), lesser(limits[1], most_harm)


@inline
def _above(parts: Scalar, slack: Scalar) -> Scalar:
    return ROUNDING * (np.float32(parts) + ONE) / PARTS + slack
