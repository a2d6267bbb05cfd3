"""The distinct values of a column, such as the ids in a table of tracks."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

FEW = 3000  # rows, up to which plain Python is faster than Polars, which must first plan its query


def distinct(column: pl.Series) -> list[Any]:
    """In the order of their first rows. Null counts as a value."""
    if len(column) > FEW:
        column = column.rle().struct.field("value").unique(maintain_order=True)
    return list(dict.fromkeys(column.to_list()))


def factorised(ids: pl.Series) -> tuple[pl.Series, NDArray[np.int32]]:
    """The distinct ids, and for each row the index of its id among them. No id may be null."""
    if len(ids) <= FEW and not ids.dtype.is_float():  # Python takes each NaN for another value
        indices = dict[Any, int]()
        codes = [indices.setdefault(one, len(indices)) for one in ids.to_list()]
        return pl.Series(ids.name, list(indices), ids.dtype), np.array(codes, np.int32)
    if ids.to_physical().dtype.is_integer():
        numbers = ids.to_physical().to_numpy()
        lowest, span = numbers.min(), int(numbers.max()) - int(numbers.min()) + 1
        if span <= 4 * len(ids):  # near enough together to index an array, which is quicker than hashing
            offsets, rows = np.subtract(numbers, lowest, dtype=np.intp), np.full(span, -1)
            rows[offsets] = np.arange(len(ids), dtype=np.int32)
            return ids.gather(rows[rows >= 0]), (np.cumsum(rows >= 0, dtype=np.int32) - 1)[offsets]
    lengths, values = ids.rle().struct.unnest()
    found = values.unique()
    indices_of_runs = values.replace_strict(found, np.arange(len(found)), return_dtype=pl.Int32)
    return found, indices_of_runs.cast(pl.Int32).to_numpy().repeat(lengths.to_numpy())
