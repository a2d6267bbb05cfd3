"""A stored episode as frames to draw. The page's replay and the GIF and SVG pictures all use them."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.neighbours import in_columns
from alongside.predict.forecast import STEP, STEPS
from alongside.report.contacts import PeopleInView, contacts_in
from alongside.report.decisions import Decision, cost_fractions, decisions_of
from alongside.runs import Episode, Run
from alongside.world.arrays import Floats, as_pairs
from alongside.world.scene import Scene
from alongside.world.timeline import EPSILON, Timeline
from alongside.world.workspace import edge_ends

BORDER = 1.5  # m shown around the robot's paths and goals, or people's paths if nothing is steered
MIN_ASPECT = 0.6  # the view's least height over its width; it is never taller than wide
MOST_GRID_LINES = 1000  # in each direction
OUT_OF_VIEW = -100.0  # m: where a robot or goal that does not exist is drawn
SENSED_RADIUS = 0.2  # m, of the ring round each reported position
ARROW = 0.7 * np.array([0, 1, 0.7 + 0.2j, 1, 0.7 - 0.2j])  # m: the polyline of an arrow along +x


@dataclass(frozen=True)
class Frame:
    time: float
    caption: str
    hit: bool
    robot: Floats  # (2,)
    nose: Floats  # (2,): the front of the robot
    goal: Floats  # (2,)
    heading: Floats  # (points, 2): an arrow from the goal, if that has a heading
    people: Floats  # (people, 2)
    radii: Floats  # (people,)
    touched: list[int]  # the rows of those whom the robot touches
    sensed: Floats  # (reported, 2): where the controller was told that people are, unless that is exact
    displacements: Floats  # (people, 2): their moves up to the next frame
    plan: Floats  # (points, 2)
    predictions: Floats  # (predicted, points, 2); each starts at the person's estimated position


class Traces(NamedTuple):
    """One value for each frame. All are empty without a robot."""

    speed: Floats
    gap: Floats  # m from its surface to the nearest person's; infinite with nobody there
    costs: dict[str, Floats]  # each term's fraction of the plan's cost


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
    traces: Traces

    def until(self, time: float) -> list[Frame]:
        """The frames up to `time`, and a last one that is interpolated, so that long ticks look smooth."""
        count = bisect_right(self.frames, time + EPSILON, key=lambda frame: frame.time)
        if count == len(self.frames):
            return self.frames
        before, after = self.frames[count - 1 : count + 1]
        fraction = (time - before.time) / (after.time - before.time)
        robot = before.robot + fraction * (after.robot - before.robot)
        first_steps = np.diff(before.predictions[:, :2], axis=1)
        now = replace(
            before,
            time=time,
            caption=f"{time:.1f} s",
            robot=robot,
            nose=before.nose + fraction * (after.nose - before.nose),
            people=before.people + fraction * before.displacements,
            plan=np.vstack([robot, before.plan[1:]]),
            predictions=before.predictions + (time - before.time) / STEP * first_steps,
        )
        return [*self.frames[:count], now]


def play_back(run: Run, case: str) -> list[Playback]:
    """Every controller's episode of one case, in the same view."""
    episodes = run.episodes_of(case)
    scenes = [run.scene(episode) for episode in episodes]
    shown = [scene.tracks.filter(kind="robot") if run.info.goals else scene.tracks for scene in scenes]
    goals = [run.cycles(episode, ["goal"])["goal"].to_numpy() for episode in episodes if run.info.goals]
    covered = np.vstack([*goals, *(tracks.select("x", "y").to_numpy() for tracks in shown)])
    low, high = (covered.min(axis=0), covered.max(axis=0)) if len(covered) else np.zeros((2, 2))
    width = float((high - low).max()) + 2 * BORDER
    size = np.array([width, max(high[1] - low[1] + 2 * BORDER, MIN_ASPECT * width)])
    corner = (low + high - size) / 2
    return [_playback(run, *parts, corner, size) for parts in zip(episodes, scenes, strict=True)]


