"""Where everyone was at any instant."""

import copy
from typing import NamedTuple

import numpy as np
from typing_extensions import Self

from alongside.world.arrays import Floats
from alongside.world.scene import Scene

EPSILON = 1e-6  # s


class Piece(NamedTuple):
    """An unbroken stretch of one agent's track."""

    agent: str
    times: Floats
    positions: Floats  # (points, 2)


class Snapshots(NamedTuple):
    agents: list[str]
    positions: Floats  # (times, agents, 2), NaN where out of view
    in_view_for: Floats  # (times, agents), in seconds, NaN likewise


class Timeline:
    """A scene's tracks, cut at their gaps so that nothing is interpolated across one."""

    def __init__(self, scene: Scene) -> None:
        bounds, times, x, y, _, longest_step = scene.packed
        positions = np.column_stack([x, y])
        starts = np.union1d(bounds[bounds < len(times)], np.flatnonzero(np.diff(times) > longest_step) + 1)
        stops = np.append(starts, len(times))[1:]
        names = scene.agents["agent"].gather(bounds.searchsorted(starts, side="right") - 1)
        self.pieces = [
            Piece(agent, times[start:stop], positions[start:stop])
            for agent, start, stop in zip(names, starts, stops, strict=True)
        ]
        self._first, self._last = times[starts], times[stops - 1]

    def between(self, start: float, stop: float) -> Self:
        """Only the pieces that overlap a span of time."""
        kept = np.flatnonzero((self._first <= stop + EPSILON) & (self._last >= start - EPSILON))
        part = copy.copy(self)
        part.pieces = [self.pieces[index] for index in kept]
        part._first, part._last = self._first[kept], self._last[kept]
        return part

    def at(self, times: Floats, *, without: str | None = None) -> Snapshots:
        """Those in view at any of the ascending `times`, linearly interpolated."""
        overlapping = self.between(times[0], times[-1]).pieces if len(times) else []
        pieces = [piece for piece in overlapping if piece.agent != without]
        columns = {agent: column for column, agent in enumerate(dict.fromkeys(p.agent for p in pieces))}
        positions = np.full((len(times), len(columns), 2), np.nan)
        in_view_for = np.full((len(times), len(columns)), np.nan)
        for agent, known, points in pieces:
            span = slice(*np.searchsorted(times, (known[0] - EPSILON, known[-1] + EPSILON)))
            for axis in range(2):
                positions[span, columns[agent], axis] = np.interp(times[span], known, points[:, axis])
            in_view_for[span, columns[agent]] = times[span] - known[0]
        return Snapshots(list(columns), positions, in_view_for)
