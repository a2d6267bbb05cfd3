"""From each pair of glasses' own time to the one timeline of a recording."""

from typing import NamedTuple

import numpy as np

from alongside.world.arrays import Floats


class TimelineClock(NamedTuple):
    """Matching times on both clocks. The offset is interpolated between them, and constant beyond them."""

    own: Floats
    timeline: Floats
    basis: str  # how the clocks were tied together, in words

    @classmethod
    def starting(cls, own: float, basis: str) -> "TimelineClock":
        return cls(np.array([own]), np.zeros(1), basis)

    def to_timeline(self, own: Floats) -> Floats:
        return np.asarray(own + np.interp(own, self.own, self.timeline - self.own))

    def to_own(self, times: Floats) -> Floats:
        return np.asarray(times + np.interp(times, self.timeline, self.own - self.timeline))
