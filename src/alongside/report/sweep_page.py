"""A sweep's report. Its size grows with the number of cells, but not with the number of episodes."""

from pathlib import Path
from typing import NamedTuple

from alongside.files.atomic import PathLike, new_file
from alongside.report import charts
from alongside.report.comparison import RATES, Measure, measures_of, method_of
from alongside.report.difference_tables import difference_table, tested_measures, tested_scores
from alongside.report.differences import compare_pairs
from alongside.report.explanations import explain
from alongside.report.failed_episodes import FailedEpisodes, failed_episodes
from alongside.report.findings import Ranking, findings, over_scenarios, rankings_of
from alongside.report.plotting import Figure
from alongside.report.ranking import MARKS, MeasureRow, TableCell, measure_rows
from alongside.report.rendering import render
from alongside.report.sweep_comparison import CellSummary, compare_cells, main_measures, missing_episodes
from alongside.report.tables import Table
from alongside.runs import Sweep
from alongside.runs.store import REPORT
from alongside.web.colours import COLOURS

ControllerTable = tuple[list[str], list[list[str | TableCell]]]  # a header, and a row for each controller


class Section(NamedTuple):
    """The part of the page for one scenario."""

    name: str
    description: str
    summary: list[str]
    rankings: dict[str, Ranking]
    table: ControllerTable
    equal: list[MeasureRow]
    more: ControllerTable | None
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
    """Write the page, by default to report.html in the sweep. `scenarios` is from `compare_cells`."""
    path = sweep.path / REPORT if path is None else Path(path)
    with new_file(path, force=force) as scratch:
        scenarios = scenarios or compare_cells(sweep)
        sections = [_section(sweep, name, cells) for name, cells in scenarios.items()]
        rankings = {one.name: one.rankings for one in sections if one.rankings}
        has_comparisons = len(rankings) > 1 and any(len(cells) > 1 for cells in scenarios.values())
        page = render(
            "sweep.html",
            info=sweep.info,
            summary=over_scenarios(rankings) if has_comparisons else _first_sentences(sections),
            explanations=_explanations(sweep),
            shortfall=missing_episodes(scenarios),
            overview=_overview(scenarios),
            sections=sections,
            replays=[replay for one in sections for replay in one.failed.replays],
            colours=COLOURS,
            errors=sweep.failures(),
            error_count=sum(sweep.failed().values()),
        )
        scratch.write_text(page, encoding="utf-8")
    return path


def _first_sentences(sections: list[Section]) -> list[str]:
    if len(sections) == 1:
        return sections[0].summary
    return [f"{one.name}: {one.summary[0]}" for one in sections if one.summary][:3]


def _explanations(sweep: Sweep) -> dict[str, str]:
    """Cells that differ only in their settings share a line."""
    cells = next(iter(sweep.scenarios.values()))
    lines = ((cell.controller.split(", ")[0], explain(one)) for cell in cells for one in cell.run.controllers)
    return {name: line for name, line in lines if line}


def _overview(scenarios: dict[str, list[CellSummary]]) -> ControllerTable | None:
    """Success, for every controller in every scenario that steers a robot."""
    steered = {name: cells for name, cells in scenarios.items() if cells[0].cell.run.goals}
    if len(steered) < 2:
        return None
    columns = [
        _measure_rows(cells, {"success": RATES["success"]})[0]._replace(name=name)
        for name, cells in steered.items()
    ]
    return _controller_table(next(iter(steered.values())), columns)


def _section(sweep: Sweep, name: str, cells: list[CellSummary]) -> Section:
    run, scores = cells[0].cell.run, tested_scores(sweep, name)
    summaries = {one.cell.controller: one.summary for one in cells if one.summary.episodes}
    rankings = rankings_of(scores, summaries, run)
    first, measures = main_measures(run), measures_of(run)
    columns, rest = (
        _measure_rows(cells, first),
        {key: one for key, one in measures.items() if key not in first},
    )
    counts = MeasureRow("Episodes", [TableCell(one.episode_count) for one in cells])
    means = (
        plot
        for key in first
        if key in tested_measures(run) and key not in RATES
        for plot in charts.means(summaries, key, first[key])
    )
    skipped = "".join(
        f" {one.cell.controller} does not fit: {one.cell.skipped}" for one in cells if one.cell.skipped
    )
    return Section(
        name,
        run.description,
        findings(rankings, summaries, run),
        rankings,
        _controller_table(cells, [counts, *(one for one in columns if not one.is_equal)]),
        [one for one in columns if one.is_equal],
        _controller_table(cells, _measure_rows(cells, rest)) if rest else None,
        method_of(run) + f" {MARKS}" * bool(run.goals) + skipped,
        difference_table(compare_pairs(scores, run, tested_measures(run)), run),
        [*charts.outcomes(summaries, measures), *means] if len(summaries) > 1 else [],
        failed_episodes(sweep, name, scores),
    )


def _measure_rows(cells: list[CellSummary], measures: dict[str, Measure]) -> list[MeasureRow]:
    return measure_rows([one.summary for one in cells], measures)


def _controller_table(cells: list[CellSummary], columns: list[MeasureRow]) -> ControllerTable:
    rows: list[list[str | TableCell]] = [
        [one.cell.controller, *(column.cells[index] for column in columns)] for index, one in enumerate(cells)
    ]
    return ["", *(column.label for column in columns)], rows
