"""How far, how fast and how directly one agent moved. Runs, studies and data sets all measure it here."""

import math
from itertools import pairwise

import numpy as np

from alongside.analysis.denoising import denoised
from alongside.analysis.motion import INTERVAL
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats
from alongside.world.resampling import cut
from alongside.world.scene import Scene

PARKED = 0.3  # m; a leg that stays within a square of this side has no efficiency


class Travel:
    """An agent's track with its noise removed. Nothing is measured across a gap."""

    def __init__(self, scene: Scene, agent: str) -> None:
        bounds, row = scene.packed.bounds, scene.agents["agent"].index_of(agent)
        if row is None or bounds[row] == bounds[row + 1]:
            raise AlongsideError(f"The scene has no track of {agent!r}.")
        self.points = scene.points[int(bounds[row]) : int(bounds[row + 1])]
        self.times: Floats = self.points["time"].to_numpy()
        self.recorded: Floats = self.points.select("x", "y").to_numpy()
        steps = np.diff(self.times)
        _, starts, stops = cut(scene.packed, np.array([row]))
        self.pieces = [slice(*rows) for rows in (np.column_stack([starts, stops]) - bounds[row]).tolist()]
        unbroken = steps <= scene.packed.longest_step
        self.positions = np.concatenate([denoised(self.times[at], self.recorded[at]) for at in self.pieces])
        self._moves = np.linalg.norm(np.diff(self.positions, axis=0), axis=1)
        self.speeds, self.durations = (self._moves / steps)[unbroken], steps[unbroken]
        self.length = float(self._moves[unbroken].sum())

    def derivative(self, order: int) -> tuple[Floats, Floats]:
        """The magnitudes of velocity (`order` 1), acceleration (2) or jerk (3), and each one's duration.

        They are finite differences over about `INTERVAL`. The durations are weights for a mean over time.
        """
        sizes, durations = [np.empty(0)], [np.empty(0)]
        for rows in self.pieces:
            times, values = self.times[rows], self.positions[rows]
            if len(times) > order:
                lag = min(rows_per_interval(times), (len(times) - 1) // order)
                for _ in range(order):
                    steps = times[lag:] - times[:-lag]
                    times, values = times[:-lag] + steps / 2, (values[lag:] - values[:-lag]) / steps[:, None]
                sizes.append(np.linalg.norm(values, axis=1))
                durations.append(steps / lag)
        return np.concatenate(sizes), np.concatenate(durations)

    def efficiencies(self) -> list[float]:
        """Each leg's straight-line distance over its path length. A gap or a new goal ends a leg."""
        changes = np.empty(0, np.int64)
        if {"goal_x", "goal_y"} <= set(self.points.columns):
            x, y = self.points["goal_x"], self.points["goal_y"]
            changes = (x.ne_missing(x.shift()) | y.ne_missing(y.shift())).arg_true().to_numpy()
        found = []
        for rows in self.pieces:
            inside = changes[slice(*changes.searchsorted([rows.start + 1, rows.stop]))].tolist()
            for first, last in pairwise([rows.start, *inside, rows.stop - 1]):
                if np.ptp(self.positions[first : last + 1], axis=0).max() > PARKED:
                    straight = math.dist(self.positions[first], self.positions[last])
                    found.append(straight / float(self._moves[first:last].sum()))
        return found


def rows_per_interval(times: Floats) -> int:
    """How many steps of two or more `times` make about `INTERVAL`; at least one."""
    return max(round(INTERVAL * (len(times) - 1) / float(times[-1] - times[0])), 1)
