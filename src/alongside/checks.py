"""Checks of the arguments of public functions. Classes of settings use `files.settings`."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from alongside.errors import AlongsideError

_NOT_SEQUENCES = (str, bytes, dict, set)


def check_number(name: str, value: object, low: float, high: float = math.inf) -> None:
    """Require a finite number from `low` to `high`, both included."""
    if not (_is_finite(value) and low <= value <= high):  # type: ignore[operator]
        bounds = f"of {low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
        raise AlongsideError(f"{name} must be a finite number {bounds}, not {value!r}.")


def check_positive(name: str, value: object) -> None:
    if not (_is_finite(value) and value > 0):  # type: ignore[operator]
        raise AlongsideError(f"{name} must be a finite number above 0, not {value!r}.")


def check_count(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not (isinstance(value, Integral) and low <= int(value) <= high):
        raise AlongsideError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")


def check_workers(workers: object) -> None:
    """Require a number of processes, or None for the default."""
    if workers is not None:
        check_count("workers", workers, 1, 1024)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if not any(value == choice for choice in choices):
        raise AlongsideError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def as_floats(name: str, values: Any, parts: tuple[str, ...]) -> tuple[float, ...]:
    """Return `values` as one finite float for each of `parts`, such as ("x", "y")."""
    try:
        # Text, dicts and sets iterate too, but not over coordinates in order.
        floats = () if isinstance(values, _NOT_SEQUENCES) else tuple(map(float, values))
    except (TypeError, ValueError, OverflowError):
        floats = ()
    if len(floats) != len(parts) or not math.isfinite(sum(floats)):
        raise AlongsideError(f"{name} must be ({', '.join(parts)}), all finite numbers, not {values!r}.")
    return floats


def _is_finite(value: object) -> bool:
    if type(value) is float:  # spares every control step the slow test for an abstract class
        return math.isfinite(value)
    try:
        return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    except OverflowError:  # a whole number beyond any float
        return False
