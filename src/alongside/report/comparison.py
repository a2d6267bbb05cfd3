"""Scores of a stored run, by episode and by controller."""

from typing import NamedTuple

import polars as pl

from alongside.analysis import intervals
from alongside.analysis.intervals import Estimate
from alongside.report.tables import NONE
from alongside.runs import Episode, Run, RunInfo
from alongside.runs.scores import Score, score


class Measure(NamedTuple):
    label: str
    digits: int
    successes_only: bool = False  # a collision shortens an episode, and must not count as a quick one
    headline: bool = True  # in the main table, and not under "More metrics"
    better: int = -1  # 1 if more is better, and 0 if neither way is


RATES = {
    "success": Measure("Success", 3, better=1),
    "collision": Measure("Collision", 3),
    "timeout": Measure("Time-out", 3),
}
CONTACTS = {  # the kinds of collision
    "drove_into": Measure("Drove into someone", 3),
    "struck": Measure("Was struck", 3),
    "hit_wall": Measure("Hit a wall", 3),
}
MEANS = {
    "time_to_goal": Measure("Time to goal, s", 2, successes_only=True),
    "time_ratio": Measure("Time / straight line", 2, successes_only=True),
    "path_length": Measure("Path length, m", 2, successes_only=True),
    "min_distance": Measure("Minimum distance, m", 2, better=1),
    "space_intrusion": Measure("Time within 0.5 m, share", 2),
    "planning_ms": Measure("Planning time, ms", 3),
    "path_efficiency": Measure("Path efficiency", 3, successes_only=True, headline=False, better=1),
    "speed_mean": Measure("Speed, m/s", 2, headline=False, better=0),
    "acceleration_mean": Measure("Acceleration, m/s²", 2, headline=False),
    "jerk_mean": Measure("Jerk, m/s³", 2, headline=False),
    "stalled_time": Measure("Stalled time, s", 2, headline=False),
    "time_to_collision": Measure("Least time to collision, s", 2, headline=False, better=1),
}
COUNTS = {
    "goals_reached": Measure("Goals reached", 2, better=1),
    "human_collisions": Measure("Contacts with people", 2),
    "contacts_driving": Measure("Drove into someone, times", 2),
    "contacts_struck": Measure("Was struck, times", 2),
    "wall_collisions": Measure("Contacts with walls", 2),
    "people": Measure("People", 1, better=0),
}
LEGS = {
    "leg_efficiency": Measure("Path efficiency per leg", 3, better=1),  # of failed episodes too
    "leg_min_distance": Measure("Minimum distance per leg, m", 2, better=1),
}
INTRUSION = {"path_intrusion": Measure("Steps in someone's path, share", 3)}
AVERAGED = MEANS | COUNTS | LEGS | INTRUSION
FRACTIONS = ("space_intrusion", "path_intrusion", "path_efficiency", "leg_efficiency")  # from 0 to 1
MEASURES = RATES | MEANS
METHOD = "Means over episodes, with 95% intervals (Wilson's for rates, else Student's t)."
DISTANCES = " Minimum distance is between centres; the 0.5 m is between surfaces."


class ControllerSummary(NamedTuple):
    episodes: int
    estimates: dict[str, Estimate]
    cancelled: int = 0  # of the episodes; they count towards none of the rates


def score_episodes(run: Run) -> pl.DataFrame:
    """One row per episode: its outcome, its navigation metrics and its median planning time."""
    return pl.DataFrame([_score(run, episode) for episode in run.episodes], infer_schema_length=None)


