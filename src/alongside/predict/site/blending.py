"""Mixing the futures of similar remembered walks into the network's modes.

    k_j = (1 + d_j² / 4)⁻⁴,    evidence = (Σ k_j)^0.35,    mass_j = trust · evidence · k_j / Σ k

d_j is the distance between walk j's features and the person's. The network's modes have a mass of 1 in
all. The power is below 1 because many of the walks are windows of one and the same pass.

Mode 0 becomes the geometric median of modes and walks, which has the least mean error. Then each walk joins
the nearest mode, adds to its weight and draws it nearer: one step of k-means.
"""

import math

import numpy as np

from alongside.jit import Record, inline, kernel, routine
from alongside.predict.forecast import STEP, STEPS
from alongside.predict.learned.layers import Array
from alongside.predict.learned.trained import MODES
from alongside.predict.site.walks import find_nearest
from alongside.world.arrays import Floats, Ints
from alongside.world.geometry import ZERO, Scalar

NEAREST, EVIDENCE_POWER = 32, 0.35
# As the mass of all walks grows from the first to the second, mode 0 moves from the network's to the median.
LEAST_MASS, FULL_MASS = 0.01, 0.1
ANCHOR = 0.2  # extra mass that holds a mode in place, so that the unlikely ones still cover the rest
ITERATIONS, SOFTNESS = 4, np.float32(0.06**2 * STEPS)  # of Weiszfeld's algorithm; m², summed over a path

# A walk that began elsewhere, or at another velocity, is shifted so that it starts as this person does.
# These are the fraction of the offset that is gone at each step, and the seconds for which the
# difference in velocity has acted.
_TIMES = STEP * np.arange(1, STEPS + 1)
CONVERGED, CARRIED = 1 - np.exp(-_TIMES / 3.2), 0.7 * (1 - np.exp(-_TIMES / 0.7))

BufferState = tuple[Array, Ints, int, int]  # the ring, chains and count of `WalkBuffer`, and the present tick


@kernel
def similar_walks(store: BufferState, queries: Array) -> tuple[Array, Array, Ints]:
    """For each query, the nearest walks: their futures (NEAREST, 24), masses at a trust of 1, and rows."""
    ring, chains, count, tick = store
    futures = np.zeros((len(queries), NEAREST, 2 * STEPS), np.float32)
    masses, rows = np.zeros((len(queries), NEAREST), np.float32), np.zeros((len(queries), NEAREST), np.intp)
    distances = np.empty(NEAREST)
    for person, query in enumerate(queries):
        if not np.isnan(query.x):
            find_nearest(ring, chains, count, tick, query, distances, rows[person])
            _shift_and_weigh(ring, query, distances, rows[person], futures[person], masses[person])
    return futures, masses, rows


@routine
def _shift_and_weigh(
    ring: Array, query: Record, distances: Floats, rows: Ints, futures: Array, masses: Array
) -> None:
    total = 0.0
    for slot in range(NEAREST):
        if distances[slot] < np.inf:
            walk, root = ring[rows[slot]], 1 / (1 + distances[slot] / 4)
            masses[slot] = root * root * root * root
            total += masses[slot]
            dx, dy, dvx, dvy = walk.x - query.x, walk.y - query.y, walk.vx - query.vx, walk.vy - query.vy
            for step in range(STEPS):
                x, y = 2 * step, 2 * step + 1
                futures[slot, x] = walk.future[x] + CONVERGED[step] * dx - CARRIED[step] * dvx
                futures[slot, y] = walk.future[y] + CONVERGED[step] * dy - CARRIED[step] * dvy
    scale = total ** (EVIDENCE_POWER - 1) if total > 0 else 0.0
    for slot in range(NEAREST):
        masses[slot] *= scale


