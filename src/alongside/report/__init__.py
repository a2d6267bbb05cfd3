"""Tables, HTML pages and pictures of runs, sweeps, tunings, data sets and studies."""

from typing import TYPE_CHECKING

from alongside.lazy import exports

if TYPE_CHECKING:
    from alongside.report.comparison import compare as compare
    from alongside.report.comparison import score_episodes as score_episodes
    from alongside.report.dataset_page import write_dataset_report as write_dataset_report
    from alongside.report.dataset_summary import dataset_tables as dataset_tables
    from alongside.report.differences import compare_pairs as compare_pairs
    from alongside.report.paper_tables import write_latex as write_latex
    from alongside.report.pictures import export_picture as export_picture
    from alongside.report.run_page import write_report as write_report
    from alongside.report.sweep_comparison import compare_cells as compare_cells
    from alongside.report.sweep_page import write_sweep_report as write_sweep_report
    from alongside.report.tuning_page import write_tuning_report as write_tuning_report

# Imported on first use, so that a command which only prints a table loads no kernel and no plotting.
_MODULES = {
    "comparison": "compare score_episodes",
    "dataset_page": "write_dataset_report",
    "dataset_summary": "dataset_tables",
    "differences": "compare_pairs",
    "run_page": "write_report",
    "paper_tables": "write_latex",
    "pictures": "export_picture",
    "sweep_comparison": "compare_cells",
    "sweep_page": "write_sweep_report",
    "tuning_page": "write_tuning_report",
}
__all__, __getattr__, __dir__ = exports(__name__, _MODULES)
