"""Splitting tracks at their gaps, and resampling them. Nothing is interpolated across a gap."""

import math
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Packed, Scene

SLACK = 0.05  # of a step, by which a jittery clock may miss a frame at either end of a track
MOST_STEPS, MOST_PER_POINT = 5_000_000, 10
BLOCK = 1 << 16  # rows searched for gaps at once, which stay in the processor's cache


class Pieces(NamedTuple):
    """The parts of some tracks between their gaps, as ranges of rows, in the order of the rows."""

    owner: Ints  # the agent's index in the list that was cut
    start: Ints
    stop: Ints


class Piece(NamedTuple):
    """One part of an agent's track, without a gap."""

    agent: str
    times: Floats
    positions: Floats  # (points, 2)

    def at(self, times: Floats) -> Floats:
        """Linearly interpolated positions, as a new last axis. Beyond an end, it stays at that end."""
        return np.stack([np.interp(times, self.times, axis) for axis in self.positions.T], axis=-1)

    def ticks(self, origin: float, step: float, slack: float) -> Ints:
        """Each n for which the time origin + n × step lies within it, or within `slack` steps of it."""
        first, last = ((self.times[end] - origin) / step for end in (0, -1))
        return np.arange(math.ceil(first - slack), math.floor(last + slack) + 1)


class Frames(NamedTuple):
    """One row for each agent in each frame. Piece i has the rows bounds[i] to bounds[i + 1]."""

    bounds: Ints  # (pieces + 1,)
    agents: Ints  # (pieces,) rows of `Scene.agents`
    frame: Ints  # frames are numbered consecutively, leaving out the times when nobody is in view
    time: Floats
    positions: Floats  # (rows, 2)


def cut(packed: Packed, agents: Ints) -> Pieces:
    """Split the tracks of the ascending `agents` wherever a step is longer than `packed.longest_step`."""
    firsts, ends = packed.bounds[agents], packed.bounds[agents + 1]
    starts = [firsts]
    for row in range(firsts[0], ends[-1], BLOCK) if len(agents) else ():
        steps = np.diff(packed.time[row : min(row + BLOCK + 1, ends[-1])])
        starts.append(row + 1 + np.flatnonzero(steps > packed.longest_step))
    start = np.unique(np.concatenate(starts))
    owner = firsts.searchsorted(start, side="right") - 1
    stop = np.minimum(np.append(start[1:], len(packed.time)), ends[owner])
    is_wanted = start < stop  # not so for an agent without points, or one that was not asked for
    return Pieces(owner[is_wanted], start[is_wanted], stop[is_wanted])


def split_at_gaps(scene: Scene, longest_step: float | None = None) -> list[Piece]:
    """All tracks, in the order of `scene.agents`. `longest_step` replaces the scene's own limit."""
    packed = scene.packed._replace(longest_step=longest_step or scene.packed.longest_step)
    owners, starts, stops = cut(packed, np.arange(len(scene.agents)))
    positions = np.column_stack([packed.x, packed.y])
    return [
        Piece(agent, packed.time[start:stop], positions[start:stop])
        for agent, start, stop in zip(scene.agents["agent"].gather(owners), starts, stops, strict=True)
    ]


def check_sampling(scene: Scene, step: float) -> None:
    """Refuse to resample to far more points than the scene has, as a wrong time unit or rate would cause."""
    time, (_, start, stop) = scene.packed.time, cut(scene.packed, np.arange(len(scene.agents)))
    if (count := (time[stop - 1] - time[start]).sum() / step) > max(MOST_STEPS, MOST_PER_POINT * len(time)):
        raise AlongsideError(
            f"{scene.meta.source}: its points are {scene.packed.usual_step:g} s apart, and at {step:g} s "
            f"they would be {count:,.0f}. The limit is {MOST_STEPS:,}, or {MOST_PER_POINT} for each point. "
            "Check the unit of time and --fps."
        )


def resample(scene: Scene, step: float) -> Frames:
    """Interpolate all tracks at shared frames, `step` seconds apart.

    The frame clock restarts after each time with nobody in view, so that data that is already sampled at
    `step` keeps its own times.
    """
    check_sampling(scene, step)
    rows = {agent: row for row, agent in enumerate(scene.agents["agent"])}
    agents, times, positions = [], [np.empty(0)], [np.empty((0, 2))]
    frames: list[Ints] = [np.empty(0, np.int64)]
    origin, busy_until, first_frame, frame_count = 0.0, -np.inf, 0, 0
    for piece in sorted(split_at_gaps(scene), key=lambda piece: piece.times[0]):
        if piece.times[0] > busy_until + SLACK * step:
            origin, first_frame = piece.times[0], frame_count
        busy_until = max(busy_until, piece.times[-1])
        if len(ticks := piece.ticks(origin, step, SLACK)):
            agents.append(rows[piece.agent])
            frames.append(first_frame + ticks)
            times.append(origin + step * ticks)
            positions.append(piece.at(times[-1]))
            frame_count = max(frame_count, frames[-1][-1] + 1)
    bounds = np.cumsum([len(ticks) for ticks in frames])
    rows_of_agents, frame = np.array(agents, np.int64), np.concatenate(frames)
    return Frames(bounds, rows_of_agents, frame, np.concatenate(times), np.concatenate(positions))
