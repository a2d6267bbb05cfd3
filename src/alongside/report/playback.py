"""An episode as things to draw, for the player and the pictures alike."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.bodies import Body
from alongside.analysis.neighbours import in_columns, neighbours
from alongside.predict.forecast import STEP, STEPS
from alongside.report.comparison import CONTACTS
from alongside.runs import Episode, Run, RunInfo
from alongside.runs.scores import score
from alongside.world.arrays import Floats
from alongside.world.scene import Scene
from alongside.world.timeline import EPSILON
from alongside.world.workspace import NO_EDGES

KEY = {
    "robot": "robot",
    "plan": "its plan",
    "person": "people",
    "prediction": "their predictions",
    "goal": "goal",
}
BORDER = 1.5  # m shown around the robot's paths and goals, or people's paths if nothing is steered
FLATTEST = 0.6  # the view's least height over its width; it is never taller than wide
MOST_LINES = 1000  # of the grid, each way
OUT_OF_VIEW = -100.0  # m: where a robot or goal that does not exist is drawn


@dataclass(frozen=True)
class Frame:
    time: float
    caption: str
    hit: bool
    robot: Floats  # (2,)
    nose: Floats  # (2,): the front of the robot
    goal: Floats  # (2,)
    people: Floats  # (people, 2)
    radii: Floats  # (people,)
    sensed: Floats  # (reported, 2): where the controller was told that people are, unless that is exact
    strides: Floats  # (people, 2): their moves up to the next frame
    plan: Floats  # (points, 2)
    predictions: Floats  # (predicted, points, 2), from where each is taken to be now


@dataclass(frozen=True)
class Playback:
    """Positions are from the lower left corner of the view, which is `width` by `height` metres."""

    title: str
    width: float
    height: float
    grid: list[Floats]  # lines, a metre apart unless the view is over a kilometre wide
    walls: list[Floats]
    goal_tolerance: float
    robot_radius: float
    footprint: tuple[float, float] | None  # length and width, drawn instead of the disc, facing the nose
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
        first_steps = np.diff(before.predictions[:, :2], axis=1)
        now = replace(
            before,
            time=time,
            caption=f"{time:.1f} s",
            robot=robot,
            nose=before.nose + share * (after.nose - before.nose),
            people=before.people + share * before.strides,
            plan=np.vstack([robot, before.plan[1:]]),
            predictions=before.predictions + (time - before.time) / STEP * first_steps,
        )
        return [*self.frames[:count], now]


def key_of(info: RunInfo) -> dict[str, str]:
    """What the colours mean."""
    if not _is_exact(info):
        return KEY | {"sensed": "as sensed"}
    return KEY if info.goals else {name: KEY[name] for name in ("robot", "person")[info.robot is None :]}


def _is_exact(info: RunInfo) -> bool:
    return bool(info.protocol.get("sensing", {}).get("name", "exact") == "exact")


def play_back(run: Run, case: str) -> list[Playback]:
    """Every controller's episode of one case, in the same view."""
    episodes = run.episodes_of(case)
    scenes = [run.scene(episode) for episode in episodes]
    shown = [scene.tracks.filter(kind="robot") if run.info.goals else scene.tracks for scene in scenes]
    goals = [run.cycles(episode, ["goal"])["goal"].to_numpy() for episode in episodes if run.info.goals]
    covered = np.vstack([*goals, *(tracks.select("x", "y").to_numpy() for tracks in shown)])
    low, high = (covered.min(axis=0), covered.max(axis=0)) if len(covered) else np.zeros((2, 2))
    width = float((high - low).max()) + 2 * BORDER
    size = np.array([width, max(high[1] - low[1] + 2 * BORDER, FLATTEST * width)])
    corner = (low + high - size) / 2
    return [_playback(run, *parts, corner, size) for parts in zip(episodes, scenes, strict=True)]


