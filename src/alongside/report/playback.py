"""An episode as things to draw, for the player and the pictures alike."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from alongside.runs import Episode, Run
from alongside.world.arrays import Floats
from alongside.world.scene import Scene
from alongside.world.timeline import Timeline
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


@dataclass(frozen=True)
class Frame:
    time: float
    caption: str
    hit: bool
    robot: Floats  # (2,)
    nose: Floats  # (2,): the front of the robot
    people: Floats  # (people, 2)
    plan: Floats  # (points, 2)
    predictions: Floats  # (people, points, 2), from where each is now


@dataclass(frozen=True)
class Playback:
    """Positions are from the lower left corner of a square view, `side` metres wide."""

    title: str
    side: float
    grid: list[Floats]  # lines, a metre apart
    walls: list[Floats]
    goal: Floats
    goal_tolerance: float
    robot_radius: float
    person_radius: float
    frames: list[Frame]
    tracks: list[Floats]  # people's whole paths


def play_back(run: Run, case: str) -> list[Playback]:
    """Every controller's episode of one case, in the same view."""
    episodes = run.episodes_of(case)
    scenes = [run.scene(episode) for episode in episodes]
    robots = [scene.tracks.filter(pl.col("kind") == "robot") for scene in scenes]
    goal = np.array(scenes[0].agents["goal"].drop_nulls()[0])
    covered = np.vstack([goal, *(robot.select("x", "y").to_numpy() for robot in robots)])
    low, high = covered.min(axis=0), covered.max(axis=0)
    side = float((high - low).max()) + 2 * BORDER
    corner = (low + high - side) / 2
    return [
        _playback(run, *parts, goal, corner, side) for parts in zip(episodes, scenes, robots, strict=True)
    ]


def _playback(
    run: Run, episode: Episode, scene: Scene, robot: pl.DataFrame, goal: Floats, corner: Floats, side: float
) -> Playback:
    times, poses = robot["time"].to_numpy(), robot.select("x", "y", "yaw").to_numpy()
    ids, positions, _ = Timeline(scene.tracks).at(times, without=robot["agent"][0])
    column, positions = {person: index for index, person in enumerate(ids)}, positions - corner
    centres = poses[:, :2] - corner
    noses = centres + 0.8 * run.info.robot.radius * np.column_stack(
        [np.cos(poses[:, 2]), np.sin(poses[:, 2])]
    )
    in_view = np.isfinite(positions[:, :, 0])

    cycles = run.cycles(episode)
    plans, futures = (_unragged(cycles[name], corner) for name in ("path", "prediction"))
    frames = []
    for tick, (status, reason, people) in enumerate(cycles.select("status", "reason", "people").iter_rows()):
        present = positions[tick, [column[person] for person in people]]
        predictions = np.concatenate([present[:, None], futures[tick]], axis=1)
        caption = f"{status}: {reason}" if reason else status
        seen = positions[tick, in_view[tick]]
        frames.append(
            Frame(times[tick], caption, False, centres[tick], noses[tick], seen, plans[tick], predictions)
        )
    ending, hit = f"{episode.outcome} after {times[-1]:.1f} s", episode.outcome == "collision"
    seen, nothing = positions[-1, in_view[-1]], np.empty((0, 1, 2))
    frames.append(Frame(times[-1], ending, hit, centres[-1], noses[-1], seen, centres[-1:], nothing))

    edges = (scene.workspace.edges if scene.workspace else NO_EDGES)[:, :4].reshape(-1, 2, 2)
    radii = scene.agents.filter(pl.col("kind") != "robot")["radius"]
    return Playback(
        title=episode.controller,
        side=side,
        grid=_grid(corner, side),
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


def _grid(corner: Floats, side: float) -> list[Floats]:
    xs, ys = (np.arange(math.ceil(start) - start, side) for start in corner)
    return [np.array([(x, 0), (x, side)]) for x in xs] + [np.array([(0, y), (side, y)]) for y in ys]
