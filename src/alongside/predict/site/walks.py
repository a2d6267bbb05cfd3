"""The remembered walks, and the k-nearest-neighbour search among them.

A *walk* is the features of someone's history, with the 4.8 s that followed it.

Walks lie in a ring buffer, so the oldest are overwritten. Those in one cell of a grid over position and
velocity form a linked list (a chain), newest first. A search reads at most the newest 64 walks in each of 16
chains, so its time is bounded too.
"""

import math
from typing import Any

import numpy as np

from alongside.jit import Record, kernel, routine
from alongside.predict.forecast import STEP, STEPS
from alongside.predict.history import OBSERVED
from alongside.predict.learned.layers import Array
from alongside.predict.learned.neighbours import insert_sorted
from alongside.predict.learned.views import Points
from alongside.predict.site.features import FEATURES, LONGEST_STAY, WHOLE_HISTORY, dwell_time, fill_features
from alongside.world.arrays import Floats, Ints

CAPACITY, CHAINS, READ = 2**17, 2**16, 64  # walks in all; chains; walks that are read of one chain
CELL, VELOCITY_CELL = 1.5, 1.0  # m, m/s
THINNED = 10  # of the windows of someone who has stayed for LONGEST_STAY, one in so many is kept

# For each feature, the difference that adds 1 to the squared distance in `find_nearest`.
POSITION, VELOCITY = 0.47, 0.23  # m, m/s
APPROACH = 1.1  # s: of where they were 2.8 s ago, in units of their speed + 0.3 m/s
STAY = 0.08  # of `stay`, which is 0.8 s at first and 1.6 s after ten
AGE = 3000  # ticks of 0.4 s, which is 20 minutes; this one is not squared
REVERSED, NO_APPROACH = 1.7, 0.5  # added for a walk that is played backwards; and for a short history

WALK = np.dtype(
    [
        *FEATURES.descr,
        ("reversed", "?"),
        ("penalty", "f4"),  # added to its squared distance; it grows when the walk worsens a forecast
        ("tick", "i8"),  # when it ended, on a clock that runs only while people are watched
        ("earlier", "i8"),  # the number of the next in its chain, or 0
        ("future", "f4", 2 * STEPS),  # x and y of each point, from where it begins
    ],
    align=True,
)


class WalkBuffer:
    """The ring buffer of walks. Walk number n, counted from 1, is in row n % CAPACITY."""

    def __init__(self, walks: Array = None, tick: int = 0) -> None:
        # The system gives memory only as it is written to.
        self.ring, self.chains = np.zeros(CAPACITY, WALK), np.zeros(CHAINS, np.int64)
        self.tick = tick
        self.count = _insert(self.ring, self.chains, 0, np.empty(0, WALK) if walks is None else walks)

    def __reduce__(self) -> tuple[Any, ...]:
        return WalkBuffer, (self.in_order(), self.tick)

    def __len__(self) -> int:
        return min(self.count, CAPACITY)

    def in_order(self) -> Array:
        """All walks, the oldest first."""
        return self.ring[np.arange(self.count - len(self) + 1, self.count + 1) % CAPACITY]

    def add(self, windows: Points, stays: Floats) -> None:
        """Add `ObservedWindows`. People walk most routes both ways, so each is also kept backwards."""
        self.count = _insert(self.ring, self.chains, self.count, _as_walks(windows, stays, self.tick))


@routine
def find_nearest(
    ring: Array, chains: Ints, count: int, tick: int, query: Record, distances: Floats, rows: Ints
) -> None:
    """Fill in the nearest walks that had ended by `tick`. Distances are squared, and infinite for none."""
    for slot in range(len(rows)):
        distances[slot] = np.inf
    approach = APPROACH * (0.3 + math.sqrt(query.vx * query.vx + query.vy * query.vy))
    for corner in range(16):
        number = chains[_chain(query, corner)]
        for _ in range(READ):
            if number <= max(count - CAPACITY, 0):
                break
            row = number % CAPACITY
            walk = ring[row]
            number, distance = (
                walk.earlier,
                walk.penalty + REVERSED * walk.reversed + (tick - walk.tick) * (1 / AGE),
            )
            distance += _squared(walk.x - query.x, walk.y - query.y, POSITION)
            distance += _squared(walk.vx - query.vx, walk.vy - query.vy, VELOCITY)
            if distance < distances[-1] and walk.tick <= tick:
                apart = _squared(walk.ax - query.ax, walk.ay - query.ay, approach)
                distance += (NO_APPROACH if np.isnan(apart) else apart) + _squared(
                    walk.stay - query.stay, 0, STAY
                )
                insert_sorted(distances, rows, distance, row)


@routine
def _squared(dx: float, dy: float, unit: float) -> float:
    return (dx * dx + dy * dy) * (1 / (unit * unit))


@routine
def _chain(query: Record, corner: int) -> int:
    """The chain of one of the 16 cells nearest to a query, by the bits of `corner`. -1 is its own cell."""
    key = 0
    for axis, value in enumerate(
        (query.x / CELL, query.y / CELL, query.vx / VELOCITY_CELL, query.vy / VELOCITY_CELL)
    ):
        cell = math.floor(value + 0.5) if corner < 0 else math.floor(value) + (corner >> axis & 1)
        key = (key * 40_507 + cell) % CHAINS
    return int(key)


@kernel
def _insert(ring: Array, chains: Ints, count: int, walks: Array) -> int:
    for walk in walks:
        chain, count = _chain(walk, -1), count + 1
        ring[count % CAPACITY] = walk
        ring[count % CAPACITY].earlier, chains[chain] = chains[chain], count
    return count


@kernel
def _as_walks(windows: Points, stays: Floats, tick: int) -> Array:
    walks, count, points = np.zeros(2 * len(windows), WALK), 0, np.empty(OBSERVED + STEPS, np.complex128)
    for index in range(2 * len(windows)):
        window, is_reversed = windows[index // 2], index % 2 == 1
        for point in range(len(points)):
            points[point] = window[len(points) - 1 - point if is_reversed else point]
        history, walk = points[:OBSERVED], walks[count]
        stay = dwell_time(history) if is_reversed else stays[index // 2]
        # Played backwards, a window does not tell how long a stay had lasted.
        if is_reversed and (stay > WHOLE_HISTORY or np.isnan(points[-1].real)):
            continue
        if stay >= LONGEST_STAY - STEP and tick % THINNED:
            continue
        fill_features(history, history[-1], stay, walk)
        walk.reversed, walk.tick, count = is_reversed, tick, count + 1
        for step in range(STEPS):
            offset = points[OBSERVED + step] - history[-1]
            walk.future[2 * step], walk.future[2 * step + 1] = offset.real, offset.imag
    return walks[:count]
