"""A header between spaces that may not stand above its columns."""

import polars as pl

from alongside.errors import AlongsideError
from alongside.files.columns import number_in
from alongside.files.table import Table
from alongside.formats.common.rows import UNITS
from alongside.formats.readers.own_columns import Found

TALLEST, HEIGHT_RANGE = 2.3, 0.5  # m


def refuse_shifted_header(
    table: Table, found: dict[str, Found], header: list[str], y: pl.Series, unit: str
) -> None:
    """Between spaces, a name of two words passes for two names, and hides a last column that has none.

    Then a name before x has no meaning, the true x stands left of ours, and our y is a height.
    """
    x_place, used = found["x"].position, {one.position for one in found.values()}
    unused = [name for place, name in enumerate(header[:x_place]) if place not in used]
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
    if is_height and any((number_in(cell) or 0) % 1 for cell in table.sampled(x_place - 1)):
        raise AlongsideError(
            f"{table.path}: its y looks like a height, so {unused[-1]!r} may be half of a name, and the last "
            "column may have none. Name every column, and put quotes around each name."
        )