def compare(scores: pl.DataFrame) -> dict[str, ControllerSummary]:
    """Summarise `score_episodes`, or any of its rows, by controller."""
    summaries = {}
    for (name,), rows in scores.group_by("controller", maintain_order=True):
        successes, estimates = rows.filter(pl.col("outcome") == "success"), {}
        if "finished" not in rows["outcome"]:
            estimates = {key: intervals.rate(len(rows.filter(outcome=key)), len(rows)) for key in RATES}
        if estimates and "contact" in rows.columns:
            kinds = rows.filter(outcome="collision")["contact"].to_list()
            for key in CONTACTS:  # unknown in a sweep that was scored before the kinds were told apart
                estimates[key] = intervals.rate(kinds.count(key), 0 if None in kinds else len(rows))
        for key, measure in AVERAGED.items():
            if key in rows.columns:
                within = intervals.SHARE if key in FRACTIONS else intervals.NOT_NEGATIVE
                estimates[key] = intervals.mean((successes if measure.successes_only else rows)[key], within)
        summaries[str(name)] = ControllerSummary(len(rows), estimates, len(rows.filter(outcome="cancelled")))
    return summaries


def measures_of(info: RunInfo) -> dict[str, Measure]:
    """The measures that apply to this kind of run, in the order of its table."""
    if not info.goals:
        keys = (
            ("people", "human_collisions", "min_distance", "space_intrusion") if info.robot else ("people",)
        )
        return {key: (COUNTS | MEANS)[key] for key in keys}
    kinds = {} if info.allow_contact else CONTACTS
    first = {key: RATES[key] for key in ("success", "collision")} | kinds | RATES
    rest = (INTRUSION if "intrusion" in info.protocol else {}) | MEANS
    if info.goals > 1:
        first["goals_reached"] = COUNTS["goals_reached"]._replace(label=f"Goals reached, of {info.goals}")
        first |= {"time_to_goal": rest.pop("time_to_goal")._replace(label="Time to last goal, s"), **LEGS}
        first |= {key: rest.pop(key)._replace(headline=True) for key in ("speed_mean", "acceleration_mean")}
        del rest["path_efficiency"]
        rest |= {key: rest[key]._replace(headline=False) for key in ("time_ratio", "path_length")}
    if info.allow_contact:
        first["collision"] = RATES["collision"]._replace(label="Stopped by a wall")
        first |= {
            key: COUNTS[key]
            for key in ("human_collisions", "contacts_driving", "contacts_struck", "wall_collisions")
        }
    return first | rest


def method_of(info: RunInfo) -> str:
    """The note under a table, which says how its figures were computed."""
    if info.robot is None:
        return METHOD
    counted = "Time to last goal counts" if info.goals > 1 else "Times and paths count"
    notes = f" {counted} successes only." + " A contact does not end an episode." * info.allow_contact
    if sensing := info.protocol.get("sensing"):
        notes += f" Sensing: {sensing['name']}."
    return METHOD + DISTANCES + notes * bool(info.goals)


def table_rows(
    summaries: dict[str, ControllerSummary], *, headline: bool, measures: dict[str, Measure] = MEASURES
) -> list[tuple[str, list[tuple[str, str]]]]:
    """For each measure, its label and every controller's value and interval, as text."""
    counts = [
        (str(one.episodes), f"({one.cancelled} cancelled)" * bool(one.cancelled))
        for one in summaries.values()
    ]
    rows = [("Episodes", counts)] if headline else []
    for key, measure in measures.items():
        if measure.headline == headline:
            rows.append(
                (
                    measure.label,
                    [format_estimate(one.estimates[key], measure.digits) for one in summaries.values()],
                )
            )
    return rows


def format_estimate(estimate: Estimate, digits: int, *, signed: bool = False) -> tuple[str, str]:
    """The value and its interval, as text."""
    (value, low, high), form = estimate, f"{'+' * signed}.{digits}f"
    interval = "" if low is None else f"[{low:{form}}, {high:{form}}]"
    return NONE if value is None else f"{value:{form}}", interval


def _score(run: Run, episode: Episode) -> Score:
    planning_s = run.cycles(episode, ["planning_s"]).to_series().to_numpy() if run.info.goals else ()
    names = {key: getattr(episode, key) for key in ("controller", "case", "outcome")}
    return names | score(run.info, episode, run.scene(episode), planning_s)
