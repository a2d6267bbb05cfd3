"""How well a robot moved among people: the metrics of Francis et al. (2023) and of Bi³ (section VI).

All are taken at the times of the robot's track, with everyone else interpolated to them.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from alongside.analysis.contacts import Nearness, nearness
from alongside.analysis.legs import Leg, goal_metrics, legs_of
from alongside.analysis.thresholds import Thresholds as Thresholds
from alongside.analysis.travel import Travel
from alongside.checks import check_number
from alongside.errors import AlongsideError
from alongside.world.arrays import Floats
from alongside.world.scene import Scene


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
    contacts_driving: int  # those of HC in which it moved towards the person at over 0.1 m/s
    contacts_struck: int  # the others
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
    return measure_navigation(scene, robot, thresholds or Thresholds())[0]


def measure_navigation(
    scene: Scene, robot: str | int | None, limits: Thresholds
) -> tuple[NavigationMetrics, list[Leg], Nearness]:
    """The metrics, with what they were taken from."""
    robot = _the_robot(scene) if robot is None else str(robot)
    travel = Travel(scene, robot)
    goal = scene.agents.row(scene.agents["agent"].index_of(robot), named=True)["goal"]
    near, legs = nearness(scene, robot, travel, limits), legs_of(travel, goal, limits)
    efficiencies = travel.efficiencies()
    metrics = NavigationMetrics(
        **goal_metrics(legs, goal, limits),
        collisions=near.human_collisions + near.agent_collisions + near.wall_collisions,
        human_collisions=near.human_collisions,
        contacts_driving=near.drove_into,
        contacts_struck=near.human_collisions - near.drove_into,
        agent_collisions=near.agent_collisions,
        wall_collisions=near.wall_collisions,
        path_length=travel.length,
        path_efficiency=sum(efficiencies) / len(efficiencies) if efficiencies else None,
        stalled_time=float(travel.durations[travel.speeds < limits.stall_speed].sum()),
        **_spread("speed", travel.speeds, travel.durations),
        **_spread("acceleration", *travel.derivative(2)),
        **_spread("jerk", *travel.derivative(3)),
        wall_clearance_min=_finite(near.wall_gaps.min()),
        wall_clearance_mean=_finite(near.wall_gaps.mean()),
        min_distance=_finite(near.distances.min()),
        min_gap=_finite(near.gaps.min()),
        space_intrusion=float((near.gaps < limits.personal_space).mean()),
        time_to_collision=_finite(near.time_to_collision),
    )
    return metrics, legs, near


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


def _the_robot(scene: Scene) -> str:
    robots: list[str] = scene.agents.filter(kind="robot")["agent"].to_list()
    if len(robots) != 1:
        raise AlongsideError(f"The scene has {len(robots)} robots. Name the agent to score with robot=.")
    return robots[0]


def _spread(name: str, sizes: Floats, durations: Floats) -> dict[str, Any]:
    keys = [f"{name}_{part}" for part in ("min", "mean", "max")]
    if not len(sizes):
        return dict.fromkeys(keys)
    return dict(
        zip(keys, map(float, (sizes.min(), np.average(sizes, weights=durations), sizes.max())), strict=True)
    )


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
