"""What a data set holds, and how several compare."""

from alongside.analysis.summary.datasets import Comparison, Dataset, Summary, compare_datasets, summarise

__all__ = ["Comparison", "Dataset", "Summary", "compare_datasets", "summarise"]