def _playback(run: Run, episode: Episode, scene: Scene, corner: Floats, size: Floats) -> Playback:
    robot, track = run.info.robot, scene.tracks.filter(kind="robot")
    if robot is None:
        times = np.union1d(scene.tracks["time"], (0, episode.time_limit))
        poses = np.tile((*corner + OUT_OF_VIEW, 0), (len(times), 1))
    else:
        times, poses = track["time"].to_numpy(), track.select("x", "y", "yaw").to_numpy()
    others = list(Timeline(scene).in_view(times, without=track["agent"][0] if robot else None))
    positions, indices = in_columns(others, len(times), pause=1)
    positions, centres = positions - corner, poses[:, :2] - corner
    # A holonomic disc that never turns has no front.
    reach = 0.8 * robot.radius if robot and (robot.model.steers or np.ptp(poses[:, 2]) > EPSILON) else 0
    reach = robot.footprint[0] / 2 if robot and robot.footprint else reach
    noses = centres + reach * np.column_stack([np.cos(poses[:, 2]), np.sin(poses[:, 2])])
    in_view = np.isfinite(positions[:, :, 0])
    displacements = np.nan_to_num(np.diff(positions, axis=0, append=np.nan))

    sizes = dict(scene.agents.select("agent", pl.col("radius").fill_null(0)).iter_rows())
    names = list(dict.fromkeys(one.agent for one in others))
    radii = np.array([sizes[agent] for agent in names], float)
    people = PeopleInView(positions + corner, indices, names, radii)
    nearest, touched, hits, outcome = contacts_in(run.info, episode, scene, poses, people)

    cycles = run.cycles(episode) if run.info.goals else pl.DataFrame()
    idle = Decision("", np.full(2, OUT_OF_VIEW), np.empty((0, 2)), np.empty((0, STEPS, 2)), np.empty((0, 2)))
    decisions = decisions_of(cycles, run.info, corner) if len(cycles) else [idle]
    # No decision follows the last tick, so the one that led to it stays in view.
    ending = decisions[-1]._replace(caption=f"{outcome} after {round(times[-1], 2):g} s")
    decisions = [*(decisions + decisions[-1:] * len(times))[: len(times) - 1], ending]
    yaws = (
        track["goal_yaw"].to_numpy() if robot and "goal_yaw" in track.columns else np.full(len(times), np.nan)
    )
    frames = []
    for tick, (caption, goal, plan, predicted, sensed) in enumerate(decisions):
        arrow = goal + as_pairs(ARROW * np.exp(1j * yaws[tick]) if np.isfinite(yaws[tick]) else ARROW[:0])
        here = in_view[tick]
        present = positions[tick, here]
        # The controller's ids need not match the scene's, so each start is extrapolated from the prediction.
        predictions = np.concatenate([2 * predicted[:, :1] - predicted[:, 1:2], predicted], axis=1)
        robot_now = bool(hits[tick]), centres[tick], noses[tick], goal, arrow
        crowd_now = (
            present,
            radii[indices[tick, here]],
            np.flatnonzero(touched[tick, here]).tolist(),
            sensed,
            displacements[tick, here],
        )
        plan = plan if len(plan) else centres[tick, None]
        frames.append(Frame(times[tick], caption, *robot_now, *crowd_now, plan, predictions))

    edges = edge_ends(scene.workspace)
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
        traces=Traces(_speeds(times, centres), nearest, cost_fractions(cycles, len(times)))
        if robot
        else Traces(np.empty(0), np.empty(0), {}),
    )


def _speeds(times: Floats, centres: Floats) -> Floats:
    """The speed over the step before each frame, so that the last value is the speed at an impact."""
    speeds = np.hypot(*np.diff(centres, axis=0).T) / np.diff(times)
    return np.append(speeds[:1] if len(speeds) else 0.0, speeds)


def _grid(corner: Floats, size: Floats) -> list[Floats]:
    spacing = 10 ** max(math.ceil(math.log10(size[0] / MOST_GRID_LINES)), 0)
    xs, ys = (np.arange(-start % spacing, side, spacing) for start, side in zip(corner, size, strict=True))
    return [np.array([(x, 0), (x, size[1])]) for x in xs] + [np.array([(0, y), (size[0], y)]) for y in ys]
