"""A scene as a predictor is asked about it: at each frame a history, and what then happened."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alongside.predict.forecast import STEP, STEPS
from alongside.predict.history import History
from alongside.world.arrays import Floats, Ints
from alongside.world.frames import sample
from alongside.world.scene import Scene

OBSERVED = 8  # points


class Window(NamedTuple):
    history: History  # of everyone in view, whether or not they stay
    scored: Ints  # its rows of the people who are in view throughout
    future: Floats  # (scored, 12, 2)


def windows(scene: Scene, observed: int = OBSERVED) -> Iterator[Window]:
    """One for each frame that has someone to score."""
    frames = sample(scene, STEP)
    stretch = np.arange(len(frames.agents)).repeat(np.diff(frames.bounds))
    agent, row = frames.agents[stretch], np.arange(len(stretch))
    before, after = row - frames.bounds[stretch], frames.bounds[stretch + 1] - row - 1
    is_robot = scene.is_a("robot")[agent]
    is_scored = scene.is_a("person")[agent] & (before >= observed - 1) & (after >= STEPS)
    names, back = scene.agents["agent"].to_numpy(), np.arange(observed)[::-1]

    def past(rows: Ints) -> Floats:
        points = frames.positions[np.maximum(rows[:, None] - back, 0)]
        return np.where((back <= before[rows, None])[..., None], points, np.nan)

    order = frames.frame.argsort(kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(frames.frame[order])) + 1):
        people, robots = rows[~is_robot[rows]], rows[is_robot[rows]]
        scored = np.flatnonzero(is_scored[people])
        if len(scored):
            robot = past(robots[:1])[0] if len(robots) else None
            history = History(past(people), STEP, ids=list(names[agent[people]]), robot=robot)
            yield Window(history, scored, frames.positions[people[scored, None] + np.arange(1, STEPS + 1)])
