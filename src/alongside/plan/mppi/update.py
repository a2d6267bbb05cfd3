"""The update of model predictive path integral control (Williams et al.).

    U' = Σ_k w_k · U_k / Σ_k w_k,    w_k = exp(-(S_k - min S) / temperature)

U_k is sample k's controls and S_k its cost. The mean of passing someone on the left and on the right walks
into them, so U' is rolled out too, and replaces the best sample only if it is cheaper. Sample 0 is the last
plan and wins ties, so nothing drifts where all costs are equal.

The sums are taken over chunks of the samples, which threads can take at once, and then merged.
"""

import math

import numpy as np

from alongside.jit import Record, inline, lean_kernel, routine
from alongside.plan.costs.table import IS_COLLISION_COST
from alongside.plan.mppi.block import Array
from alongside.world.arrays import Floats
from alongside.world.geometry import ZERO, Scalar, decay, lesser

BEST, MEAN = FINALISTS = range(2)  # their lanes in the block that is rolled out again
TIE_BREAK = 1e-3  # the weight of the other costs, beside the collision costs, when every rollout collides
WEIGHTLESS = 10  # temperatures above the least cost
# A chunk's columns at each step: the best sample's control, and Σ w U.
BEST_A, BEST_B, SUM_A, SUM_B = range(4)
LEAST, WEIGHT, FREE = range(3)  # in its last row: min S, Σ w, and the number of samples that touch nothing


def new_sums(chunks: int, steps: int) -> Floats:
    return np.zeros((chunks, steps + 1, 4))


@lean_kernel
def shift(plan: Array, steps: float) -> None:
    """Move the plan on by a fraction of steps. Its last control fills the end."""
    last = len(plan) - 1
    for step in range(last):
        at = lesser(step + steps, last)
        before = int(lesser(at, last - 1))
        for part in range(2):
            change = plan[before + 1, part] - plan[before, part]
            plan[step, part] = plan[before, part] + (at - before) * change


@lean_kernel
def sum_up(
    controls: Array,
    results: Array,
    sums: Floats,
    first: int,
    last: int,
    size: int,
    temperature: float,
    all_collide: bool,
) -> None:
    """For the chunks from `first` to before `last`, of `size` blocks each."""
    steps, width, inverse_temperature = controls.shape[1], len(results[0].total), 1 / temperature
    for chunk in range(first, last):
        blocks = range(chunk * size, lesser((chunk + 1) * size, len(results)))
        least, best, lane, free = np.inf, chunk * size, 0, 0
        for index in blocks:
            block = results[index]
            free += _total(block, all_collide)
            for k in range(width if _any_below(block, least) else 0):
                if block.total[k] < least:
                    least, best, lane = block.total[k], index, k
        for step in range(steps):
            control = controls[best, step]
            sums[chunk, step, BEST_A], sums[chunk, step, BEST_B] = control.a[lane], control.b[lane]
            sums[chunk, step, SUM_A] = sums[chunk, step, SUM_B] = 0.0
        weight = 0.0
        for index in blocks:
            block = results[index]
            for k in range(width):
                excess = (block.total[k] - least) * inverse_temperature
                excess = excess if excess < WEIGHTLESS else WEIGHTLESS  # inf - inf weighs nothing
                block.weight[k] = decay(np.float32(excess))
            weight += _add_weighted(controls, index, block, sums, chunk)
        sums[chunk, steps, LEAST], sums[chunk, steps, WEIGHT], sums[chunk, steps, FREE] = (
            least,
            weight,
            float(free),
        )


