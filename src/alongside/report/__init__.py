"""What a stored run amounts to: a comparison, a page, and pictures."""

from alongside.report.comparison import compare, score_episodes
from alongside.report.page import write_report
from alongside.report.pictures import export_picture

__all__ = ["compare", "export_picture", "score_episodes", "write_report"]
