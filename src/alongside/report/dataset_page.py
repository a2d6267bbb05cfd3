"""The report on data sets: one self-contained HTML file."""

from collections.abc import Mapping
from pathlib import Path

from alongside.analysis.summary.datasets import Comparison, Dataset, compare_datasets, named_scenes
from alongside.checks import check_count
from alongside.errors import AlongsideError
from alongside.files.atomic import PathLike, new_file
from alongside.report.dataset_charts import people_figures, robot_figures
from alongside.report.dataset_findings import dataset_findings
from alongside.report.dataset_summary import dataset_tables
from alongside.report.excerpts import LONGEST
from alongside.report.learned_flow import flow_plots
from alongside.report.rendering import render
from alongside.report.track_plots import MOST_SCENES, MOST_TRACKS, track_plots


def write_dataset_report(
    datasets: Mapping[str, Dataset],
    path: PathLike,
    *,
    force: bool = False,
    comparison: Comparison | None = None,
    seed: int = 0,
) -> Path:
    """Write the page. Pass `comparison` if it is computed already; `seed` picks the tracks that are drawn."""
    check_count("seed", seed, 0, 2**63)
    with new_file(path, force=force) as scratch:
        comparison = comparison or compare_datasets(datasets)
        summaries = comparison.summaries
        if summaries.keys() != datasets.keys():
            raise AlongsideError(
                "comparison is of other data sets. Pass compare_datasets(datasets), or none."
            )
        page = render(
            "datasets.html",
            summaries=summaries,
            summary=dataset_findings(comparison),
            tables=dataset_tables(comparison),
            people=people_figures(summaries),
            robots={name: robot_figures(summary.robot_motion) for name, summary in summaries.items()},
            tracks={name: track_plots(named_scenes(scenes), seed) for name, scenes in datasets.items()},
            flows={name: flow_plots(named_scenes(scenes)) for name, scenes in datasets.items()},
            sample={"seed": seed, "scenes": MOST_SCENES, "tracks": MOST_TRACKS, "seconds": LONGEST},
        )
        scratch.write_text(page, encoding="utf-8")
    return Path(path)
