"""A tuning's result as tables, for the terminal and the page alike."""

from typing import Any

from alongside.analysis.intervals import Estimate
from alongside.report.comparison import format_estimate
from alongside.report.tables import Table, number
from alongside.simulate.tuning.results import HeldOutTest, Trial, Tuning
from alongside.simulate.tuning.space import Range

LABELS = {
    "success": "Success",
    "drove_into": "Drove into someone",
    "hit_wall": "Hit a wall",
    "struck": "Was struck",
    "timeout": "Time-out",
    "risk": "Risk",
    "time_ratio": "Time / straight line",
}
METHOD = (
    "Shares of episodes and means, with 95% intervals (Wilson's for shares, else Student's t). "
    "The change is paired by case. Time counts successes only, and its change the cases where both succeed."
)


def settings_table(tuning: Tuning) -> Table:
    info, chosen = tuning.info, tuning.chosen()
    rows = [
        [name, _searched(values), as_typed(info.start[name]), as_typed(chosen.values[name])]
        for name, values in info.space.items()
    ]
    count, cases = len(tuning.trials()), sum(map(len, info.tuning.values()))
    note = f"Of {count:,} trials on the same {cases:,} cases, trial {chosen.number} had the least cost."
    if count < info.planned:
        note += f" The tuning is unfinished: {info.planned:,} trials are planned."
    return Table("Settings", ["", "Searched", "Start", "Chosen"], rows, note)


def comparison_table(comparison: HeldOutTest, scenario: str = "") -> Table:
    rows = [
        [
            label,
            *(_text(one[key]) for one in (comparison.start, comparison.chosen)),
            _text(comparison.change[key], signed=True) if key in comparison.change else "",
        ]
        for key, label in LABELS.items()
    ]
    title = f"{scenario or 'Test'}: {comparison.episodes:,} episodes each, none of them used in the search"
    return Table(title, ["", "Start", "Chosen", "Change"], rows, METHOD)


def verdict(tuning: Tuning, comparison: HeldOutTest | None) -> str:
    """One sentence on the held-out test. On the tuning cases, the best of many trials always looks good."""
    if tuning.chosen().number == 0:
        return "No trial did better than the starting settings, so they are the chosen ones."
    if comparison is None:
        return "The chosen settings have not been tested yet. Resume the tuning."
    risk = _direction(comparison.change["risk"], "safer", "less safe", "not clearly different in safety")
    time = _direction(comparison.change["time_ratio"], "quicker", "slower", "not clearly different in time")
    return f"Tested against the starting settings, the chosen ones are {risk}, and {time}."


def trials_table(title: str, trials: list[Trial]) -> Table:
    rows = [
        [
            str(one.number),
            *(number(value, 3) for value in (one.cost, one.risk, one.time_ratio)),
            *map(as_typed, (one.values[name] for name in trials[0].values)),
        ]
        for one in trials
    ]
    names = list(trials[0].values) if trials else []
    return Table(title, ["Trial", "Cost", "Risk", "Time", *names], rows, "")


def as_typed(value: Any) -> str:
    """A setting's value, written as `--set` takes it."""
    return f"{value:.10g}" if isinstance(value, float) else str(value).lower()


def _searched(values: Range | list[Any]) -> str:
    if isinstance(values, Range):
        return f"{as_typed(values.low)} to {as_typed(values.high)}" + " (log)" * values.log
    return ", ".join(map(as_typed, values))


def _text(estimate: Estimate, signed: bool = False) -> str:
    return " ".join(format_estimate(estimate, 3, signed=signed)).strip()


def _direction(change: Estimate, down: str, up: str, unclear: str) -> str:
    if change.low is None or change.high is None:
        return unclear
    return down if change.high < 0 else up if change.low > 0 else unclear
