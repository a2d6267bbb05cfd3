"""The update of model predictive path integral control (Williams et al.).

    U' = Σ_k w_k · U_k / Σ_k w_k,    w_k = exp(-(S_k - min S) / temperature)

U_k is sample k's controls and S_k its cost. The mean of passing someone on the left and on the right walks
into them, so U' is rolled out too, and replaces the best sample only if it is cheaper. Sample 0 is the last
plan and wins ties, so nothing drifts where all costs are equal.

The sums are taken over shares of the samples, which threads can take at once, and then merged.
"""

import numpy as np

from alongside.jit import Record, inline, kernel, lean_kernel, routine
from alongside.plan.block import Array
from alongside.world.arrays import Floats
from alongside.world.geometry import ZERO, decay

BEST, MEAN = FINALISTS = range(2)  # their lanes in the block that is rolled out again
TIE_BREAK = 1e-3  # what the other costs count for, beside harm, when every rollout collides
WEIGHTLESS = 10  # temperatures above the least cost
LEAST, WEIGHT, FREE = range(3)


def new_shares(count: int, steps: int) -> Floats:
    """For each step, the best sample's control and Σ w U. A last row has min S, Σ w, and the free samples."""
    return np.zeros((count, steps + 1, 4))


@lean_kernel
def shift(plan: Array, steps: float) -> None:
    """Move the plan on by a fraction of steps. Its last control fills the end."""
    last = len(plan) - 1
    for step in range(last):
        at = min(step + steps, last)
        before = min(int(at), last - 1)
        for part in range(2):
            change = plan[before + 1, part] - plan[before, part]
            plan[step, part] = plan[before, part] + (at - before) * change


@lean_kernel
def sum_up(
    controls: Array,
    costs: Array,
    shares: Floats,
    indices: tuple[int, int, int],
    coldness: float,
    all_collide: bool,
) -> None:
    """`indices` are the first share, the one after the last, and the blocks in each."""
    steps, width, (first, last, size) = controls.shape[1], len(costs[0].total), indices
    for share in range(first, last):
        blocks = range(share * size, min((share + 1) * size, len(costs)))
        least, best, lane, free = np.inf, share * size, 0, 0
        for index in blocks:
            block = costs[index]
            free += _total(block, all_collide)
            for k in range(width if _any_below(block, least) else 0):
                if block.total[k] < least:
                    least, best, lane = block.total[k], index, k
        for step in range(steps):
            control = controls[best, step]
            shares[share, step, 0], shares[share, step, 1] = control.a[lane], control.b[lane]
            shares[share, step, 2] = shares[share, step, 3] = 0
        weight = 0.0
        for index in blocks:
            block = costs[index]
            for k in range(width):
                excess = (block.total[k] - least) * coldness
                excess = excess if excess < WEIGHTLESS else WEIGHTLESS  # inf - inf weighs nothing
                block.weight[k] = decay(np.float32(excess))
            weight += _add_weighted(controls, index, block, shares, share)
        shares[share, steps, LEAST], shares[share, steps, WEIGHT], shares[share, steps, FREE] = (
            least,
            weight,
            free,
        )


@kernel
def merge(shares: Floats, coldness: float, finalists: Array) -> bool:
    """Write the finalists' controls. Return whether every sample collides."""
    steps, best, free, total = shares.shape[1] - 1, 0, 0.0, 0.0
    for share in range(len(shares)):
        free += shares[share, steps, FREE]
        best = share if shares[share, steps, LEAST] < shares[best, steps, LEAST] else best
    sums = np.zeros((steps, 2))
    for share in range(len(shares)):
        excess = (shares[share, steps, LEAST] - shares[best, steps, LEAST]) * coldness
        if excess < WEIGHTLESS:
            scale = np.exp(-excess)
            total += scale * shares[share, steps, WEIGHT]
            for step in range(steps):
                sums[step, 0] += scale * shares[share, step, 2]
                sums[step, 1] += scale * shares[share, step, 3]
    for step in range(steps):
        finalist, a, b = finalists[0, step], shares[best, step, 0], shares[best, step, 1]
        finalist.a[BEST], finalist.b[BEST] = a, b
        finalist.a[MEAN], finalist.b[MEAN] = (
            (sums[step, 0] / total, sums[step, 1] / total) if total else (a, b)
        )
    return free == 0


@lean_kernel
def adopt(
    problems: Array,
    controls: Array,
    positions: Array,
    costs: Array,
    all_collide: bool,
    start: tuple[float, ...],
    plan: Array,
    path: Floats,
) -> tuple[int, float, float, tuple[float, ...]]:
    """Make the cheaper finalist the plan, and lay its path from the x and y of `start`.

    Return its lane, the distance to the goal, how much of that it covers, and its built-in costs.
    """
    own, to_goal = costs[0], problems[0].now.to_goal
    _total(own, all_collide)
    k = MEAN if own.total[MEAN] < own.total[BEST] else BEST
    path[0, 0], path[0, 1] = start[0], start[1]
    for step in range(len(plan)):
        plan[step, 0], plan[step, 1] = controls[0, step].a[k], controls[0, step].b[k]
        path[step + 1, 0] = path[0, 0] + positions[0, step].a[k]
        path[step + 1, 1] = path[0, 1] + positions[0, step].b[k]
    by_term = (
        own.goal[k],
        own.personal_space[k],
        own.collision[k],
        own.workspace[k],
        own.smoothness[k],
        own.detour[k],
    )
    return k, to_goal, to_goal - own.to_goal[k], by_term


@routine
def _total(costs: Record, all_collide: bool) -> int:
    """Set S. Return how many of the samples are allowed and touch nothing."""
    others, free = TIE_BREAK if all_collide else 1.0, 0
    for k in range(len(costs.total)):
        rest = (
            costs.custom[k] + costs.goal[k] + costs.personal_space[k] + costs.smoothness[k] + costs.detour[k]
        )
        costs.total[k] = others * rest + costs.collision[k] + costs.workspace[k]
        free += (costs.contacts[k] == 0) & (costs.custom[k] < np.inf)
    return free


@routine
def _any_below(costs: Record, bound: float) -> bool:
    """As a count it is vector code, which a search for the least is not."""
    count = 0
    for k in range(len(costs.total)):
        count += costs.total[k] < bound
    return count > 0


@inline
def _add_weighted(controls: Array, index: int, costs: Record, shares: Floats, share: int) -> float:
    weight = ZERO
    for k in range(len(costs.weight)):
        weight += costs.weight[k]
    for step in range(controls.shape[1] if weight else 0):
        control, a, b = controls[index, step], ZERO, ZERO
        for k in range(len(costs.weight)):
            a += costs.weight[k] * control.a[k]
            b += costs.weight[k] * control.b[k]
        shares[share, step, 2] += a
        shares[share, step, 3] += b
    return float(weight)
