"""One scan, checked and sorted by bearing, and 2D rigid transforms. A point is a complex number, x + iy."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from alongside.errors import AlongsideError
from alongside.jit import routine
from alongside.world.arrays import Floats, as_array
from alongside.world.robot import Pose

BINS = 2048  # of bearing, all round; a power of two
MOST_BEAMS = 20_000
MIN_VALID_RANGE, MAX_VALID_RANGE = 0.05, 1000.0  # m; drivers write error codes as ranges outside these
LEVEL = 0.97  # the cosine of the tilt, 14°, up to which a scan counts as parallel to the floor
REPEATS, SHORTEST_LIMIT = 8, 3.0  # if 8 beams share a longest range of 3 m or more, it means no return

Points = NDArray[np.complex128]  # x + iy
Records = NDArray[Any]  # a structured array
Singles = NDArray[np.float32]


class Transform(NamedTuple):
    """A pose, as the map from its own frame to its parent's: z ↦ origin + turn · z."""

    origin: complex = 0j
    turn: complex = 1 + 0j

    @classmethod
    def of(cls, x: float, y: float, yaw: float) -> "Transform":
        return cls(complex(x, y), cmath.rect(1, yaw))

    @property
    def yaw(self) -> float:
        return cmath.phase(self.turn)

    @property
    def pose(self) -> Pose:
        return self.origin.real, self.origin.imag, self.yaw

    def apply(self, points: Any) -> Any:
        return self.origin + self.turn * points

    def then(self, child: "Transform") -> "Transform":
        """The composition self ∘ child: it applies `child` first, and then this transform."""
        turn = self.turn * child.turn
        return Transform(self.apply(child.origin), turn / abs(turn))

    def inverse(self) -> "Transform":
        return Transform(-self.origin / self.turn, self.turn.conjugate())

    def scaled(self, factor: float) -> "Transform":
        """Extrapolate a small motion to `factor` times its duration."""
        return Transform(self.origin * factor, cmath.rect(1, self.yaw * factor))


class Scan(NamedTuple):
    """One scan's returns, in the scanner's frame, as if the scanner were upright."""

    ranges: Floats  # (beams,) by bearing; infinite without a return
    points: Points  # (beams,); 0 without a return
    by_bin: Singles  # (BINS,) the nearest beam's range; 0 outside the field of view
    spacing: float  # rad between beams


class Beams:
    """Lookup tables for one scanner's beam angles, which are reused for as long as those stay the same."""

    def __init__(self, angles: Floats) -> None:
        if not 2 <= len(angles) <= MOST_BEAMS or not np.isfinite(angles).all():
            raise AlongsideError(f"angles must be from 2 to {MOST_BEAMS:,} finite numbers, in radians.")
        if np.ptp(angles) > 2 * math.tau:
            raise AlongsideError(f"angles must be in radians, but they span {np.ptp(angles):g}.")
        self.angles, wrapped = angles, (angles + math.pi) % math.tau - math.pi
        self.order = wrapped.argsort(kind="stable")
        bearings = wrapped[self.order]
        self._directions = np.exp(1j * bearings)
        around = np.concatenate([bearings[-1:] - math.tau, bearings, bearings[:1] + math.tau])
        gaps = np.diff(around)
        self.spacing = max(float(np.sort(gaps[1:-1])[len(gaps) // 2 - 1]), 1e-4)

        # Two more entries follow the ranges: for a gap between beams, and for the blind side.
        centres = (np.arange(BINS) + 0.5) * (math.tau / BINS) - math.pi
        gap = around.searchsorted(centres) - 1
        nearest = gap + (around[gap + 1] - centres < centres - around[gap])
        missing = len(angles) + (gaps[gap] > gaps.max() - 1e-9)
        is_near = abs(around[nearest] - centres) <= self.spacing
        self._beam_of_bin = np.where(is_near, (nearest - 1) % len(angles), missing)

    def scan(self, given: ArrayLike, max_range: float) -> Scan:
        ranges = as_array("ranges, one for each angle,", given, (len(self.order),))[self.order]
        hits = np.where((ranges >= MIN_VALID_RANGE) & (ranges < min(max_range, MAX_VALID_RANGE)), ranges, 0.0)
        # Many simulators, and some drivers, report their limit where nothing was hit.
        if (longest := hits.max()) >= SHORTEST_LIMIT and np.count_nonzero(hits == longest) >= REPEATS:
            hits[hits == longest] = 0.0
        padded = np.concatenate([np.where(hits > 0, hits, np.inf), (np.inf, 0.0)])
        by_bin = padded.astype(np.float32)[self._beam_of_bin]
        return Scan(padded[:-2], hits * self._directions, by_bin, self.spacing)


@routine
def range_at(by_bin: Singles, bearing: float) -> float:
    """Look up the range in a direction. `bearing` may be beyond ±π by up to a turn."""
    return float(by_bin[int((bearing + 3 * math.pi) * (BINS / math.tau)) & (BINS - 1)])


@routine
def length(point: complex) -> float:
    """The modulus. `abs` guards against overflow, and so takes several times as long."""
    return math.sqrt(point.real * point.real + point.imag * point.imag)
