"""How a recording's time maps to that of another, the reference."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Times = NDArray[np.float64]


class Jump(NamedTuple):
    """A step in the offset, where one of the recorders lost time without marking it."""

    at_s: float  # in the recording's own time
    by_s: float  # positive where this recording lost time, negative where the reference did


class Clock(NamedTuple):
    """reference time = offset_s + own time × (1 + drift_ppm / 1e6) + the jumps so far"""

    offset_s: float = 0.0
    drift_ppm: float = 0.0
    jumps: tuple[Jump, ...] = ()

    @property
    def pace(self) -> float:
        return 1 + self.drift_ppm / 1e6

    def to_reference(self, times: ArrayLike) -> Times:
        own = np.asarray(times, float)
        starts, offsets = self._pieces()
        return np.asarray(offsets[starts.searchsorted(own, "right")] + own * self.pace)

    def to_own(self, times: ArrayLike) -> Times:
        """The inverse of `to_reference`. Own time stands still during a stretch that this recording lost."""
        reference = np.asarray(times, float)
        starts, offsets = self._pieces()
        piece = np.maximum.accumulate(offsets[1:] + starts * self.pace).searchsorted(reference, "right")
        return np.asarray(np.minimum((reference - offsets[piece]) / self.pace, np.r_[starts, np.inf][piece]))

    def inverse(self) -> "Clock":
        jumps = (Jump(float(self.to_reference(at)), -by / self.pace) for at, by in self.jumps)
        return Clock(-self.offset_s / self.pace, -self.drift_ppm / self.pace, tuple(sorted(jumps)))

    def then(self, outer: "Clock") -> "Clock":
        """Compose with `outer`, which maps this clock's reference to a further one."""
        jumps = [Jump(at, by * outer.pace) for at, by in self.jumps]
        jumps += [Jump(float(self.to_own(at)), by) for at, by in outer.jumps]
        return Clock(
            outer.offset_s + self.offset_s * outer.pace + sum(by for at, by in jumps if at <= 0),
            self.drift_ppm * outer.pace + outer.drift_ppm,
            tuple(sorted(jump for jump in jumps if jump.at_s > 0)),
        )

    def _pieces(self) -> tuple[Times, Times]:
        starts, steps = np.reshape(self.jumps, (-1, 2)).T
        return starts, self.offset_s + np.r_[0, steps.cumsum()]


class Placed(NamedTuple):
    """A recording on the first one's clock."""

    path: Path
    clock: Clock
    method: Literal["reference", "sound", "timestamps"]
    confidence: float | None = None  # from 0 to 1; timestamps cannot be checked, and have none
    drift_measured: bool = False  # if not, the clocks are taken to run at the same rate
    start_ns: int | None = None  # since 1970, where timestamps were read
