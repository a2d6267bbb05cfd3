"""Where a pair of glasses was, at any time."""

from typing import NamedTuple

import numpy as np

from alongside.world.arrays import Floats, Ints
from alongside.world.transforms.quaternions import Poses

LONGEST_GAP = 0.25  # s between samples, across which nothing is interpolated
SLACK = 0.001  # s by which a time may miss a sample at an end, as the streams' stamps differ a little


class Trajectory(NamedTuple):
    time: Floats
    positions: Floats  # (n, 3)
    rotations: Floats  # (n, 4), as x, y, z, w: world from glasses
    graph: Ints  # each sample's place in `graphs`
    graphs: tuple[str, ...]  # MPS starts a new world frame where it cannot join the parts of a recording
    up: Floats  # (3,)
    utc: float | None  # s to add to a time for Unix time, good to about a second

    def at(self, times: Floats) -> Floats:
        """(n, 4, 4): world from glasses. NaN outside the track, in its gaps and between world frames."""
        before, after, fraction = between(self.time, times)
        fraction[self.graph[before] != self.graph[after]] = np.nan
        samples = Poses(self.positions, self.rotations)
        poses = samples.take(before).towards(samples.take(after), fraction).matrices()
        poses[np.isnan(fraction)] = np.nan
        return poses

    def seconds_in(self, graph: str) -> float:
        steps = np.diff(self.only(graph).time) if graph in self.graphs else np.empty(0)
        return float(steps[steps <= LONGEST_GAP].sum())

    def only(self, graph: str) -> "Trajectory":
        if self.graphs == (graph,):
            return self
        kept = self.graph == self.graphs.index(graph)
        samples = self.time[kept], self.positions[kept], self.rotations[kept]
        return Trajectory(*samples, np.zeros(kept.sum(), np.uint8), (graph,), self.up, self.utc)


def between(samples: Floats, times: Floats) -> tuple[Ints, Ints, Floats]:
    """The samples before and after each time, and the fraction of the way between them (NaN in a gap)."""
    after = np.minimum(np.searchsorted(samples, times), len(samples) - 1)
    before = np.maximum(after - 1, 0)
    nearest = np.where(times - samples[before] < samples[after] - times, before, after)
    inside = (samples[before] <= times) & (times <= samples[after])
    inside &= samples[after] - samples[before] <= LONGEST_GAP
    before, after = np.where(inside, before, nearest), np.where(inside, after, nearest)
    fraction = np.where(
        inside, (times - samples[before]) / np.maximum(samples[after] - samples[before], 1e-9), 0
    )
    return before, after, np.where(inside | (np.abs(times - samples[nearest]) <= SLACK), fraction, np.nan)
