"""How well a robot moved among people: the metrics of Francis et al. (2023) and of Bi³ (section VI).

All are taken at the times of the robot's track, with everyone else interpolated to them.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from alongside.analysis.legs import goal_metrics, leg_efficiency, legs_of
from alongside.analysis.thresholds import Thresholds as Thresholds
from alongside.checks import check_number
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats
from alongside.world.scene import Scene
from alongside.world.timeline import Piece, Timeline


@dataclass(frozen=True)
class NavigationMetrics:
    """None where the scene cannot say, as without a goal, a wall or people. The symbols are Francis's."""

    success: bool | None  # S: reached every goal in time, whatever it touched on the way
    timeout: bool | None  # TO
    goals_reached: int | None  # of a sequence, which the track's goal_x and goal_y give
    time_to_goal: float | None  # T, s
    spl: float | None  # success weighted by path length, the shortest path being the straight line
    progress_failures: int | None  # FP
    collisions: int  # C: separate contacts, not time steps
    wall_collisions: int  # WC
    agent_collisions: int  # AC: with robots and other agents
    human_collisions: int  # HC
    path_length: float  # PL, m
    path_efficiency: float | None  # Bi³: the distance from start to end over the path length, leg by leg
    stalled_time: float  # ST, s
    speed_min: float | None  # V, m/s
    speed_mean: float | None  # Bi³'s velocity
    speed_max: float | None
    acceleration_min: float | None  # A, m/s²
    acceleration_mean: float | None  # Bi³'s acceleration
    acceleration_max: float | None
    jerk_min: float | None  # J, m/s³
    jerk_mean: float | None
    jerk_max: float | None
    wall_clearance_min: float | None  # CD, m from the robot's surface
    wall_clearance_mean: float | None
    min_distance: float | None  # Bi³, and DHmin between centres, m
    min_gap: float | None  # DHmin between surfaces, m; negative in an overlap
    space_intrusion: float  # SC: the share of points with someone too near, so lower is better
    time_to_collision: float | None  # TTC, s; None if never on course to touch anyone


def navigation_metrics(
    scene: Scene, robot: str | int | None = None, thresholds: Thresholds | None = None
) -> NavigationMetrics:
    """Score the scene's robot, or the agent `robot`, which may be a person."""
    limits = thresholds or Thresholds()
    agents = {row["agent"]: row for row in scene.agents.iter_rows(named=True)}
    robot = _the_robot(agents) if robot is None else str(robot)
    timeline = Timeline(scene)
    pieces = [piece for piece in timeline.pieces if piece.agent == robot]
    if not pieces:
        raise AlongsideError(f"The scene has no track of {robot!r}.")
    times, positions = _joined(pieces)

    others, around, _ = timeline.at(times, without=robot)
    offsets = around - positions[:, None]
    radius = _radius(agents[robot], limits)
    contact = radius + np.array([_radius(agents[other], limits) for other in others])
    distances = np.linalg.norm(offsets, axis=2)
    gaps = distances - contact
    is_person = np.array([agents[other]["kind"] == "person" for other in others], dtype=bool)
    clearance = scene.workspace.clearance(positions) if scene.workspace else np.full(len(times), np.inf)
    touches = [
        _onsets(gaps[:, is_person] < 0),
        _onsets(gaps[:, ~is_person] < 0),
        _onsets(clearance <= radius),
    ]
    wall_gaps = np.maximum(clearance - radius, 0)

    (speeds, durations), accelerations, jerks = (_derivative(pieces, order) for order in (1, 2, 3))
    length = float(speeds @ durations)
    goal = agents[robot]["goal"]
    legs = legs_of(scene, robot, goal, limits)
    whole_way = _end_to_end(pieces) / length if length else None
    return NavigationMetrics(
        **goal_metrics(legs, goal, limits),
        collisions=sum(touches),
        human_collisions=touches[0],
        agent_collisions=touches[1],
        wall_collisions=touches[2],
        path_length=length,
        path_efficiency=leg_efficiency(legs) if len(legs) > 1 else whole_way,
        stalled_time=float(durations[speeds < limits.stall_speed].sum()),
        **_spread("speed", speeds, durations),
        **_spread("acceleration", *accelerations),
        **_spread("jerk", *jerks),
        wall_clearance_min=_least(wall_gaps),
        wall_clearance_mean=float(wall_gaps.mean()) if np.isfinite(wall_gaps).all() else None,
        min_distance=_least(distances[:, is_person]),
        min_gap=_least(gaps[:, is_person]),
        space_intrusion=float((gaps[:, is_person] < limits.personal_space).any(axis=1).mean()),
        time_to_collision=_time_to_collision(times, offsets[:, is_person], contact[is_person], pieces),
    )


