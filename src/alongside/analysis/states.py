"""Agents on one even clock, so that they can be compared with each other whatever their own rates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alongside.analysis.motion import INTERVAL
from alongside.analysis.smoothing import INSTANT, smooth
from alongside.jit import kernel
from alongside.world.arrays import Floats, Ints
from alongside.world.resampling import Pieces, cut
from alongside.world.scene import Packed

Points = NDArray[np.complex128]  # x + iy


class States(NamedTuple):
    """A row for each agent and tick, by agent and then by tick. Ticks are INTERVAL apart by default."""

    edges: Ints  # stretch i, which has no gap, is the rows edges[i] to edges[i + 1]
    agent: Ints  # the place in `scene.agents`
    tick: Ints
    place: Points  # the mean position over the tick
    velocity: Points  # from the tick before to the one after

    @property
    def acceleration(self) -> Points:
        """0 at the ends of a stretch."""
        change = np.zeros_like(self.place)
        change[1:-1] = np.diff(self.place, 2) / INTERVAL**2
        change[self.edges[:-1]] = change[self.edges[1:] - 1] = 0
        return change


def on_clock(
    packed: Packed, agents: Ints, *, step: float = INTERVAL, origin: float = 0.0, reach: int = 1
) -> States:
    """Tick n is at origin + n × step seconds, and velocity is taken over `reach` ticks to either side.

    A stretch that spans fewer than two ticks is left out.
    """
    return States(*_sample(packed, agents, cut(packed, agents), step, origin, reach))


def joined(parts: Sequence[States]) -> States:
    """One after the other. The agents of each further part are numbered on from those before."""
    whole = parts[0]
    for part in parts[1:]:
        part = part._replace(
            edges=part.edges[1:] + whole.edges[-1], agent=part.agent + whole.agent.max(initial=0) + 1
        )
        whole = States._make(map(np.concatenate, zip(whole, part, strict=True)))
    return whole


def in_space_time(states: States, rows: Ints, radius: float) -> Floats:
    """(rows, 3) for a k-d tree. Time is the third axis, on which two ticks lie beyond `radius`."""
    place = states.place[rows]
    return np.column_stack([place.real, place.imag, states.tick[rows] * (2.0 * radius)])


@kernel
def _sample(
    packed: Packed, agents: Ints, pieces: Pieces, step: float, origin: float, reach: int
) -> tuple[Ints, Ints, Ints, Points, Points]:
    time, x, y = packed.time, packed.x, packed.y
    spans, total = [], 0
    for piece in range(len(pieces.start)):
        start, stop = pieces.start[piece], pieces.stop[piece]
        first = math.ceil((time[start] - origin - INSTANT) / step)
        count = math.floor((time[stop - 1] - origin + INSTANT) / step) - first + 1
        if count > 1:
            spans.append((agents[pieces.owner[piece]], start, stop, first, count))
            total += count
    edges, agent, tick = (
        np.zeros(len(spans) + 1, np.int64),
        np.empty(total, np.int64),
        np.empty(total, np.int64),
    )
    path, place, velocity = (
        np.empty((total, 2)),
        np.empty(total, np.complex128),
        np.empty(total, np.complex128),
    )
    for span, (owner, start, stop, first, count) in enumerate(spans):
        low = edges[span]
        high = edges[span + 1] = low + count
        smooth(time[start:stop], x[start:stop], y[start:stop], origin + first * step, step, path[low:high])
        for row in range(low, high):
            early, late = max(row - reach, low), min(row + reach, high - 1)
            took = (late - early) * step
            agent[row], tick[row], place[row] = owner, first + row - low, complex(path[row, 0], path[row, 1])
            velocity[row] = complex(
                (path[late, 0] - path[early, 0]) / took, (path[late, 1] - path[early, 1]) / took
            )
    return edges, agent, tick, place, velocity