def _playback(run: Run, episode: Episode, scene: Scene, corner: Floats, size: Floats) -> Playback:
    robot, track = run.info.robot, scene.tracks.filter(kind="robot")
    if robot is None:
        times = np.union1d(scene.tracks["time"], (0, episode.time_limit))
        poses = np.tile((*corner + OUT_OF_VIEW, 0), (len(times), 1))
    else:
        times, poses = track["time"].to_numpy(), track.select("x", "y", "yaw").to_numpy()
    others = list(neighbours(scene, times, without=track["agent"][0] if robot else None))
    positions, who = in_columns(others, len(times), pause=1)
    positions, centres = positions - corner, poses[:, :2] - corner
    # A holonomic disc that never turns has no front.
    reach = 0.8 * robot.radius if robot and (robot.model.steers or np.ptp(poses[:, 2]) > EPSILON) else 0
    reach = robot.footprint[0] / 2 if robot and robot.footprint else reach
    noses = centres + reach * np.column_stack([np.cos(poses[:, 2]), np.sin(poses[:, 2])])
    in_view = np.isfinite(positions[:, :, 0])
    strides = np.nan_to_num(np.diff(positions, axis=0, append=np.nan))

    sizes = dict(scene.agents.select("agent", pl.col("radius").fill_null(0)).iter_rows())
    radii = np.array([sizes[agent] for agent in dict.fromkeys(one.agent for one in others)])
    hits = np.zeros(len(times), np.bool_)
    if robot and run.info.allow_contact:
        body = Body.of_robot(robot, poses)
        for agent, rows, points in others:
            hits[rows] |= body.during(rows).gaps_to_discs(points, sizes[agent]) < 0
        hits |= body.wall_gaps(scene.workspace) <= 0 if scene.workspace else False
    hits[-1] |= episode.outcome == "collision"

    decisions = _decisions(run, episode, corner) if run.info.goals else []
    goal = decisions[-1].goal if decisions else np.full(2, OUT_OF_VIEW)
    idle = Decision("", goal, np.empty((0, 2)), np.empty((0, STEPS, 2)), np.empty((0, 2)))
    outcome: str = episode.outcome
    if outcome == "collision":
        outcome = CONTACTS[score(run.info, episode, scene, [0])["contact"]].label.lower()
    ending = idle._replace(caption=f"{outcome} after {round(times[-1], 2):g} s")
    decisions += [idle] * (len(times) - 1 - len(decisions)) + [ending]
    frames = []
    for tick, (caption, goal, plan, futures, sensed) in enumerate(decisions):
        here = in_view[tick]
        present = positions[tick, here]
        # A controller's ids and positions are its own, so a prediction is not tied to anyone in the scene.
        predictions = np.concatenate([2 * futures[:, :1] - futures[:, 1:2], futures], axis=1)
        robot_now = bool(hits[tick]), centres[tick], noses[tick], goal
        crowd_now = present, radii[who[tick, here]], sensed, strides[tick, here]
        plan = plan if len(plan) else centres[tick, None]
        frames.append(Frame(times[tick], caption, *robot_now, *crowd_now, plan, predictions))

    edges = (scene.workspace.edges if scene.workspace else NO_EDGES)[:, :4].reshape(-1, 2, 2)
    return Playback(
        title=episode.controller,
        width=float(size[0]),
        height=float(size[1]),
        grid=_grid(corner, size),
        walls=[edge - corner for edge in edges],
        goal_tolerance=run.info.goal_tolerance,
        robot_radius=robot.radius if robot else 0.0,
        footprint=robot.footprint if robot else None,
        frames=frames,
        tracks=[one.positions - corner for one in others],
    )


class Decision(NamedTuple):
    caption: str
    goal: Floats
    plan: Floats
    futures: Floats
    sensed: Floats


def _decisions(run: Run, episode: Episode, corner: Floats) -> list[Decision]:
    cycles = run.cycles(episode).with_columns(leg=pl.col("goal").rle_id() + 1)
    captions = [
        f"goal {leg} of {run.info.goals}, " * (run.info.goals > 1) + (f"{status}: {why}" if why else status)
        for leg, status, why in cycles.select("leg", "status", "reason").iter_rows()
    ]
    plans, futures = (_unragged(cycles[name], corner) for name in ("path", "prediction"))
    goals = cycles["goal"].to_numpy() - corner
    sensed = [np.empty((0, 2))] * len(cycles) if _is_exact(run.info) else _unragged(cycles["sensed"], corner)
    return list(map(Decision, captions, goals, plans, futures, sensed))


def _unragged(column: pl.Series, corner: Floats) -> list[Floats]:
    lengths = column.list.len().to_numpy()
    flat = column.filter(pl.Series(lengths > 0)).explode().to_numpy()
    return np.split(flat - corner, np.cumsum(lengths)[:-1])


def _grid(corner: Floats, size: Floats) -> list[Floats]:
    apart = 10 ** max(math.ceil(math.log10(size[0] / MOST_LINES)), 0)
    xs, ys = (np.arange(-start % apart, side, apart) for start, side in zip(corner, size, strict=True))
    return [np.array([(x, 0), (x, size[1])]) for x in xs] + [np.array([(0, y), (size[0], y)]) for y in ys]