def aggregated_time(scene: Scene, agents: Collection[str], goal_tolerance: float = 0.3) -> float | None:
    """AT: seconds from the first point of any of `agents` until all have reached their goals, if they do."""
    check_number("goal_tolerance", goal_tolerance, 0)
    goals = dict(scene.agents.select("agent", "goal").iter_rows())
    starts, arrivals = [], []
    for agent in agents:
        track = scene.tracks.filter(pl.col("agent") == agent)
        if goals.get(agent) is None or track.is_empty():
            raise AlongsideError(f"The scene has no track and goal of {agent!r}.")
        there = np.linalg.norm(track.select("x", "y").to_numpy() - goals[agent], axis=1) <= goal_tolerance
        starts.append(track["time"][0])
        arrivals.append(track["time"][int(there.argmax())] if there.any() else np.inf)
    return float(max(arrivals) - min(starts)) if starts and max(arrivals) < np.inf else None


def _the_robot(agents: dict[str, dict[str, Any]]) -> str:
    robots = [name for name, agent in agents.items() if agent["kind"] == "robot"]
    if len(robots) != 1:
        raise AlongsideError(f"The scene has {len(robots)} robots. Name the agent to score with robot=.")
    return robots[0]


def _radius(agent: dict[str, Any], limits: Thresholds) -> float:
    usual = limits.robot_radius if agent["kind"] == "robot" else limits.person_radius
    return usual if agent["radius"] is None else float(agent["radius"])


def _joined(pieces: list[Piece]) -> tuple[Floats, Floats]:
    return np.concatenate([p.times for p in pieces]), np.concatenate([p.positions for p in pieces])


def _end_to_end(pieces: list[Piece]) -> float:
    return sum(float(np.linalg.norm(piece.positions[-1] - piece.positions[0])) for piece in pieces)


def _derivative(pieces: list[Piece], order: int) -> tuple[Floats, Floats]:
    """The sizes of the position's finite differences, and the time that each stands for. None spans a gap."""
    sizes, durations = [], []
    for _, times, values in pieces:
        for _ in range(order):
            steps = np.diff(times)
            times, values = times[:-1] + steps / 2, np.diff(values, axis=0) / steps[:, None]
        sizes.append(np.linalg.norm(values, axis=1))
        durations.append(steps)
    return np.concatenate(sizes), np.concatenate(durations)


def _spread(name: str, sizes: Floats, durations: Floats) -> dict[str, Any]:
    keys = [f"{name}_{part}" for part in ("min", "mean", "max")]
    if not len(sizes):
        return dict.fromkeys(keys)
    return dict(
        zip(keys, map(float, (sizes.min(), np.average(sizes, weights=durations), sizes.max())), strict=True)
    )


def _onsets(touching: Any) -> int:
    return int(touching[:1].sum() + (touching[1:] & ~touching[:-1]).sum())


def _least(values: Floats) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.min()) if known.size else None


def _time_to_collision(times: Floats, offsets: Floats, contact: Floats, pieces: list[Piece]) -> float | None:
    """The least t >= 0 with |offset + t·velocity| <= contact, over every moment and person."""
    velocities = np.diff(offsets, axis=0, prepend=np.nan) / np.diff(times, prepend=np.nan)[:, None, None]
    velocities[np.isin(times, [piece.times[0] for piece in pieces])] = np.nan
    a, b = (velocities**2).sum(axis=2), (offsets * velocities).sum(axis=2)
    c = (offsets**2).sum(axis=2) - contact**2
    with np.errstate(divide="ignore", invalid="ignore"):
        ahead = np.where(b < 0, (-b - np.sqrt(b * b - a * c)) / a, np.nan)
    return _least(np.where(c <= 0, 0.0, ahead))
