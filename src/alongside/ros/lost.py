"""People whom motion capture has lost, although its messages keep coming."""

import math
from collections import deque

import numpy as np

from alongside.formats.common.frozen import RECENT, froze
from alongside.ros.messages import Body, StopError
from alongside.world.arrays import Floats


class LostBodies:
    """For a source that is meant to follow the same bodies all the time. One of these watches one source."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._changes: dict[str, deque[tuple[float, ...]]] = {}  # by name: time and pose, of the last changes
        self._is_measured = False  # a height has varied, which it does not in a simulator of the floor

    def check(self, bodies: list[Body], time: float) -> None:
        """Raises StopError if a body is frozen, or if one that was listed before is missing."""
        for body in bodies:
            if math.isfinite(sum(body.pose[:3])):
                self._add(body, time)
        for name in sorted(self._changes.keys() - {body.name for body in bodies}):
            raise StopError(f"{name} is lost, as it is no longer listed")
        for name, changes in self._changes.items():
            if time - changes[-1][0] > self._timeout and self._is_frozen(np.array(changes)):
                raise StopError(f"{name} is lost, as its pose has been frozen for over {self._timeout:g} s")

    def _add(self, body: Body, time: float) -> None:
        pose = tuple(part if math.isfinite(part) else 0.0 for part in body.pose)  # a point has no rotation
        changes = self._changes.setdefault(body.name, deque([(time, *pose)], RECENT + 1))
        if pose != changes[-1][1:]:
            self._is_measured |= pose[2] != changes[-1][3]
            changes.append((time, *pose))

    def _is_frozen(self, changes: Floats) -> bool:
        return froze(changes[:, 0], changes[:, 1:4]) if len(changes) > 1 else self._is_measured
