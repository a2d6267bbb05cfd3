"""The report: one HTML file that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from alongside.files.atomic import PathLike, new_file
from alongside.report import charts
from alongside.report.comparison import compare, measures_of, method_of, score_episodes, table_rows
from alongside.report.packing import pack
from alongside.report.playback import key_of, play_back
from alongside.report.rendering import render
from alongside.runs import Run
from alongside.runs.store import REPORT
from alongside.web.colours import COLOURS

REPLAY_BYTES = 20_000_000  # of replays in one page, unless the user names the cases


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
        page = render(
            "report.html",
            info=run.info,
            names=list(summaries),
            headline=_flat(table_rows(summaries, headline=True, measures=measures)),
            more=_flat(table_rows(summaries, headline=False, measures=measures)),
            method=method_of(run.info),
            settings=_settings_rows(run),
            figures=charts.figures(scores, summaries, measures),
            replays=_replays(run, cases),
            case_count=len(run.cases),
            colours=COLOURS,
            key=key_of(run.info),
        )
        scratch.write_text(page, encoding="utf-8")
    return path


def most_telling(run: Run) -> list[str]:
    """The cases: first those where the controllers' outcomes differ, then those that all fail."""

    def rank(case: str) -> tuple[bool, bool]:
        outcomes = {episode.outcome for episode in run.episodes_of(case)}
        return len(outcomes) == 1, outcomes == {"success"}

    return sorted(run.cases, key=rank)


def _replays(run: Run, wanted: Sequence[str]) -> list[dict[str, Any]]:
    replays, size = [], 0
    for case in dict.fromkeys(wanted) or most_telling(run):
        outcomes = ", ".join(f"{episode.controller}: {episode.outcome}" for episode in run.episodes_of(case))
        packed = [pack(playback) for playback in play_back(run, case)]
        replays.append({"label": f"{case} ({outcomes})", "episodes": packed})
        size += sum(map(len, packed))
        if size > REPLAY_BYTES and not wanted:
            break
    return replays


def _flat(rows: list[tuple[str, list[tuple[str, str]]]]) -> list[list[object]]:
    return [[label, *cells] for label, cells in rows]


def _settings_rows(run: Run) -> list[list[str]]:
    settings = [controller.settings for controller in run.info.controllers]
    keys = dict.fromkeys(key for one in settings for key in one)
    return [[key, *(_spell(one.get(key, "")) for one in settings)] for key in keys]


def _spell(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
