"""A report's opening sentences: which controller did best by each measure, and whether significantly."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from alongside.analysis.significance import ALPHA
from alongside.report.comparison import ControllerSummary, measures_of
from alongside.report.differences import compare_pairs
from alongside.report.tables import listed
from alongside.runs import RunInfo

MOST_NAMED = 4
TITLES = {
    "success": "Most often successful",
    "min_distance": "Furthest from people",
    "human_collisions": "Fewest contacts",
    "time_to_goal": "Quickest, counting only successes",
}


class Ranking(NamedTuple):
    """The controllers with the best mean of one measure, and how each other one compares with the first."""

    leaders: list[str]
    value: float
    behind: list[str]  # significantly worse
    ahead: list[str]  # significantly better in the cases that both finished, despite a worse mean
    within_noise: list[str]
    untested: list[str]

    @property
    def has_others(self) -> bool:
        return bool(self.behind or self.ahead or self.within_noise or self.untested)


def rank_by(
    scores: pl.DataFrame, summaries: Mapping[str, ControllerSummary], info: RunInfo, key: str
) -> Ranking | None:
    """Rank the controllers by the measure `key`. None if none has a value.

    The leader is chosen from the data, so p is corrected for all pairs, and not only for the leader's.
    """
    measure = measures_of(info)[key]
    means = {name: one.estimates[key].value for name, one in summaries.items() if key in one.estimates}
    signed_means = {
        name: measure.better * round(mean, measure.digits) for name, mean in means.items() if mean is not None
    }
    if not signed_means:
        return None
    leaders = [
        name for name, signed_mean in signed_means.items() if signed_mean == max(signed_means.values())
    ]
    found = Ranking(leaders, means[leaders[0]] or 0.0, [], [], [], [])
    pairs = compare_pairs(scores, info, [key])
    if len(pairs) < (count := math.comb(len(summaries), 2)):  # too many for all to be compared: Bonferroni
        own = compare_pairs(scores, info, [key], against=leaders[0])
        pairs = [one._replace(p_holm=None if one.p is None else one.p * count) for one in own]
    for one in (one for one in pairs if leaders[0] in (one.first, one.second)):
        other, sign = (one.second, 1) if one.first == leaders[0] else (one.first, -1)
        if other in signed_means and other not in leaders:
            if one.p_holm is None:
                found.untested.append(other)
            elif one.p_holm >= ALPHA:
                found.within_noise.append(other)
            elif sign * measure.better * (one.estimate.value or 0) > 0:
                found.behind.append(other)
            else:
                found.ahead.append(other)
    return found


def findings(
    rankings: Mapping[str, Ranking], summaries: Mapping[str, ControllerSummary], info: RunInfo
) -> list[str]:
    """The opening sentences for one run, or for one scenario of a sweep."""
    if not (summaries and info.goals):
        return _unsteered(next(iter(summaries.values()))) if summaries else []
    success, time = rankings.get("success"), rankings.get("time_to_goal")
    near = rankings.get("human_collisions") or rankings.get("min_distance")
    claims = []
    if success:
        own = summaries[success.leaders[0]]
        figure = f"{_successes(own):,} of {own.episodes:,} episode{'s' * (own.episodes > 1)}"
        claims.append((success, "succeeded most often", "succeeded in", figure))
    if near and info.allow_contact:
        claims.append((near, "touched people least", "touched people", f"{near.value:.2f} times per episode"))
    elif near:
        claims.append(
            (near, "kept furthest from people", "kept a least distance of", f"{near.value:.2f} m on average")
        )
    if time:
        figure, own = f"{time.value:.1f} s on average", summaries[time.leaders[0]]
        # Ignoring people is quick whenever it works, so the time alone would mislead.
        if success and not {*time.leaders} <= {*success.leaders} and len(time.leaders) == 1:
            figure += f", but it failed in {own.episodes - _successes(own):,} of {own.episodes:,}"
        claims.append((time, "arrived soonest", "arrived after", figure))
    return [_sentence(*one, len(summaries)) for one in claims]


def rankings_of(
    scores: pl.DataFrame, summaries: Mapping[str, ControllerSummary], info: RunInfo
) -> dict[str, Ranking]:
    """A ranking by each measure that the opening sentences mention, if any controller has a value."""
    keys = ("success", "human_collisions" if info.allow_contact else "min_distance", "time_to_goal")
    return {key: one for key in keys if info.goals and (one := rank_by(scores, summaries, info, key))}


def over_scenarios(scenarios: Mapping[str, Mapping[str, Ranking]]) -> list[str]:
    """A sentence for each measure, from each scenario's rankings."""
    sentences = []
    for key, title in TITLES.items():
        scenarios_by_leader = dict[str, list[str]]()
        for scenario, one in ((name, own[key]) for name, own in scenarios.items() if key in own):
            scenarios_by_leader.setdefault(_leaders_text(one), []).append(scenario)
        parts = [
            f"{who} in {_short_list(scenarios_by_leader[who])}"
            for who in sorted(scenarios_by_leader, key=lambda who: -len(scenarios_by_leader[who]))
        ]
        parts[MOST_NAMED:] = ["see below for the rest"] * (len(parts) > MOST_NAMED)
        sentences += [f"{title}: {'; '.join(parts)}."] if parts else []
    return sentences


def _leaders_text(ranking: Ranking) -> str:
    who = _short_list(ranking.leaders)
    if not ranking.has_others:
        return "no difference" if ranking.leaders[1:] else f"only {who}"
    if ranking.untested:
        return f"{who} (too few cases to test)"
    return f"{who} (within the noise)" if ranking.within_noise or ranking.ahead else f"{who} (clearly)"


def _short_list(names: list[str]) -> str:
    """The first few names, as text. One that contains a comma, such as a sweep's cell, is put in quotes."""
    names, rest = [f"“{name}”" if "," in name else name for name in names], len(names) - MOST_NAMED + 1
    return listed(names if rest < 2 else [*names[: MOST_NAMED - 1], f"{rest} others"])


def _sentence(found: Ranking, best: str, plain: str, figure: str, controllers: int) -> str:
    """`best` is the verb phrase for a leader. `plain` is used when no controller has a different figure."""
    who = _short_list(found.leaders)
    if not found.has_others:
        everyone = {1: who, 2: "Both"}.get(controllers, f"All {controllers} controllers")
        return f"{everyone if len(found.leaders) == controllers else f'Only {who}'} {plain} {figure}."
    parts = {
        "clearly ahead of {}": found.behind,
        "within the noise of {}": found.within_noise,
        "behind {} in the cases that both finished": found.ahead,
        "too few cases to test against {}": found.untested,
    }
    rest = controllers - len(found.leaders)
    named = {
        text: "the others" if len(names) == rest > 1 else _short_list(names)
        for text, names in parts.items()
        if names
    }
    comparisons = ", and ".join(text.format(names) for text, names in named.items())
    return f"{who} {best} ({figure}): {comparisons}."


def _unsteered(summary: ControllerSummary) -> list[str]:
    people, near = (summary.estimates.get(key, (None,))[0] for key in ("people", "min_distance"))
    return [
        "No robot was steered, so there is nothing to compare.",
        f"Episodes: {summary.episodes:,}, with {people:.1f} people in each on average.",
        *([] if near is None else [f"The closest came within {near:.2f} m of the robot, on average."]),
    ]


def _successes(summary: ControllerSummary) -> int:
    return round((summary.estimates["success"].value or 0) * summary.episodes)
