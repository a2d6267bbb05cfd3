"""Array types, and the conversion of users' input to arrays of a checked shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alongside.errors import AlongsideError

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def as_array(name: str, values: Any, shape: tuple[int | str, ...]) -> Floats:
    """Copy `values` to a float64 array of `shape`. A string in `shape` names an axis of any length."""
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise AlongsideError(f"{name} must be numbers of shape {_spell(shape)}: {error}") from None
    fits = array.ndim == len(shape)
    for length, wanted in zip(array.shape, shape, strict=False):
        fits = fits and (length == wanted or type(wanted) is str)
    if not fits:
        raise AlongsideError(f"{name} must have the shape {_spell(shape)}, not {array.shape}.")
    return array


def as_pairs(points: NDArray[Any]) -> Floats:
    """Complex numbers as (x, y) along a new last axis."""
    return np.stack([points.real, points.imag], axis=-1)


def _spell(shape: tuple[int | str, ...]) -> str:
    return f"({', '.join(map(str, shape))})"
