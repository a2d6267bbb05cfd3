"""What a stored run or a data set amounts to: tables, a page, and pictures."""

from alongside.report.comparison import compare, score_episodes
from alongside.report.dataset_page import write_dataset_report
from alongside.report.page import write_report
from alongside.report.pictures import export_picture
from alongside.report.tables import dataset_tables

__all__ = [
    "compare",
    "dataset_tables",
    "export_picture",
    "score_episodes",
    "write_dataset_report",
    "write_report",
]
