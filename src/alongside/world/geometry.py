"""Scalar geometry that kernels inline. The constants are float32, so either float width stays as it is."""

from typing import Any

import numpy as np

from alongside.jit import inline

Scalar = Any  # float32 or float64

ZERO, HALF, ONE, TWO = np.float32(0), np.float32(0.5), np.float32(1), np.float32(2)
TINY = np.float32(1e-12)
E1, E2, E3 = np.float32(-0.24898368), np.float32(0.02922607), np.float32(-0.00158811)  # a minimax fit


@inline
def lesser(a: Scalar, b: Scalar) -> Scalar:
    """`min` without its care for NaN, which would stop vectorisation."""
    return a if a < b else b


@inline
def greater(a: Scalar, b: Scalar) -> Scalar:
    return a if a > b else b


@inline
def clip(value: Scalar, low: Scalar, high: Scalar) -> Scalar:
    return lesser(greater(value, low), high)


@inline
def decay(q: Scalar) -> Scalar:
    """exp(-q) to within 5e-4 for q >= 0, and exactly 0 beyond 8.7, without a call to libm."""
    root = greater(ONE + q * (E1 + q * (E2 + q * E3)), ZERO)
    return (root * root) * (root * root)


@inline
def nearest_offset(x: Scalar, y: Scalar, dx: Scalar, dy: Scalar) -> tuple[Scalar, Scalar]:
    """The point nearest to the origin on the segment from (x, y) to (x + dx, y + dy)."""
    along = clip(-(x * dx + y * dy) / (dx * dx + dy * dy + TINY), ZERO, ONE)
    return x + along * dx, y + along * dy


@inline
def nearest_squared(x: Scalar, y: Scalar, dx: Scalar, dy: Scalar) -> Scalar:
    """The squared distance from the origin to that point."""
    x, y = nearest_offset(x, y, dx, dy)
    return x * x + y * y


@inline
def crossing(dx: Scalar, dy: Scalar, x0: Scalar, y0: Scalar, x1: Scalar, y1: Scalar) -> Scalar:
    """How a move from the origin to (dx, dy) crosses an edge: 1 from its left side, -1 to it, else 0."""
    starts_right = (x1 - x0) * y0 > (y1 - y0) * x0
    ends_right = (x1 - x0) * (y0 - dy) > (y1 - y0) * (x0 - dx)
    # A corner on the move's line counts as on one side of it, so exactly one of its two edges is crossed.
    between_corners = (dx * y0 > dy * x0) != (dx * y1 > dy * x1)
    change = (ONE if ends_right else ZERO) - (ONE if starts_right else ZERO)
    return change if between_corners else ZERO
