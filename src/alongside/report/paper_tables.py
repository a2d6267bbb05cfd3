"""The tables of a run or a sweep as a LaTeX file, for a paper."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from alongside.files.atomic import PathLike, new_file
from alongside.report.comparison import (
    CONTACTS,
    compare,
    format_estimate,
    measures_of,
    method_of,
    score_episodes,
)
from alongside.report.difference_tables import difference_table, tested_measures
from alongside.report.differences import compare_pairs
from alongside.report.latex import as_latex
from alongside.report.tables import Table
from alongside.runs import Run, RunInfo, Sweep

FAILURES = (*CONTACTS, "timeout", "contacts_driving", "contacts_struck", "wall_collisions")


def write_latex(
    source: Run | Sweep, path: PathLike, *, scenario: str | None = None, force: bool = False
) -> Path:
    """For each scenario, or a sweep's `scenario` alone: the results, the failures and the differences."""
    with new_file(path, force=force) as scratch:
        if isinstance(source, Run):
            tables = list(_tables(source.info.scenario, score_episodes(source), source.info))
        else:
            tables = [
                table
                for name in (source.scenarios if scenario is None else [scenario])
                for table in _tables(name, source.results(name), source.scenarios[name][0].run)
            ]
        texts = (as_latex(one, re.sub(r"[^a-z0-9.]+", "-", one.title.lower())) for one in tables if one.rows)
        scratch.write_text("\n".join(texts), encoding="utf-8")
    return Path(path)


def _tables(name: str, scores: pl.DataFrame, info: RunInfo) -> Iterator[Table]:
    """Several narrow tables, since one with every interval would not fit a page."""
    measures, summaries, tested = measures_of(info), compare(scores), tested_measures(info)
    parts = {"results": list(tested or measures), "failures": [key for key in FAILURES if key in measures]}
    for part, keys in parts.items():
        rows = [
            [
                label,
                str(one.episodes),
                *(" ".join(format_estimate(one.estimates[key], measures[key].digits)) for key in keys),
            ]
            for label, one in summaries.items()
            if keys
        ]
        header = ["", "Episodes", *(measures[key].label for key in keys)]
        yield Table(f"{name}: {part}", header, rows, method_of(info))
    yield difference_table(compare_pairs(scores, info, tested), info, f"{name}: differences")
