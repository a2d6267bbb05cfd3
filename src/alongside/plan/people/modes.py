"""From a forecast's weighted modes to the list of `PERSON_STEP`s that the cost terms are evaluated against.

Similar modes are merged, and steps that no term needs are dropped. For each rollout step, the list's first
group has the people who keep to their forecast. Then comes one group for each reacting person, since their
deviation from the forecast differs between rollouts.
"""

import math

import numpy as np

from alongside.jit import Record, inline, routine
from alongside.plan.costs import table
from alongside.plan.mppi.block import FAR, Array, floats
from alongside.predict.forecast import coordinate_at
from alongside.world.arrays import Floats
from alongside.world.geometry import HALF, ONE, ZERO, Scalar, greater, lesser

# The distance within which modes are merged: in m, per second of look-ahead, and per second squared.
ALIKE, ALIKE_GROWTH, ALIKE_ACCELERATION = np.float32(0.08), np.float32(0.06), np.float32(0.08)
OUT_OF_REACH = np.float32(0.8)  # m more, for each metre by which a mode is out of every rollout's reach
SAME_WAY = np.float32(0.35)  # m by which the steps of such modes may differ, since personal space lies ahead
# Modes whose weights add up to under LIGHT are merged from farther apart, since the error in the cost grows
# as weight × distance². That is by at most twice as far, and by at most LIGHT_MORE. A light mode is still
# kept apart from a heavy one, so an unlikely turn towards the robot does not vanish.
LIGHT, LIGHT_MORE = np.float32(0.16), np.float32(0.4)  # the second in m
NEGLIGIBLE = np.float32(0.01)  # of the likeliest mode's weight, below which a sharpened one is left out
SHARPENING = np.float32(1.5)  # 1/s: the growth of the weights' exponent with look-ahead, beyond `wary_for`
WIDEST_SPREAD = np.float32(1.0)  # m
CLUSTER = floats("x0 y0 x1 y1 weight")


@routine
def sample_paths(
    problem: Record, origins: Floats, positions: Floats, x: float, y: float, paths: Array
) -> None:
    """Fill `paths`, (people, 1 + steps, modes, 2), at the rollouts' times and relative to (x, y)."""
    for person in range(len(paths)):
        for step in range(paths.shape[1]):
            time = problem.robot.delay + step * np.float64(problem.now.dt)
            for mode in range(len(positions)):
                path, origin = positions[mode, person], origins[person]
                paths[person, step, mode, 0] = coordinate_at(path, origin, 0, time) - x
                paths[person, step, mode, 1] = coordinate_at(path, origin, 1, time) - y


@routine
def list_steps(
    problem: Record,
    paths: Array,
    weights: Floats,
    uncertainty: Floats,
    reacting: Array,  # the people of the later groups
    yielding: Array,  # the fraction of each one's forecast that moves with their reaction
    clusters: Array,  # scratch
    listed: Array,
    ends: Array,
) -> None:
    """Fill `listed` with people's steps, and `ends`, (steps, groups), with where each group's rows end."""
    now, count = problem.now, 0
    for step in range(now.steps):
        ahead = np.float32(step) * now.dt
        alike = ALIKE + (ALIKE_GROWTH + ALIKE_ACCELERATION * ahead) * ahead
        for group in range(now.groups):
            first, last = (reacting[group - 1], reacting[group - 1] + 1) if group else (0, len(paths))
            reach = FAR if group else np.float32(step + 1) * now.stride  # whoever reacts may come within it
            touchable = reach + problem.robot.contact + problem.robot.overhang
            for person in range(first, last):
                fraction, spread = yielding[person] if len(yielding) else ZERO, ZERO
                fraction = fraction if group else ONE - fraction
                if len(uncertainty):
                    spread = np.float32(
                        uncertainty[person, 0] + uncertainty[person, 1] * (ahead + problem.robot.delay)
                    )
                    spread, fraction = (
                        lesser(spread, WIDEST_SPREAD),
                        fraction * np.float32(uncertainty[person, 2]),
                    )
                rows = _cluster(paths, weights, person, step, alike + HALF * spread, touchable, clusters)
                if rows > 1 and ahead > problem.collision.wary_for:
                    _sharpen(clusters, rows, SHARPENING * (ahead - problem.collision.wary_for))
                for row in range(rows):
                    one, cluster = listed[count], clusters[row]
                    one.x0, one.y0, one.x1, one.y1 = cluster.x0, cluster.y0, cluster.x1, cluster.y1
                    one.weight = fraction * cluster.weight
                    one.spread, one.ahead, one.reach = spread, ahead, reach
                    count += one.weight > 0 and table.prepare_person(problem, one)
            ends[step, group] = count
    now.person_steps = count


@inline
def _cluster(
    paths: Array, weights: Floats, person: int, step: int, alike: Scalar, touchable: Scalar, clusters: Array
) -> int:
    """Merge one person's similar modes at one step into weighted means. Return the number of clusters."""
    count = 0
    for mode in range(len(weights)):
        weight, row = np.float32(weights[mode, person]), 0
        x0, y0 = paths[person, step, mode, 0], paths[person, step, mode, 1]
        x1, y1 = paths[person, step + 1, mode, 0], paths[person, step + 1, mode, 1]
        beyond = greater(math.sqrt(lesser(x0 * x0 + y0 * y0, x1 * x1 + y1 * y1)) - touchable, ZERO)
        while row < count and not _is_alike(clusters[row], x0, y0, x1, y1, weight, alike, beyond):
            row += 1
        if weight > 0:
            one = clusters[row]
            if row == count:
                one.x0, one.y0, one.x1, one.y1, one.weight = x0, y0, x1, y1, ZERO
                count += 1
            one.weight += weight
            fraction = weight / one.weight
            one.x0, one.y0 = one.x0 + fraction * (x0 - one.x0), one.y0 + fraction * (y0 - one.y0)
            one.x1, one.y1 = one.x1 + fraction * (x1 - one.x1), one.y1 + fraction * (y1 - one.y1)
    return count


@inline
def _is_alike(
    one: Record, x0: Scalar, y0: Scalar, x1: Scalar, y1: Scalar, weight: Scalar, alike: Scalar, beyond: Scalar
) -> bool:
    x0, y0, x1, y1 = x0 - one.x0, y0 - one.y0, x1 - one.x1, y1 - one.y1
    same_way = (x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0) < SAME_WAY * SAME_WAY
    excess = math.sqrt(greater(x0 * x0 + y0 * y0, x1 * x1 + y1 * y1)) - alike
    excess -= OUT_OF_REACH * beyond if same_way else ZERO
    # That is, excess < more × clip(√(LIGHT / both weights) - 1, 0, 1), without a root or a branch.
    more = lesser(alike, LIGHT_MORE)
    is_light = (weight + one.weight) * (excess + more) * (excess + more) < LIGHT * more * more
    return bool((excess < ZERO) | ((excess < more) & is_light))


@inline
def _sharpen(clusters: Array, rows: int, by: Scalar) -> None:
    """Raise the weights to the power 1 + `by`, drop the negligible, and scale them to a sum of 1 again."""
    top = total = ZERO
    for row in range(rows):
        top = greater(top, clusters[row].weight)
    for row in range(rows):
        weight = clusters[row].weight * math.exp(by * math.log(clusters[row].weight / top))
        clusters[row].weight = weight if weight > NEGLIGIBLE * top else ZERO
        total += clusters[row].weight
    for row in range(rows):
        clusters[row].weight /= total
