"""A sweep's report. Its size goes by the number of cells, and not of episodes."""

from pathlib import Path
from typing import NamedTuple

from alongside.files.atomic import PathLike, new_file
from alongside.report import charts
from alongside.report.comparison import RATES, Measure, measures_of, method_of
from alongside.report.difference_tables import difference_table, tested_measures, tested_scores
from alongside.report.differences import compare_pairs
from alongside.report.explanations import explain
from alongside.report.failed_episodes import FailedEpisodes, failed_episodes
from alongside.report.findings import Standing, findings, over_scenarios, standings_of
from alongside.report.plotting import Figure
from alongside.report.ranking import MARKS, Cell, Ranked, ranked
from alongside.report.rendering import render
from alongside.report.sweep_comparison import CellSummary, compare_cells, foremost, shortfall
from alongside.report.tables import Table
from alongside.runs import Sweep
from alongside.runs.store import REPORT
from alongside.web.colours import COLOURS

Grid = tuple[list[str], list[list[str | Cell]]]  # a header, and a row for each controller


class Section(NamedTuple):
    """One scenario."""

    name: str
    description: str
    summary: list[str]
    standings: dict[str, Standing]
    table: Grid
    equal: list[Ranked]
    more: Grid | None
    method: str
    pairs: Table
    figures: list[Figure]
    failed: FailedEpisodes


def write_sweep_report(
    sweep: Sweep,
    path: PathLike | None = None,
    *,
    force: bool = False,
    scenarios: dict[str, list[CellSummary]] | None = None,
) -> Path:
    """Write the page, by default to report.html in the sweep. `scenarios` is `compare_cells`, if at hand."""
    path = sweep.path / REPORT if path is None else Path(path)
    with new_file(path, force=force) as scratch:
        scenarios = scenarios or compare_cells(sweep)
        sections = [_section(sweep, name, cells) for name, cells in scenarios.items()]
        standings = {one.name: one.standings for one in sections if one.standings}
        is_contest = len(standings) > 1 and any(len(cells) > 1 for cells in scenarios.values())
        page = render(
            "sweep.html",
            info=sweep.info,
            summary=over_scenarios(standings) if is_contest else _in_turn(sections),
            explanations=_explanations(sweep),
            shortfall=shortfall(scenarios),
            overview=_overview(scenarios),
            sections=sections,
            replays=[replay for one in sections for replay in one.failed.replays],
            colours=COLOURS,
            errors=sweep.failures(),
            error_count=sum(sweep.failed().values()),
        )
        scratch.write_text(page, encoding="utf-8")
    return path


def _in_turn(sections: list[Section]) -> list[str]:
    if len(sections) == 1:
        return sections[0].summary
    return [f"{one.name}: {one.summary[0]}" for one in sections if one.summary][:3]


def _explanations(sweep: Sweep) -> dict[str, str]:
    """Cells that differ only in their settings share a line."""
    cells = next(iter(sweep.scenarios.values()))
    lines = ((cell.controller.split(", ")[0], explain(one)) for cell in cells for one in cell.run.controllers)
    return {name: line for name, line in lines if line}


def _overview(scenarios: dict[str, list[CellSummary]]) -> Grid | None:
    """Success, for every controller in every scenario that steers a robot."""
    steered = {name: cells for name, cells in scenarios.items() if cells[0].cell.run.goals}
    if len(steered) < 2:
        return None
    columns = [
        _ranked(cells, {"success": RATES["success"]})[0]._replace(name=name)
        for name, cells in steered.items()
    ]
    return _grid(next(iter(steered.values())), columns)


def _section(sweep: Sweep, name: str, cells: list[CellSummary]) -> Section:
    run, scores = cells[0].cell.run, tested_scores(sweep, name)
    summaries = {one.cell.controller: one.summary for one in cells if one.summary.episodes}
    standings = standings_of(scores, summaries, run)
    first, measures = foremost(run), measures_of(run)
    columns, rest = _ranked(cells, first), {key: one for key, one in measures.items() if key not in first}
    tallies = Ranked("Episodes", [Cell(one.tally) for one in cells])
    means = (
        plot
        for key in first
        if key in tested_measures(run) and key not in RATES
        for plot in charts.means(summaries, key, first[key])
    )
    unfit = "".join(
        f" {one.cell.controller} does not fit: {one.cell.skipped}" for one in cells if one.cell.skipped
    )
    return Section(
        name,
        run.description,
        findings(standings, summaries, run),
        standings,
        _grid(cells, [tallies, *(one for one in columns if not one.is_equal)]),
        [one for one in columns if one.is_equal],
        _grid(cells, _ranked(cells, rest)) if rest else None,
        method_of(run) + f" {MARKS}" * bool(run.goals) + unfit,
        difference_table(compare_pairs(scores, run, tested_measures(run)), run),
        [*charts.outcomes(summaries, measures), *means] if len(summaries) > 1 else [],
        failed_episodes(sweep, name, scores),
    )


def _ranked(cells: list[CellSummary], measures: dict[str, Measure]) -> list[Ranked]:
    return ranked([one.summary for one in cells], measures)


def _grid(cells: list[CellSummary], columns: list[Ranked]) -> Grid:
    rows: list[list[str | Cell]] = [
        [one.cell.controller, *(column.cells[place] for column in columns)] for place, one in enumerate(cells)
    ]
    return ["", *(column.label for column in columns)], rows
