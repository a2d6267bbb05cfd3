"""What a 2D lidar's beams hit: walls, and the legs of people who walk."""

import math

import numpy as np

from alongside.jit import kernel, routine
from alongside.laser.scan import Points, length
from alongside.world.arrays import Floats, Ints

LEG_RADIUS, HALF_STANCE = 0.06, 0.1  # m; the latter from the body's centre to each leg, sideways
SWING = 0.22  # m that a shin swings ahead and behind, at 1 m/s
STRIDE = 1.15  # m for two steps, at 1 m/s. Both grow with the root of the speed.
STILL = 0.05  # m/s, below which a person keeps their heading


class Gait:
    """Each person's two legs. They swing in opposite phase, by the distance that the person has walked."""

    def __init__(self, count: int, random: np.random.Generator) -> None:
        self._phases, headings = random.uniform(0, math.tau, (2, count))
        self.headings, self._last = np.exp(1j * headings), np.full(count, np.nan, complex)
        self._speeds = np.zeros(count)

    def legs(
        self,
        centres: Points,
        elapsed: float,
        swing: Floats | float = SWING,
        stance: Floats | float = HALF_STANCE,
    ) -> Points:
        """(2, people), for these centres `elapsed` seconds after the last. NaN for the absent."""
        moves, self._last = np.nan_to_num(centres - self._last), centres
        speeds = abs(moves) / elapsed
        self._speeds += (np.minimum(speeds, 2.0) - self._speeds) * min(elapsed / 0.2, 1.0)
        np.divide(moves, abs(moves), out=self.headings, where=speeds > STILL)
        self._phases += math.tau * elapsed * np.sqrt(speeds) / STRIDE
        offsets = self.headings * (swing * np.sqrt(self._speeds) * np.sin(self._phases) + 1j * stance)
        return np.array([centres + offsets, centres - offsets])


@kernel
def cast(
    origin: complex, first: float, spacing: float, beams: int, edges: Floats, centres: Points, radii: Floats
) -> tuple[Floats, Ints]:
    """Each beam's range (infinite if it hits nothing), and what it hits: a disc's index, or -1 - an edge's.

    The beams have the bearings `first` + i · `spacing`. `edges` has rows of x0, y0, x1, y1.
    """
    ranges, hit, directions = np.full(beams, np.inf), np.zeros(beams, np.intp), np.empty(beams, np.complex128)
    for beam in range(beams):
        directions[beam] = complex(math.cos(first + beam * spacing), -math.sin(first + beam * spacing))
    for index in range(-len(edges), len(centres)):
        if index < 0:
            edge = edges[-1 - index]
            a, b = complex(edge[0], edge[1]) - origin, complex(edge[2], edge[3]) - origin
            a, b = (a, b) if (a.conjugate() * b).imag > 0 else (b, a)
            start, width = _bearing(a), _bearing(a.conjugate() * b)
        else:
            a = b = centres[index] - origin
            if not length(a) > radii[index]:  # absent, or round the scanner
                continue
            width = 2 * math.asin(radii[index] / length(a))
            start = _bearing(a) - width / 2
        start = (start - first) % math.tau
        for low in (start, start - math.tau):  # only the beams within its bearings
            for beam in range(
                max(math.ceil(low / spacing), 0), min(math.floor((low + width) / spacing) + 1, beams)
            ):
                p, q = a * directions[beam], b * directions[beam]  # the beam is now the x axis
                if index < 0:
                    distance = p.real + (q.real - p.real) * p.imag / (p.imag - q.imag)
                else:
                    distance = p.real - math.sqrt(max(radii[index] ** 2 - p.imag**2, 0.0))
                if 0 < distance < ranges[beam]:
                    ranges[beam], hit[beam] = distance, index
    return ranges, hit


@routine
def _bearing(point: complex) -> float:
    return math.atan2(point.imag, point.real)
