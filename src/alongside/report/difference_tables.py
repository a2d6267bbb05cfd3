"""Paired differences as a table of text, for the terminal and LaTeX alike."""

from collections.abc import Iterable, Sequence

import polars as pl

from alongside.analysis.paired import Difference
from alongside.report.comparison import Measure, format_estimate, measures_of
from alongside.report.differences import compare_pairs
from alongside.report.tables import NONE, Table, p_value
from alongside.runs import RunInfo, Sweep

METHOD = (
    "Paired by case, with 95% intervals. p is McNemar's for rates and else the paired t test's, with Holm's "
    "correction over each column. * marks p < 0.05. Times count the cases in which both succeed."
)


def tested_measures(info: RunInfo) -> dict[str, Measure]:
    """The three measures whose differences are printed: success, time, and distance or contacts."""
    measures, third = measures_of(info), "human_collisions" if info.allow_contact else "min_distance"
    return {key: measures[key] for key in ("success", "time_to_goal", third) if info.goals}


def tested_scores(sweep: Sweep, scenario: str) -> pl.DataFrame:
    """One scenario's episodes, with only their outcomes and the columns of `tested_measures`."""
    cells = sweep.scenarios[scenario]
    columns = ["case", "outcome", "contact", *list(tested_measures(cells[0].run))[1:]]
    return pl.concat(
        page.select(columns, controller=pl.lit(one.controller)) for one in cells for page in sweep.pages(one)
    )


def differences_in(sweep: Sweep, scenario: str) -> list[Difference]:
    info = sweep.scenarios[scenario][0].run
    return compare_pairs(tested_scores(sweep, scenario), info, tested_measures(info))


def difference_table(differences: Sequence[Difference], info: RunInfo, title: str = "Differences") -> Table:
    """A row for each pair of controllers, and a column for each of `tested_measures`."""
    measures, rows = tested_measures(info), dict[tuple[str, str], list[str]]()
    shown = [one for key in measures for one in differences if one.measure == key]
    for one in shown:
        row = rows.setdefault((one.first, one.second), [f"{one.first} − {one.second}"])
        row += _format(one, measures[one.measure].digits)
    header = [text for measure in measures.values() for text in (measure.label, "p")]
    clusters = max((one.clusters or 0 for one in shown), default=0)
    note = {
        0: "",
        1: " The cases of one recording share people, so intervals and p need two recordings or more.",
    }
    clustered = note.get(
        clusters, f" Intervals and p are clustered by recording, of which there are {clusters}."
    )
    return Table(title, ["", *header], list(rows.values()), METHOD + clustered)


def as_records(differences: Iterable[Difference]) -> list[dict[str, object]]:
    """The differences as plain dictionaries, for JSON."""
    return [
        {key: value for key, value in one._asdict().items() if key != "estimate"} | one.estimate._asdict()
        for one in differences
    ]


def _format(difference: Difference, digits: int) -> list[str]:
    p = difference.p_holm
    return [
        " ".join(format_estimate(difference.estimate, digits, signed=True)).strip(),
        NONE if p is None else p_value(p) + "*" * difference.significant,
    ]
