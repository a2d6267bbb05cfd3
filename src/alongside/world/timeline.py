"""Where everyone was at any instant."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from typing_extensions import Self

from alongside.world.arrays import Floats
from alongside.world.resampling import split_at_gaps
from alongside.world.scene import Scene

EPSILON = 1e-6  # s


class InView(NamedTuple):
    """One piece of a track, interpolated to those of the requested times that it covers."""

    agent: str
    rows: slice  # of the times
    positions: Floats  # (rows, 2)
    since: float  # s, when the piece began


class Snapshots(NamedTuple):
    agents: list[str]
    positions: Floats  # (times, agents, 2), NaN where out of view
    in_view_for: Floats  # (times, agents), in seconds, NaN likewise


class Timeline:
    """A scene's tracks, cut at their gaps so that nothing is interpolated across one."""

    def __init__(self, scene: Scene, longest_step: float | None = None) -> None:
        self.pieces = split_at_gaps(scene, longest_step)
        self._first, self._last = (np.array([one.times[end] for one in self.pieces]) for end in (0, -1))

    def between(self, start: float, stop: float) -> Self:
        """Only the pieces that overlap a span of time."""
        kept = np.flatnonzero((self._first <= stop + EPSILON) & (self._last >= start - EPSILON))
        part = copy.copy(self)
        part.pieces = [self.pieces[index] for index in kept]
        part._first, part._last = self._first[kept], self._last[kept]
        return part

    def in_view(self, times: Floats, *, without: str | None = None) -> Iterator[InView]:
        """The pieces that cover any of the ascending `times`, in the order of `scene.agents`."""
        for piece in self.pieces:
            rows = slice(*times.searchsorted((piece.times[0] - EPSILON, piece.times[-1] + EPSILON)).tolist())
            if piece.agent != without and rows.stop > rows.start:
                yield InView(piece.agent, rows, piece.at(times[rows]), piece.times[0])

    def at(self, times: Floats, *, without: str | None = None) -> Snapshots:
        """As `in_view`, with a column for each agent whose track overlaps the span of the `times`."""
        span = self.between(times[0], times[-1]) if len(times) else self.between(np.inf, -np.inf)
        agents = dict.fromkeys(piece.agent for piece in span.pieces if piece.agent != without)
        columns = {agent: column for column, agent in enumerate(agents)}
        positions = np.full((len(times), len(columns), 2), np.nan)
        in_view_for = np.full((len(times), len(columns)), np.nan)
        for agent, rows, points, since in span.in_view(times, without=without):
            positions[rows, columns[agent]], in_view_for[rows, columns[agent]] = points, times[rows] - since
        return Snapshots(list(columns), positions, in_view_for)
