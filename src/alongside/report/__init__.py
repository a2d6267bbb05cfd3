"""What a stored run, a sweep or a data set amounts to: tables, a page, and pictures."""

from typing import TYPE_CHECKING, Any

from alongside.extras import from_home

if TYPE_CHECKING:
    from alongside.report.comparison import compare as compare
    from alongside.report.comparison import score_episodes as score_episodes
    from alongside.report.dataset_page import write_dataset_report as write_dataset_report
    from alongside.report.dataset_summary import dataset_tables as dataset_tables
    from alongside.report.page import write_report as write_report
    from alongside.report.pictures import export_picture as export_picture
    from alongside.report.sweep_comparison import compare_cells as compare_cells
    from alongside.report.sweep_page import write_sweep_report as write_sweep_report

# Imported on first use, so that a command which only prints a table loads no kernel and no plotting.
_HOMES = {
    "compare": "comparison",
    "compare_cells": "sweep_comparison",
    "dataset_tables": "dataset_summary",
    "export_picture": "pictures",
    "score_episodes": "comparison",
    "write_dataset_report": "dataset_page",
    "write_report": "page",
    "write_sweep_report": "sweep_page",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    return from_home(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return __all__