@kernel
def blend(
    positions: Floats, weights: Floats, origins: Floats, futures: Array, masses: Array, trust: float
) -> None:
    """Mix the walks' `futures` into a `Forecast`'s positions and weights, in place."""
    paths, mass = np.empty((MODES + NEAREST, 2 * STEPS), np.float32), np.empty(MODES + NEAREST, np.float32)
    median, sums = np.empty((2, 2 * STEPS), np.float32), np.empty((MODES, 2 * STEPS), np.float32)
    for person in range(len(origins)):
        modes, own, origin, total = positions[:, person], weights[:, person], origins[person], 0.0
        for slot in range(NEAREST):
            mass[MODES + slot] = trust * masses[person, slot]
            total += mass[MODES + slot]
        if total >= LEAST_MASS:
            _gather(modes, own, origin, futures[person], paths, mass)
            _find_median(paths, mass, np.float32(min(total / FULL_MASS, 1.0)), median[0], median[1])
            _join_modes(paths, mass, median[0], sums, modes, own, origin)


@routine
def _gather(
    modes: Floats, weights: Floats, origin: Floats, futures: Array, paths: Array, mass: Array
) -> None:
    """Copy the modes and then the walks into the rows of `paths`."""
    for mode in range(MODES):
        mass[mode] = weights[mode]
        for step in range(STEPS):
            for axis in range(2):
                paths[mode, 2 * step + axis] = modes[mode, step, axis] - origin[axis]
    for slot in range(NEAREST):
        for column in range(2 * STEPS):
            paths[MODES + slot, column] = futures[slot, column]


@inline
def _squared_distance(a: Array, b: Array) -> Scalar:
    squares = ZERO
    for column in range(2 * STEPS):
        squares += (a[column] - b[column]) * (a[column] - b[column])
    return squares


@routine
def _find_median(paths: Array, mass: Array, fraction: Scalar, median: Array, pulled: Array) -> None:
    """The weighted geometric median of `paths`, by Weiszfeld's algorithm started from the mean.

    `median` is set to mode 0, moved by `fraction` of the way to that.
    """
    for iteration in range(1 + ITERATIONS):
        total = ZERO
        for column in range(2 * STEPS):
            pulled[column] = 0
        for row in range(len(paths)):
            pull = (
                mass[row] / math.sqrt(_squared_distance(paths[row], median) + SOFTNESS)
                if iteration
                else mass[row]
            )
            total += pull
            for column in range(2 * STEPS):
                pulled[column] += pull * paths[row, column]
        for column in range(2 * STEPS):
            median[column] = pulled[column] / total
    for column in range(2 * STEPS):
        median[column] = paths[0, column] + fraction * (median[column] - paths[0, column])


@routine
def _join_modes(
    paths: Array, mass: Array, median: Array, sums: Array, modes: Floats, weights: Floats, origin: Floats
) -> None:
    """One k-means step: assign each walk, and the old mode 0, to its nearest mode. The median is mode 0."""
    for mode in range(MODES):
        weights[mode] = mass[mode] + ANCHOR if mode else 0.0
        for column in range(2 * STEPS):
            sums[mode, column] = weights[mode] * paths[mode, column]
    for row in range(len(paths)):
        if (row == 0 or row >= MODES) and mass[row] > 0:
            nearest, least = 0, _squared_distance(paths[row], median)
            for mode in range(1, MODES):
                apart = _squared_distance(paths[row], paths[mode])
                if apart < least:
                    nearest, least = mode, apart
            weights[nearest] += mass[row]
            for column in range(2 * STEPS):
                sums[nearest, column] += mass[row] * paths[row, column]
    total = 0.0
    for mode in range(MODES):
        for column in range(2 * STEPS):
            offset = sums[mode, column] / weights[mode] if mode else median[column]
            modes[mode, column // 2, column % 2] = origin[column % 2] + offset
        weights[mode] = max(weights[mode] - ANCHOR, 1e-9) if mode else weights[0]
        weights[0] = max(weights[0], weights[mode])  # mode 0 stays the likeliest
        total += weights[mode] if mode else 0.0
    total += weights[0]
    for mode in range(MODES):
        weights[mode] /= total
