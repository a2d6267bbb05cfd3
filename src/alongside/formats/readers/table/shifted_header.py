"""Detecting a space-separated header whose names are shifted against the columns."""

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import number_in
from alongside.files.table import Table
from alongside.formats.common.rows import UNITS
from alongside.formats.readers.table.columns import FoundColumn

TALLEST, HEIGHT_RANGE = 2.3, 0.5  # m


def refuse_shifted_header(
    table: Table, found: dict[str, FoundColumn], header: list[str], y: pl.Series, unit: str
) -> None:
    """Refuse a header that seems to have a two-word name, and no name for the last column.

    With spaces as separators, the counts of names and columns then match, but x and y are read one column too
    far right. The signs are an unknown name before x, fractions in the column before x, and a y like a
    height.
    """
    x_index, used = found["x"].position, {one.position for one in found.values()}
    unused = [name for index, name in enumerate(header[:x_index]) if index not in used]
    if (
        not unused
        or not y.count()
        or any(mark in table.above[table.headers.index(header)] for mark in ',;|\t"')
    ):
        return
    low, high = ((y.quantile(share) or 0) * UNITS[unit] for share in (0.02, 0.98))
    is_height = (
        low >= 0 and high <= min(TALLEST, low + HEIGHT_RANGE) and found["y"].position == len(header) - 1
    )
    if is_height and any((number_in(cell) or 0) % 1 for cell in table.sampled(x_index - 1)):
        raise AlongsideError(
            f"{table.path}: its y looks like a height, so {unused[-1]!r} may be half of a name, and the last "
            "column may have none. Name every column, and put quotes around each name."
        )
