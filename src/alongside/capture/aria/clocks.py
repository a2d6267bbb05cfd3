"""From each pair of glasses' own time to the one timeline of a recording."""

from typing import NamedTuple

import numpy as np

from alongside.world.arrays import Floats


class Clock(NamedTuple):
    """Some instants by both. Between them the offset is interpolated, and beyond them it stays."""

    own: Floats
    timeline: Floats
    basis: str  # what it rests on, in words

    @classmethod
    def starting(cls, own: float, basis: str) -> "Clock":
        return cls(np.array([own]), np.zeros(1), basis)

    def to_timeline(self, own: Floats) -> Floats:
        return np.asarray(own + np.interp(own, self.own, self.timeline - self.own))

    def to_own(self, times: Floats) -> Floats:
        return np.asarray(times + np.interp(times, self.timeline, self.own - self.timeline))
