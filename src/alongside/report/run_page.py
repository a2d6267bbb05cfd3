"""A run's report: one self-contained HTML file."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from alongside.files.atomic import PathLike, new_file
from alongside.report import charts
from alongside.report.comparison import compare, measures_of, method_of, score_episodes, table_rows
from alongside.report.difference_tables import difference_table, tested_measures
from alongside.report.differences import compare_pairs
from alongside.report.explanations import explain
from alongside.report.findings import findings, rankings_of
from alongside.report.ranking import MARKS, MeasureRow, measure_rows
from alongside.report.rendering import render
from alongside.report.replays import cases_by_interest, replay_of, within_size_limit
from alongside.runs import Run
from alongside.runs.store import REPORT
from alongside.web.colours import COLOURS


def write_report(
    run: Run,
    path: PathLike | None = None,
    *,
    cases: Sequence[str] = (),
    force: bool = False,
    scores: pl.DataFrame | None = None,
) -> Path:
    """Write the page, by default to report.html in the run. Pass `scores` if they are computed already."""
    path = run.path / REPORT if path is None else Path(path)
    with new_file(path, force=force) as scratch:
        scores = score_episodes(run) if scores is None else scores
        summaries, measures = compare(scores), measures_of(run.info)
        headline, more = (
            measure_rows(
                [*summaries.values()], {key: one for key, one in measures.items() if one.headline == wanted}
            )
            for wanted in (True, False)
        )
        ((label, counts),) = table_rows(summaries, headline=True, measures={})
        replays = (replay_of(run, case) for case in dict.fromkeys(cases) or cases_by_interest(run))
        page = render(
            "run.html",
            info=run.info,
            names=list(summaries),
            summary=findings(rankings_of(scores, summaries, run.info), summaries, run.info),
            explanations={one.name: line for one in run.info.controllers if (line := explain(one))},
            headline=[[label, *counts], *_flat(row for row in headline if not row.is_equal)],
            equal=_flat(row for row in headline if row.is_equal),
            equal_names=[row.name for row in headline if row.is_equal],
            more=_flat(more),
            method=method_of(run.info) + f" {MARKS}" * bool(run.info.goals),
            pairs=difference_table(compare_pairs(scores, run.info, tested_measures(run.info)), run.info),
            settings=_settings_rows(run),
            figures=charts.figures(scores, summaries, measures),
            replays=list(replays) if cases else within_size_limit(replays),
            case_count=len(run.cases),
            colours=COLOURS,
        )
        scratch.write_text(page, encoding="utf-8")
    return path


def _flat(rows: Iterable[MeasureRow]) -> list[list[object]]:
    return [[row.label, *row.cells] for row in rows]


def _settings_rows(run: Run) -> list[list[str]]:
    settings = [controller.settings for controller in run.info.controllers]
    keys = dict.fromkeys(key for one in settings for key in one)
    return [[key, *(_format(one.get(key, "")) for one in settings)] for key in keys]


def _format(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
