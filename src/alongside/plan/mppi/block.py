"""The kernel's memory: rollouts advance together in blocks, one float32 array per quantity.

The arrays have a fixed length and live in one record. The compiler therefore knows that they do not overlap,
and turns each `for k in lanes(block)` into straight vector code, while a block stays in the L1 cache.
A call to libm, or a float64 literal, in such a loop undoes that.
On a GPU, each thread has a block of one lane, and there is `math.sqrt` but no `np.sqrt`.

Positions are relative to the robot, along the world's axes, so float32 is enough at any map coordinate.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from alongside.jit import Record, inline
from alongside.world.geometry import ONE, ZERO, Scalar, clip, greater, lesser

LANES = 128
CM_PER_M = np.float32(100)
FAR = np.float32(1e4)  # m

Array = Any
Box = tuple[Scalar, Scalar, Scalar, Scalar]  # x_min, y_min, x_max, y_max


def floats(names: str, *shape: int) -> np.dtype[np.void]:
    """A record dtype with a float32 field of `shape` for each of the space-separated `names`."""
    return np.dtype([(name, np.float32, shape) for name in names.split()], align=True)


def record(*parts: np.dtype[np.void] | tuple[Any, ...]) -> np.dtype[np.void]:
    """A record dtype that merges the fields of other record dtypes and of (name, type, shape) tuples."""
    return np.dtype(
        [
            field
            for part in parts
            for field in (
                [part] if isinstance(part, tuple) else [(name, part[name]) for name in part.names or ()]
            )
        ],
        align=True,
    )


def aligned(shape: tuple[int, ...], dtype: np.dtype[np.void]) -> Array:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    memory = np.zeros(math.prod(shape) * dtype.itemsize + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start - 64].view(dtype).reshape(shape)


PAIR = floats("a b", LANES)  # a block's controls, noise or positions at one step


@cache
def with_lanes(dtype: np.dtype[np.void], *count: int) -> np.dtype[np.void]:
    """The record dtype with its last axis resized to `count` lanes, or removed if no count is given."""
    return np.dtype(
        [(name, dtype[name].base, dtype[name].shape[:-1] + count) for name in dtype.names or ()], align=True
    )


def by_sample(blocks: Array) -> Array:
    """(samples, ...) records of scalars, from (blocks, ...) records of lanes."""
    width = blocks.dtype[0].shape[-1]
    samples = np.empty((len(blocks), width, *blocks.shape[1:]), with_lanes(blocks.dtype))
    for name in blocks.dtype.names:
        samples[name] = np.moveaxis(blocks[name], -1, 1)
    return samples.reshape(-1, *blocks.shape[1:])


@inline
def lanes(block: Record) -> range:
    """The indices of a block's SIMD lanes, one per rollout. Their number is a compile-time constant."""
    return range(len(block.x))


@inline
def where(condition: bool, a: Scalar, b: Scalar) -> Scalar:
    """A select that evaluates both values.

    Use it instead of `x[k] = a if condition else x[k]`, which compiles to a masked store: ten times as slow
    on AMD.
    """
    return a if condition else b


@inline
def bounds(block: Record) -> Box:
    """The box around every rollout's position. Whatever is far from it can be skipped."""
    # In whole centimetres, since LLVM vectorises the minimum of integers but not that of floats.
    x_min = y_min = np.int32(2**30)
    x_max = y_max = np.int32(-(2**30))
    for k in lanes(block):
        x, y = np.int32(block.x[k] * CM_PER_M), np.int32(block.y[k] * CM_PER_M)
        x_min, x_max, y_min, y_max = lesser(x_min, x), greater(x_max, x), lesser(y_min, y), greater(y_max, y)
    return (
        np.float32(x_min - 1) / CM_PER_M,
        np.float32(y_min - 1) / CM_PER_M,
        np.float32(x_max + 1) / CM_PER_M,
        np.float32(y_max + 1) / CM_PER_M,
    )


@inline
def cell_at(x: Scalar, y: Scalar, side: Scalar) -> Scalar:
    """The flat index, as a float, of the cell of a square grid that is nearest to (x, y) in cells."""
    return whole(clip(y, ZERO, side - ONE)) * side + whole(clip(x, ZERO, side - ONE))


@inline
def whole(value: Scalar) -> Scalar:
    """Truncate to a whole float32. That is `floor` for values from 0 up, in a form that a GPU has too."""
    return np.float32(np.int32(value))


@inline
def around(x0: Scalar, y0: Scalar, x1: Scalar, y1: Scalar) -> Box:
    return lesser(x0, x1), lesser(y0, y1), greater(x0, x1), greater(y0, y1)


@inline
def union(a: Box, b: Box) -> Box:
    return lesser(a[0], b[0]), lesser(a[1], b[1]), greater(a[2], b[2]), greater(a[3], b[3])


@inline
def extent(box: Box, x: Scalar, y: Scalar) -> tuple[Scalar, Scalar]:
    """The least and the greatest dot product of (x, y) with a point of the box."""
    low_x, low_y, high_x, high_y = around(x * box[0], y * box[1], x * box[2], y * box[3])
    return low_x + low_y, high_x + high_y


@inline
def gap_squared(a: Box, b: Box) -> Scalar:
    dx = greater(greater(a[0] - b[2], b[0] - a[2]), ZERO)
    dy = greater(greater(a[1] - b[3], b[1] - a[3]), ZERO)
    return dx * dx + dy * dy
