"""Where everyone was at any instant."""

import copy
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from alongside.world.arrays import Floats

LONGEST_STEP = 2.0  # s; a longer pause, if also over three usual steps, is a gap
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
    """Tracks, sorted as a scene's are, cut at their gaps so that nothing is interpolated across one."""

    def __init__(self, tracks: pl.DataFrame) -> None:
        times, positions = tracks["time"].to_numpy(), tracks.select("x", "y").to_numpy(order="c")
        new_agent = tracks["agent"].ne_missing(tracks["agent"].shift()).to_numpy()
        steps = np.diff(times, prepend=0.0)
        usual = float(np.median(steps[~new_agent])) if not new_agent.all() else 0.0
        starts = np.flatnonzero(new_agent | (steps > max(LONGEST_STEP, 3 * usual)))
        stops = np.append(starts, len(times))[1:]
        self.pieces = [
            Piece(agent, times[start:stop], positions[start:stop])
            for agent, start, stop in zip(tracks["agent"].gather(starts), starts, stops, strict=True)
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
