"""Recorded trajectories at 0.4 s, each among everyone else's recorded motion."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from alongside.errors import AlongsideError
from alongside.forces.bodies import PERSON_RADIUS, ROBOT_RADIUS, Records, new_bodies
from alongside.predict.forecast import STEP
from alongside.world.arrays import Floats, Ints, Mask
from alongside.world.categories import RESPONSES
from alongside.world.filled import without_filled
from alongside.world.resampling import Frames, resample
from alongside.world.scene import Scene

SHORTEST, LONGEST = 4, 60  # points; longer ones are cut
TRAJECTORY = np.dtype(
    [
        ("first", np.int64),  # the row of its first point
        ("points", np.int64),
        ("scene", np.int64),
        ("response", np.int8),  # avoidance where the data has no label
    ]
)


class ByFrame(NamedTuple):
    rows: Ints  # ordered by frame
    starts: Ints  # each frame's first place among them

    def at(self, frame: int) -> Ints:
        return self.rows[self.starts[frame] : self.starts[frame + 1]]


class Trajectories:
    """`bodies` and `frame` have a row for each agent in each frame, track by track and scene by scene.

    `table` has a row for each person's unbroken track of 4 points or more, in the order in which they begin.
    """

    def __init__(self, scenes: Mapping[str, Scene]) -> None:
        self.names, self.workspaces = list(scenes), [scene.workspace for scene in scenes.values()]
        bodies, frames, robots, tables = [], [], [], []
        rows = frame_count = group_count = 0
        for index, scene in enumerate(map(without_filled, scenes.values())):
            sampled = resample(scene, STEP)
            agents = sampled.agents.repeat(np.diff(sampled.bounds))
            robots.append(scene.is_a("robot")[agents])
            bodies.append(_bodies(scene, sampled, agents, robots[-1]))
            bodies[-1]["group"][bodies[-1]["group"] >= 0] += group_count
            frames.append(sampled.frame + frame_count)
            tables.append(_table(scene, sampled, index, rows))
            rows, frame_count = rows + len(agents), frames[-1].max(initial=frame_count - 1) + 1
            group_count = bodies[-1]["group"].max(initial=group_count - 1) + 1
        if not any(map(len, tables)):
            raise no_trajectory_in(self.names)
        self.bodies: Records = np.concatenate(bodies, dtype=bodies[0].dtype)
        self.frame: Ints = np.concatenate(frames)
        self.scene_starts: Ints = np.cumsum([0, *map(len, bodies[:-1])])
        self.table: Records = np.concatenate(tables)
        is_robot = np.concatenate(robots)
        self.people, self.robots = (self._by_frame(which, frame_count) for which in (~is_robot, is_robot))

    def __len__(self) -> int:
        return len(self.table)

    def has(self, force: str) -> bool:
        """Whether the data holds robots, or groups."""
        return bool(len(self.robots.rows) if force == "robot" else (self.bodies["group"] >= 0).any())

    def count_by_scene(self, chosen: Ints) -> dict[str, int]:
        counts = np.bincount(self.table["scene"][chosen], minlength=len(self.names))
        return {name: int(count) for name, count in zip(self.names, counts, strict=True) if count}

    def _by_frame(self, which: Mask, frame_count: int) -> ByFrame:
        rows = np.flatnonzero(which)
        rows = rows[self.frame[rows].argsort(kind="stable")]
        return ByFrame(rows, self.frame[rows].searchsorted(np.arange(frame_count + 1)))


def no_trajectory_in(names: list[str]) -> AlongsideError:
    return AlongsideError(
        f"{', '.join(names[:5]) or 'The data'}: nobody is in view for {SHORTEST} points, "
        f"{STEP} s apart, so there is no walk to roll out. Check the frame rate, or use other data."
    )


def _bodies(scene: Scene, sampled: Frames, agents: Ints, is_robot: Mask) -> Records:
    robot_radii = scene.agents["radius"].fill_null(ROBOT_RADIUS).to_numpy()[agents]
    bodies = new_bodies(
        sampled.positions, _velocities(sampled), np.where(is_robot, robot_radii, PERSON_RADIUS)
    )
    bodies["group"] = scene.agents["group"].rank("dense").fill_null(0).to_numpy().astype(np.int32)[agents] - 1
    return bodies


def _velocities(sampled: Frames) -> Floats:
    """The velocity of the step just taken. A track's first point has that of its first step."""
    velocities = np.diff(sampled.positions, axis=0, prepend=sampled.positions[:1]) / STEP
    firsts = sampled.bounds[:-1]
    moves = np.diff(sampled.bounds) > 1
    velocities[firsts] = velocities[firsts + moves] * moves[:, None]
    return velocities


def _table(scene: Scene, sampled: Frames, index: int, rows_before: int) -> Records:
    table = np.zeros(len(sampled.agents), TRAJECTORY)
    table["first"] = sampled.bounds[:-1] + rows_before
    table["points"] = np.diff(sampled.bounds)
    table["scene"] = index
    labels = scene.agents["response"].fill_null(RESPONSES[0]).gather(sampled.agents)
    table["response"] = [RESPONSES.index(label) for label in labels]
    return table[scene.is_a("person")[sampled.agents] & (table["points"] >= SHORTEST)]
