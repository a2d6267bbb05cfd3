"""An episode as things to draw, for the player and the pictures alike."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from alongside.runs import Episode, Run
from alongside.world.arrays import Floats
from alongside.world.scene import Scene
from alongside.world.timeline import EPSILON, Timeline
from alongside.world.workspace import NO_EDGES

COLOURS = {
    "grid": "#eceff3",
    "wall": "#39424e",
    "goal": "#b9e2c4",
    "person": "#e07b1a",
    "prediction": "#f3c392",
    "robot": "#0b66c3",
    "plan": "#4d9be6",
    "trail": "#b5cfea",
    "nose": "#ffffff",
    "hit": "#d1242f",
    "text": "#1c2430",
}
KEY = {
    "robot": "robot",
    "plan": "its plan",
    "person": "people",
    "prediction": "their predictions",
    "goal": "goal",
}
BORDER = 1.5  # m shown around the robot's paths and goal
FLATTEST = 0.6  # the view's least height over its width; it is never taller than wide


@dataclass(frozen=True)
class Frame:
    time: float
    caption: str
    hit: bool
    robot: Floats  # (2,)
    nose: Floats  # (2,): the front of the robot
    people: Floats  # (people, 2)
    strides: Floats  # (people, 2): their moves up to the next frame
    plan: Floats  # (points, 2)
    predictions: Floats  # (predicted, points, 2), from where each is now
    predicted: list[int]  # their rows in `people`


@dataclass(frozen=True)
class Playback:
    """Positions are from the lower left corner of the view, which is `width` by `height` metres."""

    title: str
    width: float
    height: float
    grid: list[Floats]  # lines, a metre apart
    walls: list[Floats]
    goal: Floats
    goal_tolerance: float
    robot_radius: float
    person_radius: float
    frames: list[Frame]
    tracks: list[Floats]  # people's whole paths

    def until(self, time: float) -> list[Frame]:
        """The frames so far. In the last, everyone has moved on to `time`, so that slow ticks look smooth."""
        count = bisect_right(self.frames, time + EPSILON, key=lambda frame: frame.time)
        if count == len(self.frames):
            return self.frames
        before, after = self.frames[count - 1 : count + 1]
        share = (time - before.time) / (after.time - before.time)
        robot = before.robot + share * (after.robot - before.robot)
        now = replace(
            before,
            time=time,
            caption=f"{time:.1f} s",
            robot=robot,
            nose=before.nose + share * (after.nose - before.nose),
            people=before.people + share * before.strides,
            plan=np.vstack([robot, before.plan[1:]]),
            predictions=before.predictions + share * before.strides[before.predicted, None],
        )
        return [*self.frames[:count], now]


def play_back(run: Run, case: str) -> list[Playback]:
    """Every controller's episode of one case, in the same view."""
    episodes = run.episodes_of(case)
    scenes = [run.scene(episode) for episode in episodes]
    robots = [scene.tracks.filter(pl.col("kind") == "robot") for scene in scenes]
    goal = np.array(scenes[0].agents["goal"].drop_nulls()[0])
    covered = np.vstack([goal, *(robot.select("x", "y").to_numpy() for robot in robots)])
    low, high = covered.min(axis=0), covered.max(axis=0)
    width = float((high - low).max()) + 2 * BORDER
    size = np.array([width, max(high[1] - low[1] + 2 * BORDER, FLATTEST * width)])
    corner = (low + high - size) / 2
    return [
        _playback(run, *parts, goal, corner, size) for parts in zip(episodes, scenes, robots, strict=True)
    ]


def _playback(
    run: Run, episode: Episode, scene: Scene, robot: pl.DataFrame, goal: Floats, corner: Floats, size: Floats
) -> Playback:
    times, poses = robot["time"].to_numpy(), robot.select("x", "y", "yaw").to_numpy()
    ids, positions, _ = Timeline(scene).at(times, without=robot["agent"][0])
    column, positions = {person: index for index, person in enumerate(ids)}, positions - corner
    centres = poses[:, :2] - corner
    reach = 0 if run.info.robot.holonomic else 0.8 * run.info.robot.radius  # a holonomic robot has no front
    noses = centres + reach * np.column_stack([np.cos(poses[:, 2]), np.sin(poses[:, 2])])
    in_view, strides = np.isfinite(positions[:, :, 0]), np.nan_to_num(np.diff(positions, axis=0))

    cycles = run.cycles(episode)
    plans, futures = (_unragged(cycles[name], corner) for name in ("path", "prediction"))
    frames = []
    for tick, (status, reason, people) in enumerate(cycles.select("status", "reason", "people").iter_rows()):
        rows = np.cumsum(in_view[tick]) - 1
        predicted = rows[[column[person] for person in people]].tolist()
        present = positions[tick, in_view[tick]][predicted]
        predictions = np.concatenate([present[:, None], futures[tick]], axis=1)
        caption = f"{status}: {reason}" if reason else status
        seen = positions[tick, in_view[tick]], strides[tick, in_view[tick]]
        frames.append(
            Frame(
                times[tick],
                caption,
                False,
                centres[tick],
                noses[tick],
                *seen,
                plans[tick],
                predictions,
                predicted,
            )
        )
    ending, hit = f"{episode.outcome} after {round(times[-1], 2):g} s", episode.outcome == "collision"
    last, nothing = positions[-1, in_view[-1]], np.empty((0, 1, 2))
    frames.append(
        Frame(times[-1], ending, hit, centres[-1], noses[-1], last, 0 * last, centres[-1:], nothing, [])
    )

    edges = (scene.workspace.edges if scene.workspace else NO_EDGES)[:, :4].reshape(-1, 2, 2)
    radii = scene.agents.filter(pl.col("kind") != "robot")["radius"]
    return Playback(
        title=episode.controller,
        width=float(size[0]),
        height=float(size[1]),
        grid=_grid(corner, size),
        walls=[edge - corner for edge in edges],
        goal=goal - corner,
        goal_tolerance=run.info.goal_tolerance,
        robot_radius=run.info.robot.radius,
        person_radius=radii[0] if len(radii) else 0.0,
        frames=frames,
        tracks=[positions[in_view[:, index], index] for index in range(len(ids))],
    )


def _unragged(column: pl.Series, corner: Floats) -> list[Floats]:
    lengths = column.list.len().to_numpy()
    flat = column.filter(pl.Series(lengths > 0)).explode().to_numpy()
    return np.split(flat - corner, np.cumsum(lengths)[:-1])


def _grid(corner: Floats, size: Floats) -> list[Floats]:
    xs, ys = (np.arange(math.ceil(start) - start, side) for start, side in zip(corner, size, strict=True))
    return [np.array([(x, 0), (x, size[1])]) for x in xs] + [np.array([(0, y), (size[0], y)]) for y in ys]
