"""Every cell of a sweep, summarised and laid out as tables."""

from typing import NamedTuple

import polars as pl

from alongside.report.comparison import (
    AVERAGED,
    CONTACTS,
    ControllerSummary,
    Measure,
    compare,
    format_estimate,
    measures_of,
)
from alongside.runs import RunInfo, Sweep
from alongside.runs.sweeps.form import CellInfo

Row = list[str | tuple[str, str]]  # a label, then text or a value and its interval


class CellSummary(NamedTuple):
    cell: CellInfo
    summary: ControllerSummary
    failed: int  # episodes that raised

    @property
    def episode_count(self) -> str:
        if self.cell.skipped:
            return "does not fit"
        done, planned = self.summary.episodes, self.cell.planned
        return (
            f"{done:,}"
            + f" of {planned:,}" * (done < planned)
            + f", {self.failed:,} failed" * bool(self.failed)
        )

    def formatted(self, key: str, measure: Measure) -> tuple[str, str]:
        estimate = self.summary.estimates.get(key)
        value, interval = format_estimate(estimate, measure.digits) if estimate else ("–", "")
        return value, "" if key in (*CONTACTS, "timeout") else interval  # a terminal has no room for all


def compare_cells(sweep: Sweep) -> dict[str, list[CellSummary]]:
    """Each cell's estimates, by scenario. Only one cell's scores are in memory at a time."""
    failed = sweep.failed()
    return {
        scenario: [CellSummary(cell, _summary(sweep, cell), failed.get(cell.key, 0)) for cell in cells]
        for scenario, cells in sweep.scenarios.items()
    }


def missing_episodes(scenarios: dict[str, list[CellSummary]]) -> str:
    """A warning if the figures leave out episodes that raised or have not run. Otherwise it is empty."""
    cells = [one for cells in scenarios.values() for one in cells]
    planned, failed = sum(one.cell.planned for one in cells), sum(one.failed for one in cells)
    waiting = planned - failed - sum(one.summary.episodes for one in cells)
    parts = [f"{count:,} {what}" for count, what in ((failed, "failed"), (waiting, "yet to run")) if count]
    return f"Of {planned:,} episodes, the figures leave out {' and '.join(parts)}." if parts else ""


def cell_table(cells: list[CellSummary], measures: dict[str, Measure]) -> tuple[list[str], list[Row]]:
    """The header, and a row for each cell of one scenario."""
    rows: list[Row] = [
        [one.cell.controller, one.episode_count, *(one.formatted(*pair) for pair in measures.items())]
        for one in cells
    ]
    return ["", "Episodes", *(measure.label for measure in measures.values())], rows


def main_measures(info: RunInfo) -> dict[str, Measure]:
    """Success, the kinds of failure, the time and the distance."""
    measures = measures_of(info)
    hits = ("contacts_driving", "contacts_struck", "wall_collisions") if info.allow_contact else CONTACTS
    keys = ("success", *hits, "timeout", "time_to_goal", "min_distance") if info.goals else measures
    return {key: measures[key] for key in keys}


def _summary(sweep: Sweep, cell: CellInfo) -> ControllerSummary:
    keys = [key for key in AVERAGED if key in measures_of(cell.run)]
    rows = pl.concat(page.select("outcome", "contact", *keys) for page in sweep.pages(cell))
    return compare(rows.with_columns(controller=pl.lit(""))).get("", ControllerSummary(0, {}))
