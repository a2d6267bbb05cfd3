"""Levenberg-Marquardt over all bands at once, in time linear in the bands and their pairs.

JᵀJ is a banded matrix M, from each band by itself, plus the few entries C that tie two bands together.
Conjugate gradients solve (M + C) step = -Jᵀr, with M's Cholesky factor as the preconditioner.
"""

import numpy as np

from alongside.forces.bodies import Records
from alongside.forces.walls import Walls
from alongside.jit import Record, inline, kernel, routine
from alongside.predict.cohan.bands import NODES, NOW, Points, dot
from alongside.predict.cohan.terms import ALONE, ROW, ROWS_PER_BAND, ROWS_PER_PAIR, Costs, linearise
from alongside.world.arrays import Floats, Ints

WIDTH = 6  # of M's lower half: x and y of three successive points
KEEP_RIGHT = -1e-4j  # times each step: a start just off the route, which settles an exactly head-on meeting
FIRST_DAMPING, LEAST_DAMPING = 0.01, 1e-6
MOST_CG_ITERATIONS = 12  # of conjugate gradients
CG_TOLERANCE = 1e-3  # the fraction of the squared residual that they may leave


def relax(
    bands: Records, pairs: Ints, walls: Walls, costs: Costs, iterations: int, tolerance: float
) -> Points:
    """The bands (agents, NODES) of least cost, once a step moves no point by `tolerance`."""
    points = bands["route"].copy()
    if len(pairs):
        points[:, NOW + 1 :] += KEEP_RIGHT * (points[:, NOW + 1 :] - points[:, NOW:-1])
    # Allocated here, as Numba takes longer to compile that than the arithmetic.
    rows = np.empty(len(bands) * ROWS_PER_BAND + len(pairs) * ROWS_PER_PAIR, ROW)
    space = np.empty((2 * points.size, WIDTH)), np.empty((8, points.size), np.complex128)
    _minimise(
        points.ravel(), bands, pairs, walls, costs, iterations, tolerance, rows, np.empty_like(rows), *space
    )
    return points


@kernel
def _minimise(
    points: Points,
    bands: Records,
    pairs: Ints,
    walls: Walls,
    costs: Costs,
    iterations: int,
    tolerance: float,
    rows: Records,
    trial_rows: Records,
    matrix: Floats,
    vectors: Points,
) -> None:
    cost, count = linearise(points, bands, pairs, walls, costs, rows)
    damping, growth = FIRST_DAMPING, 4.0
    downhill, step, trial = vectors[0], vectors[1], vectors[2]
    for _ in range(iterations):
        _assemble(rows, count, bands, damping, matrix, downhill)
        _factorise(matrix)
        _solve(matrix, rows, count, downhill, step, vectors)
        longest = predicted_gain = 0.0
        for at in range(len(points)):
            trial[at] = points[at] + step[at]
            longest = max(longest, dot(step[at], step[at]))
            predicted_gain += dot(step[at], downhill[at] + damping * step[at])
        trial_cost, trial_count = linearise(trial, bands, pairs, walls, costs, trial_rows)
        if trial_cost < cost:
            excess = 2 * (cost - trial_cost) / predicted_gain - 1  # Nielsen's rule
            damping, growth = max(damping * max(1 / 3, 1 - excess * excess * excess), LEAST_DAMPING), 4.0
            cost, count, rows, trial_rows = trial_cost, trial_count, trial_rows, rows
            for at in range(len(points)):
                points[at] = trial[at]
        else:
            damping, growth = damping * growth, 2 * growth
        if longest < tolerance * tolerance:
            break


