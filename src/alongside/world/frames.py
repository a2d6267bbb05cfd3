"""A scene sampled at a steady step, as motion models see it."""

from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.world.arrays import Floats, Ints
from alongside.world.scene import Scene
from alongside.world.timeline import Timeline

SLACK = 0.05  # of a step, by which a jittery clock may miss a frame at either end of a track
MOST_STEPS, MOST_PER_POINT = 5_000_000, 10


class Frames(NamedTuple):
    """One row for each agent in each frame. Stretch i, unbroken, has the rows bounds[i] to bounds[i + 1]."""

    bounds: Ints  # (stretches + 1,)
    agents: Ints  # (stretches,) rows of `Scene.agents`
    frame: Ints  # frames are numbered through, leaving out the times when nobody is in view
    time: Floats
    positions: Floats  # (rows, 2), linearly interpolated


def check_sampling(scene: Scene, step: float) -> None:
    """Times in a wrong unit, or a wrong rate, can turn a few points into billions of steps."""
    bounds, time, *_, usual_step, longest_step = scene.packed
    spans = np.delete(np.diff(time), bounds[(bounds > 0) & (bounds < len(time))] - 1)
    if (count := spans[spans <= longest_step].sum() / step) > max(MOST_STEPS, MOST_PER_POINT * len(time)):
        raise AlongsideError(
            f"{scene.meta.source}: its points are {usual_step:g} s apart, and at {step:g} s they would be "
            f"{count:,.0f}. The limit is {MOST_STEPS:,}, or {MOST_PER_POINT} for each point. "
            "Check the unit of time and --fps."
        )


def sample(scene: Scene, step: float) -> Frames:
    """The frames start anew whenever the scene has been empty, so data at this step keeps its own points."""
    check_sampling(scene, step)
    pieces = sorted(Timeline(scene).pieces, key=lambda piece: piece.times[0])
    rows = {agent: row for row, agent in enumerate(scene.agents["agent"])}
    agents, frames, times, positions = [], [np.empty(0, np.int64)], [np.empty(0)], [np.empty((0, 2))]
    origin, busy_until, first_frame, frame_count = 0.0, -np.inf, 0, 0
    for agent, known, points in pieces:
        if known[0] > busy_until + SLACK * step:
            origin, first_frame = known[0], frame_count
        busy_until = max(busy_until, known[-1])
        first, last = np.ceil((known[0] - origin) / step - SLACK), (known[-1] - origin) / step + SLACK
        ticks = np.arange(int(first), int(last) + 1)
        if len(ticks):
            agents.append(rows[agent])
            frames.append(first_frame + ticks)
            times.append(origin + step * ticks)
            positions.append(np.column_stack([np.interp(times[-1], known, axis) for axis in points.T]))
            frame_count = max(frame_count, frames[-1][-1] + 1)
    bounds = np.cumsum([len(ticks) for ticks in frames])
    rows_of_agents, frame = np.array(agents, np.int64), np.concatenate(frames)
    return Frames(bounds, rows_of_agents, frame, np.concatenate(times), np.concatenate(positions))
