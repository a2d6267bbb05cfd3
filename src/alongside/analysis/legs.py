"""A track cut into legs, one for each goal, and the navigation metrics that depend on goals."""

import math
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from alongside.analysis.thresholds import Thresholds
from alongside.analysis.travel import Travel
from alongside.world.arrays import Floats
from alongside.world.timeline import EPSILON

NAMES = ("success", "timeout", "goals_reached", "time_to_goal", "spl", "progress_failures")


class Leg(NamedTuple):
    """From the first point with this goal to the arrival, or else to the first point with another goal."""

    goal: list[float]
    reached: bool
    rows: slice  # of the track
    elapsed: Floats  # s from the track's first point
    positions: Floats  # without their noise

    @property
    def length(self) -> float:
        """The path length in metres. A gap counts as a straight line, or it would act as a short cut."""
        return float(np.linalg.norm(np.diff(self.positions, axis=0), axis=1).sum())

    @property
    def straight(self) -> float:
        return math.dist(self.positions[0], self.goal)


def legs_of(travel: Travel, goal: list[float] | None, limits: Thresholds) -> list[Leg]:
    """Cut the track where its `goal_x` and `goal_y` change. Without them, it is one leg to `goal`."""
    track, elapsed = travel.points, travel.times - travel.times[0]
    starts = [] if goal is None else [(0, len(track), goal)]
    if {"goal_x", "goal_y"} <= set(track.columns):
        runs = track.select(pl.struct("goal_x", "goal_y").rle().struct.unnest()).unnest("value")
        logged = runs.select(
            pl.col("len").cum_sum() - pl.col("len"), pl.col("len").alias("count"), "goal_x", "goal_y"
        )
        starts = [(first, count, xy) for first, count, *xy in logged.drop_nulls().iter_rows()] or starts
    legs = []
    for first, count, target in starts:
        rows = slice(first, first + count + 1)
        near = np.linalg.norm(travel.recorded[rows] - target, axis=1) <= limits.goal_tolerance
        there = near & (elapsed[rows] <= _time_limit(limits) + EPSILON)
        if there.any():
            rows = slice(first, first + int(there.argmax()) + 1)
        legs.append(Leg(target, bool(there.any()), rows, elapsed[rows], travel.positions[rows]))
    return legs


def goal_metrics(legs: list[Leg], last_goal: list[float] | None, limits: Thresholds) -> dict[str, Any]:
    """The metrics in NAMES, all None without a goal. SPL is success weighted by path length."""
    if not legs:
        return dict.fromkeys(NAMES)
    reached, end = sum(leg.reached for leg in legs), float(legs[-1].elapsed[-1])
    success = reached == len(legs) and last_goal in (None, legs[-1].goal)
    straight, length = sum(leg.straight for leg in legs), sum(leg.length for leg in legs)
    return {
        "success": success,
        "timeout": not success and end >= _time_limit(limits) - EPSILON,
        "goals_reached": reached,
        "time_to_goal": end if success else None,
        "spl": success * (straight / max(straight, length) if straight else 1.0),
        "progress_failures": sum(_progress_failures(leg, limits) for leg in legs),
    }


def leg_min_distance(legs: list[Leg], distances: Floats) -> float | None:
    """The mean, over the legs with a person in view, of the least of the track's `distances` to people."""
    closest = [least for leg in legs if math.isfinite(least := float(distances[leg.rows].min()))]
    return sum(closest) / len(closest) if closest else None


def _time_limit(limits: Thresholds) -> float:
    return math.inf if limits.time_limit is None else limits.time_limit


def _progress_failures(leg: Leg, limits: Thresholds) -> int:
    """How often `progress_period` passes without the agent getting `progress` nearer to its goal."""
    remaining = np.linalg.norm(leg.positions - leg.goal, axis=1)
    failures, since, best = 0, leg.elapsed[0], remaining[0]
    for time, distance in zip(leg.elapsed.tolist(), remaining.tolist(), strict=True):
        stuck = time - since >= limits.progress_period - EPSILON
        if (advanced := distance <= best - limits.progress) or stuck:
            failures, since, best = failures + (not advanced), time, distance
    return failures
