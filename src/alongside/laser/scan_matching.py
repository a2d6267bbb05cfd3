"""The scanner's motion between two scans, by point-to-line ICP (Censi, ICRA 2008) with a prior.

It minimises  Σ loss(nᵢ · (T pᵢ − qᵢ) / σ)  +  |T − prior|² / σ_prior²  over T = (x, y, yaw), with Cauchy's
loss. The prior settles what the scans leave open, such as the motion along a bare corridor.
"""

import math

import numpy as np

from alongside.jit import kernel, routine
from alongside.laser.scan import Points, Records, length
from alongside.world.arrays import Floats, Mask

# A landmark on something small or curved has no normal (0), and is matched point to point.
LANDMARK = np.dtype([("at", np.complex128), ("normal", np.complex128), ("bearing", np.float64)])
MIN_RANGE = 0.45  # m, within which points may be on the robot
LANDMARK_SPACING = 0.1  # m
CHORD, LONGEST_CHORD = 0.12, 1.0  # m to each side of a landmark, over which its normal is measured
FLAT = 0.03  # m by which a landmark on a line may lie off that chord
LINE_NOISE, POINT_NOISE = 0.03, 0.1  # m
MOST_MATCHED, ITERATIONS, CONVERGED = 120, 10, 1e-3
FIRST_SCALE, LAST_SCALE = 0.2, 0.04  # m, the scale of the loss in the first and in the last iterations
MIN_LANDMARKS, MIN_SPREAD = 3, 0.45  # the latter in m. Fewer or closer ones may all be on one moving thing


@kernel
def find_landmarks(ranges: Floats, points: Points, usable: Mask, lines_only: bool) -> Records:
    """Downsample the scan to points with normals. Return none if they cannot determine the motion."""
    landmarks, count, last, total, squares = np.empty(len(ranges), LANDMARK), 0, 0j, 0j, 0.0
    for beam in range(len(ranges)):
        at = points[beam]
        if usable[beam] and MIN_RANGE < ranges[beam] < math.inf and length(at - last) > LANDMARK_SPACING:
            last, normal = at, _normal(ranges, points, beam)
            if normal != 0 or not lines_only:
                one = landmarks[count]
                one.at, one.normal, one.bearing = at, normal, math.atan2(at.imag, at.real)
                count, total, squares = count + 1, total + at, squares + length(at) ** 2
    is_enough = count >= MIN_LANDMARKS and squares / count - (length(total) / count) ** 2 > MIN_SPREAD**2
    return landmarks[: count if is_enough else 0]


@routine
def _normal(ranges: Floats, points: Points, beam: int) -> complex:
    at, before, after = points[beam], beam, beam
    while before > 0 and ranges[before] < math.inf and length(points[before] - at) < CHORD:
        before -= 1
    while after < len(ranges) - 1 and ranges[after] < math.inf and length(points[after] - at) < CHORD:
        after += 1
    chord = points[after] - points[before]
    if ranges[before] + ranges[after] == math.inf or not 2 * CHORD <= length(chord) < 2 * LONGEST_CHORD:
        return 0j
    normal = chord * (1j / length(chord))
    return complex(normal) if abs(_dot(normal, at - points[before])) < FLAT else 0j


@kernel
def match(
    now: Records, before: Records, origin: complex, yaw: float, shift_error: float, yaw_error: float
) -> tuple[complex, float, float]:
    """The pose of `now` in the frame of `before`, from this prior, and the fraction of landmarks that fit."""
    shift, turned, fit = 0j, 0.0, 0.0
    for iteration in range(ITERATIONS):
        scale = max(FIRST_SCALE * 0.6**iteration, LAST_SCALE)
        turn = complex(math.cos(yaw + turned), math.sin(yaw + turned))
        system = np.zeros((3, 4))  # the normal equations, [H | g]
        _add(system, 1.0, 0.0, 0.0, shift.real, shift_error**-2)
        _add(system, 0.0, 1.0, 0.0, shift.imag, shift_error**-2)
        _add(system, 0.0, 0.0, 1.0, turned, yaw_error**-2)
        fit = _add_matches(system, now, before, origin + shift, turn, scale)
        _solve(system)
        step_x, step_y, step_yaw = system[0, 3], system[1, 3], system[2, 3]
        shift, turned = shift - complex(step_x, step_y), turned - step_yaw
        if scale == LAST_SCALE and abs(step_x) + abs(step_y) + 3 * abs(step_yaw) < CONVERGED:
            break
    return origin + shift, yaw + turned, fit


@routine
def _add_matches(
    system: Floats, now: Records, before: Records, origin: complex, turn: complex, scale: float
) -> float:
    """Add each landmark's residual to the normal equations. Return the mean weight."""
    fit, stride = 0.0, len(now) // MOST_MATCHED + 1
    for index in range(0, len(now), stride):
        arm = turn * now[index].at
        tolerance = scale * (1 + 0.15 * length(arm))
        nearest = _nearest(before, origin + arm, LANDMARK_SPACING + 2 * tolerance)
        if nearest < 0:
            continue
        normal, error = before[nearest].normal, origin + arm - before[nearest].at
        weight = 1 / (1 + ((_dot(normal, error) if normal != 0 else length(error)) / tolerance) ** 2)
        fit += weight * stride / len(now)
        for axis in range(1 if normal != 0 else 2):
            along, noise = (normal, LINE_NOISE) if normal != 0 else (1j if axis else 1 + 0j, POINT_NOISE)
            _add(system, along.real, along.imag, _dot(along, 1j * arm), _dot(along, error), weight / noise**2)
    return fit


@routine
def _nearest(landmarks: Records, at: complex, gate: float) -> int:
    bearing, window = math.atan2(at.imag, at.real), gate / length(at)
    best, least, low, high = -1, gate * gate, 0, len(landmarks)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if landmarks[middle].bearing < bearing - window else (low, middle)
    for index in range(low, len(landmarks)):
        if landmarks[index].bearing > bearing + window:
            break
        error = at - landmarks[index].at
        if _dot(error, error) < least:
            best, least = index, _dot(error, error)
    return best


@routine
def _add(system: Floats, by_x: float, by_y: float, by_yaw: float, residual: float, weight: float) -> None:
    row = by_x, by_y, by_yaw, residual
    for i in range(3):
        for j in range(4):
            system[i, j] += weight * row[i] * row[j]


@routine
def _solve(system: Floats) -> None:
    """Gauss-Jordan elimination, which leaves the solution in the last column. H is positive definite."""
    for pivot in range(3):
        for i in range(3):
            factor = (system[i, pivot] - (i == pivot)) / system[pivot, pivot]
            for j in range(4):
                system[i, j] -= factor * system[pivot, j]


@routine
def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag
