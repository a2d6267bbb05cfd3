"""Telling apart formats that have no header, by the values in their columns."""

from collections.abc import Callable, Mapping

import polars as pl

from alongside.files.columns import number_in
from alongside.files.header import Names
from alongside.files.source import Source


def has_columns(
    source: Source, names: Names, types: Mapping[str, pl.DataType], **tests: Callable[[float | None], bool]
) -> bool:
    """Whether its table has just these columns, and most sampled cells pass the test for theirs.

    A test gets None for text.
    """
    if (table := source.table) is None or not table.has_only(names, types):
        return False
    columns = table.in_order(names, types)
    for name, test in tests.items():
        cells = table.sampled(columns[name].position)
        if 2 * sum(test(number_in(cell)) for cell in cells) <= len(cells):
            return False
    return True


def between(low: float, high: float = float("inf")) -> Callable[[float | None], bool]:
    return lambda value: value is not None and low <= value <= high
