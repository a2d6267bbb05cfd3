"""A mean with its standard deviation, from sums that can be added up across scenes."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import Self

from alongside.jit import inline
from alongside.world.arrays import Floats


@dataclass(frozen=True)
class Spread:
    """The mean and the population standard deviation. Both are None without values."""

    count: int
    mean: float | None
    sd: float | None

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """Values that are not finite are left out."""
        given = np.asarray(values, dtype=np.float64)
        known = given[np.isfinite(given)]
        return cls(len(known), float(known.mean()), float(known.std())) if len(known) else cls(0, None, None)

    @classmethod
    def from_sums(cls, sums: Floats) -> Self:
        count, total, squares = sums.tolist()
        if not count:
            return cls(0, None, None)
        return cls(int(count), total / count, math.sqrt(max(squares / count - (total / count) ** 2, 0.0)))


@inline
def add(sums: Floats, row: int, value: float) -> None:
    """Each row of `sums` is a count, a total and a total of squares."""
    sums[row, 0] += 1
    sums[row, 1] += value
    sums[row, 2] += value * value
