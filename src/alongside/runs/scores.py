"""The metrics of one episode, computed only from its stored log."""

from dataclasses import fields, replace
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from alongside.analysis.contacts import path_intrusion
from alongside.analysis.legs import Leg, leg_min_distance
from alongside.analysis.navigation import NavigationMetrics, Thresholds, measure_navigation
from alongside.runs.store import Episode, RunInfo
from alongside.world.scene import Scene

Score = dict[str, Any]

TYPES: dict[str, Any] = {
    "people": int,
    **{one.name: (*get_args(one.type), one.type)[0] for one in fields(NavigationMetrics)},
    **dict.fromkeys(("time_ratio", "leg_efficiency", "leg_min_distance", "planning_ms"), float),
    "contact": str,  # the kind of collision that ended the episode
    "path_intrusion": float,
}


def score(info: RunInfo, episode: Episode, scene: Scene, planning_s: ArrayLike) -> Score:
    """The metrics in `TYPES` that apply to this kind of run."""
    found: Score = {"people": int(scene.is_a("person").sum())}
    if info.robot is None:
        return found
    limits = Thresholds(goal_tolerance=info.goal_tolerance, time_limit=episode.time_limit)
    metrics, legs, near = measure_navigation(scene, None, limits)
    if "goal_yaw" in scene.tracks.columns:
        metrics = _with_headings(metrics, legs, episode, scene)
    found |= vars(metrics)
    if info.goals:
        straight = sum(leg.straight for leg in legs) / info.robot.max_speed
        found["time_ratio"] = metrics.time_to_goal and (metrics.time_to_goal / straight if straight else None)
        found["leg_efficiency"] = metrics.path_efficiency
        found["leg_min_distance"] = (
            leg_min_distance(legs, near.distances) if info.goals > 1 else metrics.min_distance
        )
        found["contact"] = None
        if episode.outcome == "collision":  # where contact is allowed, only a wall ends an episode
            found["contact"] = "hit_wall" if info.allow_contact else near.last_contact
        if "intrusion" in info.protocol:
            robot = scene.agents.filter(kind="robot")["agent"][0]
            found["path_intrusion"] = path_intrusion(scene, robot, **info.protocol["intrusion"])
        found["planning_ms"] = 1000 * float(np.median(np.asarray(planning_s)))
    return found


def _with_headings(
    metrics: NavigationMetrics, legs: list[Leg], episode: Episode, scene: Scene
) -> NavigationMetrics:
    """Correct the metrics for goals with a heading, which count as reached only when the episode says so."""
    success, straight = episode.outcome == "success", sum(leg.straight for leg in legs)
    return replace(
        metrics,
        success=success,
        timeout=episode.outcome == "timeout",
        goals_reached=len(legs) - (not success),
        time_to_goal=float(np.ptp(scene.tracks.filter(kind="robot")["time"].to_numpy())) if success else None,
        spl=success * (straight / max(straight, metrics.path_length) if straight else 1.0),
    )