@lean_kernel
def merge(sums: Floats, temperature: float, problems: Array, finalists: Array) -> bool:
    """Write the finalists' controls, in the units of the noise. Return whether every sample collides."""
    steps, best, free, total, now = sums.shape[1] - 1, 0, 0.0, 0.0, problems[0].now
    for chunk in range(len(sums)):
        free += sums[chunk, steps, FREE]
        best = chunk if sums[chunk, steps, LEAST] < sums[best, steps, LEAST] else best
    for chunk in range(len(sums)):
        excess = (sums[chunk, steps, LEAST] - sums[best, steps, LEAST]) / temperature
        scale = math.exp(-excess) if excess < WEIGHTLESS else 0.0
        total += scale * sums[chunk, steps, WEIGHT]
        for step in range(steps):  # into the first chunk
            for column in range(SUM_A, SUM_B + 1):
                sums[0, step, column] = scale * sums[chunk, step, column] + (
                    sums[0, step, column] if chunk else 0.0
                )
    for step in range(steps):
        finalist, a, b = finalists[0, step], sums[best, step, BEST_A], sums[best, step, BEST_B]
        finalist.a[BEST], finalist.b[BEST] = a / now.noise_a, b / now.noise_b
        a, b = (sums[0, step, SUM_A] / total, sums[0, step, SUM_B] / total) if total else (a, b)
        finalist.a[MEAN], finalist.b[MEAN] = a / now.noise_a, b / now.noise_b
    return free == 0


@lean_kernel
def adopt(
    problems: Array,
    controls: Array,
    positions: Array,
    results: Array,
    all_collide: bool,
    x: float,
    y: float,
    plan: Array,
    path: Floats,
    costs: Floats,
) -> tuple[int, tuple[float, float, float, float]]:
    """Make the cheaper finalist the plan, and fill in its path from (x, y) and its cost by term.

    Return its lane, and what `Optimizer.progress` gives.
    """
    block, now = results[0], problems[0].now
    _total(block, all_collide)
    k = MEAN if block.total[MEAN] < block.total[BEST] else BEST
    path[0, 0], path[0, 1] = x, y
    for row in range(len(costs)):
        costs[row] = block.costs[row, k]
    for step in range(len(plan)):
        plan[step, 0], plan[step, 1] = controls[0, step].a[k], controls[0, step].b[k]
        path[step + 1, 0], path[step + 1, 1] = x + positions[0, step].a[k], y + positions[0, step].b[k]
    return k, (now.max_speed, now.range_b, now.to_goal, block.to_goal[k])


@inline
def collision_and_rest(block: Record, k: int) -> tuple[Scalar, Scalar]:
    """The sums of one sample's built-in costs: of those for touching things, and of the others."""
    collision = rest = ZERO
    for row in range(len(IS_COLLISION_COST)):
        collision += block.costs[row, k] if IS_COLLISION_COST[row] else ZERO
        rest += ZERO if IS_COLLISION_COST[row] else block.costs[row, k]
    return collision, rest


@routine
def _total(block: Record, all_collide: bool) -> int:
    """Set S. Return how many of the samples are allowed and touch nothing."""
    others, free = TIE_BREAK if all_collide else 1.0, 0
    for k in range(len(block.total)):
        collision, rest = collision_and_rest(block, k)
        block.total[k] = collision + others * (block.custom[k] + rest)
        free += (block.contacts[k] == 0) & (block.custom[k] < np.inf)
    return free


@routine
def _any_below(block: Record, bound: float) -> bool:
    """As a count it is vector code, which a search for the least is not."""
    count = 0
    for k in range(len(block.total)):
        count += block.total[k] < bound
    return count > 0


@inline
def _add_weighted(controls: Array, index: int, block: Record, sums: Floats, chunk: int) -> float:
    weight = ZERO
    for k in range(len(block.weight)):
        weight += block.weight[k]
    for step in range(controls.shape[1] if weight else 0):
        control, a, b = controls[index, step], ZERO, ZERO
        for k in range(len(block.weight)):
            a += block.weight[k] * control.a[k]
            b += block.weight[k] * control.b[k]
        sums[chunk, step, SUM_A] += a
        sums[chunk, step, SUM_B] += b
    return float(weight)
