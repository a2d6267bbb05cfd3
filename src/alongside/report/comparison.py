"""Scores of a stored run, by episode and by controller."""

import math
from dataclasses import asdict
from typing import NamedTuple

import polars as pl

from alongside.analysis import intervals
from alongside.analysis.intervals import Estimate
from alongside.analysis.navigation import Thresholds, navigation_metrics
from alongside.runs import Episode, Run


class Measure(NamedTuple):
    label: str
    digits: int
    successes_only: bool = False  # since an episode that ends early is short for the wrong reason
    headline: bool = True


RATES = {
    "success": Measure("Success", 3),
    "collision": Measure("Collision", 3),
    "timeout": Measure("Time-out", 3),
}
MEANS = {
    "time_to_goal": Measure("Time to goal, s", 2, successes_only=True),
    "time_ratio": Measure("Time / straight line", 2, successes_only=True),
    "path_length": Measure("Path length, m", 2, successes_only=True),
    "min_distance": Measure("Minimum distance, m", 2),
    "space_intrusion": Measure("Time within 0.5 m, share", 2),
    "planning_ms": Measure("Planning time, ms", 3),
    "path_efficiency": Measure("Path efficiency", 3, successes_only=True, headline=False),
    "speed_mean": Measure("Speed, m/s", 2, headline=False),
    "acceleration_mean": Measure("Acceleration, m/s²", 2, headline=False),
    "jerk_mean": Measure("Jerk, m/s³", 2, headline=False),
    "stalled_time": Measure("Stalled time, s", 2, headline=False),
    "time_to_collision": Measure("Least time to collision, s", 2, headline=False),
}
MEASURES = RATES | MEANS
METHOD = (
    "Means over episodes, with 95% intervals (Wilson's for rates, else Student's t). Times and paths count "
    "successes only. Minimum distance is between centres; the 0.5 m is between surfaces."
)


class Summary(NamedTuple):
    episodes: int
    estimates: dict[str, Estimate]


def score_episodes(run: Run) -> pl.DataFrame:
    """One row per episode: its outcome, its navigation metrics and its median planning time."""
    return pl.DataFrame([_score(run, episode) for episode in run.episodes], infer_schema_length=None)


def compare(scores: pl.DataFrame) -> dict[str, Summary]:
    """Summarise `score_episodes`, or any of its rows, by controller."""
    summaries = {}
    for (name,), rows in scores.group_by("controller", maintain_order=True):
        successes = rows.filter(pl.col("outcome") == "success")
        estimates = {
            key: intervals.rate(rows["outcome"].eq(key).arg_true().len(), len(rows)) for key in RATES
        }
        for key, measure in MEANS.items():
            estimates[key] = intervals.mean((successes if measure.successes_only else rows)[key])
        summaries[str(name)] = Summary(len(rows), estimates)
    return summaries


def table_rows(summaries: dict[str, Summary], *, headline: bool) -> list[tuple[str, list[tuple[str, str]]]]:
    """For each measure, its label and every controller's value and interval, as text."""
    rows = [("Episodes", [(str(summary.episodes), "") for summary in summaries.values()])] if headline else []
    for key, measure in MEASURES.items():
        if measure.headline == headline:
            rows.append(
                (measure.label, [_spell(one.estimates[key], measure.digits) for one in summaries.values()])
            )
    return rows


def _spell(estimate: Estimate, digits: int) -> tuple[str, str]:
    value, low, high = estimate
    interval = "" if low is None else f"[{max(low, 0):.{digits}f}, {high:.{digits}f}]"
    return "–" if value is None else f"{value:.{digits}f}", interval


def _score(run: Run, episode: Episode) -> dict[str, object]:
    limits = Thresholds(goal_tolerance=run.info.goal_tolerance, time_limit=episode.time_limit)
    metrics = navigation_metrics(run.scene(episode), thresholds=limits)
    cycles = run.cycles(episode, ["pose", "goal", "planning_s"])
    straight = math.dist(cycles["pose"][0][:2], cycles["goal"][0]) / run.info.robot.max_speed
    return {
        "controller": episode.controller,
        "case": episode.case,
        "outcome": episode.outcome,
        **asdict(metrics),
        "time_ratio": metrics.time_to_goal and metrics.time_to_goal / straight,
        "planning_ms": cycles.select(1000 * pl.col("planning_s").median()).item(),
    }
