"""Velocities for controllers that have no track filter of their own."""

import math
from collections.abc import Mapping
from typing import Any


class Velocities:
    """Each is the difference from the report before, as vx + i vy, and 0 for someone who was not in it."""

    def __init__(self) -> None:
        self._time, self._positions, self._velocities = -math.inf, dict[str, complex](), dict[str, complex]()

    def update(self, seen_at: float, people: Mapping[str, Any]) -> dict[str, complex]:
        if seen_at > self._time:  # else it is the same report again
            now = {person: complex(*position) for person, position in people.items()}
            moves = {person: at - self._positions.get(person, at) for person, at in now.items()}
            self._velocities = {person: move / (seen_at - self._time) for person, move in moves.items()}
            self._time, self._positions = seen_at, now
        return {person: self._velocities.get(person, 0j) for person in people}
