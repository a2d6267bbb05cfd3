"""A study's results as a folder: a self-contained HTML page, and its tables as CSV and LaTeX."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from alongside.checks import check_choice
from alongside.files.atomic import PathLike, new_folder
from alongside.report.figure_files import FORMATS, save_figure
from alongside.report.latex import as_latex
from alongside.report.rendering import render
from alongside.report.study_charts import correlation_chart, score_chart
from alongside.report.study_summary import summary
from alongside.report.study_tables import comments_by_condition, study_tables
from alongside.report.tables import Table
from alongside.study import Analysis
from alongside.study.reading import METRICS
from alongside.study.writing import write_csv

VERSION = 1
RESULTS, REPORT = "results.json", "report.html"
RAW_TABLES = ("scores", "motion")  # tables that are data rather than results


def write_study_report(
    analysis: Analysis, folder: PathLike, *, figures: Collection[str] = (), force: bool = False
) -> Path:
    """Returns the page's path. Each chart is also written in the formats `figures`, "svg" or "pdf"."""
    for kind in figures:
        check_choice("The figures' format", kind, FORMATS)
    study, sections = analysis.study, study_tables(analysis)
    subscales = [key for one in study.instruments.values() for key in one.subscales]
    charts = {key: score_chart(analysis, key) for key in (*analysis.impressions, *METRICS)}
    charts = {key: chart for key, chart in charts.items() if chart["data"]}
    shown = {
        "Impressions": [chart for key, chart in charts.items() if key in subscales],
        "Motion": [chart for key, chart in charts.items() if key in METRICS],
        "Motion and impressions": [correlation_chart(analysis, adjusted) for adjusted in (False, True)],
    }
    with new_folder(folder, marker=RESULTS, force=force) as scratch:
        page = render(
            "study.html",
            analysis=analysis,
            file=study.schedule.file,
            sections={name: tables for name, tables in sections.items() if tables},
            figures={name: [one for one in some if one["data"]] for name, some in shown.items()},
            comments=list(comments_by_condition(analysis)),
            opened=[id for some in sections.values() for id, one in some.items() if _has_a_star(one)],
            summary=summary(analysis),
        )
        (scratch / REPORT).write_text(page, encoding="utf-8")
        for name, frame in analysis.tables.items():
            write_csv(frame, scratch / "csv" / f"{name}.csv", synthetic=study.synthetic)
        (scratch / "latex").mkdir()
        for name, table in (entry for tables in sections.values() for entry in tables.items()):
            (scratch / "latex" / f"{name}.tex").write_text(as_latex(table, name), encoding="utf-8")
        for key, chart in charts.items():
            save_figure(chart, [scratch / "figures" / f"{key}.{kind}" for kind in figures])
        (scratch / RESULTS).write_text(json.dumps(results_of(analysis), indent=2), encoding="utf-8")
    return Path(folder, REPORT)


def results_of(analysis: Analysis) -> dict[str, Any]:
    study = analysis.study
    about = {"version": VERSION, "title": study.schedule.file.title, "synthetic": study.synthetic}
    counts = {"participants": study.scores["participant"].n_unique(), "trials": len(analysis.rows("motion"))}
    tables = {name: analysis.rows(name) for name in analysis.tables if name not in RAW_TABLES}
    return about | counts | {"summary": summary(analysis), "notes": analysis.notes} | tables


def _has_a_star(table: Table) -> bool:
    return any(row[-1].endswith("*") for row in table.rows)
