"""Counterbalancing the order of conditions."""

from collections.abc import Iterable
from typing import TypeVar

from alongside.errors import AlongsideError

Condition = TypeVar("Condition")

MOST_CONDITIONS = 200


def latin_square(conditions: Iterable[Condition]) -> list[list[Condition]]:
    """Williams's design: each condition is equally often at each place, and right after each other one.

    An even number of conditions gives as many orders, and an odd number twice as many.
    """
    if isinstance(conditions, str) or not isinstance(conditions, Iterable):
        raise AlongsideError(f'conditions must be a list, such as ["A", "B", "C"], not {conditions!r}.')
    names = list(conditions)
    count = len(names)
    if not 1 <= count <= MOST_CONDITIONS:
        raise AlongsideError(f"A Latin square takes 1 to {MOST_CONDITIONS} conditions, not {count}.")
    for name in (name for name in names if names.count(name) > 1):
        raise AlongsideError(f"The condition {name!r} is listed twice. List each once.")
    first = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(count)]  # 0, 1, -1, 2, -2 ...
    orders = [[names[(index + shift) % count] for index in first] for shift in range(count)]
    return orders + [order[::-1] for order in orders if count % 2 and count > 1]