@routine
def _assemble(
    rows: Records, count: int, bands: Records, damping: float, matrix: Floats, downhill: Points
) -> None:
    """M, as matrix[i, d] = M[i, i - d], and -Jᵀr. The slopes by points that cannot move become 0."""
    for i in range(len(matrix)):
        downhill[i // 2] = 0
        for d in range(WIDTH):
            matrix[i, d] = 0.0 if d else damping
    for index in range(count):
        row = rows[index]
        for side in range(1 if row.other == ALONE else 2):
            first, slot = row.other if side else row.first, 2 * side
            moves, node = bands[first // NODES].moves, first % NODES
            for k in range(3 if row.other == ALONE else 2):
                if node + k <= NOW or not moves:
                    row.slope[slot + k] = 0
                slope, x = row.slope[slot + k], 2 * (first + k)
                downhill[first + k] -= row.value * slope
                matrix[x, 0] += slope.real * slope.real
                matrix[x + 1, 0] += slope.imag * slope.imag
                matrix[x + 1, 1] += slope.imag * slope.real
                for back in range(1, k + 1):
                    earlier = row.slope[slot + k - back]
                    matrix[x, 2 * back] += slope.real * earlier.real
                    matrix[x, 2 * back - 1] += slope.real * earlier.imag
                    matrix[x + 1, 2 * back + 1] += slope.imag * earlier.real
                    matrix[x + 1, 2 * back] += slope.imag * earlier.imag


@routine
def _factorise(matrix: Floats) -> None:
    """M = L Lᵀ in place, keeping the diagonal's reciprocal."""
    for i in range(len(matrix)):
        reach = min(i, WIDTH - 1)
        for d in range(reach, -1, -1):
            rest = matrix[i, d]
            for e in range(d + 1, reach + 1):
                rest -= matrix[i, e] * matrix[i - d, e - d]
            matrix[i, d] = rest * matrix[i - d, 0] if d else 1 / np.sqrt(rest)


@routine
def _substitute(factor: Floats, values: Points) -> None:
    """Replace `values` by M⁻¹ values."""
    for at in range(NOW + 1, len(values)):
        x, y, near, far = factor[2 * at], factor[2 * at + 1], values[at - 1], values[at - 2]
        real = values[at].real - x[4] * far.real - x[3] * far.imag - x[2] * near.real - x[1] * near.imag
        imag = values[at].imag - y[5] * far.real - y[4] * far.imag - y[3] * near.real - y[2] * near.imag
        values[at] = complex(real * x[0], (imag - y[1] * real * x[0]) * y[0])
    for at in range(len(values) - 1, NOW, -1):
        x, y = factor[2 * at], factor[2 * at + 1]
        imag = values[at].imag * y[0]
        real = (values[at].real - y[1] * imag) * x[0]
        values[at] = complex(real, imag)
        values[at - 1] -= complex(x[2] * real + y[3] * imag, x[1] * real + y[2] * imag)
        values[at - 2] -= complex(x[4] * real + y[5] * imag, x[3] * real + y[4] * imag)


@routine
def _solve(factor: Floats, rows: Records, count: int, downhill: Points, step: Points, space: Points) -> None:
    residual, preconditioned, direction, own, whole = space[3], space[4], space[5], space[6], space[7]
    for at in range(len(step)):
        step[at], residual[at], direction[at], own[at] = 0j, downhill[at], 0j, 0j
    first = last = 1.0
    for sweep in range(MOST_CG_ITERATIONS):
        for at in range(len(step)):
            preconditioned[at] = residual[at]
        _substitute(factor, preconditioned)
        size = _inner(residual, preconditioned)
        first = first if sweep else size
        if size <= CG_TOLERANCE * first:
            return
        beta, last = size / last, size
        for at in range(len(step)):
            direction[at] = preconditioned[at] + beta * direction[at]
            whole[at] = own[at] = residual[at] + beta * own[at]  # M times the direction
        for index in range(count):
            if rows[index].other != ALONE:
                _couple(rows[index], direction, whole)
        step_size = size / _inner(direction, whole)
        for at in range(len(step)):
            step[at] += step_size * direction[at]
            residual[at] -= step_size * whole[at]


@inline
def _couple(row: Record, vector: Points, product: Points) -> None:
    """Add one row's part of C times a vector."""
    i, j, slope = row.first, row.other, row.slope
    of_first = dot(slope[0], vector[i]) + dot(slope[1], vector[i + 1])
    of_other = dot(slope[2], vector[j]) + dot(slope[3], vector[j + 1])
    for k in range(2):
        product[i + k] += of_other * slope[k]
        product[j + k] += of_first * slope[2 + k]


@routine
def _inner(a: Points, b: Points) -> float:
    total = 0.0
    for at in range(len(a)):
        total += dot(a[at], b[at])
    return total
