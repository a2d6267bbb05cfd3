"""People whom motion capture has lost, although its messages keep coming."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from alongside.formats.common.lost_bodies import RECENT, froze
from alongside.ros.messages import Body, StopError


class Change(NamedTuple):
    time: float
    position: tuple[float, ...]  # x, y, z
    rotation: tuple[float, ...]


class LostBodies:
    """Watches one source that should report the same bodies all the time."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._changes: dict[str, deque[Change]] = {}  # the last changes of each body's pose
        self._is_measured = False  # a height has varied, which it does not in a simulator of the floor

    def check(self, bodies: list[Body], time: float) -> None:
        """Raises StopError if a body is frozen, or if one that was listed before is missing."""
        for body in bodies:
            if math.isfinite(sum(body.pose[:3])):
                self._add(body, time)
        for name in sorted(self._changes.keys() - {body.name for body in bodies}):
            raise StopError(f"{name} is lost, as it is no longer listed")
        for name, changes in self._changes.items():
            if time - changes[-1].time > self._timeout and self._is_frozen(changes):
                raise StopError(f"{name} is lost, as its pose has been frozen for over {self._timeout:g} s")

    def _add(self, body: Body, time: float) -> None:
        pose = tuple(part if math.isfinite(part) else 0.0 for part in body.pose)  # a point has no rotation
        new = Change(time, pose[:3], pose[3:])
        changes = self._changes.setdefault(body.name, deque([new], RECENT + 1))
        if new._replace(time=changes[-1].time) != changes[-1]:
            self._is_measured |= new.position[2] != changes[-1].position[2]
            changes.append(new)

    def _is_frozen(self, changes: deque[Change]) -> bool:
        times, positions, _ = map(np.array, zip(*changes, strict=True))
        return froze(times, positions) if len(changes) > 1 else self._is_measured
