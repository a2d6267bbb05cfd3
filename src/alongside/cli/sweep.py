"""`alongside sweep`."""

import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from alongside.cli.output import AsJson, late_progress, note, print_json, print_tables

if TYPE_CHECKING:
    from alongside.analysis.paired import Difference
    from alongside.report.sweep_comparison import CellSummary
    from alongside.runs import Sweep

FIGURES, TALLY = 130, 36  # characters for a row's figures, and for its count of episodes where cells differ

Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, as tcp://HOST:PORT.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where to store it.  [default: runs/NAME, beside FILE]")
]
Workers = Annotated[int | None, Option(metavar="N", help="Local processes.  [default: all cores]")]


def sweep(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A TOML file of scenarios, predictors, settings and seeds.")
    ],
    cluster: Cluster = None,
    out: Out = None,
    workers: Workers = None,
    force: Annotated[
        bool, Option("--force", help="Drop the stored episodes that FILE would no longer make.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run every combination in a file, and compare them. The same command resumes it."""
    from alongside.simulate.sweeps import FailedEpisodesError, run_sweep

    try:
        with redirect_stdout(sys.stderr), ExitStack() as stack:  # a controller may print
            stored = run_sweep(
                file,
                out,
                workers=workers,
                cluster=cluster,
                force=force,
                on_progress=late_progress("Running", stack),
                on_note=note,
            )
    except FailedEpisodesError as error:
        show_sweep(error.sweep, None, False, as_json)
        raise
    show_sweep(stored, None, False, as_json)


def show_sweep(stored: "Sweep", out: Path | None, force: bool, as_json: bool) -> None:
    """Print the comparison, and write the report."""
    from alongside.report import compare_cells, write_sweep_report
    from alongside.report.difference_tables import as_records, differences_in
    from alongside.runs.store import REPORT
    from alongside.runs.sweeps.form import RESULTS

    scenarios, page, results = compare_cells(stored), out or stored.path / REPORT, stored.path / RESULTS
    outdated = out is None and not results.exists()  # the sweep is unfinished, and may have gone on
    if out or force or outdated or not page.exists():
        write_sweep_report(stored, page, force=force or outdated, scenarios=scenarios)
    files = {"sweep": stored.path, "results": results if results.exists() else None, "report": page}
    differences = {name: differences_in(stored, name) for name in scenarios}
    if as_json:
        cells = [_as_json(one) for cells in scenarios.values() for one in cells]
        pairs = [{"scenario": name} | one for name, own in differences.items() for one in as_records(own)]
        failures = [one._asdict() for one in stored.failures()]
        print_json(files | {"cells": cells, "differences": pairs, "failures": failures})
    else:
        _print_cells(scenarios, differences, files)


def _print_cells(
    scenarios: dict[str, list["CellSummary"]],
    differences: dict[str, list["Difference"]],
    files: dict[str, Path | None],
) -> None:
    from rich.console import Console

    from alongside.report.comparison import method_of
    from alongside.report.difference_tables import difference_table
    from alongside.report.paper_tables import FAILURES
    from alongside.report.sweep_comparison import cell_table, main_measures, missing_episodes
    from alongside.report.tables import Table

    width = FIGURES + max(len(one.cell.controller) for cells in scenarios.values() for one in cells)
    console = Console()
    narrow = console.is_terminal and console.width < width
    tables, told = [], set[str]()
    for name, cells in scenarios.items():
        run, pairs = cells[0].cell.run, difference_table(differences[name], cells[0].cell.run)
        measures, own = main_measures(run), list[Table]()
        failures = {key: one for key, one in measures.items() if narrow and key in FAILURES}
        has_one_tally = len({one.episode_count for one in cells}) == 1
        title = name + f" (episodes per cell: {cells[0].episode_count})" * has_one_tally
        method = "The report has the intervals, as has a wider terminal." if narrow else method_of(run)
        for heading, some in {
            title: {k: m for k, m in measures.items() if k not in failures},
            "Failures": failures,
        }.items():
            header, rows = cell_table(cells, some)
            texts = [
                [one if isinstance(one, str) else " ".join(one[: 2 - narrow]) for one in row] for row in rows
            ]
            if has_one_tally or some is failures:
                header, *texts = ([label, *figures] for label, _, *figures in (header, *texts))
            own += [Table(heading, [one.replace(" ", "\n", narrow) for one in header], texts, method)] * bool(
                some
            )
        for table in (*own, *[pairs] * bool(pairs.rows)):
            tables.append(table._replace(note="" if table.note in told else table.note))
            told.add(table.note)
    if missing := missing_episodes(scenarios):
        tables.append(Table(missing, [], [], ""))
    print_tables(tables, width + TALLY, **files)


def _as_json(one: "CellSummary") -> dict[str, object]:
    cell = one.cell.model_dump(include={"scenario", "controller", "values", "planned", "skipped"})
    estimates = {key: estimate._asdict() for key, estimate in one.summary.estimates.items()}
    return cell | {"episodes": one.summary.episodes, "failed": one.failed} | estimates
