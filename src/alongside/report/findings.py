"""Who did best at what, and what is within the noise, in a few sentences."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from alongside.analysis.significance import ALPHA
from alongside.report.comparison import Summary, measures_of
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


class Standing(NamedTuple):
    """By one measure: who has the best mean, and how the others compare with the first of those."""

    leaders: list[str]
    value: float
    behind: list[str]  # significantly
    ahead: list[str]  # significantly, in the cases that both have; their means are of other cases
    level: list[str]
    untested: list[str]

    @property
    def has_rivals(self) -> bool:
        return bool(self.behind or self.ahead or self.level or self.untested)


def standing(
    scores: pl.DataFrame, summaries: Mapping[str, Summary], info: RunInfo, key: str
) -> Standing | None:
    """The leader is picked after the fact, so p is corrected for every pair and not only for its own."""
    measure = measures_of(info)[key]
    means = {name: one.estimates[key].value for name, one in summaries.items() if key in one.estimates}
    merits = {
        name: measure.better * round(mean, measure.digits) for name, mean in means.items() if mean is not None
    }
    if not merits:
        return None
    leaders = [name for name, merit in merits.items() if merit == max(merits.values())]
    found = Standing(leaders, means[leaders[0]] or 0.0, [], [], [], [])
    pairs = compare_pairs(scores, info, [key])
    if len(pairs) < (count := math.comb(len(summaries), 2)):  # too many for all to be compared: Bonferroni
        own = compare_pairs(scores, info, [key], against=leaders[0])
        pairs = [one._replace(p_holm=None if one.p is None else one.p * count) for one in own]
    for one in (one for one in pairs if leaders[0] in (one.first, one.second)):
        other, sign = (one.second, 1) if one.first == leaders[0] else (one.first, -1)
        if other in merits and other not in leaders:
            clear = found.behind if sign * measure.better * (one.estimate.value or 0) > 0 else found.ahead
            (found.untested if one.p_holm is None else clear if one.p_holm < ALPHA else found.level).append(
                other
            )
    return found


def findings(standings: Mapping[str, Standing], summaries: Mapping[str, Summary], info: RunInfo) -> list[str]:
    """Of one run or scenario."""
    if not (summaries and info.goals):
        return _unsteered(next(iter(summaries.values()))) if summaries else []
    success, time = standings.get("success"), standings.get("time_to_goal")
    near = standings.get("human_collisions") or standings.get("min_distance")
    said = []
    if success:
        own = summaries[success.leaders[0]]
        figure = f"{_successes(own):,} of {own.episodes:,} episode{'s' * (own.episodes > 1)}"
        said.append((success, "succeeded most often", "succeeded in", figure))
    if near and info.allow_contact:
        said.append((near, "touched people least", "touched people", f"{near.value:.2f} times per episode"))
    elif near:
        said.append(
            (near, "kept furthest from people", "kept a least distance of", f"{near.value:.2f} m on average")
        )
    if time:
        figure, own = f"{time.value:.1f} s on average", summaries[time.leaders[0]]
        # Ignoring people is quick whenever it works, so the time alone would mislead.
        if success and not {*time.leaders} <= {*success.leaders} and len(time.leaders) == 1:
            figure += f", but it failed in {own.episodes - _successes(own):,} of {own.episodes:,}"
        said.append((time, "arrived soonest", "arrived after", figure))
    return [_sentence(*one, len(summaries)) for one in said]


def standings_of(
    scores: pl.DataFrame, summaries: Mapping[str, Summary], info: RunInfo
) -> dict[str, Standing]:
    """By the measures that the sentences are about, as far as anyone has them."""
    keys = ("success", "human_collisions" if info.allow_contact else "min_distance", "time_to_goal")
    return {key: one for key in keys if info.goals and (one := standing(scores, summaries, info, key))}


def over_scenarios(scenarios: Mapping[str, Mapping[str, Standing]]) -> list[str]:
    """A sentence for each measure, from each scenario's standings."""
    sentences = []
    for key, title in TITLES.items():
        led = dict[str, list[str]]()
        for scenario, one in ((name, own[key]) for name, own in scenarios.items() if key in own):
            doubt = (
                "too few cases to test"
                if one.untested
                else "within the noise"
                if one.level + one.ahead
                else "clearly"
            )
            who = (
                f"{few(one.leaders)} ({doubt})"
                if one.has_rivals
                else "no difference"
                if one.leaders[1:]
                else f"only {few(one.leaders)}"
            )
            led.setdefault(who, []).append(scenario)
        parts = [f"{who} in {few(led[who])}" for who in sorted(led, key=lambda who: -len(led[who]))]
        parts[MOST_NAMED:] = ["see below for the rest"] * (len(parts) > MOST_NAMED)
        sentences += [f"{title}: {'; '.join(parts)}."] if parts else []
    return sentences[:3]


def few(names: list[str]) -> str:
    """A name with a comma, as a sweep's cells have, is put in quotes."""
    names, rest = [f"“{name}”" if "," in name else name for name in names], len(names) - MOST_NAMED + 1
    return listed(names if rest < 2 else [*names[: MOST_NAMED - 1], f"{rest} others"])


def _sentence(found: Standing, best: str, plain: str, figure: str, controllers: int) -> str:
    """`best` is said of leaders, and `plain` where nobody else has another figure."""
    who = few(found.leaders)
    if not found.has_rivals:
        everyone = {1: who, 2: "Both"}.get(controllers, f"All {controllers} controllers")
        return f"{everyone if len(found.leaders) == controllers else f'Only {who}'} {plain} {figure}."
    parts = {
        "clearly ahead of {}": found.behind,
        "within the noise of {}": found.level,
        "behind {} in the cases that both finished": found.ahead,
        "too few cases to test against {}": found.untested,
    }
    rest = controllers - len(found.leaders)
    named = {
        text: "the others" if len(names) == rest > 1 else few(names) for text, names in parts.items() if names
    }
    comparisons = ", and ".join(text.format(names) for text, names in named.items())
    return f"{who} {best} ({figure}): {comparisons}."


def _unsteered(summary: Summary) -> list[str]:
    people, near = (summary.estimates.get(key, (None,))[0] for key in ("people", "min_distance"))
    return [
        "No robot was steered, so there is nothing to compare.",
        f"Episodes: {summary.episodes:,}, with {people:.1f} people in each on average.",
        *([] if near is None else [f"The closest came within {near:.2f} m of the robot, on average."]),
    ]


def _successes(summary: Summary) -> int:
    return round((summary.estimates["success"].value or 0) * summary.episodes)
